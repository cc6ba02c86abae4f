#include "api/tally.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "core/process.hpp"

namespace tandem::api {

struct ThreadTally {
  std::uintptr_t open_call;  ///< the address of the outermost TalliedCall, or 0
  std::int64_t counted;      ///< nanoseconds
  std::int64_t series;       ///< Tally::longest_series, as far as this thread knows
  std::int64_t shared_at;    ///< when it last told the others
  std::size_t number;        ///< among the threads of the run, from 1
};

/// The drop-in and libtandem.so both export this, so that the dynamic linker gives them the same one.
extern "C" {
[[gnu::visibility("default")]] constinit thread_local ThreadTally tandem_private_thread_tally{};
}

namespace {

/// How often a thread in a run of tiny calls touches the one cache line that all threads share.
constexpr std::int64_t sharing_nanoseconds = 50'000;

Tally* map_tally() {
  const char* const path = secure_getenv(Tally::variable);
  const int file = path != nullptr ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return nullptr;
  struct stat status{};
  const bool fits = fstat(file, &status) == 0 && status.st_size == sizeof(Tally);
  void* const memory =
      fits ? mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  if (memory == MAP_FAILED) return nullptr;
  if (auto* const tally = static_cast<Tally*>(memory); tally->layout == Tally::expected_layout) return tally;
  munmap(memory, sizeof(Tally));
  return nullptr;
}

Tally* shared_tally() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  static constinit Tally* tally = nullptr;
  pthread_once(&once, [] {
    tally = map_tally();
    if (tally != nullptr) core::in_each_child([] { tandem_private_thread_tally.number = 0; });
  });
  return tally;
}

/// Threads that race may each add the same reason.
std::size_t column_for(Tally& tally, Place place, std::string_view reason) {
  const auto of_place = static_cast<std::size_t>(place);
  if (place != Place::cpu) return of_place;

  reason.remove_suffix(reason.size() - std::min(reason.size(), sizeof Tally::Reason::text));
  for (std::size_t i = 0; i < std::min(tally.reasons_taken.load(), Tally::most_reasons); ++i) {
    if (tally.reasons[i].view() == reason) return place_names.size() + i;
  }
  const std::size_t fresh = tally.reasons_taken++;
  if (fresh >= Tally::most_reasons) return of_place;
  std::ranges::copy(reason, tally.reasons[fresh].text.begin());
  tally.reasons[fresh].length = reason.size();
  return place_names.size() + fresh;
}

/// Returns the new maximum.
std::int64_t raise_to(std::atomic<std::int64_t>& maximum, std::int64_t value) {
  std::int64_t known = maximum.load(std::memory_order_relaxed);
  while (known < value && !maximum.compare_exchange_weak(known, value, std::memory_order_relaxed)) {
  }
  return std::max(known, value);
}

}  // namespace

bool tally_is_kept() { return shared_tally() != nullptr; }

TalliedCall::TalliedCall(bool may_use_device) : tally_(shared_tally()) {
  if (tally_ == nullptr) return;
  ThreadTally& thread = tandem_private_thread_tally;
  // The stack grows down, so an open call that is not above this one has been left by a longjmp.
  const auto address = reinterpret_cast<std::uintptr_t>(this);
  is_step_ = address < thread.open_call;
  if (!is_step_) thread.open_call = address;
  if (is_step_ && !may_use_device) return;

  start_ = clock_nanoseconds();
  if (start_ - thread.shared_at > sharing_nanoseconds)
    thread.series = raise_to(tally_->longest_series, thread.series);
  series_before_ = thread.series;
  counted_before_ = thread.counted;
}

void TalliedCall::let_program_in() {
  if (tally_ != nullptr && !is_step_) tandem_private_thread_tally.open_call = 0;
}

void TalliedCall::finish(int entry, Place place, std::string_view reason) const {
  if (tally_ == nullptr || (is_step_ && place == Place::cpu)) return;
  ThreadTally& thread = tandem_private_thread_tally;
  const std::int64_t end = clock_nanoseconds();
  const std::int64_t elapsed = end - start_;
  thread.series = std::max(thread.series, series_before_ + elapsed);
  if (end - thread.shared_at > sharing_nanoseconds) {
    thread.series = raise_to(tally_->longest_series, thread.series);
    thread.shared_at = end;
  }

  const std::int64_t own = elapsed - (thread.counted - counted_before_);
  thread.counted += own;
  if (thread.number == 0) thread.number = ++tally_->threads;
  auto& shard = tally_->shards[thread.number % tally_->shards.size()];
  Tally::Count& count = shard[entry][column_for(*tally_, place, reason)];
  count.calls.fetch_add(1, std::memory_order_relaxed);
  count.nanoseconds.fetch_add(own, std::memory_order_relaxed);
}

}  // namespace tandem::api
