// LU and Cholesky of small matrices by plain loops, with the rules of cpu/lapack.hpp. They serve batches:
// OpenBLAS takes a lock for the buffer of every call, so its threads would mostly wait for each other.
#pragma once

#include "core/error.hpp"
#include "core/scalar.hpp"

namespace tandem::cpu::small {

/// The most rows and columns of any array here.
inline constexpr Index largest_order = 48;

template <Scalar T>
core::Info getrf(HostView<T> a, Index* ipiv);

template <Scalar T>
void getrs(Op op, HostView<const T> a, const Index* ipiv, HostView<T> b);

template <Scalar T>
core::Info getri(HostView<T> a, const Index* ipiv);

template <Scalar T>
core::Info potrf(Uplo uplo, HostView<T> a);

template <Scalar T>
void potrs(Uplo uplo, HostView<const T> a, HostView<T> b);

}  // namespace tandem::cpu::small
