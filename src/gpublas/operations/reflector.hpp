// The operations that Householder reflectors need, in the manner of operations/dense.hpp.
// kernels/reflector.hpp says what the kernels among them compute.
#pragma once

#include "gpublas/kernels/reflector.hpp"
#include "gpublas/operations/dense.hpp"

namespace tandem::gpu {

template <class T>
using OrientedIn = Given<Oriented<const T>>;

/// C = alpha A B + beta C
template <Scalar T>
void gemm(Queue& queue, Real<T> alpha, OrientedIn<T> a, OrientedIn<T> b, Real<T> beta, Oriented<T> c,
          Site site = {});

/// C = A^H B + beta C, at full speed even if A and B are very tall and C is small.
template <Scalar T>
void inner_products(Queue& queue, OrientedIn<T> a, OrientedIn<T> b, Real<T> beta, DeviceView<T> c,
                    Site site = {});

/// B = B U^-1 for an upper triangular U.
template <Scalar T>
void divide_by_upper(Queue& queue, Oriented<T> b, In<T> u, Site site = {});

template <Scalar T>
void multiply_upper(Queue& queue, Oriented<T> a, In<T> r, Site site = {});

template <Scalar T>
void unpack_reflectors(Queue& queue, OrientedIn<T> v, Index first_row, DeviceView<T> to, Site site = {});

/// The upper triangular T, with its zeros, for which H_1 ... H_k = I - V T V^H. `gram` is V^H V, and is
/// spent.
template <Scalar T>
void block_factor(Queue& queue, In<T> tau, DeviceView<T> gram, DeviceView<T> t, Site site = {});

template <Scalar T>
void householder_strip(Queue& queue, Oriented<T> a, DeviceView<T> tau, Site site = {});

template <Scalar T>
void householder_panel(Queue& queue, Oriented<T> a, DeviceView<T> tau, Site site = {});

template <Scalar T>
void reconstruct(Queue& queue, const Reconstruction<T>& panel, Site site = {});

}  // namespace tandem::gpu
