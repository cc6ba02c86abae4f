#include "hybrid/svd/engine.hpp"

#include <algorithm>
#include <cmath>

#include "gpublas/elementwise/elementwise.hpp"
#include "gpublas/elementwise/rearrange.hpp"
#include "hybrid/magnitude.hpp"
#include "hybrid/qr/factor.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Queue;
using gpu::Staged;

/// Each row beyond the square costs gebrd 4 n^2 bytes of reading in double precision, and QR 2 n^2 flops,
/// which on an H200 take a fourteenth of that time. QR of the square and one more product with reflectors
/// take as long as gebrd does for n / 5 rows. The refinement needs a square.
constexpr bool takes_qr(Index m, Index n, const Survey& survey) {
  return survey.graded ? !survey.square : m - n > n / 5;
}

/// Its size follows the square, and not all of a tall matrix, and it divides QR's products in the same way
/// whatever `cols` is.
template <Scalar T>
auto make_workspace(gpu::Context& ctx, Index m, Index n, Index cols, bool needed) {
  const Index square_bytes = n * n * static_cast<Index>(sizeof(T));
  const typename ReflectorWorkspace<T>::Demand demand{
      .rows = m,
      .count = needed ? n : 0,
      .cols = std::max(n, cols),
      .bytes = std::max(ctx.tuning.reflectors.workspace_bytes / 2, square_bytes / 4)};
  return std::make_shared<ReflectorWorkspace<T>>(ctx, demand);
}

}  // namespace

template <Scalar T>
SvdEngine<T>::SvdEngine(gpu::Context& ctx, Oriented<T> a, const Survey& survey, MatrixView<Real<T>> s,
                        Index cols)
    : ctx_(ctx),
      a_(a),
      graded_(survey.graded),
      wants_vectors_(cols > 0),
      exponent_(scaling_exponent(static_cast<Real<T>>(survey.largest))),
      tau_(ctx.device_memory, takes_qr(a.rows(), a.cols(), survey) ? a.cols() : 0, 1),
      reduced_rows_{0, factors_first() || graded_ ? a.cols() : a.rows()},
      copy_(ctx.device_memory, a.stored.rows(), factors_first() && graded_ ? a.stored.cols() : 0),
      qr_(copy_.view().empty() ? a : Oriented<T>{copy_.view(), a.op}),
      rows_(ctx, factors_first() ? survey.row_pivots : std::span<const Index>()),
      cols_(ctx, factors_first() ? survey.col_pivots : std::span<const Index>()),
      workspace_(make_workspace<T>(ctx, a.rows(), a.cols(), cols, cols > 0 || factors_first() || graded_)),
      outer_q_(ctx, qr_, tau_.view(), workspace_),
      qr_panel_(factors_first() ? QrPanel<T>::make(ctx, outer_q_.panel(), qr_) : nullptr),
      in_norm_(std::in_place, ctx, reduced_rows_.end, a.cols(), cols > 0 || graded_, workspace_),
      s_(ctx, s),
      values_(ctx.pinned_memory, a.cols(), 1) {}

template <Scalar T>
std::optional<ScaledValues> SvdEngine<T>::find_values() {
  if (factors_first()) factor();
  load(in_norm_.value().matrix());
  ScaledValues found{in_norm_.value().find_values(), exponent_};
  if (graded_ && !found.values.empty() && !found.small().empty()) found.values = refine(found);
  if (found.values.empty()) return std::nullopt;

  for (Index i = 0; i < a_.cols(); ++i) values_.view()(i, 0) = found.unscaled<Real<T>>(i);
  s_.deliver_copy(ctx_.panel, values_.view());
  return found;
}

template <Scalar T>
void SvdEngine<T>::factor() {
  if (graded_) gpu::copy(ctx_.panel, a_.stored, qr_.stored);
  scale_by(ctx_.panel, exponent_, qr_.stored);
  rows_.apply(ctx_.panel, Op::adjoint, qr_);
  cols_.apply(ctx_.panel, Op::adjoint, qr_.adjoint());
  Staged<T> on_device(ctx_, qr_.stored, qr_.op);  // so the factors do not leave for the host
  factor_qr(ctx_, on_device, tau_.view(), outer_q_, *qr_panel_);
}

/// The scaled A, or its R.
template <Scalar T>
void SvdEngine<T>::load(DeviceView<T> reduced) {
  gpu::copy_oriented<T>(ctx_.panel, qr_.row_block(reduced_rows_), {reduced});
  if (!factors_first()) return scale_by(ctx_.panel, exponent_, reduced);
  gpu::clear_triangle(ctx_.panel, Uplo::lower, reduced({1, reduced.rows()}, {0, reduced.cols() - 1}));
}

// The reduction leaves a bidiagonal matrix as it is, so bisection has its true singular values.
template <Scalar T>
std::span<const double> SvdEngine<T>::refine(const ScaledValues& rough) {
  VectorRefinement<T>& refinement = refinement_.emplace(ctx_, VectorRefinement<T>::Kind::svd, a_.cols());
  load(refinement.matrix());
  const ResultCell<Real<T>> cell(ctx_, ctx_.panel);
  const bool bidiagonal = is_within_band<T>(cell, Uplo::lower, refinement.matrix(), 0) &&
                          is_within_band<T>(cell, Uplo::upper, refinement.matrix(), 1);
  if (bidiagonal) improved_ = in_norm_.value().bisect(rough);
  if (bidiagonal && !wants_vectors_) return improved_;

  std::vector<double> values(rough.values.begin(), rough.values.end());
  in_norm_.value().find_vectors(refinement.vectors(Side::left), refinement.vectors(Side::right));
  in_norm_.reset();
  values = refinement.refine(values, {[&](DeviceView<T> part, DeviceView<T> left) {
                               BidiagonalSvd<T> svd(ctx_, part.rows(), part.rows(), true, workspace_);
                               gpu::copy(ctx_.panel, part, svd.matrix());
                               const std::span<const double> found = svd.find_values();
                               if (!found.empty()) svd.find_vectors(left, part);
                               return std::vector(found.begin(), found.end());
                             }});
  if (!bidiagonal || values.empty()) improved_ = std::move(values);
  return improved_;
}

template <Scalar T>
void SvdEngine<T>::find_inner_vectors(Side side, Oriented<T> z) {
  if (refinement_) return gpu::copy_oriented<T>(ctx_.panel, {refinement_->vectors(side)}, z);
  in_norm_.value().find_bidiagonal_vectors(side, z);
}

template <Scalar T>
void SvdEngine<T>::apply(Queue& queue, Side side, Op op, Oriented<T> c) {
  if (op != Op::none) apply_outer(queue, side, op, c);
  if (!refinement_)
    in_norm_.value().apply(queue, side, op, side == Side::left ? c.row_block(reduced_rows_) : c);
  if (op == Op::none) apply_outer(queue, side, op, c);
}

template <Scalar T>
void SvdEngine<T>::apply_outer(Queue& queue, Side side, Op op, Oriented<T> c) {
  if (side == Side::right) return cols_.apply(queue, op, c);
  if (op != Op::none) rows_.apply(queue, op, c);
  outer_q_.apply(queue, op, c);
  if (op == Op::none) rows_.apply(queue, op, c);
}

template <Scalar T>
void SvdEngine<T>::find_vectors(Side side, Staged<T>& z) {
  const Oriented<T> vectors = z.oriented();
  if (vectors.rows() > top().end) gpu::fill<T>(ctx_.panel, 0, 1, vectors.stored);
  find_inner_vectors(side, vectors(top(), top()));
  for_each_slab(ctx_, z, [&](Queue& queue, Range slab) {
    // Later columns of the identity are zero in all rows that the reduction has touched.
    if (slab.begin >= reduced_rows_.end) return apply_outer(queue, side, Op::none, vectors.col_block(slab));
    apply(queue, side, Op::none, vectors.col_block(slab));
  });
}

// QR's Q is formed where its reflectors lie. Each of its rows then needs only itself and R's vectors.
template <Scalar T>
void SvdEngine<T>::replace_with_left_vectors(Staged<T>& a, const SquareFactor<T>& square) {
  Staged<T> q(ctx_, a_.stored, a_.op);
  outer_q_.generate(q);

  Staged<T> of_r(ctx_, square.matrix());
  find_inner_vectors(Side::left, of_r.oriented());
  solve_by_slabs(ctx_, of_r, [&](Queue& queue, DeviceView<T> slab) {
    in_norm_.value().apply(queue, Side::left, Op::none, {slab});
  });

  square.multiply(Op::adjoint, a_.adjoint(),
                  [&](Range rows) { a.deliver(a_.plain() ? rows : top(), a_.plain() ? top() : rows); });
}

#define TANDEM_INSTANTIATE(T) template class SvdEngine<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
