#include "device/pool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "core/scalar.hpp"

namespace tandem::gpu {
namespace {

constexpr Index granule = Index{16} << 10;

/// Left free on the device, for cuBLAS and for kernels that load at their first launch.
constexpr Index headroom = Index{192} << 20;

constexpr Index cached_share = 8;

/// Asking for the free memory takes a good part of a small call's time, so a recent answer is used again.
constexpr auto recent = std::chrono::milliseconds(10);

struct Gauge {
  std::atomic<Index> now{0};
  std::atomic<Index> peak{0};
};
constinit Gauge device_gauge;
constinit Gauge pinned_gauge;

}  // namespace

Pool::Block Pool::take(Index bytes) {
  if (bytes == 0) return {nullptr, {this}};
  bytes = core::round_up(bytes, granule);

  // A much larger block is left for the request that it was made for.
  const Index largest = limit_.has_value() ? bytes : 2 * bytes + (Index{1} << 20);
  const auto fit = std::ranges::find_if(entries_, [&](const Entry& e) { return e.idle && e.bytes >= bytes; });
  if (fit != entries_.end() && fit->bytes <= largest) {
    fit->idle = false;
    return {fit->address, {this}};
  }

  trim(0);
  if (limit_.has_value() && held_ + bytes > *limit_) {
    throw core::Error(
        core::Failure::memory,
        fmt::format("the call needs at least {} bytes of device memory, and TANDEM_MEMORY_LIMIT is {}",
                    held_ + bytes, *limit_));
  }
  if (memory_ == Memory::device) expect_room(free_bytes(), bytes);
  entries_.reserve(entries_.size() + 1);
  auto* const address = static_cast<std::byte*>(device_.allocate(memory_, bytes));
  entries_.insert(std::ranges::upper_bound(entries_, bytes, {}, &Entry::bytes), {address, bytes, false});
  account(bytes);
  return {address, {this}};
}

Pool::Block Pool::take_last(Index bytes) {
  const auto fit = std::ranges::find_if(entries_, [&](const Entry& e) { return e.idle && e.bytes >= bytes; });
  return take(bytes > 0 && fit != entries_.end() ? fit->bytes : bytes);
}

Index Pool::available() const {
  Index bytes = std::min(room_ - headroom, limit_.value_or(room_));
  for (const Entry& entry : entries_) bytes -= entry.idle ? 0 : entry.bytes;
  return bytes / granule * granule;
}

void Pool::set_limit(std::optional<Index> bytes) {
  limit_ = bytes;
  if (bytes.has_value()) trim(*bytes);
}

void Pool::restore_headroom() {
  if (free_bytes() < headroom) trim(0);
}

void Pool::trim_to_share() {
  if (held_ == 0) return;
  if (Clock::now() - room_seen_at_ > recent) free_bytes();
  const bool is_short = room_ < device_.properties().memory_bytes / cached_share;
  trim(is_short ? 0 : room_ / cached_share);
}

void Pool::expect_room(Index free, Index bytes) {
  if (free - headroom >= bytes) return;
  throw core::Error(core::Failure::memory,
                    fmt::format("the GPU has {} bytes free, and the call needs {} more, with {} to spare",
                                free, bytes, headroom));
}

Index Pool::free_bytes() {
  const Index free = device_.free_bytes();
  room_ = free + held_;
  room_seen_at_ = Clock::now();
  return free;
}

void Pool::trim(Index bytes) noexcept {
  for (auto entry = entries_.end(); entry != entries_.begin() && held_ > bytes;) {
    if (!(--entry)->idle) continue;
    device_.free(memory_, entry->address);
    account(-entry->bytes);
    entry = entries_.erase(entry);
  }
}

void Pool::give_back(const std::byte* address) noexcept {
  std::ranges::find(entries_, address, &Entry::address)->idle = true;
}

void Pool::account(Index change) noexcept {
  held_ += change;
  Gauge& gauge = memory_ == Memory::device ? device_gauge : pinned_gauge;
  const Index now = gauge.now += change;
  for (Index peak = gauge.peak; peak < now && !gauge.peak.compare_exchange_weak(peak, now);) {
  }
}

MemoryUsage Pool::usage() {
  return {device_gauge.now, device_gauge.peak, pinned_gauge.now, pinned_gauge.peak};
}

void Pool::restart_peaks() {
  device_gauge.peak = device_gauge.now.load();
  pinned_gauge.peak = pinned_gauge.now.load();
}

}  // namespace tandem::gpu
