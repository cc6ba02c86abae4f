#include "hybrid/cholesky/batched.hpp"

#include "gpublas/blas/batched.hpp"
#include "gpublas/cholesky/batched.hpp"
#include "gpublas/elementwise/batched.hpp"
#include "gpublas/lu/batched_solve.hpp"

namespace tandem::hybrid::batched {
namespace {

/// Factors those columns of L, or rows of U, by halves. The earlier ones have been subtracted from them.
template <Scalar T>
void factor_cholesky_columns(gpu::Queue& queue, Uplo uplo, gpu::BatchView<T> a, Range cols,
                             DeviceView<Index> info) {
  const bool lower = uplo == Uplo::lower;
  const auto l = [&](Range down, Range across) { return lower ? a(down, across) : a(across, down); };
  const Index tile = gpu::batched::tile_order<T>(queue);
  if (cols.size() <= tile) {
    gpu::batched::cholesky_tile(queue, uplo, a(cols, cols), cols.begin, info);
    gpu::batched::trsm(queue, lower ? Side::right : Side::left, {uplo, Op::adjoint}, 1, a(cols, cols),
                       l({cols.end, a.rows()}, cols));
    return;
  }

  const Range left{cols.begin, cols.begin + gpu::split_point(cols.size(), tile)};
  const Range right{left.end, cols.end};
  const Range below{left.end, a.rows()};
  factor_cholesky_columns(queue, uplo, a, left, info);
  gpu::batched::subtract_square(queue, uplo, l(below, left), l(below, right));
  factor_cholesky_columns(queue, uplo, a, right, info);
}

}  // namespace

template <Scalar T>
void potrf(gpu::BatchContext& ctx, Uplo uplo, gpu::BatchView<T> a, DeviceView<Index> info) {
  factor_cholesky_columns(ctx.queue, uplo, a, {0, a.cols()}, info);
}

template <Scalar T>
void potrs(gpu::BatchContext& ctx, Uplo uplo, gpu::BatchView<const T> a, gpu::BatchView<T> b,
           DeviceView<Index> info) {
  gpu::batched::clear_info(ctx.queue, info);
  gpu::batched::solve(ctx.queue, gpu::batched::Factors<T>::of_cholesky(uplo, a), b);
}

template <Scalar T>
void posv(gpu::BatchContext& ctx, Uplo uplo, gpu::BatchView<T> a, gpu::BatchView<T> b,
          DeviceView<Index> info) {
  potrf(ctx, uplo, a, info);
  gpu::batched::solve(ctx.queue, gpu::batched::Factors<T>::of_cholesky(uplo, a), b, {info});
}

#define TANDEM_INSTANTIATE_BATCHED_CHOLESKY(T) \
  template decltype(potrf<T>) potrf<T>;        \
  template decltype(potrs<T>) potrs<T>;        \
  template decltype(posv<T>) posv<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE_BATCHED_CHOLESKY)

}  // namespace tandem::hybrid::batched
