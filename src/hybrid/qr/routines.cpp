// geqrf, ungqr and unmqr. Their LQ twins are the same on the adjoint of A, whose Q is the adjoint of theirs.
#include "hybrid/routines.hpp"

#include <cstdint>

#include "hybrid/qr/factor.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Staged;

constexpr Op as_qr = Op::none;
constexpr Op as_lq = Op::adjoint;

template <Scalar T>
Info factor(Context& ctx, Op layout, MatrixView<T> matrix, MatrixView<T> scalars) {
  Staged a(ctx, matrix, layout);
  Staged tau(ctx, scalars);
  Reflectors<T> q(ctx, a.oriented(), tau.view(), a.extent());
  const auto panel = QrPanel<T>::make(ctx, q.panel(), a.oriented());

  a.fetch();
  factor_qr(ctx, a, tau.view(), q, *panel);
  tau.deliver();
  ctx.finish();
  return {};
}

template <Scalar T>
Info generate(Context& ctx, Op layout, MatrixView<T> matrix, MatrixView<const T> scalars) {
  Staged a(ctx, matrix, layout);
  Staged tau(ctx, scalars);
  Reflectors<T> q(ctx, a.oriented(), tau.view(), a.extent());

  gpu::fetch(tau, a);
  q.generate(a);
  ctx.finish();
  return {};
}

/// How many rows lie between a 16-byte boundary and the first.
template <Scalar T>
Index row_offset(DeviceView<T> a) {
  return static_cast<Index>(reinterpret_cast<std::uintptr_t>(a.data()) % 16 / sizeof(T));
}

// C op(Q) = (op(Q)^H C^H)^H
template <Scalar T>
Info multiply(Context& ctx, Op layout, Side side, Op trans, MatrixView<const T> reflectors,
              MatrixView<const T> scalars, MatrixView<T> matrix) {
  if (matrix.empty()) return {};
  Staged v(ctx, reflectors, layout);
  Staged tau(ctx, scalars);
  Staged c(ctx, matrix, side == Side::left ? Op::none : Op::adjoint);
  Reflectors<T> q(ctx, v.oriented(), tau.view(), c.extent(), side == Side::left ? row_offset(c.view()) : 0);
  const bool adjoint = (trans != Op::none) ^ (side == Side::right) ^ (layout == as_lq);

  gpu::fetch(tau, v, c);
  for_each_slab(ctx, c, [&](gpu::Queue& queue, Range slab) {
    q.apply(queue, adjoint ? Op::adjoint : Op::none, c.oriented().col_block(slab));
  });
  ctx.finish();
  return {};
}

}  // namespace

template <Scalar T>
Info geqrf(Context& ctx, MatrixView<T> a, MatrixView<T> tau) {
  return factor(ctx, as_qr, a, tau);
}

template <Scalar T>
Info gelqf(Context& ctx, MatrixView<T> a, MatrixView<T> tau) {
  return factor(ctx, as_lq, a, tau);
}

template <Scalar T>
Info ungqr(Context& ctx, MatrixView<T> a, Given<MatrixView<const T>> tau) {
  return generate(ctx, as_qr, a, tau);
}

template <Scalar T>
Info unglq(Context& ctx, MatrixView<T> a, Given<MatrixView<const T>> tau) {
  return generate(ctx, as_lq, a, tau);
}

template <Scalar T>
Info unmqr(Context& ctx, Side side, Op trans, Given<MatrixView<const T>> a, Given<MatrixView<const T>> tau,
           MatrixView<T> c) {
  return multiply(ctx, as_qr, side, trans, a, tau, c);
}

template <Scalar T>
Info unmlq(Context& ctx, Side side, Op trans, Given<MatrixView<const T>> a, Given<MatrixView<const T>> tau,
           MatrixView<T> c) {
  return multiply(ctx, as_lq, side, trans, a, tau, c);
}

TANDEM_INSTANTIATE_ROUTINE(geqrf)
TANDEM_INSTANTIATE_ROUTINE(gelqf)
TANDEM_INSTANTIATE_ROUTINE(ungqr)
TANDEM_INSTANTIATE_ROUTINE(unglq)
TANDEM_INSTANTIATE_ROUTINE(unmqr)
TANDEM_INSTANTIATE_ROUTINE(unmlq)

}  // namespace tandem::hybrid
