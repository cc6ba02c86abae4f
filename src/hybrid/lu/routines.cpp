// getrf, getrs and gesv.
#include "hybrid/routines.hpp"

#include "hybrid/lu/factor.hpp"
#include "hybrid/lu/solve.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Staged;

template <Scalar T>
void solve_lu(Context& ctx, Op op, gpu::In<T> lu, DeviceView<const Index> ipiv, Staged<T>& b) {
  solve_by_slabs(ctx, b, [&](gpu::Queue& queue, DeviceView<T> x) { solve_with_lu(queue, op, lu, ipiv, x); });
}

}  // namespace

template <Scalar T>
Info getrf(Context& ctx, MatrixView<T> a, MatrixView<Index> ipiv) {
  return gesv(ctx, a, ipiv, {});
}

template <Scalar T>
Info getrs(Context& ctx, Op trans, Given<MatrixView<const T>> a, MatrixView<const Index> ipiv,
           MatrixView<T> b) {
  if (b.empty()) return {};
  Staged lu(ctx, a);
  Staged x(ctx, b);
  Staged pivots(ctx, ipiv);

  gpu::fetch(pivots, lu, x);
  solve_lu(ctx, trans, lu.view(), pivots.view(), x);
  ctx.finish();
  return {};
}

template <Scalar T>
Info gesv(Context& ctx, MatrixView<T> a, MatrixView<Index> ipiv, MatrixView<T> b) {
  return gesv_into<T>(ctx, a, ipiv, b, b);
}

template <Scalar T>
Info gesv_into(Context& ctx, MatrixView<T> a, MatrixView<Index> ipiv, MatrixView<const T> b,
               MatrixView<T> x) {
  Staged lu(ctx, a);
  Sides<T> sides(ctx, b, x);
  Staged pivots(ctx, ipiv);
  const auto leaf = LuLeaf<T>::make(ctx, a.rows(), a.cols());

  gpu::fetch(lu, sides);
  factor_lu(ctx, lu, pivots, *leaf);
  const Info info = leaf->info();
  if (info.ok()) solve_lu(ctx, Op::none, lu.view(), pivots.view(), sides.begin_solve(ctx));
  ctx.finish();
  return info;
}

TANDEM_INSTANTIATE_ROUTINE(getrf)
TANDEM_INSTANTIATE_ROUTINE(getrs)
TANDEM_INSTANTIATE_ROUTINE(gesv)

#define TANDEM_INSTANTIATE(T) template decltype(gesv_into<T>) gesv_into<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
