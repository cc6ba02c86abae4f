// P A = L U, right-looking with look-ahead.
#pragma once

#include "device/transfer/staged.hpp"
#include "hybrid/lu/leaf.hpp"

namespace tandem::hybrid {

/// Queues the factorization of `a`, which has been fetched, and the delivery of the factors and pivots.
template <Scalar T>
void factor_lu(gpu::Context& ctx, gpu::Staged<T>& a, gpu::Staged<Index>& ipiv, LuLeaf<T>& leaf);

}  // namespace tandem::hybrid
