// LAPACK's routines on a device. Each takes the caller's arrays wherever they live, reserves all its memory
// before it writes to any of them, and returns when the results are in place.
//
// The arguments have been checked, and `a` is not empty. Pivots are a column, and count from 1.
#pragma once

#include "core/error.hpp"
#include "core/scalar.hpp"

namespace tandem::gpu {
class Context;
}

namespace tandem::hybrid {

using core::Given;
using core::Info;
using gpu::Context;

template <Scalar T>
Info getrf(Context& ctx, MatrixView<T> a, MatrixView<Index> ipiv);

/// Every pivot lies in 1, ..., n.
template <Scalar T>
Info getrs(Context& ctx, Op trans, Given<MatrixView<const T>> a, MatrixView<const Index> ipiv,
           MatrixView<T> b);

template <Scalar T>
Info gesv(Context& ctx, MatrixView<T> a, MatrixView<Index> ipiv, MatrixView<T> b);

template <Scalar T>
Info potrf(Context& ctx, Uplo uplo, MatrixView<T> a);

template <Scalar T>
Info potrs(Context& ctx, Uplo uplo, Given<MatrixView<const T>> a, MatrixView<T> b);

template <Scalar T>
Info posv(Context& ctx, Uplo uplo, MatrixView<T> a, MatrixView<T> b);

template <Scalar T>
Info trtrs(Context& ctx, Uplo uplo, Op trans, Diag diag, Given<MatrixView<const T>> a, MatrixView<T> b);

}  // namespace tandem::hybrid
