#include "api/statistics.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "core/process.hpp"

namespace tandem::api {

struct ThreadStatistics {
  std::uintptr_t open_call;  ///< the address of the outermost CountedCall, or 0
  std::int64_t counted;      ///< nanoseconds
  std::int64_t series;       ///< Statistics::longest_series, as far as this thread knows
  std::int64_t shared_at;    ///< when it last told the others
  std::size_t number;        ///< among the threads of the run, from 1
};

/// The drop-in and libtandem.so both export this, so that the dynamic linker gives them the same one.
extern "C" {
[[gnu::visibility("default")]] constinit thread_local ThreadStatistics tandem_private_thread_statistics{};
}

namespace {

/// How often a thread in a run of tiny calls touches the one cache line that all threads share.
constexpr std::int64_t sharing_nanoseconds = 50'000;

Statistics* map_statistics() {
  const char* const path = secure_getenv(Statistics::variable);
  const int file = path != nullptr ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return nullptr;
  struct stat status{};
  const bool fits = fstat(file, &status) == 0 && status.st_size == sizeof(Statistics);
  void* const memory =
      fits ? mmap(nullptr, sizeof(Statistics), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  if (memory == MAP_FAILED) return nullptr;
  if (auto* const statistics = static_cast<Statistics*>(memory);
      statistics->layout == Statistics::expected_layout)
    return statistics;
  munmap(memory, sizeof(Statistics));
  return nullptr;
}

Statistics* shared_statistics() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  static constinit Statistics* statistics = nullptr;
  pthread_once(&once, [] {
    statistics = map_statistics();
    if (statistics != nullptr) core::in_each_child([] { tandem_private_thread_statistics.number = 0; });
  });
  return statistics;
}

/// Threads that race may each add the same reason.
std::size_t column_for(Statistics& statistics, Place place, std::string_view reason) {
  const auto of_place = static_cast<std::size_t>(place);
  if (place != Place::cpu) return of_place;

  reason.remove_suffix(reason.size() - std::min(reason.size(), sizeof Statistics::Reason::text));
  for (std::size_t i = 0; i < std::min(statistics.reasons_taken.load(), Statistics::most_reasons); ++i) {
    if (statistics.reasons[i].view() == reason) return place_names.size() + i;
  }
  const std::size_t fresh = statistics.reasons_taken++;
  if (fresh >= Statistics::most_reasons) return of_place;
  std::ranges::copy(reason, statistics.reasons[fresh].text.begin());
  statistics.reasons[fresh].length = reason.size();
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

bool statistics_are_kept() { return shared_statistics() != nullptr; }

CountedCall::CountedCall(bool may_use_device) : statistics_(shared_statistics()) {
  if (statistics_ == nullptr) return;
  ThreadStatistics& thread = tandem_private_thread_statistics;
  // The stack grows down, so an open call that is not above this one has been left by a longjmp.
  const auto address = reinterpret_cast<std::uintptr_t>(this);
  is_step_ = address < thread.open_call;
  if (!is_step_) thread.open_call = address;
  if (is_step_ && !may_use_device) return;

  start_ = clock_nanoseconds();
  if (start_ - thread.shared_at > sharing_nanoseconds)
    thread.series = raise_to(statistics_->longest_series, thread.series);
  series_before_ = thread.series;
  counted_before_ = thread.counted;
}

void CountedCall::let_program_in() {
  if (statistics_ != nullptr && !is_step_) tandem_private_thread_statistics.open_call = 0;
}

void CountedCall::finish(int entry, Place place, std::string_view reason) const {
  if (statistics_ == nullptr || (is_step_ && place == Place::cpu)) return;
  ThreadStatistics& thread = tandem_private_thread_statistics;
  const std::int64_t end = clock_nanoseconds();
  const std::int64_t elapsed = end - start_;
  thread.series = std::max(thread.series, series_before_ + elapsed);
  if (end - thread.shared_at > sharing_nanoseconds) {
    thread.series = raise_to(statistics_->longest_series, thread.series);
    thread.shared_at = end;
  }

  const std::int64_t own = elapsed - (thread.counted - counted_before_);
  thread.counted += own;
  if (thread.number == 0) thread.number = ++statistics_->threads;
  auto& shard = statistics_->shards[thread.number % statistics_->shards.size()];
  Statistics::Count& count = shard[entry][column_for(*statistics_, place, reason)];
  count.calls.fetch_add(1, std::memory_order_relaxed);
  count.nanoseconds.fetch_add(own, std::memory_order_relaxed);
}

}  // namespace tandem::api
