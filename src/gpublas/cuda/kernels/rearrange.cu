// Moving elements: a triangle or a matrix to its mirror image, columns in pairs, and rows back to front.
//
// In the expansion a block owns a square of the given triangle and its image. It reads what it needs into
// shared memory before a barrier and writes both after it, so source and target may be one matrix. The
// adjoint passes through shared memory in the same way. Elsewhere a thread owns every element that it reads
// or writes.
#include "gpublas/cuda/hermitian_kernels.hpp"
#include "gpublas/cuda/kernels/sweep.cuh"
#include "gpublas/cuda/reduction_kernels.hpp"

namespace tandem::gpu::cuda {
namespace {

constexpr int expand_warps = 8;

template <class T>
__global__ void __launch_bounds__(expand_warps* warp_size)
    expand_kernel(bool lower, bool averages, Index n, Matrix<const T> from, Matrix<T> to) {
  __shared__ T square[warp_size][warp_size + 1];
  const Index top = Index{blockIdx.x} * warp_size;
  const Index left = Index{blockIdx.y} * warp_size;
  const auto stored = [&](Index i, Index j) { return i < n && j < n && (lower ? i >= j : i <= j); };
  if (!stored(top, left)) return;

  const int lane = lane_id();
#pragma unroll
  for (int step = 0; step < warp_size; step += expand_warps) {
    const int k = step + warp_id();
    if (stored(top + lane, left + k)) square[k][lane] = from(top + lane, left + k);
  }
  __syncthreads();
  if (averages) {
    constexpr math::RealOf<T> half = 0.5;
    for (int k = warp_id(); k < warp_size; k += expand_warps) {
      if (stored(top + k, left + lane))
        square[lane][k] = square[lane][k] * half + math::conj(from(left + lane, top + k)) * half;
    }
    __syncthreads();
  }
#pragma unroll
  for (int step = 0; step < warp_size; step += expand_warps) {
    const int k = step + warp_id();
    const bool diagonal = top + lane == left + k;
    if (stored(top + lane, left + k))
      to(top + lane, left + k) = diagonal ? from_real<T>(math::real(square[k][lane])) : square[k][lane];
    if (stored(top + k, left + lane) && !diagonal) to(left + lane, top + k) = math::conj(square[lane][k]);
  }
}

template <class T>
__global__ void __launch_bounds__(expand_warps* warp_size)
    adjoint_kernel(Index rows, Index cols, Matrix<const T> from, Matrix<T> to) {
  __shared__ T square[warp_size][warp_size + 1];
  const Index squares_down = (rows + warp_size - 1) / warp_size;
  const Index top = blockIdx.x % squares_down * warp_size;
  const Index left = blockIdx.x / squares_down * warp_size;

  const int lane = lane_id();
#pragma unroll
  for (int step = 0; step < warp_size; step += expand_warps) {
    const int k = step + warp_id();
    if (top + lane < rows && left + k < cols) square[k][lane] = from(top + lane, left + k);
  }
  __syncthreads();
#pragma unroll
  for (int step = 0; step < warp_size; step += expand_warps) {
    const int k = step + warp_id();
    if (top + k < rows && left + lane < cols) to(left + lane, top + k) = math::conj(square[lane][k]);
  }
}

template <class T>
__global__ void __launch_bounds__(Sweep::threads)
    swap_pairs_kernel(Sweep sweep, Matrix<const T> from, Matrix<T> to) {
  sweep.for_each([&](Index i, Index j) { return from(i, j ^ 1); },
                 [&](Index i, Index j, T value) { to(i, j) = value; });
}

template <class T>
struct Pair {
  T first;
  T second;
};

template <class T>
__global__ void __launch_bounds__(Sweep::threads) exchange_kernel(Sweep sweep, Strided<T> a, Strided<T> b) {
  sweep.for_each([&](Index i, Index j) { return Pair<T>{a(i, j), b(i, j)}; },
                 [&](Index i, Index j, Pair<T> values) {
                   a(i, j) = values.second;
                   b(i, j) = values.first;
                 });
}

}  // namespace

template <class T>
void expand_hermitian(const Launch& on, std::optional<Uplo> uplo, DeviceView<const T> from,
                      DeviceView<T> to) {
  const unsigned squares = block_count(to.rows(), warp_size);
  launch(on, expand_kernel<Native<T>>, {{squares, squares}, expand_warps * warp_size}, uplo != Uplo::upper,
         !uplo, to.rows(), native(from), native(to));
}

template <class T>
void copy_adjoint(const Launch& on, DeviceView<const T> from, DeviceView<T> to) {
  const unsigned squares = block_count(from.rows(), warp_size) * block_count(from.cols(), warp_size);
  launch(on, adjoint_kernel<Native<T>>, {squares, expand_warps * warp_size}, from.rows(), from.cols(),
         native(from), native(to));
}

template <class T>
void swap_pairs(const Launch& on, DeviceView<const T> from, DeviceView<T> to) {
  const Sweep sweep(on, to.rows(), to.cols());
  launch(on, swap_pairs_kernel<Native<T>>, sweep.shape(), sweep, native(from), native(to));
}

template <class T>
void reverse_rows(const Launch& on, Oriented<T> a) {
  const DeviceView<T> half = a.row_block({0, a.rows() / 2}).stored;
  const auto all = native(a.stored).strided();
  const Sweep sweep(on, half.rows(), half.cols());
  launch(on, exchange_kernel<Native<T>>, sweep.shape(), sweep, all,
         a.plain() ? all.rows_reversed(a.rows()) : all.cols_reversed(a.rows()));
}

#define TANDEM_INSTANTIATE(T)                                                                                \
  template void expand_hermitian<T>(const Launch&, std::optional<Uplo>, DeviceView<const T>, DeviceView<T>); \
  template void copy_adjoint<T>(const Launch&, DeviceView<const T>, DeviceView<T>);                          \
  template void swap_pairs<T>(const Launch&, DeviceView<const T>, DeviceView<T>);                            \
  template void reverse_rows<T>(const Launch&, Oriented<T>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu::cuda
