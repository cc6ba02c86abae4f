// The host LAPACK's work on Schur forms. Nothing here allocates, and all strides fit LAPACK's integers.
#pragma once

#include "core/error.hpp"
#include "core/scalar.hpp"

namespace tandem::cpu {

/// The rows of hseqr's `work` at that order, whatever else is asked of it.
template <Scalar T>
Index hseqr_workspace(Index n);

/// H = U T U^H and Z = Z U. T takes H's place, and `z` may be empty. `wi` is only for a real T.
template <Scalar T>
core::Info hseqr(Range active, HostView<T> h, HostView<T> w, HostView<Real<T>> wi, HostView<T> z,
                 HostView<T> work);

/// The columns of trsna's `work`, which has n rows.
constexpr Index trsna_workspace(Index n) { return n + 8; }

/// The reciprocal condition numbers of all eigenvalues and of all right eigenvectors. Either column may be
/// empty. Only the first needs the vectors, and only the second the workspace.
template <Scalar T>
void trsna(HostView<const T> t, HostView<const T> vl, HostView<const T> vr, HostView<Real<T>> of_values,
           HostView<Real<T>> of_vectors, HostView<T> work);

}  // namespace tandem::cpu
