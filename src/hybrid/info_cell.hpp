// LAPACK's `info` while it is still on the device.
#pragma once

#include "gpublas/context.hpp"
#include "gpublas/operations.hpp"

namespace tandem::hybrid {

/// Kernels report to it without the host's waiting for them. All of them run on one queue.
class InfoCell {
 public:
  InfoCell(gpu::Context& ctx, gpu::Queue& queue)
      : queue_(queue), device_(ctx.device_memory, 1, 1), host_(ctx.pinned_memory, 1, 1) {
    gpu::clear(queue, view());
  }

  [[nodiscard]] gpu::InfoView view() const { return device_.view(); }

  /// Waits for the queue.
  core::Info read() const {
    gpu::copy(queue_, view(), host_.view());
    queue_.synchronize();
    return {host_.view()(0, 0)};
  }

  /// Reports the first zero on the diagonal, and waits for the queue.
  template <Scalar T>
  core::Info first_zero_on_diagonal(DeviceView<const T> a) const {
    gpu::find_zero_diagonal(queue_, a, view());
    return read();
  }

 private:
  gpu::Queue& queue_;
  gpu::DeviceBuffer<Index> device_;
  gpu::PinnedBuffer<Index> host_;
};

}  // namespace tandem::hybrid
