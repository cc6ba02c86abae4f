// Moving elements: a triangle or a matrix to its mirror image, columns in pairs, and rows back to front.
//
// In the expansion a block owns a square of the given triangle and its image. It reads what it needs into
// shared memory before a barrier and writes both after it, so source and target may be one matrix. The
// adjoint passes through shared memory in the same way. Elsewhere a thread owns every element that it reads
// or writes.
#include "gpublas/cuda/grid_stride.cuh"
#include "gpublas/elementwise/rearrange.hpp"

namespace tandem::gpu {

using namespace cuda;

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
__global__ void __launch_bounds__(GridStride::threads)
    swap_pairs_kernel(GridStride loop, Matrix<const T> from, Matrix<T> to) {
  loop.for_each([&](Index i, Index j) { return from(i, j ^ 1); },
                [&](Index i, Index j, T value) { to(i, j) = value; });
}

template <class T>
struct Pair {
  T first;
  T second;
};

template <class T>
__global__ void __launch_bounds__(GridStride::threads)
    exchange_kernel(GridStride loop, Strided<T> a, Strided<T> b) {
  loop.for_each([&](Index i, Index j) { return Pair<T>{a(i, j), b(i, j)}; },
                [&](Index i, Index j, Pair<T> values) {
                  a(i, j) = values.second;
                  b(i, j) = values.first;
                });
}

}  // namespace

template <Scalar T>
void ExpandHermitian<T>::launch(const Launch& on) const {
  const unsigned squares = block_count(to.rows(), warp_size);
  cuda::launch(on, expand_kernel<Native<T>>, {{squares, squares}, expand_warps * warp_size},
               uplo != Uplo::upper, !uplo, to.rows(), native(from), native(to));
}

template <Scalar T>
void CopyAdjoint<T>::launch(const Launch& on) const {
  const unsigned squares = block_count(from.rows(), warp_size) * block_count(from.cols(), warp_size);
  cuda::launch(on, adjoint_kernel<Native<T>>, {squares, expand_warps * warp_size}, from.rows(), from.cols(),
               native(from), native(to));
}

template <Scalar T>
void SwapPairs<T>::launch(const Launch& on) const {
  const GridStride loop(on, to.rows(), to.cols());
  cuda::launch(on, swap_pairs_kernel<Native<T>>, loop.shape(), loop, native(from), native(to));
}

template <Scalar T>
void ReverseRows<T>::launch(const Launch& on) const {
  const DeviceView<T> half = a.row_block({0, a.rows() / 2}).stored;
  const auto all = native(a.stored).strided();
  const GridStride loop(on, half.rows(), half.cols());
  cuda::launch(on, exchange_kernel<Native<T>>, loop.shape(), loop, all,
               a.plain() ? all.rows_reversed(a.rows()) : all.cols_reversed(a.rows()));
}

TANDEM_INSTANTIATE_LAUNCH(ExpandHermitian)
TANDEM_INSTANTIATE_LAUNCH(CopyAdjoint)
TANDEM_INSTANTIATE_LAUNCH(SwapPairs)
TANDEM_INSTANTIATE_LAUNCH(ReverseRows)

}  // namespace tandem::gpu
