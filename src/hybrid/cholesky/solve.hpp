// The solves with a Cholesky factor that other routines share.
#pragma once

#include "gpublas/blas/trsm.hpp"
#include "hybrid/cholesky/factor.hpp"

namespace tandem::hybrid {

/// X = A^-1 X
template <Scalar T>
void solve_with_cholesky(gpu::Queue& queue, Uplo uplo, gpu::In<T> factor, DeviceView<T> x) {
  for (const gpu::Triangular form : cholesky_triangles(uplo)) gpu::trsm(queue, Side::left, form, factor, x);
}

/// posv with an array for the solution, which may be B. It is written only if `info` is 0.
template <Scalar T>
core::Info posv_into(gpu::Context& ctx, Uplo uplo, MatrixView<T> a, MatrixView<const T> b, MatrixView<T> x);

}  // namespace tandem::hybrid
