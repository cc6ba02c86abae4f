// The ordering checker. Every queue and host thread is an agent with a vector clock; two accesses to the same
// bytes, one of them a write, must be ordered by those clocks.
#pragma once

#include <string>
#include <vector>

#include "device/backend.hpp"

namespace tandem::gpu::sim {

using Agent = std::size_t;

/// For each agent, how many of its steps are known to be done. Missing entries are 0.
using Clock = std::vector<Index>;

class Checker {
 public:
  Agent add_agent(std::string name);

  [[nodiscard]] const std::string& name(Agent agent) const { return agents_[agent].name; }
  [[nodiscard]] const Clock& clock(Agent agent) const { return agents_[agent].clock; }

  /// Orders the agent's later steps after all that `done` has seen.
  void learn(Agent agent, const Clock& done);

  /// Takes the agent's next step. Throws Failure::internal, naming both source lines, if it races with
  /// another.
  void step(Agent agent, const Footprint& footprint, const Session* session);

  /// For when all of a session's work is known to be done, and for memory that has been freed.
  void forget_accesses(const Session* session);
  void forget_accesses(MatrixView<const std::byte> freed);

 private:
  struct Record {
    Index step;
    const char* name;
    Site site;
    Access access;
    const Session* session;
  };
  struct State {
    std::string name;
    Clock clock;
    std::vector<Record> records;  ///< by increasing step
  };

  std::vector<State> agents_;
};

}  // namespace tandem::gpu::sim
