#include "testers/sweep.hpp"

#include <exception>
#include <span>

#include "tandem/tandem.h"
#include "testers/routing.hpp"

namespace tandem::testing {
namespace {

/// The rows of one case in one memory, yet to be measured.
std::vector<Row> rows_for(const Plan& plan, const Case& spec, Memory memory) {
  const Parameters& takes = spec.routine->takes;
  const auto choices = [](const std::vector<std::string>& all, bool matter) {
    return std::span(all).first(matter ? all.size() : 1);
  };
  std::vector<Row> rows;
  for (const std::string& panel : choices(plan.panels, takes.panel)) {
    for (const std::string& stages : choices(plan.stages, takes.stages)) {
      for (const std::string& precision : choices(plan.precisions, takes.precision)) {
        for (const std::optional<Index> block : plan.blocks) {
          rows.push_back({.spec = spec,
                          .memory = memory,
                          .panel = panel,
                          .stages = stages,
                          .precision = precision,
                          .block = block});
        }
      }
    }
  }
  return rows;
}

void apply_settings(const std::string& panel, std::optional<Index> block) {
  checked(tandem_set_option("panel", panel.c_str()));
  checked(tandem_set_option("block", block ? std::to_string(*block).c_str() : "auto"));
}

Index run_tandem(const Plan& plan, Problem& problem) {
  if (!plan.drop_in) return problem.run_tandem().value;
  use_backend(plan.backend);
  const Index info = problem.run_host_lapack();
  use_backend("cpu");
  return info;
}

void measure_tandem(const Plan& plan, Problem& problem, Row& row) {
  row.flops = problem.flops();
  row.tandem = measure(problem, plan.protocol, [&]() -> Call {
    apply_settings(row.panel, row.block);
    checked(tandem_set_option("stages", row.stages.c_str()));
    checked(tandem_set_option("mixed_precision", row.precision.c_str()));
    problem.place(row.memory);
    if (plan.peak_memory) checked(tandem_release_memory());
    return [&] {
      const Index info = run_tandem(plan, problem);
      // Read before the check, whose download would add Tandem's staging buffers.
      if (plan.peak_memory)
        row.peak = {tandem_memory_usage("device_peak"), tandem_memory_usage("pinned_peak")};
      if (problem.found() >= 0) row.found = problem.found();
      return info;
    };
  });
}

void sweep_problem(const Plan& plan, const Peers& peers, Problem& problem,
                   const std::function<void(const Row&)>& deliver) {
  std::map<std::string, Measurement> on_host;
  for (const auto& [name, peer] : peers) {
    if (peer->solves(problem.spec()) && peer->host_only())
      on_host[name] = peer->measure(problem, Memory::host, plan.protocol);
  }
  for (const Memory memory : plan.memories) {
    std::map<std::string, Measurement> others = on_host;
    const bool with_peers = std::ranges::count(plan.peer_memories, memory) > 0;
    for (const auto& [name, peer] : peers) {
      if (with_peers && peer->solves(problem.spec()) && !peer->host_only())
        others[name] = peer->measure(problem, memory, plan.protocol);
    }
    for (Row& row : rows_for(plan, problem.spec(), memory)) {
      row.peers = others;
      measure_tandem(plan, problem, row);
      deliver(row);
    }
  }
}

}  // namespace

void sweep(const Plan& plan, const Peers& peers, const Case& spec,
           const std::function<void(const Row&)>& deliver) {
  std::unique_ptr<Problem> problem;
  try {
    apply_settings(plan.panels.front(), plan.blocks.front());  // setting up a solve factors the matrix
    force_backend(plan.backend);
    problem = spec.routine->make(spec);
    if (plan.drop_in) pause_drop_in();
  } catch (const std::exception& error) {
    Row row = rows_for(plan, spec, plan.memories.front()).front();
    row.tandem.failure = std::string("setting up: ") + error.what();
    return deliver(row);
  }
  sweep_problem(plan, peers, *problem, deliver);
}

}  // namespace tandem::testing
