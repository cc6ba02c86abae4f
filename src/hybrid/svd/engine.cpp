#include "hybrid/svd/engine.hpp"

#include <algorithm>
#include <cmath>

#include "gpublas/operations/reduction.hpp"
#include "hybrid/magnitude.hpp"
#include "hybrid/qr/factor.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Queue;
using gpu::Staged;

/// Each row beyond the square costs gebrd 4 n^2 bytes of reading in double precision, and QR 2 n^2 flops,
/// which on an H200 take a fourteenth of that time. QR of the square and one more product with reflectors
/// take as long as gebrd does for n / 5 rows.
constexpr bool pays_to_factor(Index m, Index n) { return m - n > n / 5; }

/// Its size follows the square, and not all of a tall matrix, and it divides QR's products in the same way
/// whatever `cols` is.
template <Scalar T>
auto make_workspace(gpu::Context& ctx, Index m, Index n, Index cols) {
  const Index square_bytes = n * n * static_cast<Index>(sizeof(T));
  const typename ReflectorWorkspace<T>::Demand demand{
      .rows = m,
      .count = cols > 0 || pays_to_factor(m, n) ? n : 0,
      .cols = std::max(n, cols),
      .bytes = std::max(ctx.tuning.reflectors.workspace_bytes / 2, square_bytes / 4)};
  return std::make_shared<ReflectorWorkspace<T>>(ctx, demand);
}

}  // namespace

template <Scalar T>
SvdEngine<T>::SvdEngine(gpu::Context& ctx, Oriented<T> a, MatrixView<Real<T>> s, Index cols)
    : ctx_(ctx),
      a_(a),
      reduction_(ctx, pays_to_factor(a.rows(), a.cols()) ? a.cols() : a.rows(), a.cols()),
      solver_(ctx, a.cols(), cols > 0),
      workspace_(make_workspace<T>(ctx, a.rows(), a.cols(), cols)),
      tau_(ctx.device_memory, reduced_rows().end < a.rows() ? a.cols() : 0, 1),
      outer_q_(ctx, a, tau_.view(), workspace_),
      qr_panel_(tau_.view().empty() ? nullptr : QrPanel<T>::make(ctx, outer_q_.panel(), a)),
      inner_q_(ctx, {reduction_.matrix()}, reduction_.tauq(), workspace_),
      trailing_p_(ctx, {reduction_.matrix()({0, a.cols() - 1}, {1, a.cols()}), Op::adjoint},
                  reduction_.taup().row_block({0, a.cols() - 1}), workspace_, 1),
      norm_(ctx, ctx.panel),
      s_(ctx, s),
      values_(ctx.pinned_memory, a.cols(), 1) {}

template <Scalar T>
std::optional<ScaledValues> SvdEngine<T>::find_values() {
  using R = Real<T>;
  const auto largest = finite_norm<T>(norm_, a_.stored);
  if (!largest) return std::nullopt;
  const int exponent = scaling_exponent(*largest);
  if (exponent != 0) gpu::scale(ctx_.panel, std::ldexp(R{1}, exponent), a_.stored);

  reduce();
  const std::span<const double> scaled = solver_.singular_values(reduction_.d(), reduction_.e());
  if (scaled.empty()) return std::nullopt;

  std::ranges::transform(scaled, values_.view().data(),
                         [&](double value) { return static_cast<R>(std::ldexp(value, -exponent)); });
  s_.deliver_copy(ctx_.panel, values_.view());
  return ScaledValues{scaled, exponent};
}

template <Scalar T>
void SvdEngine<T>::reduce() {
  if (factors_first()) {
    Staged<T> on_device(ctx_, a_.stored, a_.op);  // so the factors do not leave for the host
    factor_qr(ctx_, on_device, tau_.view(), outer_q_, *qr_panel_);
  }
  const DeviceView<T> b = reduction_.matrix();
  gpu::copy_oriented<T>(ctx_.panel, a_.row_block(reduced_rows()), {b});
  if (factors_first()) gpu::clear_triangle(ctx_.panel, Uplo::lower, b({1, b.rows()}, {0, b.cols() - 1}));
  reduction_.reduce();
}

template <Scalar T>
void SvdEngine<T>::apply(Queue& queue, Side side, Op op, Oriented<T> c) {
  if (side == Side::right) return trailing_p_.apply(queue, op, c.row_block({1, c.rows()}));
  if (op != Op::none) outer_q_.apply(queue, op, c);
  inner_q_.apply(queue, op, c.row_block(reduced_rows()));
  if (op == Op::none) outer_q_.apply(queue, op, c);
}

template <Scalar T>
void SvdEngine<T>::find_vectors(Side side, Staged<T>& z) {
  const Oriented<T> vectors = z.oriented();
  if (vectors.rows() > top().end) gpu::fill<T>(ctx_.panel, 0, 1, vectors.stored);
  solver_.singular_vectors(side, vectors(top(), top()));
  for_each_slab(ctx_, z, {}, [&](Queue& queue, Range slab) {
    // Later columns of the identity are zero in all rows that the reduction has touched.
    if (slab.begin >= reduced_rows().end) return outer_q_.apply(queue, Op::none, vectors.col_block(slab));
    apply(queue, side, Op::none, vectors.col_block(slab));
  });
}

// QR's Q is formed where its reflectors lie. Each of its rows then needs only itself and R's vectors.
template <Scalar T>
void SvdEngine<T>::replace_with_left_vectors(Staged<T>& a, const SquareFactor<T>& square) {
  Staged<T> q(ctx_, a_.stored, a_.op);
  outer_q_.generate(q);

  Staged<T> of_r(ctx_, square.matrix());
  find_bidiagonal_vectors(Side::left, of_r.view());
  solve_by_slabs(ctx_, of_r, {},
                 [&](Queue& queue, DeviceView<T> slab) { inner_q_.apply(queue, Op::none, {slab}); });
  await_slabs();

  square.multiply(Op::adjoint, a_.adjoint(), [&](Range rows) {
    a.deliver(a_.plain() ? rows : top(), a_.plain() ? top() : rows, ctx_.panel.record());
  });
}

template <Scalar T>
void SvdEngine<T>::await_slabs() {
  for (Queue* queue : {&ctx_.update, &ctx_.background}) ctx_.panel.wait(queue->record());
}

#define TANDEM_INSTANTIATE(T) template class SvdEngine<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
