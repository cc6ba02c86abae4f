#include "hybrid/qr/subdiagonal_routines.hpp"

#include "gpublas/elementwise.hpp"
#include "gpublas/reduction_operations.hpp"
#include "hybrid/qr/subdiagonal_reflectors.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Staged;

/// Takes the reflectors in the block (active, active) of `a`. Both arrays have been fetched.
template <Scalar T, class Element>
void load(Context& ctx, const SubdiagonalReflectors<T>& ours, Range active, Staged<Element>& a,
          Staged<const T>& tau) {
  tau.await_all(ctx.panel);
  a.await_all(ctx.panel);
  gpu::copy(ctx.panel, tau.view(), ours.tau());
  gpu::copy_oriented<T>(ctx.panel, a.oriented()(active, {active.begin, active.end - 1}),
                        {ours.matrix().col_block({0, active.size() - 1})});
}

}  // namespace

template <Scalar T>
Info generate_subdiagonal(Context& ctx, Op layout, Range active, MatrixView<T> a, MatrixView<const T> tau) {
  Staged matrix(ctx, a, layout);
  Staged scalars(ctx, tau);
  const SubdiagonalReflectors<T> ours(ctx, active.size());
  Staged<T> q(ctx, ours.q());
  Reflectors<T> reflectors = ours.reflectors(active.size());

  scalars.fetch();
  matrix.fetch();
  load(ctx, ours, active, matrix, scalars);
  reflectors.generate(q);
  if (active.size() < a.rows()) gpu::fill<T>(ctx.panel, 0, 1, matrix.view());
  ctx.panel.wait(ctx.update.record());
  gpu::copy_oriented<T>(ctx.panel, {ours.q()}, matrix.oriented()(active, active));
  matrix.deliver_all(ctx.panel.record());
  ctx.finish();
  return {};
}

// C op(Q) = (op(Q)^H C^H)^H
template <Scalar T>
Info multiply_subdiagonal(Context& ctx, Op layout, Side side, bool adjoint, MatrixView<const T> a,
                          MatrixView<const T> tau, MatrixView<T> c) {
  if (c.empty() || tau.empty()) return {};
  Staged v(ctx, a, layout);
  Staged scalars(ctx, tau);
  Staged x(ctx, c, side == Side::left ? Op::none : Op::adjoint);
  const SubdiagonalReflectors<T> ours(ctx, tau.rows() + 1);
  Reflectors<T> q = ours.reflectors(x.extent());

  scalars.fetch();
  v.fetch();
  x.fetch();
  load(ctx, ours, {0, ours.order()}, v, scalars);
  for_each_slab(ctx, x, {}, [&](gpu::Queue& queue, Range slab) {
    q.apply(queue, adjoint != (side == Side::right) ? Op::adjoint : Op::none, x.oriented().col_block(slab));
  });
  ctx.finish();
  return {};
}

#define TANDEM_INSTANTIATE(T)                                                                               \
  template Info generate_subdiagonal<T>(Context&, Op, Range, MatrixView<T>, MatrixView<const T>);           \
  template Info multiply_subdiagonal<T>(Context&, Op, Side, bool, MatrixView<const T>, MatrixView<const T>, \
                                        MatrixView<T>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
