#include "device/sim/checker.hpp"

#include <fmt/core.h>

#include "device/overlap.hpp"

namespace tandem::gpu::sim {

Agent Checker::add_agent(std::string name) {
  agents_.push_back({std::move(name), Clock(agents_.size() + 1), {}});
  return agents_.size() - 1;
}

void Checker::learn(Agent agent, const Clock& done) {
  Clock& clock = agents_[agent].clock;
  if (clock.size() < done.size()) clock.resize(done.size());
  for (Agent other = 0; other < done.size(); ++other) clock[other] = std::max(clock[other], done[other]);
}

void Checker::step(Agent agent, const Footprint& footprint, const Session* session) {
  State& self = agents_[agent];
  for (Agent other = 0; other < agents_.size(); ++other) {
    const Index done = other < self.clock.size() ? self.clock[other] : 0;
    const auto& records = agents_[other].records;
    for (auto earlier = records.rbegin(); earlier != records.rend() && earlier->step > done; ++earlier) {
      for (const Access& access : footprint.accesses) {
        if (!(access.writes || earlier->access.writes) || !overlap(access.bytes, earlier->access.bytes))
          continue;
        throw core::Error(
            core::Failure::internal,
            fmt::format("unordered accesses: {} on {} at {} {} what {} on {} at {} {}", footprint.name,
                        self.name, footprint.site.text(), access.writes ? "writes" : "reads", earlier->name,
                        name(other), earlier->site.text(), earlier->access.writes ? "writes" : "reads"));
      }
    }
  }
  const Index now = ++self.clock[agent];
  for (const Access& access : footprint.accesses) {
    self.records.push_back({now, footprint.name, footprint.site, access, session});
  }
}

void Checker::forget_accesses(const Session* session) {
  for (State& agent : agents_)
    std::erase_if(agent.records, [&](const Record& r) { return r.session == session; });
}

void Checker::forget_accesses(MatrixView<const std::byte> freed) {
  for (State& agent : agents_)
    std::erase_if(agent.records, [&](const Record& r) { return overlap(r.access.bytes, freed); });
}

}  // namespace tandem::gpu::sim
