#include "hybrid/blas/batched.hpp"

#include "gpublas/blas/batched.hpp"

namespace tandem::hybrid::batched {

template <Scalar T>
void gemm(gpu::BatchContext& ctx, Op op_a, Op op_b, T alpha, gpu::BatchView<const T> a,
          gpu::BatchView<const T> b, T beta, gpu::BatchView<T> c) {
  gpu::batched::gemm(ctx.queue, op_a, op_b, alpha, a, b, beta, c);
}

template <Scalar T>
void trsm(gpu::BatchContext& ctx, Side side, Uplo uplo, Op op, Diag diag, T alpha, gpu::BatchView<const T> a,
          gpu::BatchView<T> b) {
  gpu::batched::trsm(ctx.queue, side, {uplo, op, diag}, alpha, a, b);
}

#define TANDEM_INSTANTIATE_BATCHED_BLAS(T) \
  template decltype(gemm<T>) gemm<T>;      \
  template decltype(trsm<T>) trsm<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE_BATCHED_BLAS)

}  // namespace tandem::hybrid::batched
