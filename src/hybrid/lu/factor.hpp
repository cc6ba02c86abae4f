// P A = L U, right-looking with look-ahead.
#pragma once

#include "device/transfer/staged.hpp"
#include "hybrid/lu/leaf.hpp"

namespace tandem::hybrid {

/// Queues the factorization of `a`, which has been fetched, and the delivery of the factors and pivots.
/// Returns the event that they are complete on the device.
template <Scalar T>
gpu::Event factor_lu(gpu::Context& ctx, gpu::Staged<T>& a, gpu::Staged<Index>& ipiv, LuLeaf<T>& leaf);

}  // namespace tandem::hybrid
