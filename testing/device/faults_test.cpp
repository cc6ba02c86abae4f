// The contract "nothing lost": what a call does when memory runs out, the device fails or there is none.
#include <functional>

#include "api/placement/placement.hpp"
#include "catch.hpp"
#include "device/sim/control.hpp"
#include "problem.hpp"
#include "process.hpp"

namespace tandem::suite {
namespace {

namespace sim = gpu::sim;
using T = double;

/// Makes `sim` stand in for a GPU that `auto` has chosen.
struct FallingBack {
  FallingBack() { api::let_sim_fall_back(true); }
  FallingBack(const FallingBack&) = delete;
  FallingBack& operator=(const FallingBack&) = delete;
  ~FallingBack() { api::let_sim_fall_back(false); }
};

struct Fault {
  Index sim::Faults::* trigger;
  Index sim::Counts::* opportunities;
};

constexpr Fault allocation{&sim::Faults::failing_allocation, &sim::Counts::allocations};
constexpr Fault operation{&sim::Faults::failing_operation, &sim::Counts::operations};

struct Attempt {
  Outcome<T> outcome;
  std::string error;
  sim::Counts counts;
};

Attempt attempt(const Problem<T>& problem, const Setup& setup, Fault fault, Index k) {
  Trial<T> trial(problem, setup);
  if (fault.trigger == allocation.trigger) REQUIRE(tandem_release_memory() == 0);  // or the cache would serve
  sim::Faults faults;
  faults.*fault.trigger = k;
  sim::inject(faults);
  const std::string error = trial.invoke() < 0 ? tandem_last_error() : "";
  const sim::Counts counts = sim::counts();
  sim::inject({});
  return {trial.outcome(), error, counts};
}

/// Injects the fault at each point of each routine in turn. The call after it must succeed.
void sweep(Fault fault, const std::vector<Placement>& placements,
           const std::function<void(const Problem<T>&, const Attempt&)>& check) {
  std::vector<Problem<T>> problems = problems_that_fall_back(23, 2);
  for (const Call& call : only(std::not_fn(&Call::is_general), every_algorithm(23, 2)))
    problems.emplace_back(call);
  // These have several steps for each column, and are through all their kinds of step sooner.
  for (const Call& call : only(&Call::is_general, every_algorithm(8, 2))) problems.emplace_back(call);
  std::ranges::move(graded_problems(5), std::back_inserter(problems));
  for (const Problem<T>& problem : problems) {
    const Call& call = problem.call();
    for (const Setup& setup : setups_for_sweep(call, call.is_general() ? 3 : 7, placements)) {
      INFO(call << ", " << setup);
      const Index points = attempt(problem, setup, fault, 0).counts.*fault.opportunities;
      if (setup.placement.a == Memory::host || fault.trigger == operation.trigger) REQUIRE(points > 0);
      for (Index k = 1; k <= points; ++k) {
        INFO("the fault is at point " << k << " of " << points);
        check(problem, attempt(problem, setup, fault, k));
        REQUIRE_THAT(problem.defect_under(setup), is_empty());
      }
    }
  }
}

void check_refused(const Problem<T>& problem, const Attempt& result) {
  CHECK(result.outcome.info == TANDEM_ERROR_MEMORY);
  CHECK_FALSE(result.error.empty());
  CHECK(result.outcome == problem.input());
}

const std::vector<Placement> on_host{{Memory::host}, {Memory::pinned}};
const std::vector<Placement> on_device{{Memory::device}, {Memory::host, Memory::host, Memory::device}};

TEST_CASE("a failed allocation is a named error, with the arrays untouched", "[faults][sim]") {
  sweep(allocation, on_host, check_refused);
  sweep(allocation, on_device, check_refused);
  REQUIRE(tandem_release_memory() == 0);
  CHECK(tandem_memory_usage("device") == 0);
  CHECK(tandem_memory_usage("pinned") == 0);
}

TEST_CASE("a failed operation is a named error, never a result", "[faults][sim]") {
  sweep(operation, {{Memory::host}, {Memory::pinned}, {Memory::device}},
        [](const auto& problem, const auto& result) {
          CHECK(result.outcome.info == TANDEM_ERROR_DEVICE);
          CHECK_FALSE(result.error.empty());
          CHECK_THAT(problem.stray_write(result.outcome), is_empty());
        });
}

TEST_CASE("under auto, a failed allocation leaves host arrays to the host LAPACK", "[faults][sim]") {
  const FallingBack falling_back;
  sweep(allocation, on_host, [](const auto& problem, const auto& result) {
    CHECK_THAT(problem.defect(result.outcome), is_empty());
  });
  sweep(allocation, {{Memory::device}}, check_refused);
}

TEST_CASE("under auto, the host LAPACK takes over only while the arrays are as they came", "[faults][sim]") {
  const FallingBack falling_back;
  Index rescued = 0, lost = 0;
  sweep(operation, on_host, [&](const auto& problem, const auto& result) {
    if (result.outcome.info == TANDEM_ERROR_DEVICE) {
      ++lost;
    } else {
      ++rescued;
      CHECK_THAT(problem.defect(result.outcome), is_empty());
    }
  });
  CHECK(rescued > 0);
  CHECK(lost > 0);
}

TEST_CASE("a memory limit that is too small is a named error, with the arrays untouched", "[faults]") {
  for (const Call& call : every_routine(300, 2)) {
    INFO(call);
    const Problem<T> problem(call);
    REQUIRE_THAT(problem.defect_under({}), is_empty());  // what it leaves in the cache counts too
    const ScopedOptions limited({.memory_limit = 4096});
    const Outcome<T> outcome = problem.run();
    CHECK(outcome.info == TANDEM_ERROR_MEMORY);
    CHECK_THAT(tandem_last_error(), ContainsSubstring("TANDEM_MEMORY_LIMIT"));
    CHECK(outcome == problem.input());
  }
}

void check_all_fall_back(const Options& options, const std::string& reason) {
  const ScopedOptions scope(options), logged({.log = true});
  for (const Call& call : every_routine(300, 2)) {
    INFO(call);
    std::string defect;
    const std::string log = standard_error_of([&] { defect = Problem<T>(call).defect_under({}); });
    CHECK_THAT(defect, is_empty());
    CHECK_THAT(log, ContainsSubstring("on=cpu") && ContainsSubstring(reason));
  }
}

TEST_CASE("under auto, a GPU with too little memory leaves the work to the host LAPACK", "[faults][gpu]") {
  check_all_fall_back({.backend = Backend::automatic, .memory_limit = 4096}, "TANDEM_MEMORY_LIMIT");
}

TEST_CASE("without a GPU, auto uses the host LAPACK and cuda gives the reason", "[faults]") {
  if (respawn({{"CUDA_VISIBLE_DEVICES", "-1"}})) return;

  const Problem<T> problem({Routine::gesv, 40, 2});
  const ScopedOptions insist({.backend = Backend::cuda});
  const Outcome<T> outcome = problem.run();
  CHECK(outcome.info == TANDEM_ERROR_UNAVAILABLE);
  CHECK(outcome == problem.input());
  const std::string error = tandem_last_error(), prefix = "dgesv: ";
  REQUIRE(error.size() > prefix.size());
  check_all_fall_back({.backend = Backend::automatic}, error.substr(prefix.size()));
}

}  // namespace
}  // namespace tandem::suite
