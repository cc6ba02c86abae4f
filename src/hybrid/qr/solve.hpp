// The solve with QR's triangle.
#pragma once

#include "gpublas/operations/dense.hpp"
#include "gpublas/oriented.hpp"

namespace tandem::hybrid {

/// X = op(R)^-1 X, where `r` may be stored as L = R^H.
template <Scalar T>
void solve_upper(gpu::Queue& queue, gpu::Oriented<T> r, Op op, DeviceView<T> x) {
  const gpu::Triangular form{r.plain() ? Uplo::upper : Uplo::lower, op == Op::none ? r.op : r.adjoint().op};
  gpu::trsm(queue, Side::left, form, r.stored, x);
}

}  // namespace tandem::hybrid
