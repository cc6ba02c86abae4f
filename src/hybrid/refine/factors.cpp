#include "hybrid/refine/factors.hpp"

#include <algorithm>
#include <span>

#include "core/refinement.hpp"
#include "hybrid/cholesky/solve.hpp"
#include "hybrid/graded/interchanges.hpp"
#include "hybrid/info_cell.hpp"
#include "hybrid/lu/factor.hpp"
#include "hybrid/lu/solve.hpp"
#include "hybrid/qr/factor.hpp"
#include "hybrid/qr/solve.hpp"
#include "hybrid/refine/mirrored.hpp"

namespace tandem::hybrid {
namespace {

using core::Info;
using gpu::Context;
using gpu::Staged;

/// With 24 bits, what is left of a zero pivot is a smaller part of the largest one than this.
constexpr double doubtful_pivot = 0x1p-12;

/// Likewise in R. There is no probe for least squares, whose solution would just grow by the lost column.
constexpr double lost_column = 0x1p-18;

template <Scalar F>
class LuMethod {
 public:
  LuMethod(Context& ctx, const Layout& layout, FactorStorage<F> storage, Index /*sides*/)
      : ctx_(ctx),
        lu_(ctx, storage.matrix),
        pivots_(ctx, storage.pivots),
        leaf_(LuLeaf<F>::make(ctx, layout.rows, layout.cols)) {}

  Info factor() {
    factor_lu(ctx_, lu_, pivots_, *leaf_);
    return leaf_->info();
  }

  void solve(DeviceView<F> w) { solve_with_lu(ctx_.panel, Op::none, lu_.view(), pivots_.view(), w); }

 private:
  Context& ctx_;
  Staged<F> lu_;
  Staged<Index> pivots_;
  std::unique_ptr<LuLeaf<F>> leaf_;
};

template <Scalar F>
class CholeskyMethod {
 public:
  CholeskyMethod(Context& ctx, const Layout& layout, FactorStorage<F> storage, Index /*sides*/)
      : ctx_(ctx),
        uplo_(layout.uplo),
        factor_(ctx, storage.matrix, uplo_),
        leaf_(CholeskyLeaf<F>::make(ctx)) {}

  Info factor() {
    factor_cholesky(ctx_, uplo_, factor_, *leaf_);  // Its last step is on the panel queue.
    return leaf_->info();
  }

  void solve(DeviceView<F> w) { solve_with_cholesky(ctx_.panel, uplo_, factor_.view(), w); }

 private:
  Context& ctx_;
  Uplo uplo_;
  Staged<F> factor_;
  std::unique_ptr<CholeskyLeaf<F>> leaf_;
};

template <Scalar F>
class Qr {
 public:
  Qr(Context& ctx, const Layout& layout, FactorStorage<F> storage, Index sides)
      : ctx_(ctx),
        layout_(layout),
        qr_(ctx, storage.matrix, layout.stored_as),
        tau_(storage.tau),
        pivots_(storage.pivots),
        q_(ctx, qr_.oriented(), tau_, layout.cols),
        panel_(QrPanel<F>::make(ctx, q_.panel(), qr_.oriented())),
        singular_(ctx, ctx.panel),
        h_(ctx.device_memory, layout.cols, sides) {}

  Info factor() {
    reorder(Op::adjoint, qr_.oriented(), qr_.oriented().adjoint());
    factor_qr(ctx_, qr_, tau_, q_, *panel_);
    return singular_.first_zero_on_diagonal<F>(triangle().stored);
  }

  /// For w = [f; g], with h = R^-H g and [d; e] = Q^H f, the solution is [Q [h; e]; R^-1 (d - h)].
  void solve(DeviceView<F> w) {
    gpu::Queue& queue = ctx_.panel;
    const DeviceView<F> f = w.row_block(layout_.top());
    const DeviceView<F> g = w.row_block(layout_.bottom());
    const DeviceView<F> d = f.row_block({0, layout_.cols});
    const DeviceView<F> h = h_.view().col_block({0, w.cols()});

    reorder(Op::adjoint, {f}, {g});
    solve_upper(queue, triangle(), Op::adjoint, g);
    gpu::copy(queue, g, h);
    q_.apply(queue, Op::adjoint, {f});
    gpu::convert<F>(queue, 1, {d}, -1, g);
    solve_upper(queue, triangle(), Op::none, g);
    gpu::copy(queue, h, d);
    q_.apply(queue, Op::none, {f});
    reorder(Op::none, {f}, {g});
  }

 private:
  /// For what has a row for each row of A, and what has one for each column.
  void reorder(Op op, Oriented<F> by_row, Oriented<F> by_col) const {
    if (pivots_.empty()) return;
    permute(ctx_.panel, op, pivots_.col_block({0, 1}), by_row);
    permute(ctx_.panel, op, pivots_.col_block({1, 2}), by_col);
  }

  [[nodiscard]] Oriented<F> triangle() const { return qr_.oriented().row_block({0, layout_.cols}); }

  Context& ctx_;
  Layout layout_;
  Staged<F> qr_;
  DeviceView<F> tau_;
  DeviceView<Index> pivots_;
  Reflectors<F> q_;
  std::unique_ptr<QrPanel<F>> panel_;
  InfoCell singular_;
  gpu::DeviceBuffer<F> h_;
};

/// The conversions around a `Method`, which works in the precision F.
template <Scalar T, Scalar F, class Method>
class Converting final : public Factors<T> {
 public:
  Converting(Context& ctx, const System<T>& system, FactorStorage<F> storage, Index sides)
      : queue_(ctx.panel),
        system_(system),
        matrix_(storage.matrix),
        scaled_(!std::same_as<F, T> || system.layout().augmented()),
        sides_(ctx.device_memory, system.layout().order(), scaled_ ? sides : 0),
        diagonal_(ctx, system.layout().cols, gpu::line_norm_count),
        method_(ctx, system.layout(), storage, sides) {}

  Info factor(const gpu::UpdatePolicy* policy) override {
    const gpu::Scaled<T> original{system_.matrix().stored, {}, system_.layout().triangle()};
    gpu::convert(queue_, 1, scaled_ ? system_.scaled() : original, 0, matrix_);
    if (policy == nullptr) return method_.factor();
    const gpu::UpdatePolicy::InForce rounding(*policy);
    const Info info = method_.factor();
    return info.ok() && system_.layout().augmented() && !(diagonal_ratio() > lost_column) ? Info{1} : info;
  }

  bool may_be_singular(core::Precision precision) override {
    const Layout& layout = system_.layout();
    if (layout.augmented()) return false;
    if (precision == core::Precision::tf32 || precision == core::Precision::fp16) return true;
    return !(std::pow(diagonal_ratio(), layout.triangle().has_value() ? 2 : 1) > doubtful_pivot);
  }

  bool may_be_exact() override {
    return !system_.layout().augmented() && core::look_exact(diagonal_moduli());
  }

  void solve(DeviceView<T> w, gpu::Scaling into_range) override {
    if constexpr (std::same_as<F, T>) {
      if (!scaled_) return method_.solve(w);
    }
    const DeviceView<F> scaled = sides_.view().col_block({0, w.cols()});
    gpu::convert<T>(queue_, 1, {w, {system_.equations(), into_range.cols, into_range.all}}, 0, scaled);
    method_.solve(scaled);
    gpu::convert<F>(queue_, 1, {scaled, {system_.unknowns(), -into_range.cols, -into_range.all}}, 0, w);
  }

 private:
  /// Waits for the queue.
  [[nodiscard]] std::span<const double> diagonal_moduli() const {
    const Layout& layout = system_.layout();
    const DeviceView<const F> diagonal = matrix_.diagonal();
    gpu::line_norms<F>(queue_, gpu::Lines::cols, {diagonal}, diagonal_.device());
    return {&diagonal_.download({0, layout.cols})(0, gpu::largest_modulus),
            static_cast<std::size_t>(layout.cols)};
  }

  /// The least of them over the largest.
  [[nodiscard]] double diagonal_ratio() const {
    const auto [least, most] = std::ranges::minmax(diagonal_moduli());
    return least / most;
  }

  gpu::Queue& queue_;
  const System<T>& system_;
  DeviceView<F> matrix_;
  bool scaled_;
  gpu::DeviceBuffer<F> sides_;
  Mirrored<double> diagonal_;
  Method method_;
};

}  // namespace

template <Scalar T>
template <Scalar F>
std::unique_ptr<Factors<T>> Factors<T>::make(Context& ctx, const System<T>& system, FactorStorage<F> storage,
                                             Index sides) {
  const Structure structure = system.layout().structure;
  if (structure == Structure::general)
    return std::make_unique<Converting<T, F, LuMethod<F>>>(ctx, system, storage, sides);
  if (structure == Structure::positive_definite)
    return std::make_unique<Converting<T, F, CholeskyMethod<F>>>(ctx, system, storage, sides);
  return std::make_unique<Converting<T, F, Qr<F>>>(ctx, system, storage, sides);
}

#define TANDEM_INSTANTIATE_FOR(T, F)                                                                     \
  template std::unique_ptr<Factors<T>> Factors<T>::make<F>(Context&, const System<T>&, FactorStorage<F>, \
                                                           Index);
#define TANDEM_INSTANTIATE(T) TANDEM_INSTANTIATE_FOR(T, T) TANDEM_INSTANTIATE_FOR(T, gpu::Single<T>)
TANDEM_FOR_EACH_DOUBLE(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
