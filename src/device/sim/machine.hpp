// The state of the simulated cards, which their streams and the tests' controls share.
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
    int card;
  };

  /// Made at first use and never destroyed.
  static Machine& instance();

  /// Guards all that follows, and every stream.
  static inline constinit std::mutex mutex;

  Checker checker;
  std::map<const std::byte*, Allocation> allocations;

  std::map<int, Properties> cards;      ///< those that a test has described
  std::multimap<int, Stream*> streams;  ///< by their cards

  Faults faults;
  Counts counts;
  std::thread::id injector;
  bool keeps_history = false;
  std::vector<Step> history;

  std::unique_ptr<Stream> make_stream(const char* name, int card, const Session* session);

  /// Runs all that has been queued on that card. The machine is locked.
  void run_all(int card);

  /// The calling thread's agent.
  Agent host();

  /// Checks a step, and notes it in the history.
  void step(Agent agent, const Footprint& footprint, const Session* session);

  /// Where all of `bytes` lie. Throws if it starts in an allocation and leaves it.
  [[nodiscard]] Location locate(MatrixView<const std::byte> bytes) const;

 private:
  std::map<std::thread::id, Agent> hosts_;
};

}  // namespace tandem::gpu::sim
