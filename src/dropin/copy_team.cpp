// The caller offers each helper a share, does its own, and then takes back those that nobody has begun. So no
// result depends on a helper being awake or alive, and a missed wake-up costs only time.
#include "dropin/copy_team.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <memory>

#include "api/tally.hpp"
#include "core/signals.hpp"

namespace tandem::api::dropin {
namespace {

constexpr int most_threads = 16;
constexpr std::int64_t spin_ns = 200'000;
constexpr timespec longest_sleep{0, 100'000'000};
/// In elements. With a stride that is a power of two, lines from further ahead evict each other.
constexpr Index prefetch_distance = 12;

enum class Share : std::uint8_t { done, offered, taken };

/// 128 bytes apart, since cache lines are fetched in pairs.
struct alignas(128) Seat {
  bool take() {
    Share expected = Share::offered;
    return share.load() == expected && share.compare_exchange_strong(expected, Share::taken);
  }

  std::atomic<Share> share = Share::done;
  std::atomic<bool> has_helper = false;
};

struct Team {
  std::array<Seat, most_threads> seats;  ///< the first is the caller's
  alignas(128) Copy copy{};              ///< this and `shares` stand still while any share is not done
  int shares = 0;
  alignas(128) std::atomic<bool> in_use = false;
  std::atomic<int> size = 0;
  std::atomic<int> has_sleepers = 0;  ///< a futex
};
constinit Team team;

void pause_briefly() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// No hardware prefetcher follows a stride across pages.
template <Index bytes>
void copy_elements(const Copy& copy, Index begin, Index end) {
  const Index x_step = copy.incx * bytes;
  const Index y_step = copy.incy * bytes;
  const std::byte* const x = copy.x;
  std::byte* const y = copy.y;
  for (Index i = begin; i < end; ++i) {
    const Index ahead = std::min(i + prefetch_distance, end - 1);
    __builtin_prefetch(x_step >= y_step ? x + ahead * x_step : y + ahead * y_step, 0, 2);
    std::memcpy(y + i * y_step, x + i * x_step, bytes);
  }
}

void copy_part(const Copy& copy, Index begin, Index end) {
  if (copy.element_bytes == 4) copy_elements<4>(copy, begin, end);
  if (copy.element_bytes == 8) copy_elements<8>(copy, begin, end);
  if (copy.element_bytes == 16) copy_elements<16>(copy, begin, end);
}

void do_share_if_offered(int place) {
  Seat& seat = team.seats[place];
  if (!seat.take()) return;
  const Copy& copy = team.copy;
  copy_part(copy, copy.n * place / team.shares, copy.n * (place + 1) / team.shares);
  seat.share.store(Share::done, std::memory_order_release);
}

/// False if none comes while it spins.
bool spin_for_offer(const Seat& seat) {
  const std::int64_t deadline = clock_nanoseconds() + spin_ns;
  for (int turn = 1; seat.share.load() != Share::offered; ++turn) {
    if (turn % 64 == 0 && clock_nanoseconds() > deadline) return false;
    pause_briefly();
  }
  return true;
}

/// False if nobody has called for the team in all that time.
bool sleep_until_called(const Seat& seat) {
  team.has_sleepers = 1;
  if (seat.share.load() == Share::offered) return true;
  return syscall(SYS_futex, &team.has_sleepers, FUTEX_WAIT_PRIVATE, 1, &longest_sleep) == 0 ||
         errno != ETIMEDOUT;
}

void* help(void* own_seat) {
  Seat& seat = *static_cast<Seat*>(own_seat);
  const auto place = static_cast<int>(&seat - team.seats.data());
  while (spin_for_offer(seat) || (place < team.size && sleep_until_called(seat))) do_share_if_offered(place);
  seat.has_helper = false;
  return nullptr;
}

bool start_helper(Seat& seat) {
  const core::SignalsBlocked blocked;
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, help, &seat) == 0;
  if (started) pthread_detach(thread);
  return started;
}

}  // namespace

bool muster_team() {
  // A child has none of the helpers, nor the thread that may have been using them.
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] { pthread_atfork(nullptr, nullptr, [] { std::construct_at(&team); }); });

  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  if (cores < 2) return false;
  const int size = std::min(cores, most_threads);
  team.size = size;
  for (int place = 1; place < size; ++place) {
    Seat& seat = team.seats[place];
    if (seat.has_helper || seat.has_helper.exchange(true) || start_helper(seat)) continue;
    seat.has_helper = false;
    return false;
  }
  return true;
}

bool copy_with_team(const Copy& copy) {
  const int shares = team.size;
  if (shares == 0 || team.in_use.exchange(true)) return false;
  team.copy = copy;
  team.shares = shares;
  for (int place = 0; place < shares; ++place)
    team.seats[place].share.store(Share::offered, std::memory_order_release);
  if (team.has_sleepers.exchange(0) != 0)
    syscall(SYS_futex, &team.has_sleepers, FUTEX_WAKE_PRIVATE, most_threads);

  for (int place = 0; place < shares; ++place) do_share_if_offered(place);
  for (int place = 1; place < shares; ++place) {
    for (Index turn = 1; team.seats[place].share.load() != Share::done; ++turn) {
      if (turn % 4096 == 0) sched_yield();  // the helper may be waiting for this very core
      pause_briefly();
    }
  }
  team.in_use.store(false, std::memory_order_release);
  return true;
}

void copy_alone(const Copy& copy) { copy_part(copy, 0, copy.n); }

}  // namespace tandem::api::dropin
