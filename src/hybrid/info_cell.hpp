// LAPACK's `info` while kernels may still report to it.
#pragma once

#include "device/context.hpp"
#include "gpublas/elementwise/triangle.hpp"

namespace tandem::hybrid {

/// All of those kernels run on one queue. They seldom touch it, so it lies in pinned memory, and takes no
/// launch to clear or to fetch.
class InfoCell {
 public:
  InfoCell(gpu::Context& ctx, gpu::Queue& queue) : queue_(queue), cell_(ctx.pinned_memory, 1, 1) {
    ctx.host.run({"clear", {}, {gpu::writes(view())}}, [&] { cell_.view()(0, 0) = 0; });
  }

  [[nodiscard]] gpu::InfoView view() const { return cell_.view(); }

  /// Waits for the queue.
  core::Info read() const {
    queue_.synchronize();
    return {cell_.view()(0, 0)};
  }

  /// Reports the first zero on the diagonal, and waits for the queue.
  template <Scalar T>
  core::Info first_zero_on_diagonal(DeviceView<const T> a) const {
    gpu::find_zero_diagonal(queue_, a, view());
    return read();
  }

 private:
  gpu::Queue& queue_;
  gpu::PinnedBuffer<Index> cell_;
};

}  // namespace tandem::hybrid
