// The small steps between the GEMMs of a block reflector.
//
// In all but one, no two threads share an element that either writes. In the product of triangles a block
// owns a row, and copies it to shared memory before the barrier that precedes all writes.
#include "gpublas/cuda/oriented.cuh"
#include "gpublas/qr/block_reflector.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int warps = 8;
constexpr int threads = warps * warp_size;
constexpr int rows_per_thread = 8;

// A block's warps take neighbouring columns, so that it reads whole sectors of a stored adjoint too.
template <class T>
__global__ void __launch_bounds__(threads)
    unpack_kernel(OrientedMatrix<const T> v, Index first_row, Index rows, Index cols, Matrix<T> to) {
  const Index col = Index{blockIdx.y} * warps + warp_id();
  const Index start = Index{blockIdx.x} * rows_per_thread * warp_size + lane_id();
  if (col >= cols) return;
  T values[rows_per_thread];
#pragma unroll
  for (int s = 0; s < rows_per_thread; ++s) {
    const Index row = start + Index{s} * warp_size;
    const Index in_v = first_row + row;
    values[s] = row < rows && in_v > col ? v.load(in_v, col) : from_real<T>(in_v == col ? 1 : 0);
  }
#pragma unroll
  for (int s = 0; s < rows_per_thread; ++s) {
    if (const Index row = start + Index{s} * warp_size; row < rows) to(row, col) = values[s];
  }
}

template <class T>
__global__ void __launch_bounds__(threads)
    weigh_gram_kernel(Index n, const T* tau, Matrix<T> gram, Matrix<T> t) {
  const Index col = blockIdx.x;
  for (Index row = threadIdx.x; row < n; row += threads) {
    gram(row, col) = gram(row, col) * tau[col];
    t(row, col) = row == col ? tau[col] : T{};
  }
}

constexpr int product_warps = 32;

template <class T>
__global__ void __launch_bounds__(product_warps* warp_size)
    multiply_upper_kernel(int n, OrientedMatrix<T> a, Matrix<const T> r) {
  __shared__ T row[leaf_size<T>];
  const int i = static_cast<int>(blockIdx.x);
  if (const int j = i + static_cast<int>(threadIdx.x); j < n) row[j] = a.load(i, j);
  __syncthreads();
  for (int k = i + warp_id(); k < n; k += product_warps) {
    T negated{};
    for (int j = i + lane_id(); j <= k; j += warp_size) negated = minus_product(negated, row[j], r(j, k));
    negated = sum_over_warp(negated);
    if (lane_id() == 0) a.store(i, k, -negated);
  }
}

}  // namespace

template <Scalar T>
void UnpackReflectors<T>::launch(const Launch& on) const {
  const dim3 blocks(block_count(to.rows(), Index{rows_per_thread} * warp_size),
                    block_count(to.cols(), warps));
  cuda::launch(on, unpack_kernel<Native<T>>, {blocks, threads}, native(v), first_row, to.rows(), to.cols(),
               native(to));
}

template <Scalar T>
void WeighGram<T>::launch(const Launch& on) const {
  cuda::launch(on, weigh_gram_kernel<Native<T>>, {block_count(t.cols(), 1), threads}, t.rows(),
               native(tau).data, native(gram), native(t));
}

template <Scalar T>
void MultiplyUpper<T>::launch(const Launch& on) const {
  cuda::launch(on, multiply_upper_kernel<Native<T>>, {block_count(r.rows(), 1), product_warps * warp_size},
               static_cast<int>(r.rows()), native(a), native(r));
}

TANDEM_INSTANTIATE_LAUNCH(UnpackReflectors)
TANDEM_INSTANTIATE_LAUNCH(WeighGram)
TANDEM_INSTANTIATE_LAUNCH(MultiplyUpper)

}  // namespace tandem::gpu
