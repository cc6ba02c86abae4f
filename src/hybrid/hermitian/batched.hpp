// Batches of Hermitian eigenproblems. A member whose `info` is not 0 keeps its A and its w.
#pragma once

#include "device/batch_context.hpp"
#include "tandem/eigen.hpp"

namespace tandem::hybrid::batched {

template <Scalar T>
[[nodiscard]] bool heevd_fits(const gpu::Queue& queue, Index m, Index n);

template <Scalar T>
[[nodiscard]] bool hegvd_fits(const gpu::Queue& queue, Index m, Index n);

template <Scalar T>
void heevd(gpu::BatchContext& ctx, Job jobz, Uplo uplo, gpu::BatchView<T> a, gpu::BatchView<Real<T>> w,
           DeviceView<Index> info);

template <Scalar T>
void hegvd(gpu::BatchContext& ctx, Pencil itype, Job jobz, Uplo uplo, gpu::BatchView<T> a,
           gpu::BatchView<T> b, gpu::BatchView<Real<T>> w, DeviceView<Index> info);

}  // namespace tandem::hybrid::batched
