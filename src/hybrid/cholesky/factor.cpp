#include "hybrid/cholesky/factor.hpp"

#include <utility>

#include "gpublas/blas/herk.hpp"
#include "gpublas/blas/trsm.hpp"
#include "hybrid/schedule.hpp"
#include "hybrid/update_log.hpp"

namespace tandem::hybrid {
namespace {

using core::Site;
using gpu::Event;
using gpu::Queue;

/// The steps of Cholesky, named for L. Only here does it matter whether L or U = L^H is stored.
template <Scalar T>
struct Cholesky {
  Uplo uplo;
  DeviceView<T> a;

  /// L(rows, done) = A(rows, done) L(done, done)^-H
  void solve(Queue& queue, Range done, Range rows, Site site = {}) const {
    const gpu::Triangular adjoint{uplo, Op::adjoint, Diag::non_unit};
    if (uplo == Uplo::lower) {
      gpu::trsm(queue, Side::right, adjoint, a(done, done), a(rows, done), site);
    } else {
      gpu::trsm(queue, Side::left, adjoint, a(done, done), a(done, rows), site);
    }
  }

  /// A(cols, cols) -= L(cols, done) L(cols, done)^H
  void update_diagonal(Queue& queue, Range done, Range cols, Site site = {}) const {
    if (uplo == Uplo::lower) {
      gpu::herk(queue, uplo, Op::none, -1, a(cols, done), a(cols, cols), site);
    } else {
      gpu::herk(queue, uplo, Op::adjoint, -1, a(done, cols), a(cols, cols), site);
    }
  }

  /// A(below, cols) -= L(below, done) L(cols, done)^H
  void update_below(Queue& queue, Range done, Range cols, Site site = {}) const {
    const Range below{cols.end, a.rows()};
    if (uplo == Uplo::lower) {
      gpu::gemm(queue, Op::none, Op::adjoint, -1, a(below, done), a(cols, done), 1, a(below, cols), site);
    } else {
      gpu::gemm(queue, Op::adjoint, Op::none, -1, a(done, cols), a(done, below), 1, a(cols, below), site);
    }
  }

  /// Applies the factored columns `done` to the columns `cols`.
  void update(Queue& queue, Range done, Range cols, Site site = {}) const {
    update_diagonal(queue, done, cols, site);
    update_below(queue, done, cols, site);
  }

  /// Factors a diagonal block by halves.
  void factor(Queue& queue, CholeskyLeaf<T>& leaf, Range block) const {
    const Index width = leaf.sizes().leaf;
    if (block.size() <= width) return leaf.factor(uplo, a(block, block), block.begin);
    const Range first{block.begin, block.begin + gpu::split_point(block.size(), width)};
    const Range second{first.end, block.end};
    factor(queue, leaf, first);
    solve(queue, first, second);
    update_diagonal(queue, first, second);
    factor(queue, leaf, second);
  }

  /// Likewise with all rows below the block, in one piece.
  void factor_tall(CholeskyLeaf<T>& leaf, Range block) const {
    const Range rows{block.begin, a.rows()};
    leaf.factor(uplo, uplo == Uplo::lower ? a(rows, block) : a(block, rows), block.begin);
  }
};

}  // namespace

// While `update` applies one block column, `panel` already factors the next. That can start with its
// diagonal block, while `ahead` updates the rest of it.
template <Scalar T>
Event factor_cholesky(gpu::Context& ctx, Uplo uplo, gpu::Staged<T>& a, CholeskyLeaf<T>& leaf) {
  const Cholesky<T> cholesky{uplo, a.view()};
  const Index n = cholesky.a.rows();
  // A host matrix keeps its blocks to the end, so that they can leave one by one.
  const Schedule schedule(ctx.tuning.cholesky, n, n, a.on_host(), a.on_host() ? 0 : leaf.sizes().rest);

  Index joined = schedule.reach({});
  a.await(ctx.panel, joined);
  Event column_updated;
  Event column_solved;
  UpdateLog updated;

  for (Range now = schedule.first(); !now.empty(); now = schedule.after(now)) {
    const Range next = schedule.after(now);

    if (n - now.begin <= leaf.sizes().tall) {
      ctx.panel.wait(column_updated);
      cholesky.factor_tall(leaf, now);
    } else {
      cholesky.factor(ctx.panel, leaf, now);
      ctx.panel.wait(column_updated);
      cholesky.solve(ctx.panel, now, {now.end, n});
    }
    column_solved = ctx.panel.record();
    a.deliver_strip(now, column_solved);

    updated.await(ctx.panel, next);
    ctx.ahead.wait(ctx.panel.record());
    cholesky.update_diagonal(ctx.panel, now, next);
    cholesky.update_below(ctx.ahead, now, next);
    column_updated = ctx.ahead.record();

    if (const Range late{joined, schedule.reach(now)}; !late.empty()) {
      a.await(ctx.update, late.end);
      cholesky.update(ctx.update, {0, now.begin}, late);
      updated.add(late, ctx.update);
      joined = late.end;
    }

    // A triangle's update is many GEMMs of all sizes. On two queues, each fills the other's gaps.
    const UpdateLog earlier = std::exchange(updated, {});
    const auto [near, far] = schedule.parts({next.end, joined});
    for (const auto& [queue, part] : {std::pair{&ctx.update, near}, std::pair{&ctx.background, far}}) {
      if (part.empty()) continue;
      queue->wait(column_solved);
      earlier.await(*queue, part);
      cholesky.update(*queue, now, part);
      updated.add(part, *queue);
    }
  }
  return column_solved;
}

#define TANDEM_INSTANTIATE(T) \
  template Event factor_cholesky<T>(gpu::Context&, Uplo, gpu::Staged<T>&, CholeskyLeaf<T>&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
