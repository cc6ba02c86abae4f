// What happens to Tandem when the process forks or exits.
#pragma once

#include <pthread.h>

#include <mutex>

namespace tandem::core {

/// Has every later child run `repair`, where the parent's other threads are gone.
inline bool in_each_child(void (*repair)()) { return pthread_atfork(nullptr, nullptr, repair) == 0; }

/// Takes the mutex for each later fork, so that a child finds it free and what it guards whole.
template <std::mutex& mutex>
bool hold_across_forks() {
  const auto unlock = [] { mutex.unlock(); };
  return pthread_atfork([] { mutex.lock(); }, unlock, unlock) == 0;
}

/// Notes that this process is about to use a device. A child has neither its parent's threads nor its CUDA
/// state, so in one that is forked afterwards this throws Failure::unavailable.
void claim_devices();

/// Whether this is such a child.
bool devices_are_parents();

/// Whether this process is exiting, or was forked from one that had loaded Tandem. Whatever needs a device
/// may then throw Failure::unavailable, through no fault of the caller's.
bool may_have_lost_devices();

/// A thread's use of a device. An exit waits for it to end, as CUDA must not be torn down under it. So does a
/// fork, for three seconds at most: the child would inherit the locks that it holds inside CUDA.
class DeviceUse {
 public:
  /// Waits for a fork that is under way. Throws Failure::unavailable once another thread is exiting.
  DeviceUse();
  DeviceUse(const DeviceUse&) = delete;
  DeviceUse& operator=(const DeviceUse&) = delete;
  ~DeviceUse();

  /// After a back end has started. Forks then wait for the uses before they run its handlers, which take
  /// locks that a use needs.
  static void precede_back_end();
};

/// A call through the C interface. OpenBLAS frees its buffers when the process exits, and a thread that is
/// still inside it then crashes. So once the program's exit handlers are done, which may still join threads
/// that call, the exit waits for these for three seconds at most.
class CallBeforeExit {
 public:
  /// From then on, throws Failure::unavailable on every thread but the exiting one.
  CallBeforeExit();
  CallBeforeExit(const CallBeforeExit&) = delete;
  CallBeforeExit& operator=(const CallBeforeExit&) = delete;
  ~CallBeforeExit();
};

}  // namespace tandem::core
