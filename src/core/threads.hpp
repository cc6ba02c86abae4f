// Tandem's threads, and the count of cores. The drop-in uses these too, so they need no C++ runtime.
#pragma once

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <optional>

#include "core/clock.hpp"
#include "tandem/view.hpp"

namespace tandem::core {

/// The cores that this thread may run on.
inline int cores() {
  cpu_set_t allowed;
  const bool fits = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return fits ? CPU_COUNT(&allowed) : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

/// The one way to start a thread. None if the system refuses. Signals are for the program's own threads, so
/// it blocks all but those that its own faults raise.
inline std::optional<pthread_t> start_thread(void* (*body)(void*), void* argument) {
  sigset_t all;
  sigset_t saved;
  sigfillset(&all);
  for (const int fault : {SIGSEGV, SIGBUS}) sigdelset(&all, fault);
  pthread_sigmask(SIG_SETMASK, &all, &saved);
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, body, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &saved, nullptr);
  return started ? std::optional(thread) : std::nullopt;
}

/// A pool for parallel loops, which may take less time than it takes to wake a thread.
///
/// The caller offers each worker a share, does its own, and then takes back those that nobody has begun. So
/// no result depends on a worker being awake or alive, and a missed wake-up costs only time. Between loops
/// the workers spin, then sleep, and after a tenth of a second end.
class ThreadPool {
 public:
  static constexpr int most_threads = 32;

  /// Workers go on spinning for that long, and after the first 200 µs yield their cores meanwhile.
  constexpr explicit ThreadPool(std::int64_t awake_nanoseconds = busy_nanoseconds)
      : awake_nanoseconds_(awake_nanoseconds) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  ~ThreadPool() {
    size_ = 0;
    for (const Seat& seat : seats_) {
      for (; seat.pool != nullptr; sched_yield()) wake_sleepers();
    }
  }

  /// Starts the workers that are missing from that many threads, of which the caller is one. False if the
  /// system refuses one.
  bool resize(Index threads) {
    const auto size = static_cast<int>(std::clamp<Index>(threads, 1, most_threads));
    if (size_ != size) size_ = size;
    for (int place = 1; place < size; ++place) {
      Seat& seat = seats_[place];
      if (seat.pool != nullptr || seat.pool.exchange(this) != nullptr) continue;
      const auto thread = start_thread(work_at, &seat);
      if (!thread) {
        seat.pool = nullptr;
        return false;
      }
      pthread_detach(*thread);
    }
    return true;
  }

  [[nodiscard]] int size() const { return size_; }

  /// Returns when work(0), ..., work(shares - 1) have, which must not throw. While its worker is awake, a
  /// share goes to the same thread each time. One thread at a time may call this.
  template <class Work>
  void run(int shares, const Work& work) {
    work_ = &work;
    call_ = [](const void* erased, int share) { (*static_cast<const Work*>(erased))(share); };
    for (int place = 0; place < shares; ++place)
      seats_[place].share.store(Share::offered, std::memory_order_release);
    wake_sleepers();

    for (int place = 0; place < shares; ++place) work_if_offered(place);
    for (int place = 1; place < shares; ++place) {
      for (Index turn = 1; seats_[place].share.load() != Share::done; ++turn) {
        if (turn % 4096 == 0) sched_yield();  // the worker may be waiting for this very core
        pause_briefly();
      }
    }
  }

  /// Calls `work(block, thread)` for blocks of `width` that cover 0, ..., n - 1, on up to that many threads.
  template <class Work>
  void for_blocks(Index n, Index width, Index threads, const Work& work) {
    const auto shares = static_cast<int>(std::min<Index>({threads, (n + width - 1) / width, most_threads}));
    if (shares > 1) resize(std::max(shares, size()));
    std::atomic<Index> next = 0;
    run(std::max(shares, 1), [&](int thread) {
      for (Index first = next.fetch_add(width); first < n; first = next.fetch_add(width))
        work(Range{first, std::min(first + width, n)}, thread);
    });
  }

 private:
  static constexpr std::int64_t busy_nanoseconds = 200'000;
  static constexpr timespec longest_sleep{0, 100'000'000};

  enum class Share : std::uint8_t { done, offered, taken };

  /// 128 bytes apart, since cache lines are fetched in pairs.
  struct alignas(128) Seat {
    std::atomic<Share> share = Share::done;
    std::atomic<ThreadPool*> pool = nullptr;  ///< while it has a worker
  };

  static void pause_briefly() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
  }

  static void* work_at(void* own_seat) {
    Seat& seat = *static_cast<Seat*>(own_seat);
    ThreadPool& pool = *seat.pool;
    const auto place = static_cast<int>(&seat - pool.seats_.data());
    while (pool.spin_for_offer(place) || pool.sleep_until_called(place)) pool.work_if_offered(place);
    seat.pool = nullptr;
    return nullptr;
  }

  void work_if_offered(int place) {
    std::atomic<Share>& share = seats_[place].share;
    Share offered = Share::offered;
    if (share.load() != offered || !share.compare_exchange_strong(offered, Share::taken)) return;
    call_(work_, place);
    share.store(Share::done, std::memory_order_release);
  }

  [[nodiscard]] bool spin_for_offer(int place) const {
    const std::int64_t start = clock_nanoseconds();
    for (Index turn = 1; seats_[place].share.load() != Share::offered; ++turn) {
      pause_briefly();
      if (turn % 64 != 0) continue;
      const std::int64_t waited = clock_nanoseconds() - start;
      if (waited > awake_nanoseconds_ || place >= size_) return false;
      if (waited > busy_nanoseconds) sched_yield();
    }
    return true;
  }

  /// False if the worker is no longer wanted.
  bool sleep_until_called(int place) {
    has_sleepers_ = 1;
    if (place >= size_) return false;
    if (seats_[place].share.load() == Share::offered) return true;
    return syscall(SYS_futex, &has_sleepers_, FUTEX_WAIT_PRIVATE, 1, &longest_sleep) == 0 ||
           errno != ETIMEDOUT;
  }

  void wake_sleepers() {
    if (has_sleepers_.exchange(0) != 0) syscall(SYS_futex, &has_sleepers_, FUTEX_WAKE_PRIVATE, most_threads);
  }

  std::array<Seat, most_threads> seats_;  ///< the first is the caller's
  const void* work_ = nullptr;            ///< this and `call_` stand still while any share is not done
  void (*call_)(const void* work, int share) = nullptr;
  alignas(128) std::atomic<int> has_sleepers_ = 0;  ///< a futex
  alignas(128) std::atomic<int> size_ = 0;
  std::int64_t awake_nanoseconds_;
};

}  // namespace tandem::core
