// Filling, scaling, and moving whole columns.
//
// A thread owns every so-manyth element of the matrix, and nothing that it reads is written by another thread
// of its launch. Columns are permuted by two launches, into the scratch memory and back, which the stream
// orders.
#include "core/blocks.hpp"
#include "gpublas/cuda/grid_stride.cuh"
#include "gpublas/elementwise/elementwise.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

template <class T>
__global__ void __launch_bounds__(GridStride::threads)
    fill_kernel(GridStride loop, bool below, bool above, T off_diagonal, T diagonal, Matrix<T> a) {
  loop.for_each([&](Index i, Index j) { return i == j ? diagonal : off_diagonal; },
                [&](Index i, Index j, T value) {
                  if (i == j || (i > j ? below : above)) a(i, j) = value;
                });
}

template <class T>
__global__ void __launch_bounds__(GridStride::threads)
    scale_kernel(GridStride loop, math::RealOf<T> factor, Matrix<T> a) {
  loop.for_each([&](Index i, Index j) { return a(i, j); },
                [&](Index i, Index j, T value) { a(i, j) = value * factor; });
}

/// Without `sources`, a copy.
template <class T>
__global__ void __launch_bounds__(GridStride::threads)
    gather_columns(GridStride loop, const Index* sources, Matrix<T> from, Matrix<T> to) {
  loop.for_each([&](Index i, Index j) { return from(i, sources == nullptr ? j : sources[j]); },
                [&](Index i, Index j, T value) { to(i, j) = value; });
}

}  // namespace

template <Scalar T>
void Fill<T>::launch(const Launch& on) const {
  const GridStride loop(on, a.rows(), a.cols());
  cuda::launch(on, fill_kernel<Native<T>>, loop.shape(), loop, triangle != Uplo::upper,
               triangle != Uplo::lower, native_scalar(off_diagonal), native_scalar(diagonal), native(a));
}

template <Scalar T>
void Scale<T>::launch(const Launch& on) const {
  const GridStride loop(on, a.rows(), a.cols());
  cuda::launch(on, scale_kernel<Native<T>>, loop.shape(), loop, factor, native(a));
}

template <Scalar T>
void PermuteColumns<T>::launch(const Launch& on) const {
  const Index fitting = Launch::scratch_bytes / (a.cols() * static_cast<Index>(sizeof(T)));
  core::require(fitting > 0, "permute_columns: the rows are too long");
  const Index at_once = fitting < warp_size ? fitting : fitting / warp_size * warp_size;
  for (const Range rows : core::Blocks(a.rows(), at_once)) {
    const auto part = native(a.row_block(rows));
    const auto permuted = native(DeviceView<T>(reinterpret_cast<T*>(on.scratch), rows.size(), a.cols()));
    const GridStride loop(on, rows.size(), a.cols());
    cuda::launch(on, gather_columns<Native<T>>, loop.shape(), loop, sources.data(), part, permuted);
    cuda::launch(on, gather_columns<Native<T>>, loop.shape(), loop, nullptr, permuted, part);
  }
}

TANDEM_INSTANTIATE_LAUNCH(Fill)
TANDEM_INSTANTIATE_LAUNCH(Scale)
TANDEM_INSTANTIATE_LAUNCH(PermuteColumns)

}  // namespace tandem::gpu
