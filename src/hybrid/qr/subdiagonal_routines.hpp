// What the ung- and unm- routines of the Hessenberg and the bidiagonal reduction share. The reflectors are
// those of op(A) for a `layout` of Op::none or Op::adjoint, and start one row below the diagonal of its block
// (active, active). Outside that block their product Q is the identity.
#pragma once

#include "hybrid/routines.hpp"

namespace tandem::hybrid {

/// op(A) = Q, for a square A. `tau` has just the reflectors' scalars.
template <Scalar T>
Info generate_subdiagonal(Context& ctx, Op layout, Range active, MatrixView<T> a, MatrixView<const T> tau);

/// C = op(Q) C or C op(Q), where all of Q is active. op(A) may lack its last column.
template <Scalar T>
Info multiply_subdiagonal(Context& ctx, Op layout, Side side, bool adjoint, MatrixView<const T> a,
                          MatrixView<const T> tau, MatrixView<T> c);

}  // namespace tandem::hybrid
