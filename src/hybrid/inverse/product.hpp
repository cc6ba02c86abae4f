// The product of a triangular matrix with its adjoint.
#pragma once

#include "device/transfer/staged.hpp"

namespace tandem::hybrid {

inline bool is_one_leaf(const gpu::Context& ctx, Index order) {
  return order <= ctx.tuning.inverse.product_leaf;
}

/// One triangle of C = X^H X for a lower X, or of X X^H for an upper one, which is delivered in strips.
/// Unless X is one leaf, its other triangle holds zeros. The work starts after what `ctx.panel` has been
/// given.
template <Scalar T>
void multiply_by_adjoint(gpu::Context& ctx, Uplo uplo, DeviceView<const T> x, gpu::Staged<T>& c);

}  // namespace tandem::hybrid
