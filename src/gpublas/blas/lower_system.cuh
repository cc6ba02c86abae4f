// One form for all triangular solves.
#pragma once

#include "gpublas/cuda/common.cuh"

namespace tandem::gpu::cuda {

/// Any triangular solve, seen through strides as L X = B with L lower triangular.
template <class T>
struct LowerSystem {
  Strided<const T> l;
  Strided<T> x;
  Index order;
  Index sides;  ///< the columns of X
  bool conjugated;
  bool unit;

  [[nodiscard]] __device__ T as_used(T stored) const { return conjugated ? math::conj(stored) : stored; }
  [[nodiscard]] __device__ T element(Index row, Index col) const { return as_used(l(row, col)); }
};

template <class T>
LowerSystem<Native<T>> as_lower_system(Side side, Triangular form, DeviceView<const T> a, DeviceView<T> b) {
  const bool left = side == Side::left;
  const Index n = a.rows();
  auto l = native(a).strided();
  auto x = native(b).strided();
  if ((form.op == Op::none) != left) l = l.transposed();
  if (!left) x = x.transposed();
  if (form.acts_as_lower() != left) {
    l = l.rows_reversed(n).cols_reversed(n);
    x = x.rows_reversed(n);
  }
  return {l, x, n, left ? b.cols() : b.rows(), form.op == Op::adjoint, form.diag == Diag::unit};
}

}  // namespace tandem::gpu::cuda
