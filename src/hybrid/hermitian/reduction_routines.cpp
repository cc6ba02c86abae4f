// hetrd, ungtr and unmtr.
#include "hybrid/routines.hpp"

#include "gpublas/elementwise/triangle.hpp"
#include "hybrid/hermitian/reduction.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Staged;

/// Takes reflectors from hetrd, which have been fetched.
template <Scalar T, class Element>
void load_reflectors(Context& ctx, const WorkingCopy<T>& copy, Staged<Element>& a, Staged<const T>& tau) {
  copy.expand(a.view());
  copy.mirror(copy.matrix());
  gpu::copy(ctx.panel, tau.view(), copy.tau());
  copy.mirror(copy.tau());
}

/// Gives the caller a matrix or column of ours, in the caller's order.
template <Scalar T, Scalar U>
void hand_over(Context& ctx, const WorkingCopy<T>& copy, DeviceView<U> ours, Staged<U>& theirs) {
  copy.mirror(ours);
  theirs.deliver_copy(ctx.panel, ours);
}

}  // namespace

template <Scalar T>
Info hetrd(Context& ctx, Uplo uplo, MatrixView<T> a, MatrixView<Real<T>> d, MatrixView<Real<T>> e,
           MatrixView<T> tau) {
  Staged matrix(ctx, a, uplo);
  Staged diagonal(ctx, d);
  Staged subdiagonal(ctx, e);
  Staged scalars(ctx, tau);
  const WorkingCopy<T> copy(ctx, uplo, a.rows());
  const auto reduction = in_one_stage(ctx, copy);

  matrix.fetch();
  copy.expand(matrix.view());
  copy.mirror(copy.matrix());
  reduction->reduce();

  copy.mirror(copy.matrix());
  gpu::copy_triangle<T>(ctx.panel, uplo, copy.matrix(), matrix.view());
  matrix.deliver_strip({0, a.rows()});
  hand_over(ctx, copy, reduction->d(), diagonal);
  hand_over(ctx, copy, reduction->e(), subdiagonal);
  hand_over(ctx, copy, copy.tau(), scalars);
  ctx.finish();
  return {};
}

template <Scalar T>
Info ungtr(Context& ctx, Uplo uplo, MatrixView<T> a, Given<MatrixView<const T>> tau) {
  Staged matrix(ctx, a, uplo);
  Staged scalars(ctx, tau);
  const WorkingCopy<T> copy(ctx, uplo, a.rows());
  Staged<T> q(ctx, copy.q());
  Reflectors<T> reflectors = copy.reflectors(a.rows());

  gpu::fetch(scalars, matrix);
  load_reflectors(ctx, copy, matrix, scalars);
  reflectors.generate(q);
  hand_over(ctx, copy, copy.q(), matrix);
  ctx.finish();
  return {};
}

// C op(Q) = (op(Q)^H C^H)^H
template <Scalar T>
Info unmtr(Context& ctx, Side side, Uplo uplo, Op trans, Given<MatrixView<const T>> a,
           Given<MatrixView<const T>> tau, MatrixView<T> c) {
  if (c.empty()) return {};
  Staged v(ctx, a, uplo);
  Staged scalars(ctx, tau);
  Staged x(ctx, c, side == Side::left ? Op::none : Op::adjoint);
  const WorkingCopy<T> copy(ctx, uplo, a.rows());
  // Even a trivial reflector would spread a NaN from the one row that Q does not reach.
  const auto [reached, reflectors] = core::hessenberg_reflectors({0, a.rows()});
  Reflectors<T> q(ctx, {copy.matrix()(reached, reflectors)}, copy.tau(), x.extent(), reached.begin);
  const bool adjoint = (trans != Op::none) != (side == Side::right);

  gpu::fetch(scalars, v, x);
  load_reflectors(ctx, copy, v, scalars);
  for_each_slab(ctx, x, [&](gpu::Queue& queue, Range cols) {
    const Oriented<T> slab = x.oriented().col_block(cols);
    copy.mirror_rows(queue, slab);
    q.apply(queue, adjoint ? Op::adjoint : Op::none, slab.row_block(reached));
    copy.mirror_rows(queue, slab);
  });
  ctx.finish();
  return {};
}

TANDEM_INSTANTIATE_ROUTINE(hetrd)
TANDEM_INSTANTIATE_ROUTINE(ungtr)
TANDEM_INSTANTIATE_ROUTINE(unmtr)

}  // namespace tandem::hybrid
