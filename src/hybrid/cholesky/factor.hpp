// A = L L^H or U^H U, right-looking with look-ahead.
#pragma once

#include "gpublas/staged.hpp"
#include "hybrid/cholesky/leaf.hpp"

namespace tandem::hybrid {

/// Queues the factorization of `a`, which has been fetched, and the delivery of the factor.
/// Returns the event that it is complete on the device.
template <Scalar T>
gpu::Event factor_cholesky(gpu::Context& ctx, Uplo uplo, gpu::Staged<T>& a, CholeskyLeaf<T>& leaf);

}  // namespace tandem::hybrid
