// The merges of a divide and conquer, all those of a level in each launch.
//
// In the secular steps a warp owns one root or pole, and its lanes share the sums. In the others a thread
// owns a few columns of one row. Nothing that a thread reads is written in its launch, so there is no
// barrier.
#include "gpublas/cuda/grid_stride.cuh"
#include "gpublas/cuda/groups.cuh"
#include "gpublas/merge/merge.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int threads = 128;

template <SecularStep Step>
__global__ void __launch_bounds__(threads) secular_kernel(MergeLevel level, MergeTables tables) {
  const Index i = Index{blockIdx.x} * (threads / warp_size) + warp_id();
  if (i < level.n) take_secular_step<Step>(Warp{}, level, tables, i);
}

/// A thread's row, and the first of its `Cols` columns.
template <int Cols>
struct Tile {
  static constexpr int cols = Cols;

  Index row = Index{blockIdx.x} * threads + threadIdx.x;
  Index col = Index{blockIdx.y} * Cols;
};

template <class Owned, class R>
Shape tiles_of(DeviceView<R> a) {
  return {dim3(block_count(a.rows(), threads), block_count(a.cols(), Owned::cols)), threads};
}

using ExpandTile = Tile<16>;
using ProductTile = Tile<8>;

template <class R>
__global__ void __launch_bounds__(threads) expand_kernel(Side side, MergeLevel level, MergeTables tables,
                                                         const Index* cols, Index count, Matrix<R> u) {
  const ExpandTile tile;
  if (tile.row >= level.n) return;
  const MergeRow row(side, level, tables, tile.row);
  // All loads come before the first store, which they could not pass.
  R values[ExpandTile::cols];
#pragma unroll
  for (int j = 0; j < ExpandTile::cols; ++j)
    values[j] = static_cast<R>(row[cols[min(tile.col + j, count - 1)]]);
#pragma unroll
  for (int j = 0; j < ExpandTile::cols; ++j) {
    if (tile.col + j < count) u(tile.row, tile.col + j) = values[j];
  }
}

template <class R>
__global__ void __launch_bounds__(threads)
    narrow_product_kernel(MergeLevel level, Matrix<const R> q, Matrix<const R> u, Index count, Matrix<R> z) {
  const ProductTile tile;
  if (tile.row >= level.n) return;
  const Merge merge = level.around(tile.row);
  const Index begin = tile.row < merge.middle ? merge.begin : merge.middle;
  const Index end = tile.row < merge.middle ? merge.middle : merge.end;

  R sums[ProductTile::cols] = {};
#pragma unroll 4
  for (Index k = begin; k < end; ++k) {
    const R factor = q(tile.row, k - begin);
#pragma unroll
    for (int j = 0; j < ProductTile::cols; ++j)
      sums[j] = fma(factor, u(k, min(tile.col + j, count - 1)), sums[j]);
  }
#pragma unroll
  for (int j = 0; j < ProductTile::cols; ++j) {
    if (tile.col + j < count) z(tile.row, tile.col + j) = sums[j];
  }
}

template <class T>
__global__ void __launch_bounds__(GridStride::threads)
    copy_real_kernel(GridStride loop, Strided<const math::RealOf<T>> from, Matrix<T> to) {
  loop.for_each([&](Index i, Index j) { return from(i, j); },
                [&](Index i, Index j, math::RealOf<T> value) { to(i, j) = from_real<T>(value); });
}

}  // namespace

template <SecularStep Step>
void TakeSecularStep<Step>::launch(const Launch& on) const {
  cuda::launch(on, secular_kernel<Step>, {block_count(level.n, threads / warp_size), threads}, level, tables);
}

template <std::floating_point R>
void ExpandMerges<R>::launch(const Launch& on) const {
  cuda::launch(on, expand_kernel<R>, tiles_of<ExpandTile>(u), side, level, tables, cols.data(), u.cols(),
               native(u));
}

template <std::floating_point R>
void MultiplyNarrow<R>::launch(const Launch& on) const {
  cuda::launch(on, narrow_product_kernel<R>, tiles_of<ProductTile>(z), level, native(q), native(u), z.cols(),
               native(z));
}

template <Scalar T>
void CopyReal<T>::launch(const Launch& on) const {
  // Reads across the columns waste no memory traffic: neighbouring blocks find the rest of each line in L2.
  const GridStride loop(on, to.stored.rows(), to.stored.cols());
  const auto source = native(from).strided();
  cuda::launch(on, copy_real_kernel<Native<T>>, loop.shape(), loop, to.plain() ? source : source.transposed(),
               native(to.stored));
}

TANDEM_INSTANTIATE_LAUNCH(CopyReal)
template void TakeSecularStep<SecularStep::root>::launch(const Launch&) const;
template void TakeSecularStep<SecularStep::correction>::launch(const Launch&) const;
template void TakeSecularStep<SecularStep::column>::launch(const Launch&) const;
template void TakeSecularStep<SecularStep::left_norm>::launch(const Launch&) const;
template void ExpandMerges<float>::launch(const Launch&) const;
template void ExpandMerges<double>::launch(const Launch&) const;
template void MultiplyNarrow<float>::launch(const Launch&) const;
template void MultiplyNarrow<double>::launch(const Launch&) const;

}  // namespace tandem::gpu
