// The largest modulus in a matrix, and the 1-norm of a triangle.
//
// For the modulus a thread owns every so-manyth element. For the norm a block owns 32 columns of op(A) and 32
// threads share each; after one barrier a single thread adds their sums, always in the same order. Warps meet
// in an integer maximum in the result, which the stream has cleared, and whose order does not matter.
#include "gpublas/cuda/grid_stride.cuh"
#include "gpublas/elementwise/norms.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

/// Without their sign, numbers are ordered as their bits are, and NaN lies above infinity.
__device__ unsigned ordered_bits(float x) { return __float_as_uint(x) << 1U >> 1U; }
__device__ unsigned long long ordered_bits(double x) {
  return static_cast<unsigned long long>(__double_as_longlong(x)) << 1U >> 1U;
}

/// By a whole warp.
template <class R, class Bits>
__device__ void raise_to(R* result, Bits mine) {
#pragma unroll
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    mine = max(mine, __shfl_xor_sync(all_lanes, mine, distance));
  if (lane_id() == 0) atomicMax(reinterpret_cast<Bits*>(result), mine);
}

template <class T>
__global__ void __launch_bounds__(GridStride::threads)
    largest_kernel(GridStride loop, Matrix<const T> a, math::RealOf<T>* result) {
  auto largest = ordered_bits(math::RealOf<T>{0});
  loop.for_each([&](Index i, Index j) { return a(i, j); },
                [&](Index, Index, T value) { largest = max(largest, ordered_bits(math::modulus(value))); });
  raise_to(result, largest);
}

constexpr int norm_threads = warp_size * warp_size;

/// `a` is op(A), whose triangle is the `lower` or the upper one.
template <class T>
__global__ void __launch_bounds__(norm_threads)
    triangle_norm_kernel(Strided<const T> a, Index n, bool lower, bool unit, math::RealOf<T> factor,
                         math::RealOf<T>* result) {
  using R = math::RealOf<T>;
  __shared__ R sums[warp_size][warp_size + 1];
  // The lanes of a warp read neighbours in memory.
  const bool by_columns = a.row_stride == 1;
  const int mine = by_columns ? warp_id() : lane_id();
  const int share = by_columns ? lane_id() : warp_id();
  const Index first = Index{blockIdx.x} * warp_size;
  const Index col = first + mine;

  R sum = 0;
  if (col < n) {
    const Index end = lower ? n : col;
#pragma unroll 4
    for (Index row = (lower ? first : 0) + share; row < end; row += warp_size) {
      if (!lower || row > col) sum += math::modulus(a(row, col) * factor);
    }
    if (share == 0) sum += unit ? factor : math::modulus(a(col, col) * factor);
  }
  sums[mine][share] = sum;
  __syncthreads();
  if (warp_id() != 0) return;

  R total = 0;
#pragma unroll
  for (int k = 0; k < warp_size; ++k) total += sums[lane_id()][k];
  raise_to(result, ordered_bits(total));
}

template <class R>
R* cleared(const Launch& on, DeviceView<R> result) {
  check(cudaMemsetAsync(result.data(), 0, sizeof(R), on.stream), "clear memory");
  return result.data();
}

}  // namespace

template <Scalar T>
void LargestMagnitude<T>::launch(const Launch& on) const {
  const GridStride loop(on, a.rows(), a.cols());
  cuda::launch(on, largest_kernel<Native<T>>, loop.shape(), loop, native(a), cleared(on, result));
}

template <Scalar T>
void TriangleOneNorm<T>::launch(const Launch& on) const {
  const auto stored = native(a).strided();
  cuda::launch(on, triangle_norm_kernel<Native<T>>, {block_count(a.cols(), warp_size), norm_threads},
               form.op == Op::none ? stored : stored.transposed(), a.rows(), form.acts_as_lower(),
               form.diag == Diag::unit, factor, cleared(on, result));
}

TANDEM_INSTANTIATE_LAUNCH(LargestMagnitude)
TANDEM_INSTANTIATE_LAUNCH(TriangleOneNorm)

}  // namespace tandem::gpu
