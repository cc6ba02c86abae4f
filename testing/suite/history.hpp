// What a call did on the simulated device, and in which order.
#pragma once

#include "catch.hpp"
#include "device/sim/control.hpp"
#include "problem.hpp"

namespace tandem::suite {

namespace sim = gpu::sim;
using Steps = std::vector<sim::Step>;

inline Steps history_of(const Problem<double>& problem, const Setup& setup) {
  Trial<double> trial(problem, setup);
  sim::inject({}, /*keep_history=*/true);
  const Index info = trial.invoke();
  Steps steps = sim::history();
  sim::inject({});
  REQUIRE(info >= 0);
  return steps;
}

inline Steps named(Steps steps, const std::string& name, const std::string& agent = "") {
  std::erase_if(steps,
                [&](const sim::Step& s) { return s.name != name || (!agent.empty() && s.agent != agent); });
  return steps;
}

inline bool concurrent(const sim::Step& a, const sim::Step& b) {
  return !a.ordered_after(b) && !b.ordered_after(a);
}

}  // namespace tandem::suite
