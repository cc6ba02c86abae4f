// What tests can ask of the simulated device, beyond running on it.
#pragma once

#include <string>
#include <vector>

#include "device/backend.hpp"

namespace tandem::gpu::sim {

/// Each of the first three picks one event, counted from 1 since `inject`; 0 picks none.
struct Faults {
  Index failing_allocation = 0;  ///< throws Failure::memory
  Index failing_operation = 0;   ///< a kernel or copy; throws Failure::device
  Index dropped_wait = 0;        ///< a queue's wait for an event, on the thread that called `inject`
  Index taken_by_others = 0;     ///< bytes of the device's memory
  bool capturing = false;        ///< the program is capturing a graph on its streams
};

struct Counts {
  Index allocations = 0;
  Index operations = 0;
  Index waits = 0;
};

/// Replaces the faults, and starts the counts and the history afresh.
void inject(Faults faults, bool keep_history = false);

Counts counts();

/// Gives a card that has yet to be opened another size or kind.
void describe_card(int ordinal, const Properties& properties);

/// A queued operation, some work on the host, or a wait.
struct Step {
  std::string name;          ///< "wait" for a wait
  std::string agent;         ///< the queue's name, or "host"
  std::string site;          ///< file:line
  std::size_t agent_index;   ///< this step's own entry in `clock`
  std::vector<Index> clock;  ///< for each agent, how many of its steps are known to be done first
  Index bytes_written;

  [[nodiscard]] bool ordered_after(const Step& other) const {
    return other.agent_index < clock.size() && clock[other.agent_index] >= other.clock[other.agent_index];
  }
};

/// The steps since `inject`, in the order of their submission, if it was asked to keep them.
std::vector<Step> history();

}  // namespace tandem::gpu::sim
