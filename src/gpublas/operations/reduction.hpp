// The operations for the reductions of general matrices, in the manner of operations/dense.hpp.
// kernels/reduction.hpp says what they compute.
#pragma once

#include "gpublas/kernels/reduction.hpp"
#include "gpublas/operations/reflector.hpp"

namespace tandem::gpu {

template <Scalar T>
ReductionKernels<T>& reduction_kernels(Queue& queue) {
  return queue.stream().kernels<T>().reductions();
}

template <Scalar T>
void reduce_panel(Queue& queue, const HessenbergPanel<T>& panel, Site site = {});

template <Scalar T>
void reduce_panel(Queue& queue, const BidiagonalPanel<T>& panel, Site site = {});

template <Scalar T>
void reduce_whole(Queue& queue, const WholeHessenberg<T>& whole, Site site = {});

template <Scalar T>
void reduce_whole(Queue& queue, const WholeBidiagonal<T>& whole, Site site = {});

template <Scalar T>
void gemv(Queue& queue, Op op, In<T> a, In<T> x, DeviceView<T> y, Site site = {});

/// Between matrices that do not overlap, of which either may be stored as its adjoint.
template <Scalar T>
void copy_oriented(Queue& queue, OrientedIn<T> from, Oriented<T> to, Site site = {});

}  // namespace tandem::gpu
