// Errors of QR and LQ factors, of what is made from their reflectors, and of least-squares solutions, in the
// units of residual.hpp. Each column (in LQ and from the right, each row) is judged in the 2-norm against its
// own size, whatever its scale, and the allowance grows with the square root of its length.
// `tau` is a column with a row for each reflector. T is not deduced: write qr_error<T>(a, factors, tau).
#pragma once

#include "checks/residual.hpp"

namespace tandem::testing {

/// The worse of the worst column of A - Q R and the worst reflector's distance from a unitary matrix.
/// Infinite if the diagonal of R is not real.
template <Scalar T>
double qr_error(Input<T> a, Input<T> factors, Input<T> tau, Method method = Method::automatic);

template <Scalar T>
double lq_error(Input<T> a, Input<T> factors, Input<T> tau, Method method = Method::automatic);

/// How far `q` is from the leading columns of the product of the reflectors.
template <Scalar T>
double ungqr_error(Input<T> reflectors, Input<T> tau, Input<T> q, Method method = Method::automatic);

template <Scalar T>
double unglq_error(Input<T> reflectors, Input<T> tau, Input<T> q, Method method = Method::automatic);

/// How far `product` is from op(Q) C or C op(Q).
template <Scalar T>
double unmqr_error(Side side, Op trans, Input<T> reflectors, Input<T> tau, Input<T> c, Input<T> product,
                   Method method = Method::automatic);

template <Scalar T>
double unmlq_error(Side side, Op trans, Input<T> reflectors, Input<T> tau, Input<T> c, Input<T> product,
                   Method method = Method::automatic);

/// For a tall op(A), how far b - op(A) x is from orthogonal to the columns. Otherwise its size, and how far x
/// is from the span of the rows, where the shortest solution lies. `x` and `b` have the rows that op(A)
/// implies. `factors` is what gels left in A: its triangle helps to find the nearest point of that span, so a
/// wrong one can only make the error larger. The probe takes one random combination of the columns.
template <Scalar T>
double gels_error(Op trans, Input<T> a, Input<T> factors, Input<T> x, Input<T> b,
                  Method method = Method::automatic);

/// A probe of A^H A - R^H R, or of A A^H - L L^H if A is wide: what can be checked of the factors that gels
/// leaves, as it returns no tau. A must be of a size that gels does not scale.
template <Scalar T>
double gels_triangle_error(Input<T> a, Input<T> factors);

}  // namespace tandem::testing
