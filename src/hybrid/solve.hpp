// The loop that all solves share.
#pragma once

#include <array>

#include "core/blocks.hpp"
#include "core/scalar.hpp"
#include "gpublas/staged.hpp"

namespace tandem::hybrid {

/// How many of `sides` right-hand sides make a slab.
inline Index slab_width(const gpu::Tuning& tuning, Index sides, bool on_host) {
  return core::ceil_div(sides, std::clamp<Index>(sides / tuning.solve_slab, 1, on_host ? 8 : 2));
}

/// Calls `solve(queue, columns)` for slabs of B, which has been fetched, and delivers each when it is done.
/// Two queues take turns, so that one's GEMMs fill the device while the other is at a small triangle.
/// `factors_ready` orders all of them after the factors.
template <Scalar T, class Solve>
void solve_by_slabs(gpu::Context& ctx, gpu::Staged<T>& b, const gpu::Event& factors_ready, Solve solve) {
  const Index cols = b.view().cols();
  const Index width = slab_width(ctx.tuning, cols, b.on_host());

  std::array queues{&ctx.update, &ctx.background};
  ctx.panel.wait(factors_ready);
  for (const Range slab : core::Blocks(cols, width)) {
    gpu::Queue& queue = *queues[0];
    b.await(ctx.panel, slab.end);
    queue.wait(ctx.panel.record());
    solve(queue, b.view().col_block(slab));
    b.deliver({0, b.view().rows()}, slab, queue.record());
    std::swap(queues[0], queues[1]);
  }
}

}  // namespace tandem::hybrid
