// A = L L^H or U^H U, right-looking with look-ahead.
#pragma once

#include <array>

#include "device/transfer/staged.hpp"
#include "gpublas/kernel.hpp"
#include "hybrid/cholesky/leaf.hpp"

namespace tandem::hybrid {

/// Queues the factorization of `a`, which has been fetched, and the delivery of the factor.
template <Scalar T>
void factor_cholesky(gpu::Context& ctx, Uplo uplo, gpu::Staged<T>& a, CholeskyLeaf<T>& leaf);

/// L and L^H, in that order, as solves take them from the triangle that is stored.
constexpr std::array<gpu::Triangular, 2> cholesky_triangles(Uplo uplo) {
  const gpu::Triangular lower{uplo, uplo == Uplo::lower ? Op::none : Op::adjoint, Diag::non_unit};
  const gpu::Triangular upper{uplo, uplo == Uplo::lower ? Op::adjoint : Op::none, Diag::non_unit};
  return {lower, upper};
}

}  // namespace tandem::hybrid
