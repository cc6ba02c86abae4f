#include "hybrid/inverse/triangle.hpp"

#include "gpublas/blas/gemm.hpp"
#include "gpublas/blas/trsm.hpp"
#include "gpublas/elementwise/elementwise.hpp"
#include "gpublas/elementwise/triangle.hpp"

namespace tandem::hybrid {
namespace {

using core::Site;
using gpu::Queue;

/// The steps of the substitution. Only here do the side and the direction matter.
template <Scalar T>
struct Substitution {
  Side side;
  gpu::Triangular form;
  DeviceView<const T> a;
  DeviceView<T> x;

  [[nodiscard]] bool forward() const { return form.acts_as_lower() == (side == Side::left); }

  /// Going backward, the short block comes first, so that all others start where GEMM wants them.
  [[nodiscard]] Range first(Index block) const {
    return Range{}.following(forward() ? block : (a.rows() - 1) % block + 1, a.rows());
  }

  /// The indices of some unknowns that are counted in the order of their solution.
  [[nodiscard]] Range indices(Range steps) const {
    return forward() ? steps : Range{a.rows() - steps.end, a.rows() - steps.begin};
  }

  /// Right-hand sides are counted like the unknowns, by the place of their 1.
  [[nodiscard]] DeviceView<T> unknowns(Range steps, Range sides) const {
    return side == Side::left ? x(indices(steps), indices(sides)) : x(indices(sides), indices(steps));
  }

  void solve(Queue& queue, Range now, Range sides, Site site = {}) const {
    gpu::trsm(queue, side, form, a(indices(now), indices(now)), unknowns(now, sides), site);
  }

  /// Takes the solved unknowns `now` out of the equations for `later` ones.
  void eliminate(Queue& queue, Range now, Range later, Range sides, Site site = {}) const {
    const auto solved = unknowns(now, sides);
    const auto unsolved = unknowns(later, sides);
    if (side == Side::left) {
      gpu::gemm(queue, Op::none, Op::none, -1, a(indices(later), indices(now)), solved, 1, unsolved, site);
    } else {
      gpu::gemm(queue, Op::none, Op::none, -1, solved, a(indices(now), indices(later)), 1, unsolved, site);
    }
  }

  /// Does both for the right-hand sides whose 1 lies in `now`, without multiplying the zeros before it.
  void take_one_by_one(Queue& queue, Range now) const {
    for (Index k = now.begin; k < now.end; ++k) {
      solve(queue, {k, k + 1}, {now.begin, k + 1});
      eliminate(queue, {k, k + 1}, {k + 1, a.rows()}, {now.begin, k + 1});
    }
  }
};

}  // namespace

template <Scalar T>
TriangleInverter<T>::TriangleInverter(gpu::Context& ctx, Uplo uplo, Diag diag)
    : ctx_(ctx), uplo_(uplo), diag_(diag), findings_(ctx.pinned_memory, 2, 1) {
  ctx.host.run({"clear", {}, {gpu::writes(findings_.view())}},
               [&] { first_zero()(0, 0) = not_finite()(0, 0) = 0; });
}

template <Scalar T>
core::Info TriangleInverter<T>::inspect(DeviceView<const T> a) const {
  gpu::inspect_triangle(ctx_.panel, uplo_, diag_, a, first_zero(), not_finite());
  ctx_.panel.synchronize();
  return {first_zero()(0, 0)};
}

// While `update` eliminates one block of unknowns from the rest, `panel` already solves for the next. A block
// takes the right-hand sides whose 1 it has reached. Its own begin with zeros, which NaN or Inf in A would
// spoil.
template <Scalar T>
void TriangleInverter<T>::invert(Side side, DeviceView<const T> a, DeviceView<T> x,
                                 const StripSolved& on_solved) const {
  const Substitution<T> substitution{side, {uplo_, Op::none, diag_}, a, x};
  const Index n = a.rows();
  const Index block = ctx_.tuning.inverse.block;
  const bool finite = not_finite()(0, 0) == 0;

  gpu::fill(ctx_.panel, 0, 1, x);
  for (Range now = substitution.first(block); !now.empty(); now = now.following(block, n)) {
    const Range next = now.following(block, n);
    const Range sides{0, finite ? now.end : now.begin};

    if (!finite) substitution.take_one_by_one(ctx_.panel, now);
    substitution.solve(ctx_.panel, now, sides);
    substitution.eliminate(ctx_.update, now, {next.end, n}, sides);
    substitution.eliminate(ctx_.panel, now, next, sides);
    if (on_solved) on_solved(substitution.indices(now));
  }
}

#define TANDEM_INSTANTIATE(T) template class TriangleInverter<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
