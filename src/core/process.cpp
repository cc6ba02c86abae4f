#include "core/process.hpp"

#include <unistd.h>

#include <atomic>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <tuple>
#include <utility>

#include "core/error.hpp"

namespace tandem::core {
namespace {

using namespace std::chrono_literals;

/// Other threads may be waiting for something that the forking or exiting one holds.
constexpr std::chrono::nanoseconds patience = 3s;

/// Counts the threads that are inside something. It has no lock, which a child could find held.
template <class Kind>
struct Inside {
  static void enter() { ++all, ++own; }
  static void leave() { --own, --all; }

  static void wait_for_others(std::chrono::nanoseconds longest) {
    const auto start = std::chrono::steady_clock::now();
    while (all > own && std::chrono::steady_clock::now() - start < longest)
      std::this_thread::sleep_for(100us);
  }

  static inline constinit std::atomic<int> all = 0;
  static inline constinit thread_local int own = 0;
};
using Uses = Inside<DeviceUse>;
using Calls = Inside<CallBeforeExit>;

constinit std::atomic<bool> devices_claimed = false;
constinit std::atomic<bool> is_child = false;
constinit std::atomic<bool> is_orphan = false;
constinit std::atomic<int> forks_under_way = 0;
constinit std::atomic<bool> uses_closed = false;
constinit std::atomic<bool> calls_closed = false;
constinit thread_local bool is_forking_thread = false;
constinit thread_local bool is_exiting_thread = false;

[[maybe_unused]] const bool children_are_repaired = in_each_child([] {
  is_child = true;
  is_orphan = devices_claimed.load();
  Uses::all = Uses::own;
  Calls::all = Calls::own;
  forks_under_way = 0;
  is_forking_thread = false;
});

/// The driver may itself fork while it opens a card.
void pause_uses() {
  if (is_orphan || Uses::own > 0 || std::exchange(is_forking_thread, true)) return;
  ++forks_under_way;
  Uses::wait_for_others(patience);
}

void resume_uses() {
  if (std::exchange(is_forking_thread, false)) --forks_under_way;
}

void close_uses() {
  is_exiting_thread = true;
  uses_closed = true;
  if (Uses::own == 0) Uses::wait_for_others(std::chrono::nanoseconds::max());
}

[[gnu::destructor]] void close_calls() {
  is_exiting_thread = true;
  calls_closed = true;
  Calls::wait_for_others(patience);
}

/// Exit handlers run last in, first out, and CUDA and cuBLAS add theirs whenever a part of them is first
/// used. Only the exiting thread's thread-local objects go before all of them, and for the main thread no
/// other event destroys those.
bool watch_for_exit_of_main_thread() {
  struct Watch {
    ~Watch() { close_uses(); }
  };
  if (gettid() != getpid()) return false;
  thread_local const Watch watch;
  return true;
}

[[maybe_unused]] const bool watching_since_load = watch_for_exit_of_main_thread();

/// For an exit from another thread, this stays ahead of CUDA's handlers at a cost of 64 entries at most.
void watch_for_exit() {
  static constinit std::atomic<std::uint64_t> times = 0;
  if (uses_closed) return;
  static constinit thread_local bool has_asked = false;
  if (!std::exchange(has_asked, true)) watch_for_exit_of_main_thread();
  if (std::has_single_bit(++times)) std::ignore = std::atexit(close_uses);
}

template <class Counted>
void refuse_if(bool closed) {
  if (!closed || is_exiting_thread) return;
  Counted::leave();
  throw Error(Failure::unavailable, "the process is exiting");
}

}  // namespace

void claim_devices() {
  if (is_orphan)
    throw Error(Failure::unavailable, "this process was forked after its parent had asked for a device");
  if (!devices_claimed) devices_claimed = true;
}

bool devices_are_parents() { return is_orphan; }

bool may_have_lost_devices() { return is_child || uses_closed; }

DeviceUse::DeviceUse() {
  for (Uses::enter(); forks_under_way > 0 && Uses::own == 1 && !is_forking_thread; Uses::enter()) {
    Uses::leave();
    while (forks_under_way > 0) std::this_thread::sleep_for(100us);
  }
  refuse_if<Uses>(uses_closed);
}

DeviceUse::~DeviceUse() {
  watch_for_exit();
  Uses::leave();
}

void DeviceUse::precede_back_end() {
  pthread_atfork(pause_uses, resume_uses, nullptr);
  if (!uses_closed) std::ignore = std::atexit(close_uses);
  watch_for_exit();
}

CallBeforeExit::CallBeforeExit() {
  Calls::enter();
  refuse_if<Calls>(calls_closed);
}

CallBeforeExit::~CallBeforeExit() { Calls::leave(); }

}  // namespace tandem::core
