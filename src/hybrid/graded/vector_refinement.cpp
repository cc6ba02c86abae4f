#include "hybrid/graded/vector_refinement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/blocks.hpp"
#include "device/copy.hpp"
#include "gpublas/blas/gemm.hpp"
#include "gpublas/elementwise/elementwise.hpp"
#include "gpublas/graded/graded.hpp"
#include "hybrid/graded/progress.hpp"
#include "hybrid/magnitude.hpp"

namespace tandem::hybrid {

using gpu::DeviceBuffer;

template <Scalar T>
class VectorRefinement<T>::Iteration {
  using R = Real<T>;

 public:
  Iteration(gpu::Context& ctx, DeviceView<const T> a, DeviceView<T> v, DeviceView<T> u,
            const RefinedProblem<T>& problem)
      : queue_(ctx.panel),
        problem_(problem),
        a_(a),
        n_(a.rows()),
        width_(std::min(n_, std::max(ctx.tuning.refinement_slab, core::round_up(n_ / 8, gpu::aligned_rows)))),
        product_(ctx.device_memory, n_, width_),
        old_rows_(ctx.device_memory, width_, n_),
        reports_(ctx.device_memory, n_, 1),
        seen_(ctx.pinned_memory, n_, 1),
        order_(ctx.device_memory, n_, 1),
        known_order_(ctx.pinned_memory, n_, 1),
        norm_(ctx, ctx.panel) {
    for (const auto& [x, op] : {std::pair{v, Op::none}, std::pair{u, Op::adjoint}}) {
      if (!x.empty()) sides_.push_back({x, op, {ctx.device_memory, n_, n_}, {ctx.device_memory, n_, width_}});
    }
    gpu::clear(queue_, reports_.view());
  }

  std::vector<double> run(std::vector<double> values) {
    while (!values.empty()) {
      for (double& value : values) value = std::abs(value);
      sort_last_columns(values, std::greater{});
      const Range rest = settle(values);
      if (rest.empty()) return finish();
      values = solve_on(rest);
    }
    return {};
  }

 private:
  /// Eigenvectors, or the singular vectors of one side.
  struct Vectors {
    DeviceView<T> x;
    Op op;  ///< of the A that multiplies them
    DeviceBuffer<T> correction;
    DeviceBuffer<T> gram;
  };

  /// The vectors on the other side of op(A).
  [[nodiscard]] DeviceView<T> opposite(const Vectors& side) const {
    return (&side == &sides_.front() ? sides_.back() : sides_.front()).x;
  }

  /// Takes Newton's steps, and returns the last columns, which they cannot resolve.
  Range settle(std::span<const double> sizes) {
    RefinementProgress progress(n_, sizes, std::numeric_limits<R>::epsilon());
    while (!progress.plan().cols.empty()) {
      const gpu::CorrectionPlan plan = progress.plan();
      for (const Range slab : core::Blocks(plan.cols.size(), width_)) {
        gpu::CorrectionPlan part = plan;
        part.cols = {plan.cols.begin + slab.begin, plan.cols.begin + slab.end};
        find_corrections(part);
      }
      gpu::copy(queue_, reports_.view(), seen_.view());
      for (const Vectors& side : sides_) correct(side, plan.cols);
      queue_.synchronize();
      progress.absorb({seen_.view().data(), static_cast<std::size_t>(n_)});
    }
    return progress.unresolved();
  }

  void find_corrections(const gpu::CorrectionPlan& plan) {
    const Range upper{0, plan.cols.end};
    const auto gram_of = [&](const Vectors& side) { return side.gram.view()(upper, {0, plan.cols.size()}); };
    for (const Vectors& side : sides_) {
      project(side, upper, plan.cols, side.correction.view()(upper, plan.cols));
      DeviceView<const T> x = side.x.col_block(plan.cols);
      if (problem_.metric) {
        const Range own{0, x.cols()};
        problem_.metric(x, product_.view().col_block(own), side.gram.view().col_block(own));
        x = product_.view().col_block(own);
      }
      gpu::gemm<T>(queue_, Op::adjoint, Op::none, 1, side.x.col_block(upper), x, 0, gram_of(side));
    }
    gpu::find_corrections<T>(queue_, {plan,
                                      {sides_.front().correction.view(), gram_of(sides_.front())},
                                      {sides_.back().correction.view(), gram_of(sides_.back())},
                                      reports_.view()});
  }

  /// A block of X^H A X, of U^H A V or of V^H A^H U.
  void project(const Vectors& side, Range rows, Range cols, DeviceView<T> block) {
    const DeviceView<T> ax = product_.view().col_block({0, cols.size()});
    gpu::gemm<T>(queue_, side.op, Op::none, 1, a_, side.x.col_block(cols), 0, ax);
    gpu::gemm<T>(queue_, Op::adjoint, Op::none, 1, opposite(side).col_block(rows), ax, 0, block);
  }

  /// X += X E, where E is 0 between any two of the columns before `active`.
  void correct(const Vectors& side, Range active) {
    const DeviceView<T> e = side.correction.view();
    const Range settled{0, active.begin};
    in_slabs_of_rows(side.x, [&](DeviceView<const T> old, DeviceView<T> x) {
      gpu::gemm<T>(queue_, Op::none, Op::none, 1, old, e.col_block(active), 1, x.col_block(active));
      gpu::gemm<T>(queue_, Op::none, Op::none, 1, old.col_block(active), e(active, settled), 1,
                   x.col_block(settled));
    });
  }

  /// Replaces those columns by the vectors of A projected on them, and returns their values.
  std::vector<double> solve_on(Range rest) {
    const Range own{0, rest.size()};
    const DeviceView<T> s = sides_.front().correction.view()(own, own);
    for (const Range slab : core::Blocks(rest.size(), width_))
      project(sides_.front(), rest, {rest.begin + slab.begin, rest.begin + slab.end}, s.col_block(slab));
    const std::optional<R> largest = finite_norm<T>(norm_, s);
    if (!largest) return {};
    gpu::scale(queue_, gpu::math::power_of_two<R>(-gpu::math::exponent(*largest)), s);

    const std::vector<double> values = problem_.solve(s, sides_.back().correction.view()(own, own));
    for (const Vectors& side : sides_) {
      in_slabs_of_rows(side.x.col_block(rest), [&](DeviceView<const T> old, DeviceView<T> x) {
        gpu::gemm<T>(queue_, Op::none, Op::none, 1, old, side.correction.view()(own, own), 0, x);
      });
    }
    return values;
  }

  /// Calls update(copy, rows) for each slab of X.
  template <class Update>
  void in_slabs_of_rows(DeviceView<T> x, Update update) {
    for (const Range rows : core::Blocks(n_, width_)) {
      const DeviceView<T> old = old_rows_.view()({0, rows.size()}, {0, x.cols()});
      gpu::copy(queue_, x.row_block(rows), old);
      update(old, x.row_block(rows));
    }
  }

  /// A singular value's quotient can be negative or complex only where it is a rounding error.
  std::vector<double> finish() {
    std::vector<double> values(n_);
    for (Index j = 0; j < n_; ++j) values[j] = seen_.view()(j, 0).value;
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) return {};
    if (sides_.size() == 1) {
      sort_last_columns(values, std::less{});
    } else {
      for (double& value : values) value = std::abs(value);
      sort_last_columns(values, std::greater{});
    }
    return values;
  }

  /// Sorts the keys, and as many columns with them. Waits.
  template <class Before>
  void sort_last_columns(std::vector<double>& keys, Before before) {
    const Range own{0, std::ssize(keys)};
    const std::span<Index> order(known_order_.view().data(), keys.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, before, [&](Index j) { return keys[j]; });
    if (!std::ranges::is_sorted(order)) {
      std::ranges::sort(keys, before);
      gpu::copy(queue_, known_order_.view().row_block(own), order_.view().row_block(own));
      for (const Vectors& side : sides_)
        gpu::permute_columns<T>(queue_, order_.view().row_block(own), side.x.col_block({n_ - own.end, n_}));
    }
    queue_.synchronize();
  }

  gpu::Queue& queue_;
  const RefinedProblem<T>& problem_;
  DeviceView<const T> a_;
  Index n_;
  Index width_;                 ///< of a slab
  std::vector<Vectors> sides_;  ///< the right one first
  DeviceBuffer<T> product_;
  DeviceBuffer<T> old_rows_;
  DeviceBuffer<gpu::ColumnReport> reports_;
  gpu::PinnedBuffer<gpu::ColumnReport> seen_;
  DeviceBuffer<Index> order_;
  gpu::PinnedBuffer<Index> known_order_;
  ResultCell<R> norm_;
};

template <Scalar T>
VectorRefinement<T>::VectorRefinement(gpu::Context& ctx, Kind kind, Index n)
    : ctx_(ctx),
      a_(ctx.device_memory, n, n),
      v_(ctx.device_memory, n, n),
      u_(ctx.device_memory, n, kind == Kind::svd ? n : 0) {}

template <Scalar T>
std::vector<double> VectorRefinement<T>::refine(std::span<const double> values,
                                                const RefinedProblem<T>& problem) {
  const DeviceBuffer<T> a = std::move(a_);
  return Iteration(ctx_, a.view(), v_.view(), u_.view(), problem).run({values.begin(), values.end()});
}

#define TANDEM_INSTANTIATE(T) template class VectorRefinement<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
