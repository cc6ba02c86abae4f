// The solves with LU factors that other routines share.
#pragma once

#include "device/context.hpp"
#include "gpublas/blas/trsm.hpp"
#include "gpublas/lu/swap_rows.hpp"

namespace tandem::hybrid {

/// X = op(A)^-1 X
template <Scalar T>
void solve_with_lu(gpu::Queue& queue, Op op, gpu::In<T> lu, DeviceView<const Index> ipiv, DeviceView<T> x) {
  const gpu::Triangular l{Uplo::lower, op, Diag::unit};
  const gpu::Triangular u{Uplo::upper, op, Diag::non_unit};
  if (op == Op::none) {
    gpu::swap_rows(queue, x, {ipiv}, gpu::Direction::forward);
    gpu::trsm(queue, Side::left, l, lu, x);
    gpu::trsm(queue, Side::left, u, lu, x);
  } else {
    gpu::trsm(queue, Side::left, u, lu, x);
    gpu::trsm(queue, Side::left, l, lu, x);
    gpu::swap_rows(queue, x, {ipiv}, gpu::Direction::backward);
  }
}

/// gesv with an array for the solution, which may be B. It is written only if `info` is 0.
template <Scalar T>
core::Info gesv_into(gpu::Context& ctx, MatrixView<T> a, MatrixView<Index> ipiv, MatrixView<const T> b,
                     MatrixView<T> x);

}  // namespace tandem::hybrid
