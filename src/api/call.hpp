// A call of any routine in any precision, as the dispatcher sees it.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "api/arguments.hpp"
#include "core/error.hpp"
#include "device/lease.hpp"

namespace tandem::api {

/// Where a solver object keeps its factors.
struct Home {
  std::optional<gpu::CardId> card;  ///< none for the CPU
};

/// What the arguments are.
struct Description {
  /// Such as "dgetrs trans=N n=300 nrhs=1".
  [[nodiscard]] std::string title() const;

  int entry;  ///< an index into `entries`
  std::span<const Named> scalars;
  std::span<const Array> arrays;
  BadArgument bad_argument;

  // The rest has a meaning only if no argument is bad.
  bool empty;
  Index size;
  bool over_threshold;
  double flops;
  bool single_precision = false;
  double traffic = 0;  ///< the bytes that host arrays would send over the bus; 0 if thresholds alone decide
  Measures measures = {};
  Index members = 0;  ///< of a batch, whose `arrays` are the first member's; 0 for a single routine
};

/// That, and what to do with them.
struct Call : Description {
  std::function<void()> quick_return = {};  ///< all that an empty call does
  std::function<core::Info()> on_cpu = {};
  std::function<core::Info(gpu::CardId, const gpu::Lease&)> on_device = {};
  std::optional<Home> home = {};              ///< if the call can run nowhere else
  std::function<std::string()> outcome = {};  ///< for the log, after a result that is not negative: "iter=3"
  std::function<void()> refuse_norm = {};     ///< throws ArgumentError for a norm that is not finite
  std::function<void()> refuse_nan = {};      ///< throws ArgumentError if NaN explains a positive result
  /// Follows a success of `on_cpu` or `on_device`, without a lease. A call that has it may call the program
  /// back.
  std::function<core::Info()> sort = {};

  // For a batch:
  std::function<void()> find_members =
      {};  ///< makes `arrays` the members, where they were arrays of pointers
  /// Only queues the work on the thread's stream, or returns false, and then has done nothing.
  std::function<bool(gpu::CardId)> on_stream = {};
  const bool* wrote_arrays = nullptr;  ///< whether `on_device` has, other than by a download
};

}  // namespace tandem::api
