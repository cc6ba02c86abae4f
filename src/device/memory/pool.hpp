// The memory of one call, and matrices in it.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>

#include "device/memory/cache.hpp"

namespace tandem::gpu {

/// One context's way to a card's cache of one kind of memory.
class Pool {
 public:
  struct GiveBack {
    Pool* pool;
    void operator()(std::byte* address) const noexcept { pool->give_back(address); }
  };
  /// Returns to the pool when destroyed; queued work must not outlive the lease.
  using Block = std::unique_ptr<std::byte, GiveBack>;

  explicit Pool(Cache& cache) : cache_(cache) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() { release(); }

  /// Throws Failure::memory. No bytes give a null block.
  [[nodiscard]] Block take(Index bytes);

  /// Likewise for a call's last request, which any idle block that is large enough may serve.
  [[nodiscard]] Block take_last(Index bytes);

  /// The most that `take` could give, when the room was last seen.
  [[nodiscard]] Index available() const;

  /// From now on, the cache holds at most `bytes`. The call has the card to itself.
  void set_limit(std::optional<Index> bytes);

  void begin_call();

  /// Once the work is done, other calls may have the blocks that it has used.
  void end_call(bool work_is_done) noexcept;

  /// If others have filled the card, frees the idle blocks, so that `take` must find room again or fail.
  void restore_headroom();

  /// After a call: keeps an eighth of the memory that others leave free on the card, or nothing if they leave
  /// less than an eighth of the card.
  void trim_to_share();

  /// Frees the idle blocks that no other call may be using.
  void release() noexcept;

 private:
  Block take_up_to(Index bytes, Index largest);
  void give_back(const std::byte* address) noexcept;

  Cache& cache_;
  std::optional<Index> limit_;
};

/// An owned matrix, on the device or in pinned host memory.
template <class T, Space S>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Pool& pool, Index rows, Index cols)
      : block_(pool.take(padded(rows) * cols * element)),
        view_(reinterpret_cast<T*>(block_.get()), rows, cols, padded(rows)) {}

  [[nodiscard]] View<T, S> view() const { return view_; }

 private:
  static constexpr auto element = static_cast<Index>(sizeof(T));

  /// Columns start on cache lines, where that adds less than an eighth.
  static Index padded(Index rows) {
    constexpr Index line = 128 / element;
    return rows < 8 * line ? std::max<Index>(rows, 1) : (rows + line - 1) / line * line;
  }

  Pool::Block block_{nullptr, {nullptr}};
  View<T, S> view_;
};

template <class T>
using DeviceBuffer = Buffer<T, Space::device>;
template <class T>
using PinnedBuffer = Buffer<T, Space::host>;

}  // namespace tandem::gpu
