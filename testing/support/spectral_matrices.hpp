// Dense matrices with chosen singular values. `generate` makes them for the kinds that have those.
#pragma once

#include "support/generate.hpp"

namespace tandem::testing {

/// U S V^H, or U S U^H if positive definite, formed in double precision and rounded once. This takes
/// O(m n log max(m, n)), but the triangular form O(n^3).
template <Scalar T>
void fill_with_singular_values(HostView<T> a, const Recipe& recipe);

/// A = U A U^H, for a random unitary U.
template <Scalar T>
void change_basis(HostView<T> a, std::uint64_t seed);

}  // namespace tandem::testing
