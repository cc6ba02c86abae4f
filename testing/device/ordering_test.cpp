// The drivers' waits: none is missing or idle, and none ends the overlap.
#include <algorithm>
#include <map>

#include "catch.hpp"
#include "history.hpp"
#include "problem.hpp"

namespace tandem::suite {
namespace {

using T = double;

// A single wait may be implied by others, as in the first and last steps. A line of waits never is.
TEST_CASE("dropping a wait is reported, for every line that waits", "[ordering][sim]") {
  using enum Memory;
  std::map<std::string, int> reports;
  std::vector<Call> calls = only(std::not_fn(&Call::is_two_sided), every_routine(30, 17));
  // A reduction waits at every column, and is through all its kinds of step sooner.
  std::ranges::copy(only(&Call::is_spectral, every_algorithm(13, 17)), std::back_inserter(calls));
  std::ranges::copy(only(&Call::is_general, every_algorithm(8, 17)), std::back_inserter(calls));
  // LQ waits on the same lines as QR. Few reflectors make slabs of Q that are wide enough for two queues.
  std::erase_if(calls, [](const Call& call) { return call.has_tau() && call.family() == Family::lq; });
  calls.push_back({.routine = Routine::unglq, .n = 30, .k = 6});
  std::vector<Problem<T>> problems = problems_that_fall_back(30, 2);
  for (Call call : calls) {
    if (call.refines()) call.nrhs = 2;  // they wait on the same lines for any number
    problems.emplace_back(call);
  }
  std::ranges::move(graded_problems(9), std::back_inserter(problems));
  // Only after a failure has the host not waited for B's factor before that leaves.
  problems.emplace_back(Call{Routine::hegvd, 8}).input().b(7, 7) = -1;
  // Only a matrix that was scaled has work on it between hseqr's end and its download.
  Matrix<T>& tiny = problems.emplace_back(Call{Routine::hseqr, 8}).input().a;
  for (Index k = 0; k < 64; ++k) tiny(k % 8, k / 8) *= 1e-200;
  for (const Problem<T>& problem : problems) {
    const Call& call = problem.call();
    std::vector<Placement> placements{{device}, {pinned}, {pinned, device, device}, {device, pinned, device}};
    // A goes up last, so only without it does the wait for a pencil's B stand alone.
    if (call.family() == Family::pencil) placements.back() = {device, device, pinned};
    for (const Setup& setup : setups_for_sweep(call, call.refines() ? 5 : 2, placements)) {
      INFO(call << ", " << setup);
      const Steps waits = named(history_of(problem, setup), "wait");
      const Outcome<T> right = problem.run(setup);
      for (Index k = 1; k <= std::ssize(waits); ++k) {
        Trial<T> trial(problem, setup);
        sim::inject({.dropped_wait = k});
        const std::string error = trial.invoke() >= 0 ? "" : tandem_last_error();
        sim::inject({});
        const bool reported = error.find("unordered accesses") != std::string::npos;
        reports[waits[k - 1].site] += reported ? 1 : 0;
        if (!reported && !(trial.outcome() == right))
          FAIL("the wait at " << waits[k - 1].site << " was lost silently");
      }
    }
  }
  CHECK(reports.size() > 15);
  for (const auto& [site, count] : reports) {
    INFO(site);
    CHECK(count > 0);
  }
}

TEST_CASE("each panel is free to run beside the bulk of the previous update", "[ordering][sim]") {
  constexpr Index block = 4;
  constexpr Index steps = 7;
  const Call call{GENERATE(Routine::getrf, Routine::potrf), block * steps};
  const bool lu = call.routine == Routine::getrf;
  const Panel panel = GENERATE(Panel::cpu, Panel::gpu);
  INFO(call << ", " << (Setup{block, panel}));

  const Steps history = history_of(Problem<T>(call), {block, panel, {Memory::device}});
  const Steps panels =
      named(history, panel == Panel::cpu ? "cpu panel" : (lu ? "lu strip" : "cholesky panel"));
  const Steps updates = named(history, lu ? "gemm" : "herk", "update");
  REQUIRE(panels.size() == steps);
  REQUIRE(updates.size() == steps - 2);
  for (std::size_t k = 0; k < updates.size(); ++k) {
    INFO("step " << k);
    CHECK(updates[k].ordered_after(panels[k]));
    CHECK(concurrent(updates[k], panels[k + 1]));
  }
}

TEST_CASE("a host matrix is factored while it arrives, and leaves before the end", "[ordering][sim]") {
  const Call call{GENERATE(Routine::getrf, Routine::potrf), 80};
  INFO(call);
  const Steps history = history_of(Problem<T>(call), {4, Panel::gpu, {Memory::pinned}});
  const Steps panels = named(history, call.routine == Routine::getrf ? "lu strip" : "cholesky panel");
  REQUIRE(panels.size() == 20);
  CHECK(concurrent(panels[2], named(history, "upload").back()));
  CHECK(concurrent(named(history, "download").front(), panels.back()));
}

TEST_CASE("the caller packs a call's first small blocks, and workers the rest", "[ordering][sim]") {
  const char* const work = GENERATE("pack", "unpack");
  const Index n = GENERATE(12, 100);
  INFO(work << ", n = " << n);
  const Steps history = history_of(Problem<T>({Routine::potrf, n}), {4, Panel::cpu, {Memory::host}});
  const std::size_t caller = named(history, "cpu panel").front().agent_index;
  const Steps blocks = named(history, work);
  const Index by_caller = std::ranges::count(blocks, caller, &sim::Step::agent_index);
  CHECK(by_caller > 0);
  CHECK((by_caller == std::ssize(blocks)) == (n == 12));
}

/// The GEMMs that update the bulk of the trailing matrix.
Steps bulk_updates(const Steps& history) {
  Steps gemms = named(history, "gemm");
  std::erase_if(gemms, [](const sim::Step& s) { return s.agent != "update" && s.agent != "background"; });
  return gemms;
}

TEST_CASE("each panel of reflectors is free to run beside the previous update", "[ordering][qr][sim]") {
  constexpr Index block = 4;
  constexpr Index steps = 7;
  constexpr Index k = block * steps;
  const Call call = GENERATE(Call{Routine::geqrf, k, 0, 3 * k}, Call{Routine::gelqf, 3 * k, 0, k});
  const Setup setup{block, GENERATE(Panel::cpu, Panel::gpu), {Memory::device}};
  INFO(call << ", " << setup);

  const Steps history = history_of(Problem<T>(call), setup);
  const Steps panels = named(history, setup.panel == Panel::cpu ? "cpu panel" : "reconstruct");
  REQUIRE(panels.size() == steps);
  for (Index step = 0; step < steps - 2; ++step) {
    INFO("step " << step);
    Steps updates = bulk_updates(history);
    std::erase_if(updates, [&](const sim::Step& s) {
      return !s.ordered_after(panels[step]) || s.ordered_after(panels[step + 1]);
    });
    REQUIRE_FALSE(updates.empty());
    CHECK(concurrent(updates.back(), panels[step + 1]));
  }
}

TEST_CASE("geqrf factors a host matrix while it arrives, and it leaves before the end",
          "[ordering][qr][sim]") {
  const Steps history =
      history_of(Problem<T>({Routine::geqrf, 80, 0, 130}), {4, Panel::gpu, {Memory::pinned}});
  const Steps panels = named(history, "reconstruct");
  REQUIRE(panels.size() == 20);
  CHECK(concurrent(panels[2], named(history, "upload").back()));
  CHECK(concurrent(named(history, "download").front(), panels.back()));
}

}  // namespace
}  // namespace tandem::suite
