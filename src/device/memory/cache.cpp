#include "device/memory/cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

namespace tandem::gpu {
namespace {

struct Gauge {
  std::atomic<Index> now{0};
  std::atomic<Index> peak{0};
};
constinit Gauge device_gauge;
constinit Gauge pinned_gauge;

}  // namespace

MemoryUsage memory_usage() {
  return {device_gauge.now, device_gauge.peak, pinned_gauge.now, pinned_gauge.peak};
}

void restart_memory_peaks() {
  device_gauge.peak = device_gauge.now.load();
  pinned_gauge.peak = pinned_gauge.now.load();
}

Index Cache::room() const {
  const std::scoped_lock lock(mutex_);
  return room_;
}

void Cache::forget_room() noexcept {
  const std::scoped_lock lock(mutex_);
  room_seen_at_ = {};
}

void Cache::expect_room(Index free, Index bytes) {
  if (free - headroom_bytes >= bytes) return;
  throw core::Error(core::Failure::memory,
                    fmt::format("the GPU has {} bytes free, and the call needs {} more, with {} to spare",
                                free, bytes, headroom_bytes));
}

auto Cache::best_fit(const Pool* pool, Index bytes) -> Entry* {
  const auto fit =
      std::ranges::find_if(entries_, [&](const Entry& e) { return e.bytes >= bytes && e.is_free_for(pool); });
  return fit != entries_.end() ? &*fit : nullptr;
}

std::byte* Cache::allocate(const Pool* pool, Index bytes, std::optional<Index> limit) {
  // Beside other calls, what is idle now is what one of them needs next.
  if (calls_ <= 1 || (memory_ == Memory::device && free_bytes() - headroom_bytes < bytes)) trim(pool, 0);
  if (limit.has_value() && held_ + bytes > *limit) {
    throw core::Error(
        core::Failure::memory,
        fmt::format("the call needs at least {} bytes of device memory, and TANDEM_MEMORY_LIMIT is {}",
                    held_ + bytes, *limit));
  }
  if (memory_ == Memory::device) expect_room(free_bytes(), bytes);
  entries_.reserve(entries_.size() + 1);
  auto* const address = static_cast<std::byte*>(device_.allocate(memory_, bytes));
  entries_.insert(std::ranges::upper_bound(entries_, bytes, {}, &Entry::bytes),
                  {address, bytes, pool, false});
  account(bytes);
  return address;
}

void Cache::trim(const Pool* pool, Index bytes) noexcept {
  for (auto entry = entries_.end(); entry != entries_.begin() && held_ > bytes;) {
    if (!(--entry)->is_free_for(pool)) continue;
    device_.free(memory_, entry->address);
    account(-entry->bytes);
    entry = entries_.erase(entry);
  }
}

Index Cache::free_bytes() {
  const Index free = device_.free_bytes();
  room_ = free + held_;
  room_seen_at_ = Clock::now();
  return free;
}

void Cache::account(Index change) noexcept {
  held_ += change;
  Gauge& gauge = memory_ == Memory::device ? device_gauge : pinned_gauge;
  const Index now = gauge.now += change;
  for (Index peak = gauge.peak; peak < now && !gauge.peak.compare_exchange_weak(peak, now);) {
  }
}

}  // namespace tandem::gpu
