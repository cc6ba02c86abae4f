// Pinned room for the first, small transfers of a call. The calling thread packs those itself: waking a
// worker and being woken by it would take longer than the copy.
#pragma once

#include <optional>
#include <utility>

#include "core/scalar.hpp"
#include "device/memory/pool.hpp"

namespace tandem::gpu {

class StagingBuffer {
 public:
  StagingBuffer(Pool& pinned, Index bytes) : block_(pinned.take(bytes)), bytes_(bytes) {}

  [[nodiscard]] bool has_room(Index bytes) const { return bytes <= bytes_ - used_; }

  /// Room for a matrix of bytes, which is not empty. After one refusal there is none until `clear`. Otherwise
  /// a late download could be queued ahead of those that the workers have yet to queue, and hold them up.
  [[nodiscard]] std::optional<HostView<std::byte>> place(Index rows, Index cols) {
    const Index first = std::exchange(used_, bytes_);
    if (rows * cols > bytes_ - first) return std::nullopt;
    used_ = first + core::round_up(rows * cols, line);
    return HostView<std::byte>(block_.get() + first, rows, cols);
  }

  /// No copy is using the staging buffer.
  void clear() { used_ = 0; }

 private:
  static constexpr Index line = 128;

  Pool::Block block_;
  Index bytes_;
  Index used_ = 0;
};

}  // namespace tandem::gpu
