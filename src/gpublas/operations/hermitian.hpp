// The operations on Hermitian matrices, in the manner of operations/dense.hpp.
// kernels/hermitian.hpp says what they compute.
#pragma once

#include "gpublas/kernels/hermitian.hpp"
#include "gpublas/operations/dense.hpp"

namespace tandem::gpu {

template <Scalar T>
void hemv(Queue& queue, Uplo uplo, Given<T> alpha, In<T> a, In<T> x, Given<T> beta, DeviceView<T> y,
          Site site = {});

template <Scalar T>
void reduce_panel(Queue& queue, const TridiagonalPanel<T>& panel, Site site = {});

template <Scalar T>
void tridiagonalize(Queue& queue, const Tridiagonalization<T>& whole, Site site = {});

template <Scalar T>
void expand_hermitian(Queue& queue, std::optional<Uplo> uplo, In<T> from, DeviceView<T> to, Site site = {});

template <Scalar T>
void swap_pairs(Queue& queue, In<T> from, DeviceView<T> to, Site site = {});

template <Scalar T>
void reverse_rows(Queue& queue, Oriented<T> a, Site site = {});

}  // namespace tandem::gpu
