// The product of a triangular matrix with its adjoint.
#pragma once

#include "device/transfer/staged.hpp"

namespace tandem::hybrid {

/// One triangle of C = X^H X for a lower X, or of X X^H for an upper one, which is delivered in strips.
/// The other triangle of X holds zeros.
template <Scalar T>
void multiply_by_adjoint(gpu::Context& ctx, Uplo uplo, DeviceView<const T> x, gpu::Staged<T>& c);

}  // namespace tandem::hybrid
