// The state of the simulated device, which its streams and the tests' controls share.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "device/sim/checker.hpp"
#include "device/sim/control.hpp"

namespace tandem::gpu::sim {

struct Machine {
  struct Allocation {
    Memory memory;
    Index bytes;
  };

  /// Made at first use and never destroyed.
  static Machine& instance();

  /// Guards all that follows, and every stream.
  static inline constinit std::mutex mutex;

  Checker checker;
  std::map<const std::byte*, Allocation> allocations;

  Faults faults;
  Counts counts;
  std::thread::id injector;
  bool keeps_history = false;
  std::vector<Step> history;

  std::unique_ptr<Stream> make_stream(const char* name);

  /// The calling thread's agent.
  Agent host();

  /// Checks a step, and notes it in the history.
  void step(Agent agent, const Footprint& footprint);

  /// The kind of memory that holds all of `bytes`. Throws if it starts in an allocation and leaves it.
  [[nodiscard]] Memory memory_of(MatrixView<const std::byte> bytes) const;

 private:
  std::map<std::thread::id, Agent> hosts_;
};

}  // namespace tandem::gpu::sim
