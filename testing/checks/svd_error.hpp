// Errors of singular value decompositions and of minimum-norm least-squares solutions, judged as in
// eigen_error.hpp. `s` is a column of min(m, n) rows, and every error is infinite unless it descends and is
// not negative. T is not deduced: write svd_error<T>(a, s, u, vt).
#pragma once

#include <vector>

#include "checks/residual.hpp"

namespace tandem::testing {

/// `u` and `vt` may each be thin, square or empty. The worst of U^H U - I, V^H V - I and
/// - with both, A - U S V^H;
/// - with U alone, A - U U^H A and U^H A A^H U - S^2, and likewise with V alone;
/// - with neither, how far `s` is from having A's Frobenius norm and 2-norm.
/// Only the first of the three vouches for small singular values: add singular_value_error to the others.
template <Scalar T>
double svd_error(Input<T> a, Input<Real<T>> s, Input<T> u, Input<T> vt, Method method = Method::automatic);

/// From the host LAPACK in double precision and O(n^3) time. See also prescribed_singular_values.
template <Scalar T>
std::vector<double> host_singular_values(Input<T> a);

/// How far `s` is from the `known` values, against the largest. `order` is max(m, n).
template <Scalar T>
double singular_value_error(const std::vector<double>& known, Input<Real<T>> s, Index order);

/// What gelsd returns, with the `rcond` that it was given.
template <Scalar T>
struct MinimumNorm {
  HostView<const T> x;  ///< n rows, or all max(m, n) that gelsd leaves in B
  HostView<const Real<T>> s;
  double rcond = -1;
  Index rank = 0;
};

/// `b` has m rows. Infinite unless the rank is the one that `s` and `rcond` imply; `s` itself is taken on
/// trust. Otherwise the worst of
/// - how far b - A x is from orthogonal to the columns of A, or at rank m from zero;
/// - at rank n, how far the length of the further rows of `x` is from that of b - A x;
/// - below rank n, the distance of x from the shortest solution, against what A's condition explains.
/// For the last, the full method takes an SVD on the host. The probe takes a QR factorization, judges one
/// random combination of the columns, and sees only what lies along singular values far below those that were
/// kept.
template <Scalar T>
double gelsd_error(Input<T> a, Input<T> b, const MinimumNorm<T>& found, Method method = Method::automatic);

}  // namespace tandem::testing
