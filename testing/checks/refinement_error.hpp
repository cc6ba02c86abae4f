// The test that ends LAPACK's iterative refinement, for double and double complex.
#pragma once

#include "checks/operator.hpp"
#include "support/generate.hpp"

namespace tandem::testing {

/// The worst column's |b - A x| / (|A| |x|) in the infinity norm. As in zcgesv, an entry of a complex vector
/// counts as |re| + |im|. The residual is summed in extended precision, so its own rounding is negligible.
/// With `scales`, it is that of the system as it was before them.
template <Scalar T>
double backward_error(const Operator<T>& a, Input<T> x, Input<T> b, const Scales& scales = {});

/// The same in the units of residual.hpp: it passes below sqrt(n) 2^-53. Orders below 16 count as 16, as the
/// rounding of x alone can exceed their limit.
template <Scalar T>
double refinement_error(const Operator<T>& a, Input<T> x, Input<T> b, const Scales& scales = {});

}  // namespace tandem::testing
