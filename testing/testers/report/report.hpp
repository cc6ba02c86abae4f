// The results of a run, and their two renderings.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "testers/plan.hpp"

namespace tandem::testing {

struct Machine {
  std::optional<std::string> card;  ///< if calls run on a device
  int host_threads = 0;
  Versions versions;
};

struct PeakMemory {
  Index device = 0;
  Index pinned = 0;
};

/// Tandem on one case with one choice of settings, beside the peers on that case.
struct Row {
  Case spec;
  Memory memory = Memory::host;
  std::string panel;
  std::string stages = {};
  std::string precision = {};
  std::optional<Index> block = {};
  double flops = 0;
  Measurement tandem = {};
  std::optional<Index> found = {};  ///< by Tandem: the size of a subset, a rank, or sdim
  std::optional<PeakMemory> peak = {};
  std::map<std::string, Measurement> peers = {};

  /// A peer's refinement is free to fail, which only costs it its time.
  [[nodiscard]] bool ok() const {
    if (spec.refines()) return tandem.ok();
    return tandem.ok() &&
           std::all_of(peers.begin(), peers.end(), [](const auto& peer) { return peer.second.ok(); });
  }

  [[nodiscard]] std::optional<double> gflops(const Measurement& measurement) const {
    const std::optional<double> seconds = measurement.seconds();
    return seconds ? std::optional(flops / *seconds / 1e9) : std::nullopt;
  }

  /// The peer's time over Tandem's.
  [[nodiscard]] std::optional<double> ratio(const Measurement& peer) const {
    const std::optional<double> theirs = peer.seconds();
    const std::optional<double> ours = tandem.seconds();
    return theirs && ours ? std::optional(*theirs / *ours) : std::nullopt;
  }
};

inline std::string_view name(Kind kind) {
  return std::find_if(kind_names.begin(), kind_names.end(),
                      [kind](const auto& entry) { return entry.second == kind; })
      ->first;
}

std::string table_heading(const Plan& plan, const Machine& machine);
std::string table_line(const Plan& plan, const Row& row);

/// Renders each row once, since the whole text is saved after every row.
class JsonReport {
 public:
  JsonReport(const Plan& plan, const Machine& machine);

  void add(const Row& row);
  [[nodiscard]] std::string text() const;

 private:
  const Plan& plan_;
  std::string frame_;  ///< the document without results
  std::string rows_;
};

}  // namespace tandem::testing
