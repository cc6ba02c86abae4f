#include "device/sim/checker.hpp"

#include <fmt/core.h>

#include <cstdint>

namespace tandem::gpu::sim {

bool overlap(MatrixView<const std::byte> a, MatrixView<const std::byte> b) {
  if (a.empty() || b.empty()) return false;
  if (a.cols() > b.cols()) std::swap(a, b);
  const Index offset = reinterpret_cast<std::intptr_t>(a.data()) - reinterpret_cast<std::intptr_t>(b.data());
  if (offset >= b.cols() * b.ld() || offset + a.cols() * a.ld() <= 0) return false;
  for (Index j = 0; j < a.cols(); ++j) {
    const Index begin = offset + j * a.ld();
    // The first column of b that ends after this one begins.
    const Index col = begin < b.rows() ? 0 : (begin - b.rows()) / b.ld() + 1;
    if (col < b.cols() && col * b.ld() < begin + a.rows()) return true;
  }
  return false;
}

Agent Checker::add_agent(std::string name) {
  agents_.push_back({std::move(name), Clock(agents_.size() + 1), {}});
  return agents_.size() - 1;
}

void Checker::learn(Agent agent, const Clock& done) {
  Clock& clock = agents_[agent].clock;
  if (clock.size() < done.size()) clock.resize(done.size());
  for (Agent other = 0; other < done.size(); ++other) clock[other] = std::max(clock[other], done[other]);
}

void Checker::step(Agent agent, const Footprint& footprint) {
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
    self.records.push_back({now, footprint.name, footprint.site, access});
  }
}

void Checker::forget_accesses() {
  for (State& agent : agents_) agent.records.clear();
}

}  // namespace tandem::gpu::sim
