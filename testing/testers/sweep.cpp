#include "testers/sweep.hpp"

#include <exception>
#include <span>

#include "tandem/tandem.h"
#include "testers/routing.hpp"

namespace tandem::testing {
namespace {

/// The rows of one case in one memory, yet to be measured.
std::vector<Row> rows_for(const Plan& plan, const Case& spec, Memory memory) {
  const Takes& takes = spec.takes();
  const auto choices = [](const std::vector<std::string>& all, bool matter) {
    return std::span(all).first(matter ? all.size() : 1);
  };
  std::vector<Row> rows;
  for (const std::string& panel : choices(plan.panels, takes.panels)) {
    for (const std::string& stages : choices(plan.stages, spec.has_stages())) {
      for (const std::string& precision : choices(plan.precisions, spec.refines())) {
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

Index run_tandem(const Plan& plan, Workload& workload) {
  if (!plan.drop_in) return workload.run_tandem();
  use_backend(plan.backend);
  const Index info = workload.run_host_lapack();
  use_backend("cpu");
  return info;
}

void measure_tandem(const Plan& plan, Workload& workload, Row& row) {
  row.flops = flops(workload.spec(), !workload.spec().is_real()) *
              static_cast<double>(std::max<Index>(workload.spec().batch, 1));
  Protocol protocol = plan.protocol;
  if (plan.backend != "cpu" && !plan.drop_in) protocol.rules = Rules::device;
  row.tandem = measure(workload, protocol, [&]() -> Run {
    apply_settings(row.panel, row.block);
    checked(tandem_set_option("stages", row.stages.c_str()));
    checked(tandem_set_option("mixed_precision", row.precision.c_str()));
    workload.place(row.memory);
    if (plan.peak_memory) checked(tandem_release_memory());
    return {[&] {
      const Index info = run_tandem(plan, workload);
      // Read before the check, whose download would add Tandem's staging buffers.
      if (plan.peak_memory)
        row.peak = {tandem_memory_usage("device_peak"), tandem_memory_usage("pinned_peak")};
      if (workload.found() >= 0) row.found = workload.found();
      return info;
    }};
  });
}

void sweep_workload(const Plan& plan, const Peers& peers, Workload& workload,
                    const std::function<void(const Row&)>& deliver) {
  std::map<std::string, Measurement> on_host;
  for (const auto& [name, peer] : peers) {
    if (peer->solves(workload.spec()) && peer->host_only())
      on_host[name] = peer->measure(workload, Memory::host, plan.protocol);
  }
  for (const Memory memory : plan.memories) {
    std::map<std::string, Measurement> others = on_host;
    const bool with_peers = std::ranges::count(plan.peer_memories, memory) > 0;
    for (const auto& [name, peer] : peers) {
      if (with_peers && peer->solves(workload.spec()) && !peer->host_only())
        others[name] = peer->measure(workload, memory, plan.protocol);
    }
    for (Row& row : rows_for(plan, workload.spec(), memory)) {
      row.peers = others;
      measure_tandem(plan, workload, row);
      deliver(row);
    }
  }
}

}  // namespace

void sweep(const Plan& plan, const Peers& peers, const Case& spec,
           const std::function<void(const Row&)>& deliver) {
  std::unique_ptr<Workload> workload;
  try {
    apply_settings(plan.panels.front(), plan.blocks.front());  // setting up a solve factors the matrix
    force_backend(plan.backend);
    workload = spec.batch > 0 ? Workload::make_batch(spec) : Workload::make(spec);
    if (plan.drop_in) pause_drop_in();
  } catch (const std::exception& error) {
    Row row = rows_for(plan, spec, plan.memories.front()).front();
    row.tandem.failure = std::string("setting up: ") + error.what();
    return deliver(row);
  }
  sweep_workload(plan, peers, *workload, deliver);
}

}  // namespace tandem::testing
