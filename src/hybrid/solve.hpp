// The loop that all solves share.
#pragma once

#include <array>

#include "core/blocks.hpp"
#include "core/scalar.hpp"
#include "device/copy.hpp"
#include "device/transfer/staged.hpp"

namespace tandem::hybrid {

/// How many of `sides` right-hand sides make a slab. Even slabs of rows then start where GEMM wants them.
inline Index slab_width(const gpu::Tuning& tuning, Index sides, bool on_host) {
  const Index slabs = std::clamp<Index>(sides / tuning.solve_slab, 1, on_host ? 8 : 2);
  const Index line = std::min(gpu::aligned_rows, tuning.solve_slab);
  return slabs == 1 ? sides : core::round_up(core::ceil_div(sides, slabs), line);
}

/// Calls `work(queue, slab)` for ranges of the strips of B, which has been fetched, and delivers each when it
/// is done. Two queues take turns, so that one's GEMMs fill the device while the other is at a small
/// triangle.
template <class Work>
void for_each_slab(gpu::Context& ctx, gpu::Staging& b, const Work& work) {
  const Index width = slab_width(ctx.tuning, b.extent(), b.on_host());

  std::array queues{&ctx.update, &ctx.background};
  for (const Range slab : core::Blocks(b.extent(), width)) {
    work(*queues[0], slab);
    b.deliver_strip(slab);
    std::swap(queues[0], queues[1]);
  }
}

/// Likewise calls `solve(queue, columns)`.
template <Scalar T, class Solve>
void solve_by_slabs(gpu::Context& ctx, gpu::Staged<T>& b, Solve solve) {
  for_each_slab(ctx, b, [&](gpu::Queue& queue, Range slab) { solve(queue, b.view().col_block(slab)); });
}

/// A driver's right-hand sides and the place of its solution, which may be the same array.
template <Scalar T>
class Sides {
 public:
  Sides(gpu::Context& ctx, MatrixView<const T> b, MatrixView<T> x)
      : in_place_(b.data() == x.data()), b_(ctx, in_place_ ? MatrixView<const T>() : b), x_(ctx, x) {}

  void fetch() { in_place_ ? x_.fetch() : b_.fetch(); }

  /// X, which now holds B, for `solve_by_slabs`.
  gpu::Staged<T>& begin_solve(gpu::Context& ctx) {
    if (!in_place_) gpu::copy(ctx.panel, b_.view(), x_.view());
    return x_;
  }

 private:
  bool in_place_;
  gpu::Staged<const T> b_;
  gpu::Staged<T> x_;
};

}  // namespace tandem::hybrid
