// All that a batched algorithm has of a card: one queue, and workspace.
#pragma once

#include <algorithm>

#include "device/batch_view.hpp"

namespace tandem::gpu {

class Queue;

/// The queue may be the program's own stream, while that is captured into a graph. So an algorithm only
/// queues kernels. It never waits, reads no result, and has neither cuBLAS, a stream's scratch memory nor
/// pinned memory.
class BatchContext {
 public:
  explicit BatchContext(Queue& queue) : queue(queue) {}
  BatchContext(const BatchContext&) = delete;
  BatchContext& operator=(const BatchContext&) = delete;
  virtual ~BatchContext() = default;

  /// Unwritten matrices, which last until the queued work is done. An algorithm takes all of them before it
  /// queues a write to an operand. Throws Failure::memory.
  template <class T>
  [[nodiscard]] BatchView<T> workspace(Index rows, Index cols, Index count) {
    const Index ld = std::max<Index>(rows, 1);
    return {{reinterpret_cast<T*>(allocate(ld * cols * count * Index{sizeof(T)})), rows, cols, ld},
            ld * cols,
            count};
  }

  Queue& queue;

 private:
  /// Aligned to 256 bytes.
  virtual std::byte* allocate(Index bytes) = 0;
};

}  // namespace tandem::gpu
