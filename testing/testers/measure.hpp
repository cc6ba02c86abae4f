// Times and checks one implementation on one workload.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "testers/workload.hpp"

namespace tandem::testing {

struct Run {
  /// Solves a problem from its operands as they stand. Returns LAPACK's `info` once the results are in place.
  std::function<Index()> solve;
  std::function<void()> before_check = [] {};  ///< not timed
};

struct Protocol {
  int warmup = 0;
  int iterations = 1;
  bool check = true;
  Rules rules = Rules::lapack;
  /// Seconds. A peer's call that takes longer counts even as a warm-up, and is its last.
  double peer_once = std::numeric_limits<double>::infinity();
  bool settle = false;  ///< first let the BLAS threads of earlier work fall asleep
};

struct Measurement {
  std::vector<double> samples;  ///< seconds
  std::optional<double> error;
  std::optional<Index> iter;  ///< of a mixed-precision solver
  std::string failure;        ///< empty if all went well

  [[nodiscard]] bool ok() const { return failure.empty(); }

  /// The median, if the results were good.
  [[nodiscard]] std::optional<double> seconds() const;
};

/// Restores the operands before every call, and checks the results of the last. `prepare` is not timed.
/// An exception from either function becomes the failure.
Measurement measure(Workload& workload, const Protocol& protocol, const std::function<Run()>& prepare);

/// The same for a peer, with the operands in `memory`.
Measurement measure_peer(Workload& workload, Memory memory, Protocol protocol,
                         const std::function<Run()>& prepare);

}  // namespace tandem::testing
