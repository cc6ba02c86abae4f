#include "hybrid/cholesky/factor.hpp"

#include "gpublas/blas/herk.hpp"
#include "gpublas/blas/trsm.hpp"
#include "hybrid/lower_triangle.hpp"
#include "hybrid/schedule.hpp"

namespace tandem::hybrid {
namespace {

using core::Site;
using gpu::Queue;

/// The steps of A = L L^H, on blocks of one matrix.
template <Scalar T>
struct Cholesky {
  gpu::Oriented<T> a;
  CholeskyLeaf<T>& leaf;

  [[nodiscard]] Range below(Range cols) const { return {cols.end, a.rows()}; }

  /// A(cols, cols) -= L(cols, done) L(cols, done)^H
  void update_diagonal(Queue& queue, Range done, Range cols, Site site = {}) const {
    add_gram<T>(queue, -1, a(cols, done), a(cols, cols), site);
  }

  /// A(below, cols) -= L(below, done) L(cols, done)^H
  void update_below(Queue& queue, Range done, Range cols, Site site = {}) const {
    gpu::gemm<T>(queue, -1, a(below(cols), done), a(cols, done).adjoint(), 1, a(below(cols), cols), site);
  }

  /// Applies the factored columns `done` to the columns `cols`.
  void update(Queue& queue, Range done, Range cols, Site site = {}) const {
    update_diagonal(queue, done, cols, site);
    update_below(queue, done, cols, site);
  }

  /// By halves.
  void factor_diagonal(Queue& queue, Range block) const {
    const Index width = leaf.sizes().leaf;
    if (block.size() <= width) return leaf.factor(uplo_of(a), a(block, block).stored, block.begin);
    const Range first{block.begin, block.begin + gpu::split_point(block.size(), width)};
    const Range second{first.end, block.end};
    factor_diagonal(queue, first);
    divide_by_adjoint<T>(queue, a(first, first), a(second, first));
    update_diagonal(queue, first, second);
    factor_diagonal(queue, second);
  }

  /// A block column, which towards the end is one leaf.
  void factor(Queue& queue, Range cols) const {
    if (a.rows() - cols.begin <= leaf.sizes().tall) {
      leaf.factor(uplo_of(a), a.from_diagonal(cols).stored, cols.begin);
    } else {
      factor_diagonal(queue, cols);
      divide_by_adjoint<T>(queue, a(cols, cols), a(below(cols), cols));
    }
    if (cols.end < a.rows()) queue.checkpoint();
  }
};

}  // namespace

// While `update` and `background` apply one block column, and fill each other's gaps, `panel` already factors
// the next. That can start with its diagonal block, while `ahead` updates the rest of it.
template <Scalar T>
void factor_cholesky(gpu::Context& ctx, Uplo uplo, gpu::Staged<T>& a, CholeskyLeaf<T>& leaf) {
  const Cholesky<T> cholesky{as_lower(uplo, a.view()), leaf};
  const Index n = a.extent();
  // A host matrix keeps its blocks to the end, so that they can leave one by one.
  const Schedule schedule(ctx.tuning.cholesky, n, n, a.on_host(), a.on_host() ? 0 : leaf.sizes().rest);

  schedule.by_columns(a, [&](const Step& step) {
    cholesky.factor(ctx.panel, step.now);
    cholesky.update_diagonal(ctx.panel, step.now, step.next);
    cholesky.update_below(ctx.ahead, step.now, step.next);

    cholesky.update(ctx.update, step.before(), step.late);
    cholesky.update(ctx.update, step.now, step.near);
    cholesky.update(ctx.background, step.now, step.far);
  });
}

#define TANDEM_INSTANTIATE(T) \
  template void factor_cholesky<T>(gpu::Context&, Uplo, gpu::Staged<T>&, CholeskyLeaf<T>&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
