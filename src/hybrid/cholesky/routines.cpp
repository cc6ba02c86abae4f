// potrf, potrs and posv.
#include "hybrid/routines.hpp"

#include "hybrid/cholesky/factor.hpp"
#include "hybrid/cholesky/solve.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Staged;

template <Scalar T>
void solve_cholesky(Context& ctx, Uplo uplo, gpu::In<T> factor, Staged<T>& b) {
  solve_by_slabs(ctx, b,
                 [&](gpu::Queue& queue, DeviceView<T> x) { solve_with_cholesky(queue, uplo, factor, x); });
}

}  // namespace

template <Scalar T>
Info potrf(Context& ctx, Uplo uplo, MatrixView<T> a) {
  return posv(ctx, uplo, a, {});
}

template <Scalar T>
Info potrs(Context& ctx, Uplo uplo, Given<MatrixView<const T>> a, MatrixView<T> b) {
  if (b.empty()) return {};
  Staged factor(ctx, a, uplo);
  Staged x(ctx, b);

  gpu::fetch(factor, x);
  solve_cholesky(ctx, uplo, factor.view(), x);
  ctx.finish();
  return {};
}

template <Scalar T>
Info posv(Context& ctx, Uplo uplo, MatrixView<T> a, MatrixView<T> b) {
  return posv_into<T>(ctx, uplo, a, b, b);
}

template <Scalar T>
Info posv_into(Context& ctx, Uplo uplo, MatrixView<T> a, MatrixView<const T> b, MatrixView<T> x) {
  Staged factor(ctx, a, uplo);
  Sides<T> sides(ctx, b, x);
  const auto leaf = CholeskyLeaf<T>::make(ctx);

  gpu::fetch(factor, sides);
  factor_cholesky(ctx, uplo, factor, *leaf);
  const Info info = leaf->info();
  if (info.ok()) solve_cholesky(ctx, uplo, factor.view(), sides.begin_solve(ctx));
  ctx.finish();
  return info;
}

TANDEM_INSTANTIATE_ROUTINE(potrf)
TANDEM_INSTANTIATE_ROUTINE(potrs)
TANDEM_INSTANTIATE_ROUTINE(posv)

#define TANDEM_INSTANTIATE(T) template decltype(posv_into<T>) posv_into<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
