// One number that kernels write and the host reads.
#pragma once

#include "device/context.hpp"
#include "device/copy.hpp"

namespace tandem::hybrid {

/// All kernels that write it run on one queue.
template <class Value>
class ResultCell {
 public:
  ResultCell(gpu::Context& ctx, gpu::Queue& queue)
      : queue_(queue), device_(ctx.device_memory, 1, 1), host_(ctx.pinned_memory, 1, 1) {}

  [[nodiscard]] gpu::Queue& queue() const { return queue_; }
  [[nodiscard]] DeviceView<Value> view() const { return device_.view(); }

  /// Waits for the queue.
  [[nodiscard]] Value read() const {
    gpu::copy(queue_, view(), host_.view());
    queue_.synchronize();
    return host_.view()(0, 0);
  }

 private:
  gpu::Queue& queue_;
  gpu::DeviceBuffer<Value> device_;
  gpu::PinnedBuffer<Value> host_;
};

}  // namespace tandem::hybrid
