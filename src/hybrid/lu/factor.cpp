#include "hybrid/lu/factor.hpp"

#include <vector>

#include "gpublas/blas/gemm.hpp"
#include "gpublas/blas/trsm.hpp"
#include "hybrid/schedule.hpp"

namespace tandem::hybrid {
namespace {

using core::Site;
using gpu::Pivots;
using gpu::Queue;

/// The steps of LU, on blocks of one matrix.
template <Scalar T>
struct Lu {
  DeviceView<T> a;
  Pivots pivots;

  [[nodiscard]] Range from(Index row) const { return {row, a.rows()}; }

  /// Applies the interchanges of the steps `done` to other columns.
  void swap(Queue& queue, Range done, Range cols, Site site = {}) const {
    gpu::swap_rows(queue, a(from(done.begin), cols), pivots(done), gpu::Direction::forward, {}, site);
  }

  /// U(done, cols) = L(done, done)^-1 A(done, cols)
  void solve(Queue& queue, Range done, Range cols, Site site = {}) const {
    gpu::trsm(queue, Side::left, {Uplo::lower, Op::none, Diag::unit}, a(done, done), a(done, cols), site);
  }

  /// A(below, cols) -= L(below, done) U(done, cols)
  void update(Queue& queue, Range done, Range cols, Site site = {}) const {
    const Range below = from(done.end);
    gpu::gemm(queue, Op::none, Op::none, -1, a(below, done), a(done, cols), 1, a(below, cols), site);
  }

  /// Applies the factored columns `done` to columns further right.
  void apply(Queue& queue, Range done, Range cols, Site site = {}) const {
    swap(queue, done, cols, site);
    solve(queue, done, cols, site);
    update(queue, done, cols, site);
  }

  /// Factors the columns `part` of `panel` by halves. Each leaf interchanges rows across the whole panel.
  void factor(Queue& queue, LuLeaf<T>& leaf, Range panel, Range part) const {
    const Index width = leaf.width(a.rows() - panel.begin);
    if (part.size() <= width) {
      leaf.factor(a(from(part.begin), panel), {part.begin - panel.begin, part.end - panel.begin},
                  pivots(part));
      return;
    }
    const Range left{part.begin, part.begin + gpu::split_point(part.size(), width)};
    const Range right{left.end, part.end};
    factor(queue, leaf, panel, left);
    solve(queue, left, right);
    update(queue, left, right);
    factor(queue, leaf, panel, right);
  }
};

/// The interchanges that L owes to later panels. No update needs them, so they can be put off and paid in one
/// pass over L, at a time when the device would be idle.
class OwedSwaps {
 public:
  void add(Range panel) { panels_.push_back(panel); }

  template <Scalar T>
  void settle(Queue& queue, const Lu<T>& lu) {
    const Range owed{panels_.front().begin, panels_.back().end};
    lu.swap(queue, owed, {0, owed.begin});
    for (const Range panel : panels_) lu.swap(queue, {panel.end, owed.end}, panel);
    panels_.clear();
  }

 private:
  std::vector<Range> panels_;
};

}  // namespace

// While `update` applies one block column, `panel` already factors the next, and `ahead` interchanges and
// solves for whichever part of the block row `update` needs next.
template <Scalar T>
void factor_lu(gpu::Context& ctx, gpu::Staged<T>& a, gpu::Staged<Index>& ipiv, LuLeaf<T>& leaf) {
  const Lu<T> lu{a.view(), {ipiv.view()}};
  const Index steps = lu.pivots.size();
  const Schedule schedule(ctx.tuning.lu, steps, lu.a.cols(), a.on_host());
  OwedSwaps owed;

  schedule.by_rows(a, lu.a.rows(), [&](const Step& step) {
    const Range now = step.now;
    lu.factor(ctx.panel, leaf, now, now);
    if (now.end < lu.a.cols()) ctx.panel.checkpoint();
    lu.apply(ctx.panel, now, step.next);

    lu.apply(ctx.update, step.before(), step.late);
    for (const Range part : {step.near, step.far}) {
      lu.swap(ctx.ahead, now, part);
      lu.solve(ctx.ahead, now, part);
      lu.update(ctx.update, now, part);
    }

    // Late columns need L in its current order, and block rows are final only then.
    owed.add(now);
    if (a.on_host() || steps - now.end <= ctx.tuning.lu_idle_tail) owed.settle(ctx.background, lu);
  });
  ipiv.deliver();
}

#define TANDEM_INSTANTIATE(T) \
  template void factor_lu<T>(gpu::Context&, gpu::Staged<T>&, gpu::Staged<Index>&, LuLeaf<T>&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
