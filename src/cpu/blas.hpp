// The host BLAS over views whose strides fit its integers.
#pragma once

#include "core/scalar.hpp"

namespace tandem::cpu {

/// C = alpha op(A) op(B) + beta C
template <Scalar T>
void gemm(Op op_a, Op op_b, core::Given<T> alpha, core::Given<HostView<const T>> a,
          core::Given<HostView<const T>> b, core::Given<T> beta, HostView<T> c);

/// y = alpha op(A) x + beta y, for columns x and y. An empty A leaves y as it is.
template <Scalar T>
void gemv(Op op, core::Given<T> alpha, core::Given<HostView<const T>> a, core::Given<HostView<const T>> x,
          core::Given<T> beta, HostView<T> y);

/// y = alpha A x + beta y, for a Hermitian A and columns x and y.
template <Scalar T>
void contiguous_hemv(Uplo uplo, core::Given<T> alpha, core::Given<HostView<const T>> a,
                     core::Given<HostView<const T>> x, core::Given<T> beta, HostView<T> y);

}  // namespace tandem::cpu
