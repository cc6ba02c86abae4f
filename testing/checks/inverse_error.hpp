// Errors of inverses and of condition estimates, in the units of residual.hpp. T is not deduced.
#pragma once

#include "checks/residual.hpp"

namespace tandem::testing {

/// The largest row of X A - I or of A X - I, whichever is less, against the size of the terms summed in a
/// row. No method of inversion keeps both small. The allowance grows as n^1.5, with the pivot growth of LU.
template <Scalar T>
double inverse_error(Input<T> a, Input<T> inverse, Method method = Method::automatic);

/// As inverse_error, with an allowance that grows with the square root of n. `a` is the matrix, not its
/// factor.
template <Scalar T>
double hermitian_inverse_error(Uplo uplo, Input<T> a, Input<T> inverse, Method method = Method::automatic);

template <Scalar T>
double triangular_inverse_error(Uplo uplo, Diag diag, Input<T> a, Input<T> inverse,
                                Method method = Method::automatic);

/// Reaches the threshold when one estimate is twice the other, where LAPACK's tests allow a factor of 30.
/// Estimates below eps^2 all say the same, that the matrix is singular.
template <Scalar T>
double rcond_error(double rcond, double reference);

/// The norm that gecon asks for, on all cores. Of a Hermitian matrix with both triangles filled, pocon's too.
template <Scalar T>
Real<T> matrix_norm(Norm norm, Input<T> a);

}  // namespace tandem::testing
