// gemm and trsm on each member of a batch, at any shape.
#pragma once

#include "device/batch_context.hpp"

namespace tandem::hybrid::batched {

/// Reads neither A nor B if alpha is 0, nor C if beta is.
template <Scalar T>
void gemm(gpu::BatchContext& ctx, Op op_a, Op op_b, T alpha, gpu::BatchView<const T> a,
          gpu::BatchView<const T> b, T beta, gpu::BatchView<T> c);

/// Reads neither A nor B if alpha is 0.
template <Scalar T>
void trsm(gpu::BatchContext& ctx, Side side, Uplo uplo, Op op, Diag diag, T alpha, gpu::BatchView<const T> a,
          gpu::BatchView<T> b);

}  // namespace tandem::hybrid::batched
