// cuBLAS multiplies. The slices of a long product are added by a kernel in which a thread owns one element.
#include <bit>
#include <cmath>
#include <utility>

#include "core/blocks.hpp"
#include "device/cuda/cublas.hpp"
#include "gpublas/blas/gemm.hpp"
#include "gpublas/cuda/common.cuh"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int threads = 256;
constexpr Index least_depth = 128;

template <class T>
__global__ void __launch_bounds__(threads)
    sum_slices_kernel(const T* slices, int count, int rows, int size, T beta, Matrix<T> c) {
  const int element = static_cast<int>(blockIdx.x * threads + threadIdx.x);
  if (element >= size) return;
  constexpr int group = 16;
  T sum{};
  for (int first = 0; first < count; first += group) {
    T part{};
#pragma unroll
    for (int k = first; k < first + group; ++k)
      part = part + (k < count ? slices[Index{k} * size + element] : T{});
    sum = sum + part;
  }
  T& result = c(element % rows, element / rows);
  result = beta == T{} ? sum : sum + beta * result;
}

/// C = beta C plus the `count` compact matrices of C's shape at `slices`, added in order.
template <class T>
void sum_slices(const Launch& on, const T* slices, Index count, T beta, DeviceView<T> c) {
  using N = Native<T>;
  // The slices fit the scratch memory, and so their sizes an int.
  const auto size = static_cast<int>(c.rows() * c.cols());
  launch(on, sum_slices_kernel<N>, {block_count(size, threads), threads}, reinterpret_cast<const N*>(slices),
         static_cast<int>(count), static_cast<int>(c.rows()), size, native_scalar(beta), native(c));
}

bool fills_device(const Hardware& hardware, Index rows, Index cols) {
  constexpr Index tile = 64;
  return ceil_div(rows, tile) * ceil_div(cols, tile) > hardware.multiprocessors;
}

/// Equal terms, as from a constant column, round the same way, so the error grows with the length of a sum.
/// Slices of the square root keep both levels short, as far as each round of `room` slices stays worth its
/// launches. A power of two leaves no rest at the usual sizes.
Index slice_depth(Index inner, Index room) {
  constexpr Index least_round = 16384;
  const Index depth = std::max({least_depth, static_cast<Index>(std::sqrt(inner)),
                                core::ceil_div(std::min(inner, least_round), room)});
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(depth)));
}

}  // namespace

template <Scalar T>
void Gemm<T>::launch(const Launch& on) const {
  on.cublas->gemm(first, batch);
}

// For a small C, a batch over slices of the inner dimension is up to twice as quick as cuBLAS's own split.
template <Scalar T>
void LongGemm<T>::launch(const Launch& on) const {
  const DeviceView<T> c = product.c;
  const Oriented<const T> a{product.a, product.op_a};
  const Oriented<const T> b{product.b, product.op_b};
  const Index size = c.rows() * c.cols();
  const Index room = Launch::scratch_bytes / (size * static_cast<Index>(sizeof(T)));
  if (room < 2 || a.cols() < 8 * least_depth || fills_device(on.hardware, c.rows(), c.cols()))
    return on.cublas->gemm(product, {});

  const auto part = [&](Range inner, T beta, DeviceView<T> to) -> Product<T> {
    return {a.op, b.op, product.alpha, a.col_block(inner).stored, b.row_block(inner).stored, beta, to};
  };
  const Index depth = slice_depth(a.cols(), room);
  const Index count = a.cols() / depth;
  auto* const slices = reinterpret_cast<T*>(on.scratch);
  T beta = product.beta;
  for (const Range round : core::Blocks(count, room)) {
    on.cublas->gemm(part({round.begin * depth, (round.begin + 1) * depth}, 0, {slices, c.rows(), c.cols()}),
                    {round.size(), depth * (a.plain() ? product.a.ld() : 1),
                     depth * (b.plain() ? 1 : product.b.ld()), size});
    sum_slices(on, slices, round.size(), std::exchange(beta, 1), c);
  }
  if (const Range rest{count * depth, a.cols()}; !rest.empty()) on.cublas->gemm(part(rest, beta, c), {});
}

TANDEM_INSTANTIATE_LAUNCH(Gemm)
TANDEM_INSTANTIATE_LAUNCH(LongGemm)

}  // namespace tandem::gpu
