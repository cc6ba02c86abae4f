// Filling, scaling, and moving whole columns.
//
// A thread owns every so-manyth element of the matrix, and nothing that it reads is written by another thread
// of its launch. Columns are permuted by two launches, into the scratch memory and back, which the stream
// orders.
#include "core/blocks.hpp"
#include "gpublas/cuda/kernels/sweep.cuh"

namespace tandem::gpu::cuda {
namespace {

template <class T>
__global__ void __launch_bounds__(Sweep::threads)
    fill_kernel(Sweep sweep, bool below, bool above, T off_diagonal, T diagonal, Matrix<T> a) {
  sweep.for_each([&](Index i, Index j) { return i == j ? diagonal : off_diagonal; },
                 [&](Index i, Index j, T value) {
                   if (i == j || (i > j ? below : above)) a(i, j) = value;
                 });
}

template <class T>
__global__ void __launch_bounds__(Sweep::threads)
    scale_kernel(Sweep sweep, math::RealOf<T> factor, Matrix<T> a) {
  sweep.for_each([&](Index i, Index j) { return a(i, j); },
                 [&](Index i, Index j, T value) { a(i, j) = value * factor; });
}

/// Without `sources`, a copy.
template <class T>
__global__ void __launch_bounds__(Sweep::threads)
    gather_columns(Sweep sweep, const Index* sources, Matrix<T> from, Matrix<T> to) {
  sweep.for_each([&](Index i, Index j) { return from(i, sources == nullptr ? j : sources[j]); },
                 [&](Index i, Index j, T value) { to(i, j) = value; });
}

}  // namespace

template <class T>
void fill(const Launch& on, std::optional<Uplo> triangle, T off_diagonal, T diagonal, DeviceView<T> a) {
  const Sweep sweep(on, a.rows(), a.cols());
  launch(on, fill_kernel<Native<T>>, sweep.shape(), sweep, triangle != Uplo::upper, triangle != Uplo::lower,
         native_scalar(off_diagonal), native_scalar(diagonal), native(a));
}

template <class T>
void scale(const Launch& on, Real<T> factor, DeviceView<T> a) {
  const Sweep sweep(on, a.rows(), a.cols());
  launch(on, scale_kernel<Native<T>>, sweep.shape(), sweep, factor, native(a));
}

template <class T>
void permute_columns(const Launch& on, DeviceView<const Index> sources, DeviceView<T> a) {
  const Index fitting = Launch::scratch_bytes / (a.cols() * static_cast<Index>(sizeof(T)));
  core::require(fitting > 0, "permute_columns: the rows are too long");
  const Index at_once = fitting < warp_size ? fitting : fitting / warp_size * warp_size;
  for (const Range rows : core::Blocks(a.rows(), at_once)) {
    const auto part = native(a.row_block(rows));
    const auto permuted = native(DeviceView<T>(reinterpret_cast<T*>(on.scratch), rows.size(), a.cols()));
    const Sweep sweep(on, rows.size(), a.cols());
    launch(on, gather_columns<Native<T>>, sweep.shape(), sweep, sources.data(), part, permuted);
    launch(on, gather_columns<Native<T>>, sweep.shape(), sweep, nullptr, permuted, part);
  }
}

#define TANDEM_INSTANTIATE(T)                                                     \
  template void fill<T>(const Launch&, std::optional<Uplo>, T, T, DeviceView<T>); \
  template void scale<T>(const Launch&, Real<T>, DeviceView<T>);                  \
  template void permute_columns<T>(const Launch&, DeviceView<const Index>, DeviceView<T>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu::cuda
