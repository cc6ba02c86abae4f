// LU with partial pivoting of each member of a batch, at any order, and what its factors solve.
#pragma once

#include "device/batch_context.hpp"

namespace tandem::hybrid::batched {

/// Of `ipiv` among the arguments of the single routines.
inline constexpr Index getrs_pivots_position = 6;
inline constexpr Index getri_pivots_position = 4;

template <Scalar T>
void getrf(gpu::BatchContext& ctx, gpu::BatchView<T> a, gpu::BatchView<Index> ipiv, DeviceView<Index> info);

/// A member with a pivot out of range gets `info` -`getrs_pivots_position`, and keeps its B.
template <Scalar T>
void getrs(gpu::BatchContext& ctx, Op op, gpu::BatchView<const T> a, gpu::BatchView<const Index> ipiv,
           gpu::BatchView<T> b, DeviceView<Index> info);

/// A singular member keeps its B.
template <Scalar T>
void gesv(gpu::BatchContext& ctx, gpu::BatchView<T> a, gpu::BatchView<Index> ipiv, gpu::BatchView<T> b,
          DeviceView<Index> info);

/// A member with a pivot out of range gets `info` -`getri_pivots_position`, and keeps its factors, as does a
/// singular one.
template <Scalar T>
void getri(gpu::BatchContext& ctx, gpu::BatchView<T> a, gpu::BatchView<const Index> ipiv,
           DeviceView<Index> info);

}  // namespace tandem::hybrid::batched
