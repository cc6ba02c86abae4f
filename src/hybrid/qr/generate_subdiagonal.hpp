// What unghr and ungbr share.
#pragma once

#include "hybrid/routines.hpp"

namespace tandem::hybrid {

/// op(A) = Q, for a square A and a `layout` of Op::none or Op::adjoint. The reflectors start one row below
/// the diagonal of op(A)'s block (active, active), outside which Q is the identity. `tau` has just their
/// scalars.
template <Scalar T>
Info generate_subdiagonal(Context& ctx, Op layout, Range active, MatrixView<T> a, MatrixView<const T> tau);

}  // namespace tandem::hybrid
