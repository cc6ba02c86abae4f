#include "api/exit_gate.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "core/error.hpp"

namespace tandem::api {
namespace {

constinit std::atomic<int> calls{0};
constinit std::atomic<bool> closed{false};
constinit thread_local int own_calls = 0;
constinit thread_local bool has_closed = false;

// A child has only the thread that forked.
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { calls = own_calls; });

[[gnu::destructor]] void close_gate() {
  using namespace std::chrono_literals;
  has_closed = true;
  closed = true;
  const auto deadline = std::chrono::steady_clock::now() + 3s;
  while (calls > own_calls && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(1ms);
}

}  // namespace

CallBeforeExit::CallBeforeExit() {
  ++calls;
  if (closed && !has_closed) {
    --calls;
    throw core::Error(core::Failure::unavailable, "the process is exiting");
  }
  ++own_calls;
}

CallBeforeExit::~CallBeforeExit() {
  --own_calls;
  --calls;
}

}  // namespace tandem::api
