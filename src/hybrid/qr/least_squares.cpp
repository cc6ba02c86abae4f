// gels. Whichever of A and A^H is tall is factored as Q R, which leaves two of LAPACK's four cases.
#include "hybrid/routines.hpp"

#include <optional>

#include "device/copy.hpp"
#include "gpublas/elementwise/elementwise.hpp"
#include "gpublas/qr/least_squares_steps.hpp"
#include "hybrid/graded/interchanges.hpp"
#include "hybrid/graded/survey.hpp"
#include "hybrid/info_cell.hpp"
#include "hybrid/magnitude.hpp"
#include "hybrid/qr/factor.hpp"
#include "hybrid/qr/solve.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Queue;
using gpu::Staged;
using gpu::math::scale_into_range;

template <Scalar T>
void rescale(Queue& queue, Real<T> factor, DeviceView<T> a) {
  if (factor != 1) gpu::scale(queue, factor, a);
}

/// The QR factors of a tall matrix, whose rows and columns may have been sorted first.
template <Scalar T>
class QrSolver {
 public:
  /// Reserves all memory, for that many right-hand sides.
  QrSolver(Context& ctx, Staged<T>& a, Index sides, const Survey& order = {})
      : ctx_(ctx),
        a_(a),
        top_{0, a.extent()},
        rows_(ctx, order.row_pivots),
        cols_(ctx, order.col_pivots),
        tau_(ctx.device_memory, top_.end, 1),
        q_(ctx, a.oriented(), tau_.view(), std::max(top_.end, sides)),
        panel_(QrPanel<T>::make(ctx, q_.panel(), a.oriented())),
        singular_(ctx, ctx.panel) {}

  /// Delivers the factors, and returns the first zero on the diagonal of R.
  Info factor() {
    rows_.apply(ctx_.panel, Op::adjoint, a_.oriented());
    cols_.apply(ctx_.panel, Op::adjoint, a_.oriented().adjoint());
    factor_qr(ctx_, a_, tau_.view(), q_, *panel_);
    return singular_.first_zero_on_diagonal<T>(r().stored);
  }

  /// Leaves the least-squares solution in the first rows, and the residual's length in the others.
  void fit(Queue& queue, DeviceView<T> b) {
    rows_.apply<T>(queue, Op::adjoint, {b});
    q_.apply(queue, Op::adjoint, {b});
    solve_upper(queue, r(), Op::none, b.row_block(top_));
    cols_.apply<T>(queue, Op::none, {b.row_block(top_)});
  }

  /// The shortest solution for the adjoint, from B in the first rows.
  void solve_adjoint(Queue& queue, DeviceView<T> b) {
    cols_.apply<T>(queue, Op::adjoint, {b.row_block(top_)});
    solve_upper(queue, r(), Op::adjoint, b.row_block(top_));
    gpu::fill<T>(queue, 0, 0, b.row_block({top_.end, b.rows()}));
    q_.apply(queue, Op::none, {b});
    rows_.apply<T>(queue, Op::none, {b});
  }

 private:
  [[nodiscard]] Oriented<T> r() const { return a_.oriented()(top_, top_); }

  Context& ctx_;
  Staged<T>& a_;
  Range top_;
  Interchanges rows_;
  Interchanges cols_;
  gpu::DeviceBuffer<T> tau_;
  Reflectors<T> q_;
  std::unique_ptr<QrPanel<T>> panel_;
  InfoCell singular_;
};

/// The careful method for rows of very different sizes. It needs a copy, as A must get the factors of its own
/// order.
template <Scalar T>
struct SortedCopy {
  SortedCopy(Context& ctx, Oriented<T> a, Index sides, const Survey& order)
      : storage(ctx.device_memory, a.stored.rows(), a.stored.cols()),
        matrix(ctx, storage.view(), a.op),
        solver(ctx, matrix, sides, order) {}

  gpu::DeviceBuffer<T> storage;
  Staged<T> matrix;
  QrSolver<T> solver;
};

}  // namespace

template <Scalar T>
Info gels(Context& ctx, Op trans, MatrixView<T> a, MatrixView<T> b) {
  Staged tall(ctx, a, a.rows() >= a.cols() ? Op::none : Op::adjoint);
  Staged x(ctx, b);
  const Oriented<T> qr = tall.oriented();
  const bool overdetermined = (trans == Op::none) == qr.plain();
  const Range top{0, qr.cols()};
  const Range given = overdetermined ? Range{0, qr.rows()} : top;
  const auto answer_zero = [&] {
    gpu::fill<T>(ctx.panel, 0, 0, x.view());
    x.deliver();
    ctx.finish();
    return Info{};
  };
  if (a.empty()) return answer_zero();

  QrSolver<T> plain(ctx, tall, b.cols());
  const ResultCell<Real<T>> norm(ctx, ctx.panel);

  gpu::fetch(tall, x);
  const std::optional<Survey> found = survey<T>(ctx, qr);
  if (found && found->largest == 0) return answer_zero();
  // A complex matrix's largest modulus is less than twice its largest part.
  const auto is_in_range = [](double largest) {
    return scale_into_range(static_cast<Real<T>>(largest)) == 1;
  };
  const bool in_range = found && is_in_range(found->largest) && is_in_range(2 * found->largest);
  const Real<T> a_scale = in_range ? 1 : scale_into_range(largest_entry<T>(norm, qr.stored));
  const Real<T> b_scale = scale_into_range(largest_entry<T>(norm, x.view().row_block(given)));
  std::optional<SortedCopy<T>> sorted;
  if (found && !found->row_pivots.empty()) sorted.emplace(ctx, qr, b.cols(), *found);

  rescale(ctx.panel, a_scale, qr.stored);
  if (sorted) gpu::copy(ctx.panel, qr.stored, sorted->storage.view());
  const Info info = plain.factor();

  if (info.ok()) {
    QrSolver<T>& solver = sorted && sorted->solver.factor().ok() ? sorted->solver : plain;
    solve_by_slabs(ctx, x, [&](Queue& queue, DeviceView<T> slab) {
      rescale(queue, b_scale, slab.row_block(given));
      overdetermined ? solver.fit(queue, slab) : solver.solve_adjoint(queue, slab);
      // As in LAPACK, the residual stays scaled.
      rescale(queue, a_scale / b_scale, overdetermined ? slab.row_block(top) : slab);
    });
  }
  ctx.finish();
  return info;
}

TANDEM_INSTANTIATE_ROUTINE(gels)

}  // namespace tandem::hybrid
