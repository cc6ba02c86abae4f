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

/// Calls `work(queue, slab)` for ranges of the strips of B, which has been fetched, and delivers each when it
/// is done. Two queues take turns, so that one's GEMMs fill the device while the other is at a small
/// triangle. `factors_ready` orders all of them after the factors.
template <class Work>
void for_each_slab(gpu::Context& ctx, gpu::Staging& b, const gpu::Event& factors_ready, Work work) {
  const Index width = slab_width(ctx.tuning, b.extent(), b.on_host());

  std::array queues{&ctx.update, &ctx.background};
  ctx.panel.wait(factors_ready);
  for (const Range slab : core::Blocks(b.extent(), width)) {
    gpu::Queue& queue = *queues[0];
    b.await(ctx.panel, slab.end);
    queue.wait(ctx.panel.record());
    work(queue, slab);
    b.deliver_strip(slab, queue.record());
    std::swap(queues[0], queues[1]);
  }
}

/// Likewise calls `solve(queue, columns)`.
template <Scalar T, class Solve>
void solve_by_slabs(gpu::Context& ctx, gpu::Staged<T>& b, const gpu::Event& factors_ready, Solve solve) {
  for_each_slab(ctx, b, factors_ready,
                [&](gpu::Queue& queue, Range slab) { solve(queue, b.view().col_block(slab)); });
}

}  // namespace tandem::hybrid
