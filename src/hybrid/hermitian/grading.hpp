// Whether the variables of a Hermitian problem differ in size, so that its small eigenvalues have more digits
// than the norm shows.
#pragma once

#include "device/context.hpp"
#include "gpublas/kernel.hpp"
#include "tandem/eigen.hpp"

namespace tandem::hybrid {

/// Reads that triangle of A, and the diagonal of B's Cholesky factor unless that is empty. Waits for the
/// panel queue.
template <Scalar T>
bool is_graded(gpu::Context& ctx, Uplo uplo, gpu::In<T> a, gpu::In<T> factor = {},
               Pencil pencil = Pencil::ax_lbx);

}  // namespace tandem::hybrid
