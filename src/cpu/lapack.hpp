// The host LAPACK over views. Pivots are a column, and count from 1.
#pragma once

#include "core/error.hpp"
#include "core/scalar.hpp"

namespace tandem::cpu {

using core::Given;
using core::Info;

template <Scalar T>
Info getrf(HostView<T> a, HostView<Index> ipiv);

/// LAPACK's recursive LU, which is quicker than `getrf` on narrow panels.
template <Scalar T>
Info getrf2(HostView<T> a, HostView<Index> ipiv);

template <Scalar T>
Info getrs(Op trans, Given<HostView<const T>> a, HostView<const Index> ipiv, HostView<T> b);

template <Scalar T>
Info gesv(HostView<T> a, HostView<Index> ipiv, HostView<T> b);

/// A NaN fails at its own column, whether or not the host LAPACK notices it.
template <Scalar T>
Info potrf(Uplo uplo, HostView<T> a);

template <Scalar T>
Info potrs(Uplo uplo, Given<HostView<const T>> a, HostView<T> b);

template <Scalar T>
Info posv(Uplo uplo, HostView<T> a, HostView<T> b);

template <Scalar T>
Info trtrs(Uplo uplo, Op trans, Diag diag, Given<HostView<const T>> a, HostView<T> b);

}  // namespace tandem::cpu
