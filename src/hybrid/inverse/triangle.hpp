// The inverse of a triangular matrix.
#pragma once

#include <functional>

#include "gpublas/context.hpp"

namespace tandem::hybrid {

/// Told of some block columns of X (from the left, block rows) and the event that they are final. By then the
/// same ones of A have been read for the last time.
using StripSolved = std::function<void(Range strip, const gpu::Event& solved)>;

/// Solves A X = I (Side::left) or X A = I (Side::right) by substitution, which makes that residual small
/// however ill-conditioned A is. All of X is written, with zeros in the other triangle.
///
/// The work starts after what `ctx.panel` has been given, and is done when that queue is.
template <Scalar T>
void invert_triangle(gpu::Context& ctx, Side side, Uplo uplo, Diag diag, DeviceView<const T> a,
                     DeviceView<T> x, const StripSolved& on_solved = {});

}  // namespace tandem::hybrid
