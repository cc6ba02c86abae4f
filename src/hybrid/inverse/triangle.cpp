#include "hybrid/inverse/triangle.hpp"

#include <utility>

#include "gpublas/operations/elementwise.hpp"

namespace tandem::hybrid {
namespace {

using core::Site;
using gpu::Event;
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

  /// The unknowns `steps`, for the right-hand sides whose 1 has been reached at `now`. The others are zero.
  [[nodiscard]] DeviceView<T> unknowns(Range steps, Range now) const {
    const Range sides = indices({0, now.end});
    return side == Side::left ? x(indices(steps), sides) : x(sides, indices(steps));
  }

  void solve(Queue& queue, Range now, Site site = {}) const {
    gpu::trsm(queue, side, form, a(indices(now), indices(now)), unknowns(now, now), site);
  }

  /// Takes the solved unknowns `now` out of the equations for `later` ones.
  void eliminate(Queue& queue, Range now, Range later, Site site = {}) const {
    const auto solved = unknowns(now, now);
    const auto unsolved = unknowns(later, now);
    if (side == Side::left) {
      gpu::gemm(queue, Op::none, Op::none, -1, a(indices(later), indices(now)), solved, 1, unsolved, site);
    } else {
      gpu::gemm(queue, Op::none, Op::none, -1, solved, a(indices(now), indices(later)), 1, unsolved, site);
    }
  }
};

}  // namespace

// While `update` eliminates one block of unknowns from the rest, `panel` already solves for the next.
template <Scalar T>
void invert_triangle(gpu::Context& ctx, Side side, Uplo uplo, Diag diag, DeviceView<const T> a,
                     DeviceView<T> x, const StripSolved& on_solved) {
  const Substitution<T> substitution{side, {uplo, Op::none, diag}, a, x};
  const Index n = a.rows();
  const Index block = ctx.tuning.inverse.block;

  gpu::fill(ctx.panel, 0, 1, x);
  Event rest_updated;
  for (Range now = substitution.first(block); !now.empty(); now = now.following(block, n)) {
    const Range next = now.following(block, n);

    substitution.solve(ctx.panel, now);
    const Event solved = ctx.panel.record();

    ctx.update.wait(solved);
    substitution.eliminate(ctx.update, now, {next.end, n});

    ctx.panel.wait(std::exchange(rest_updated, ctx.update.record()));
    substitution.eliminate(ctx.panel, now, next);

    if (on_solved) on_solved(substitution.indices(now), solved);
  }
}

#define TANDEM_INSTANTIATE(T)                                                                           \
  template void invert_triangle<T>(gpu::Context&, Side, Uplo, Diag, DeviceView<const T>, DeviceView<T>, \
                                   const StripSolved&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
