// Cholesky of each member of a batch, at any order, and what its factor solves.
#pragma once

#include "device/batch_context.hpp"

namespace tandem::hybrid::batched {

/// In a member that fails, only the columns before the failure have a meaning.
template <Scalar T>
void potrf(gpu::BatchContext& ctx, Uplo uplo, gpu::BatchView<T> a, DeviceView<Index> info);

template <Scalar T>
void potrs(gpu::BatchContext& ctx, Uplo uplo, gpu::BatchView<const T> a, gpu::BatchView<T> b,
           DeviceView<Index> info);

/// A member that is not positive definite keeps its B.
template <Scalar T>
void posv(gpu::BatchContext& ctx, Uplo uplo, gpu::BatchView<T> a, gpu::BatchView<T> b,
          DeviceView<Index> info);

}  // namespace tandem::hybrid::batched
