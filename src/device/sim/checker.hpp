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

/// Whether two matrices share a byte.
bool overlap(MatrixView<const std::byte> a, MatrixView<const std::byte> b);

class Checker {
 public:
  Agent add_agent(std::string name);

  [[nodiscard]] const std::string& name(Agent agent) const { return agents_[agent].name; }
  [[nodiscard]] const Clock& clock(Agent agent) const { return agents_[agent].clock; }

  /// Orders the agent's later steps after all that `done` has seen.
  void learn(Agent agent, const Clock& done);

  /// Takes the agent's next step. Throws Failure::internal, naming both source lines, if it races with
  /// another.
  void step(Agent agent, const Footprint& footprint);

  /// For when everything is known to be done.
  void forget_accesses();

 private:
  struct Record {
    Index step;
    const char* name;
    Site site;
    Access access;
  };
  struct State {
    std::string name;
    Clock clock;
    std::vector<Record> records;  ///< by increasing step
  };

  std::vector<State> agents_;
};

}  // namespace tandem::gpu::sim
