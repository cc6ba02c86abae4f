#include "device/memory/pool.hpp"

#include <algorithm>
#include <limits>

#include "core/scalar.hpp"

namespace tandem::gpu {
namespace {

constexpr Index granule = Index{16} << 10;
constexpr Index cached_share = 8;

/// Asking for the free memory takes a good part of a small call's time, so a recent answer is used again.
constexpr auto recent = std::chrono::milliseconds(10);

}  // namespace

Pool::Block Pool::take(Index bytes) {
  // A much larger block is left for the request that it was made for.
  bytes = core::round_up(bytes, granule);
  return take_up_to(bytes, limit_.has_value() ? bytes : 2 * bytes + (Index{1} << 20));
}

Pool::Block Pool::take_last(Index bytes) {
  return take_up_to(core::round_up(bytes, granule), std::numeric_limits<Index>::max());
}

Pool::Block Pool::take_up_to(Index bytes, Index largest) {
  if (bytes == 0) return {nullptr, {this}};
  const std::scoped_lock lock(cache_.mutex_);
  Cache::Entry* const fit = cache_.best_fit(this, bytes);
  if (fit == nullptr || fit->bytes > largest) return {cache_.allocate(this, bytes, limit_), {this}};
  fit->owner = this;
  fit->idle = false;
  return {fit->address, {this}};
}

void Pool::give_back(const std::byte* address) noexcept {
  const std::scoped_lock lock(cache_.mutex_);
  std::ranges::find(cache_.entries_, address, &Cache::Entry::address)->idle = true;
}

Index Pool::available() const {
  const std::scoped_lock lock(cache_.mutex_);
  Index bytes = std::min(cache_.room_ - headroom_bytes, limit_.value_or(cache_.room_));
  for (const Cache::Entry& entry : cache_.entries_) bytes -= entry.is_free_for(this) ? 0 : entry.bytes;
  return bytes / granule * granule;
}

void Pool::set_limit(std::optional<Index> bytes) {
  limit_ = bytes;
  const std::scoped_lock lock(cache_.mutex_);
  if (bytes.has_value()) cache_.trim(this, *bytes);
}

void Pool::begin_call() {
  const std::scoped_lock lock(cache_.mutex_);
  ++cache_.calls_;
}

void Pool::end_call(bool work_is_done) noexcept {
  const std::scoped_lock lock(cache_.mutex_);
  --cache_.calls_;
  for (Cache::Entry& entry : cache_.entries_) {
    if (work_is_done && entry.is_free_for(this)) entry.owner = nullptr;
  }
}

void Pool::restore_headroom() {
  const std::scoped_lock lock(cache_.mutex_);
  if (cache_.free_bytes() < headroom_bytes) cache_.trim(this, 0);
}

void Pool::trim_to_share() {
  const std::scoped_lock lock(cache_.mutex_);
  if (cache_.held_ == 0) return;
  if (Cache::Clock::now() - cache_.room_seen_at_ > recent) cache_.free_bytes();
  const bool is_short = cache_.room_ < cache_.device_.properties().memory_bytes / cached_share;
  cache_.trim(this, is_short ? 0 : cache_.room_ / cached_share);
}

void Pool::release() noexcept {
  const std::scoped_lock lock(cache_.mutex_);
  cache_.trim(this, 0);
}

}  // namespace tandem::gpu
