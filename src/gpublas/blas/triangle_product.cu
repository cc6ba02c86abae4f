// A small triangle times its adjoint: C = L^H L, where an upper triangle is read as L^H.
//
// A block owns a tile of C on or below the diagonal, and a thread one element. The two block columns of L
// pass through shared memory in slices, between two barriers, while the next slice is on its way.
#include "gpublas/blas/triangle_product.hpp"
#include "gpublas/cuda/oriented.cuh"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int tile = 16;
constexpr int slice_tiles = 4;
constexpr int slice = slice_tiles * tile;

template <class T>
__global__ void __launch_bounds__(tile* tile)
    triangle_product_kernel(OrientedMatrix<const T> l, OrientedMatrix<T> c, int n) {
  __shared__ T columns[2][slice][tile + 1];
  const int first[2] = {static_cast<int>(blockIdx.x) * tile, static_cast<int>(blockIdx.y) * tile};
  if (first[0] < first[1]) return;

  // Neighbouring threads take neighbours in memory.
  const int row = static_cast<int>(l.conjugated ? threadIdx.x / tile : threadIdx.x % tile);
  const int col = static_cast<int>(l.conjugated ? threadIdx.x % tile : threadIdx.x / tile);
  T next[2][slice_tiles];
  const auto for_each_loaded = [](auto visit) {
#pragma unroll
    for (int side = 0; side < 2; ++side) {
#pragma unroll
      for (int part = 0; part < slice_tiles; ++part) visit(side, part);
    }
  };
  const auto prefetch = [&](int top) {
    for_each_loaded([&](int side, int part) {
      const int i = top + part * tile + row;
      const int j = first[side] + col;
      next[side][part] = j <= i && i < n ? l.load(i, j) : T{};
    });
  };

  T sums[2] = {};
  prefetch(first[0]);
  for (int top = first[0]; top < n; top += slice) {
    for_each_loaded([&](int side, int part) { columns[side][part * tile + row][col] = next[side][part]; });
    __syncthreads();
    prefetch(top + slice);
    // The zeros above the diagonal are left out, since NaN or Inf in the other column would spoil them.
    const int zeros = top == first[0] ? row : 0;
#pragma unroll
    for (int k = 0; k < slice; ++k) {
      const T sum = minus_product(sums[k % 2], -math::conj(columns[0][k][row]), columns[1][k][col]);
      if (k >= tile || k >= zeros) sums[k % 2] = sum;
    }
    __syncthreads();
  }

  const int i = first[0] + row;
  const int j = first[1] + col;
  const T sum = sums[0] + sums[1];
  if (j <= i && i < n) c.store(i, j, i == j ? from_real<T>(math::real(sum)) : sum);
}

}  // namespace

template <Scalar T>
void TriangleProduct<T>::launch(const Launch& on) const {
  const Op op = uplo == Uplo::lower ? Op::none : Op::adjoint;
  const unsigned tiles = block_count(a.rows(), tile);
  cuda::launch(on, triangle_product_kernel<Native<T>>, {dim3(tiles, tiles), tile * tile},
               native(Oriented<const T>{a, op}), native(Oriented<T>{c, op}), static_cast<int>(a.rows()));
}

TANDEM_INSTANTIATE_LAUNCH(TriangleProduct)

}  // namespace tandem::gpu
