// Errors of the Hessenberg and bidiagonal reductions and of what is made from their reflectors, judged as in
// eigen_error.hpp. `d`, `e` and each `tau` are columns. T is not deduced: write gehrd_error<T>(...).
#pragma once

#include "checks/residual.hpp"
#include "tandem/eigen.hpp"

namespace tandem::testing {

/// The worse of A - Q H Q^H and the worst reflector's distance from a unitary matrix. `a` is triangular
/// outside `active`: see make_triangular_outside. Infinite unless `tau` is zero there, and A's entries that Q
/// does not reach have kept their bits.
template <Scalar T>
double gehrd_error(Range active, Input<T> a, Input<T> factors, Input<T> tau,
                   Method method = Method::automatic);

/// How far `q` is from the product of gehrd's reflectors.
template <Scalar T>
double unghr_error(Range active, Input<T> reflectors, Input<T> tau, Input<T> q,
                   Method method = Method::automatic);

/// How far `product` is from op(Q) C or C op(Q).
template <Scalar T>
double unmhr_error(Side side, Op trans, Range active, Input<T> reflectors, Input<T> tau, Input<T> c,
                   Input<T> product, Method method = Method::automatic);

/// The worse of A - Q B P^H and the worst reflector's distance from a unitary matrix. Infinite unless
/// `factors` holds exactly `d` and `e`, and the last tau of the factor with one reflector less is zero.
template <Scalar T>
double gebrd_error(Input<T> a, Input<T> factors, Input<Real<T>> d, Input<Real<T>> e, Input<T> tauq,
                   Input<T> taup, Method method = Method::automatic);

// In the next two `k` is LAPACK's: the columns of the matrix that gebrd reduced for Q, and its rows for P.

/// How far `result` is from the leading columns of Q or rows of P^H. `reflectors` is what ungbr was given.
template <Scalar T>
double ungbr_error(BidiagonalFactor factor, Index k, Input<T> reflectors, Input<T> tau, Input<T> result,
                   Method method = Method::automatic);

/// How far `product` is from op(Q) C or C op(Q), or the same with P.
template <Scalar T>
double unmbr_error(BidiagonalFactor factor, Side side, Op trans, Index k, Input<T> reflectors, Input<T> tau,
                   Input<T> c, Input<T> product, Method method = Method::automatic);

}  // namespace tandem::testing
