// LAPACK's `info` while it is still on the device.
#pragma once

#include "hybrid/result_cell.hpp"

namespace tandem::hybrid {

/// Kernels report to it without the host's waiting for them. All of them run on one queue.
class InfoCell {
 public:
  InfoCell(gpu::Context& ctx, gpu::Queue& queue) : cell_(ctx, queue) { gpu::clear(queue, view()); }

  [[nodiscard]] gpu::InfoView view() const { return cell_.view(); }

  /// Waits for the queue.
  core::Info read() const { return {cell_.read()}; }

  /// Reports the first zero on the diagonal, and waits for the queue.
  template <Scalar T>
  core::Info first_zero_on_diagonal(DeviceView<const T> a) const {
    gpu::find_zero_diagonal(cell_.queue(), a, view());
    return read();
  }

 private:
  ResultCell<Index> cell_;
};

}  // namespace tandem::hybrid
