// Copies and fills of a batch. A thread owns single elements, and shares nothing.
#include "gpublas/cuda/batch.cuh"
#include "gpublas/cuda/grid_stride.cuh"
#include "gpublas/elementwise/batched.hpp"

namespace tandem::gpu::batched {

using namespace cuda;

namespace {

/// Sets to[member](i, j) = entry(member, i, j). The loop sees each member as one column.
template <class T, class Entry>
__global__ void __launch_bounds__(GridStride::threads)
    batched_assign_kernel(GridStride loop, Index rows, Entry entry, MatrixBatch<T> to, LeftOut left_out) {
  loop.for_each([&](Index k, Index member) { return entry(member, k % rows, k / rows); },
                [&](Index k, Index member, T value) {
                  if (!left_out(member)) to[member](k % rows, k / rows) = value;
                });
}

template <class T, class Entry>
void assign(const Launch& on, Entry entry, BatchView<T> to, Unless unless) {
  const GridStride loop(on, to.rows() * to.cols(), to.count);
  cuda::launch(on, batched_assign_kernel<Native<T>, Entry>, loop.shape(), loop, to.rows(), entry, native(to),
               native(unless));
}

template <class T>
struct Copied {
  MatrixBatch<const T> from;

  __device__ T operator()(Index member, Index i, Index j) const { return from[member](i, j); }
};

template <class T>
struct Constant {
  T off_diagonal;
  T diagonal;

  __device__ T operator()(Index /*member*/, Index i, Index j) const {
    return i == j ? diagonal : off_diagonal;
  }
};

}  // namespace

template <Scalar T>
void Copy<T>::launch(const Launch& on) const {
  assign(on, Copied<Native<T>>{native(from)}, to, unless);
}

template <class T>
void Fill<T>::launch(const Launch& on) const {
  if constexpr (Scalar<T>) {
    assign(on, Constant<Native<T>>{native_scalar(off_diagonal), native_scalar(diagonal)}, a, unless);
  } else {
    assign(on, Constant<T>{off_diagonal, diagonal}, a, unless);
  }
}

TANDEM_INSTANTIATE_LAUNCH(Copy)
TANDEM_INSTANTIATE_LAUNCH(Fill)
template void Fill<Index>::launch(const Launch&) const;

}  // namespace tandem::gpu::batched
