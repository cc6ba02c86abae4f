// Householder QR of each member of a batch, and least squares.
#pragma once

#include "device/batch_context.hpp"

namespace tandem::hybrid::batched {

/// Whether the algorithm takes members whose A is m x n.
template <Scalar T>
bool geqrf_fits(const gpu::Queue& queue, Index m, Index n);
template <Scalar T>
bool ungqr_fits(const gpu::Queue& queue, Index m, Index n);
template <Scalar T>
bool gels_fits(const gpu::Queue& queue, Index m, Index n);

template <Scalar T>
void geqrf(gpu::BatchContext& ctx, gpu::BatchView<T> a, gpu::BatchView<T> tau, DeviceView<Index> info);

/// `tau` has a row for each reflector, and may have none.
template <Scalar T>
void ungqr(gpu::BatchContext& ctx, gpu::BatchView<T> a, gpu::BatchView<const T> tau, DeviceView<Index> info);

/// B has max(m, n) rows. A member whose triangle is singular keeps its B.
template <Scalar T>
void gels(gpu::BatchContext& ctx, Op op, gpu::BatchView<T> a, gpu::BatchView<T> b, DeviceView<Index> info);

}  // namespace tandem::hybrid::batched
