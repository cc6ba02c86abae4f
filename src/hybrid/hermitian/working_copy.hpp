// The matrix that is reduced, or whose reflectors are used: a copy of our own, in one layout.
#pragma once

#include "gpublas/elementwise/rearrange.hpp"
#include "hybrid/qr/subdiagonal_reflectors.hpp"

namespace tandem::hybrid {

/// LAPACK reduces an upper triangle from its last column. That is the reduction of the lower triangle of J A
/// J, where J reverses the rows. So all algorithms see a lower triangle, and `mirror` leads there and back.
///
/// All work here goes to the panel queue, unless another is named.
template <Scalar T>
class WorkingCopy : public SubdiagonalReflectors<T> {
 public:
  WorkingCopy(gpu::Context& ctx, Uplo uplo, Index n)
      : SubdiagonalReflectors<T>(ctx, n), ctx_(ctx), uplo_(uplo) {}

  /// Fills `matrix` with both triangles of the caller's.
  void expand(gpu::In<T> a) const { gpu::expand_hermitian<T>(ctx_.panel, uplo_, a, this->matrix()); }

  /// X = J X, if the caller's triangle is the upper one.
  template <Scalar U>
  void mirror_rows(gpu::Queue& queue, Oriented<U> x) const {
    if (uplo_ == Uplo::upper) gpu::reverse_rows(queue, x);
  }

  /// Likewise X = J X J, or J x for a column.
  template <Scalar U>
  void mirror(DeviceView<U> x) const {
    for (const Op op : {Op::none, Op::adjoint}) mirror_rows<U>(ctx_.panel, {x, op});
  }

 private:
  gpu::Context& ctx_;
  Uplo uplo_;
};

}  // namespace tandem::hybrid
