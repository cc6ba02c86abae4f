// Element-wise work on triangles and diagonals.
//
// In the copy and the sum, a block owns a few columns of one matrix and no two threads share an element. The
// search is one block, whose threads meet in an integer minimum in shared memory, between two barriers. The
// inspection adds blocks that each scan a few columns, and store the same value if they find NaN or Inf.
#include "gpublas/cuda/common.cuh"
#include "gpublas/elementwise/triangle.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int threads = 256;
constexpr int cols_per_block = 8;

template <class T, bool Add>
__global__ void __launch_bounds__(threads)
    move_triangle(bool lower, bool with_zeros, Index n, Matrix<const T> from, Matrix<T> to, Batch batch) {
  from.data += blockIdx.y * batch.a;
  to.data += blockIdx.y * batch.c;
  const Index first = Index{blockIdx.x} * cols_per_block;
  for (Index row = threadIdx.x; row < n; row += threads) {
    const auto inside = [&](Index col) { return col < n && (lower ? col <= row : col >= row); };
    T values[cols_per_block];
#pragma unroll
    for (int c = 0; c < cols_per_block; ++c) {
      if (!inside(first + c)) continue;
      values[c] = from(row, first + c);
      if (Add) values[c] = values[c] + to(row, first + c);
    }
#pragma unroll
    for (int c = 0; c < cols_per_block; ++c) {
      if (with_zeros && first + c < n && !inside(first + c)) to(row, first + c) = T{};
      if (!inside(first + c)) continue;
      to(row, first + c) = Add && row == first + c ? from_real<T>(math::real(values[c])) : values[c];
    }
  }
}

constexpr int search_threads = 1024;

/// By a whole block.
template <class T>
__device__ void search_diagonal(Matrix<const T> a, Index n, Index* info) {
  __shared__ long long first;
  if (threadIdx.x == 0) first = n;
  __syncthreads();
  long long mine = n;
#pragma unroll 8
  for (long long k = threadIdx.x; k < n; k += search_threads) mine = a(k, k) == T{} ? min(mine, k) : mine;
  if (mine < n) atomicMin(&first, mine);
  __syncthreads();
  if (threadIdx.x == 0 && first < n) report(info, first);
}

template <class T>
__global__ void __launch_bounds__(search_threads) find_zero(Matrix<const T> a, Index n, Index* info) {
  search_diagonal(a, n, info);
}

template <class T>
__global__ void __launch_bounds__(search_threads)
    inspect(bool lower, bool unit, Matrix<const T> a, Index n, Index* info, Index* not_finite) {
  if (blockIdx.x == 0) {
    if (!unit) search_diagonal(a, n, info);
    return;
  }
  // The longest columns go first.
  const Index first = Index{lower ? blockIdx.x - 1 : gridDim.x - 1 - blockIdx.x} * cols_per_block;
  const Index end = lower ? n : min(n, first + cols_per_block);
  const Index skipped = unit ? 1 : 0;
  bool found = false;
  for (Index row = (lower ? first : 0) + threadIdx.x; row < end; row += search_threads) {
    T values[cols_per_block];
#pragma unroll
    for (int c = 0; c < cols_per_block; ++c) {
      const Index col = first + c;
      values[c] = col < n && (lower ? row - col : col - row) >= skipped ? a(row, col) : T{};
    }
#pragma unroll
    for (const T value : values) found |= !math::is_finite(value);
  }
  if (__syncthreads_or(found) != 0 && threadIdx.x == 0) *not_finite = 1;
}

}  // namespace

template <Scalar T>
void CopyTriangle<T>::launch(const Launch& on) const {
  cuda::launch(on, move_triangle<Native<T>, false>, {block_count(to.cols(), cols_per_block), threads},
               uplo == Uplo::lower, with_zeros, to.rows(), native(from), native(to), {});
}

template <Scalar T>
void AddTriangles<T>::launch(const Launch& on) const {
  const dim3 blocks(block_count(c.cols(), cols_per_block), static_cast<unsigned>(batch.count));
  cuda::launch(on, move_triangle<Native<T>, true>, {blocks, threads}, uplo == Uplo::lower, false, c.rows(),
               native(a), native(c), batch);
}

template <Scalar T>
void FindZeroDiagonal<T>::launch(const Launch& on) const {
  cuda::launch(on, find_zero<Native<T>>, {1, search_threads}, native(a), a.rows(), info.data());
}

template <Scalar T>
void InspectTriangle<T>::launch(const Launch& on) const {
  cuda::launch(on, inspect<Native<T>>, {1 + block_count(a.cols(), cols_per_block), search_threads},
               uplo == Uplo::lower, diag == Diag::unit, native(a), a.rows(), info.data(), not_finite.data());
}

TANDEM_INSTANTIATE_LAUNCH(CopyTriangle)
TANDEM_INSTANTIATE_LAUNCH(AddTriangles)
TANDEM_INSTANTIATE_LAUNCH(FindZeroDiagonal)
TANDEM_INSTANTIATE_LAUNCH(InspectTriangle)

}  // namespace tandem::gpu
