// A card's device or pinned memory, kept between calls because allocating it is slow.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <vector>

#include "device/backend.hpp"

namespace tandem::gpu {

class Pool;

/// Bytes held for our own work, over all cards.
struct MemoryUsage {
  Index device = 0;
  Index device_peak = 0;
  Index pinned = 0;
  Index pinned_peak = 0;
};

MemoryUsage memory_usage();
void restart_memory_peaks();

/// The calls on a card share it, each through its Pool. Queued work may still use a block that a call has
/// given back, so until that call ends, no other can have the block.
class Cache {
 public:
  Cache(Device& device, Memory memory) : device_(device), memory_(memory) {}
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache() { trim(nullptr, 0); }

  /// What was free on the card or held here, when last seen.
  [[nodiscard]] Index room() const;

  /// Before an allocation that passes the cache by.
  void forget_room() noexcept;

  /// Throws Failure::memory unless `bytes` of the `free` ones may be taken.
  static void expect_room(Index free, Index bytes);

  /// Stops counting memory that a reset of the card has freed. The cache is never used again.
  void write_off() noexcept { account(-held_); }

 private:
  friend class Pool;

  struct Entry {
    std::byte* address;
    Index bytes;
    const Pool* owner;  ///< null once its call has ended
    bool idle;

    [[nodiscard]] bool is_free_for(const Pool* pool) const {
      return idle && (owner == nullptr || owner == pool);
    }
  };

  using Clock = std::chrono::steady_clock;

  // The mutex is held for these.

  /// The smallest block of at least that size that `pool` may have, or null.
  Entry* best_fit(const Pool* pool, Index bytes);
  std::byte* allocate(const Pool* pool, Index bytes, std::optional<Index> limit);

  /// Frees what `pool` may have, the largest first, until at most `bytes` are held.
  void trim(const Pool* pool, Index bytes) noexcept;

  /// Asks the device, and notes the room.
  Index free_bytes();

  void account(Index change) noexcept;

  Device& device_;
  Memory memory_;
  mutable std::mutex mutex_;
  int calls_ = 0;
  Index held_ = 0;
  Index room_ = 0;
  Clock::time_point room_seen_at_;
  std::vector<Entry> entries_;  ///< by increasing size
};

/// Left free on the device, for cuBLAS and for kernels that load at their first launch.
inline constexpr Index headroom_bytes = Index{192} << 20;

}  // namespace tandem::gpu
