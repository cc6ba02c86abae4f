// A small matrix that both the host and the panel queue work on.
#pragma once

#include "device/context.hpp"
#include "device/copy.hpp"

namespace tandem::hybrid {

template <class Value>
class Mirrored {
 public:
  Mirrored(gpu::Context& ctx, Index rows, Index cols)
      : queue_(ctx.panel), device_(ctx.device_memory, rows, cols), host_(ctx.pinned_memory, rows, cols) {}

  [[nodiscard]] DeviceView<Value> device() const { return device_.view(); }

  /// After an upload, it must stay as it is until the host has waited for the queue.
  [[nodiscard]] HostView<Value> host() const { return host_.view(); }

  [[nodiscard]] DeviceView<Value> upload(Range rows, core::Site site = {}) const {
    gpu::copy(queue_, host().row_block(rows), device().row_block(rows), site);
    return device().row_block(rows);
  }

  /// Waits for the queue.
  [[nodiscard]] HostView<Value> download(Range rows, core::Site site = {}) const {
    gpu::copy(queue_, device().row_block(rows), host().row_block(rows), site);
    queue_.synchronize();
    return host().row_block(rows);
  }

 private:
  gpu::Queue& queue_;
  gpu::DeviceBuffer<Value> device_;
  gpu::PinnedBuffer<Value> host_;
};

}  // namespace tandem::hybrid
