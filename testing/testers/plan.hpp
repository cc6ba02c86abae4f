// What one run of a tester or of tandem-bench is to do.
#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "testers/case.hpp"
#include "testers/measure.hpp"
#include "testers/peer.hpp"

namespace tandem::testing {

/// Exit statuses. The last is the one that Meson takes for "skipped".
enum ExitStatus { exit_passed = 0, exit_failed = 1, exit_usage = 2, exit_no_gpu = 77 };

/// Each case runs in each memory, with each panel, number of stages, precision and block size. Settings keep
/// their TANDEM_* spelling.
struct Plan {
  std::vector<Case> cases;
  std::set<std::string> notes;  ///< on what was asked for and is not among the cases
  std::vector<Memory> memories;
  std::vector<std::string> panels;
  std::vector<std::string> stages;
  std::vector<std::string> precisions;
  std::vector<std::optional<Index>> blocks;  ///< empty for the tuned size
  std::string backend;
  bool drop_in = false;  ///< Tandem is called by LAPACK's names, and keeps its thresholds
  std::vector<PeerOffer> peers;
  std::vector<Memory> peer_memories;  ///< rows in other memories have only the peers that work on the host
  Protocol protocol;
  bool peak_memory = false;  ///< measuring it empties Tandem's caches before each row
  std::string json;          ///< a file, "-" for standard output in place of the table, or empty

  [[nodiscard]] bool has_mixed_case() const {
    return std::any_of(cases.begin(), cases.end(), [](const Case& c) { return c.refines(); });
  }
};

}  // namespace tandem::testing
