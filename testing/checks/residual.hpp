// Backward errors in units of what rounding explains, evaluated in double precision. `a` is always the
// matrix as the routine was given it. Nothing outside the triangle that `uplo` names is read.
// T is not deduced: write lu_error<T>(a, factors, ipiv).
#pragma once

#include <cmath>
#include <cstdint>

#include "support/matrix.hpp"

namespace tandem::testing {

/// The threshold of LAPACK's own tests.
inline constexpr double error_threshold = 30;

/// False for NaN.
constexpr bool passes(double error) { return error < error_threshold; }

/// The larger error, or NaN if either is.
inline double worse(double a, double b) { return std::isnan(a) || a > b ? a : b; }

enum class Method : std::uint8_t {
  automatic,  ///< full up to about 1000 x 1000
  full,       ///< forms the whole residual, in O(n^3)
  probe,  ///< applies it to a random vector, in O(n^2); entries must be safe to square in double precision
};

/// Full: |P A - L U| / (n |A| eps) in the 1-norm. Probe: the worst row of (P A - L U) x, against the size
/// of the terms summed in that row. Infinite if a pivot is out of range.
template <Scalar T>
double lu_error(Input<T> a, Input<T> factors, HostView<const Index> ipiv, Method method = Method::automatic);

/// As lu_error, for A - L L^H or A - U^H U.
template <Scalar T>
double cholesky_error(Uplo uplo, Input<T> a, Input<T> factor, Method method = Method::automatic);

/// As lu_error, for `product` - U U^H or `product` - L^H L. LAPACK takes the factor's diagonal to be real.
template <Scalar T>
double lauum_error(Uplo uplo, Input<T> factor, Input<T> product, Method method = Method::automatic);

/// The worst column's |b - op(A) x| / (|op(A)| |x| eps) in the 1-norm, divided by sqrt(n / 64) beyond
/// n = 64. The probe takes one random combination of the columns.
template <Scalar T>
double solve_error(Op trans, Input<T> a, Input<T> x, Input<T> b, Method method = Method::automatic);

template <Scalar T>
double hermitian_solve_error(Uplo uplo, Input<T> a, Input<T> x, Input<T> b,
                             Method method = Method::automatic);

template <Scalar T>
double triangular_solve_error(Uplo uplo, Op trans, Diag diag, Input<T> a, Input<T> x, Input<T> b,
                              Method method = Method::automatic);

/// The largest real or imaginary part, or NaN if there is one.
template <Scalar T>
double largest(Input<T> a);

/// The largest difference against the largest entry expected.
template <Scalar T>
double distance(Input<T> found, Input<T> expected);

}  // namespace tandem::testing
