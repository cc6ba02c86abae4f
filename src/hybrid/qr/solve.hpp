// The solve with QR's triangle.
#pragma once

#include "device/oriented.hpp"
#include "device/queue.hpp"
#include "gpublas/blas/trsm.hpp"

namespace tandem::hybrid {

/// X = op(R)^-1 X, where `r` may be stored as L = R^H.
template <Scalar T>
void solve_upper(gpu::Queue& queue, gpu::Oriented<T> r, Op op, DeviceView<T> x) {
  const gpu::Triangular form{r.plain() ? Uplo::upper : Uplo::lower, op == Op::none ? r.op : r.adjoint().op};
  gpu::trsm(queue, Side::left, form, r.stored, x);
}

}  // namespace tandem::hybrid
