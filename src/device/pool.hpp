// Device and pinned memory, kept between calls because allocating it is slow.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "device/backend.hpp"

namespace tandem::gpu {

/// One kind of memory on one card. Only the holder of the card's lease uses it.
class Pool {
 public:
  struct GiveBack {
    Pool* pool;
    void operator()(std::byte* address) const noexcept { pool->give_back(address); }
  };
  /// Returns to the pool when destroyed; queued work must not outlive the lease.
  using Block = std::unique_ptr<std::byte, GiveBack>;

  Pool(Device& device, Memory memory) : device_(device), memory_(memory) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() { trim(0); }

  /// Throws Failure::memory. No bytes give a null block.
  [[nodiscard]] Block take(Index bytes);

  /// Likewise for a call's last request, which any idle block that is large enough may serve.
  [[nodiscard]] Block take_last(Index bytes);

  /// The most that `take` could give, when the room was last seen.
  [[nodiscard]] Index available() const;

  /// From now on, holds at most `bytes`.
  void set_limit(std::optional<Index> bytes);

  /// If others have filled the card, frees the idle blocks, so that `take` must find room again or fail.
  void restore_headroom();

  /// After a call: keeps an eighth of the memory that others leave free on the card, or nothing if they leave
  /// less than an eighth of the card.
  void trim_to_share();

  /// Before an allocation that passes the pool by.
  void forget_room() noexcept { room_seen_at_ = {}; }

  /// Throws Failure::memory unless `bytes` of the `free` ones may be taken.
  static void expect_room(Index free, Index bytes);

  /// Stops counting memory that a reset of the card has freed. The pool is never used again.
  void write_off() noexcept { account(-held_); }

  /// Frees idle blocks, the largest first, until at most `bytes` are held or none is idle.
  void trim(Index bytes) noexcept;

  /// Over all pools.
  static MemoryUsage usage();
  static void restart_peaks();

 private:
  struct Entry {
    std::byte* address;
    Index bytes;
    bool idle;
  };

  using Clock = std::chrono::steady_clock;

  /// Asks the device, and notes the room.
  Index free_bytes();

  void give_back(const std::byte* address) noexcept;
  void account(Index change) noexcept;

  Device& device_;
  Memory memory_;
  std::optional<Index> limit_;
  Index held_ = 0;
  Index room_ = 0;  ///< what was free or held here, when last seen
  Clock::time_point room_seen_at_;
  std::vector<Entry> entries_;  ///< by increasing size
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
