// gebrd, ungbr and unmbr. The reflectors of a factor start on the diagonal, like those of QR or LQ, unless it
// belongs to the short side of the reduced matrix; for a square one, that is P's.
#include "hybrid/routines.hpp"

#include "gpublas/elementwise/rearrange.hpp"
#include "hybrid/qr/generate_subdiagonal.hpp"
#include "hybrid/svd/reduction.hpp"

namespace tandem::hybrid {

using gpu::Staged;

template <Scalar T>
Info gebrd(Context& ctx, MatrixView<T> a, MatrixView<Real<T>> d, MatrixView<Real<T>> e, MatrixView<T> tauq,
           MatrixView<T> taup) {
  const bool tall = a.rows() >= a.cols();
  Staged matrix(ctx, a, tall ? Op::none : Op::adjoint);
  Staged diagonal(ctx, d);
  Staged off_diagonal(ctx, e);
  Staged left(ctx, tall ? tauq : taup);
  Staged right(ctx, tall ? taup : tauq);
  BidiagonalReduction<T> reduction(ctx, matrix.oriented().rows(), matrix.oriented().cols());

  matrix.fetch();
  gpu::copy_oriented<T>(ctx.panel, matrix.oriented(), {reduction.matrix()});
  reduction.reduce();
  gpu::copy_oriented<T>(ctx.panel, {reduction.matrix()}, matrix.oriented());
  matrix.deliver();
  diagonal.deliver_copy(ctx.panel, reduction.d());
  off_diagonal.deliver_copy(ctx.panel, reduction.e());
  left.deliver_copy(ctx.panel, reduction.tauq());
  right.deliver_copy(ctx.panel, reduction.taup());
  ctx.finish();
  return {};
}

template <Scalar T>
Info ungbr(Context& ctx, BidiagonalFactor vect, Index k, MatrixView<T> a, Given<MatrixView<const T>> tau) {
  const bool q = vect == BidiagonalFactor::q;
  if (q && a.rows() >= k) return ungqr(ctx, a, tau);
  if (!q && a.cols() > k) return unglq(ctx, a, tau);
  return generate_subdiagonal(ctx, q ? Op::none : Op::adjoint, {0, a.rows()}, a,
                              tau.row_block({0, a.rows() - 1}));
}

// The Q of LQ is P^H.
template <Scalar T>
Info unmbr(Context& ctx, BidiagonalFactor vect, Side side, Op trans, Index k, Given<MatrixView<const T>> a,
           Given<MatrixView<const T>> tau, MatrixView<T> c) {
  if (c.empty() || tau.empty()) return {};
  const bool q = vect == BidiagonalFactor::q;
  const Op op = q == (trans == Op::none) ? Op::none : Op::adjoint;
  const auto block =
      core::bidiagonal_reflectors(vect, side == Side::left ? c.rows() : c.cols(), k, tau.rows());
  const auto [rows, reflectors] = block;
  const MatrixView<T> part = block.part_of(side, c);
  return q ? unmqr(ctx, side, op, a(rows, reflectors), tau.row_block(reflectors), part)
           : unmlq(ctx, side, op, a(reflectors, rows), tau.row_block(reflectors), part);
}

TANDEM_INSTANTIATE_ROUTINE(gebrd)
TANDEM_INSTANTIATE_ROUTINE(ungbr)
TANDEM_INSTANTIATE_ROUTINE(unmbr)

}  // namespace tandem::hybrid
