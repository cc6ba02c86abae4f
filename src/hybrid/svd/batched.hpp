// Batches of singular value decompositions. Of a member with a NaN or an infinity, only `info` is written.
#pragma once

#include "device/batch_context.hpp"
#include "tandem/eigen.hpp"

namespace tandem::hybrid::batched {

template <Scalar T>
[[nodiscard]] bool gesdd_fits(const gpu::Queue& queue, Index m, Index n);

template <Scalar T>
void gesdd(gpu::BatchContext& ctx, SingularVectors jobz, gpu::BatchView<T> a, gpu::BatchView<Real<T>> s,
           gpu::BatchView<T> u, gpu::BatchView<T> vt, DeviceView<Index> info);

}  // namespace tandem::hybrid::batched
