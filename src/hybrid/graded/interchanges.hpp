// A permutation P that the host has chosen, as LAPACK's interchanges.
#pragma once

#include <algorithm>
#include <span>

#include "device/context.hpp"
#include "device/copy.hpp"
#include "gpublas/lu/swap_rows.hpp"

namespace tandem::hybrid {

/// C = op(P) C. The adjoint takes the interchanges from first to last, as LU does.
template <Scalar T>
void permute(gpu::Queue& queue, Op op, DeviceView<const Index> pivots, gpu::Oriented<T> c) {
  gpu::swap_rows<T>(queue, c, {pivots}, op == Op::none ? gpu::Direction::backward : gpu::Direction::forward);
}

class Interchanges {
 public:
  /// They count from 1, and reach the device in the order of the panel queue. There may be none.
  Interchanges(gpu::Context& ctx, std::span<const Index> pivots)
      : known_(ctx.pinned_memory, std::ssize(pivots), pivots.empty() ? 0 : 1),
        pivots_(ctx.device_memory, std::ssize(pivots), pivots.empty() ? 0 : 1) {
    std::ranges::copy(pivots, known_.view().data());
    gpu::copy(ctx.panel, known_.view(), pivots_.view());
  }

  template <Scalar T>
  void apply(gpu::Queue& queue, Op op, gpu::Oriented<T> c) const {
    permute(queue, op, pivots_.view(), c);
  }

 private:
  gpu::PinnedBuffer<Index> known_;
  gpu::DeviceBuffer<Index> pivots_;
};

}  // namespace tandem::hybrid
