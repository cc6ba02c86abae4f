// What a long job on a shared card meets. Threads, fork and exit one at a time are in guest_test.cpp.
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <random>
#include <sstream>
#include <thread>

#include "catch.hpp"
#include "on_device.hpp"
#include "on_gpu.hpp"
#include "problem.hpp"
#include "process.hpp"

namespace tandem::suite {
namespace {

constexpr Index megabyte = Index{1} << 20;

template <Scalar T>
std::string defect_of_a_random_call(std::minstd_rand& random, Index largest) {
  const auto below = [&](Index end) { return static_cast<Index>(random() % end); };
  const Index n = 2 + below(largest);
  const std::vector<Call> calls = offered<T>(every_algorithm(n, 1 + below(4)));
  const Call& call = calls[below(std::ssize(calls))];
  const Setup setup{below(2) == 0 ? tuned : 8 + below(32),
                    below(4) == 0 ? Panel::cpu : Panel::gpu,
                    {std::array{Memory::host, Memory::pinned, Memory::device}[below(3)]},
                    below(2) == 0 ? Stages::one : Stages::two};
  const std::string defect = Problem<T>(call, {.seed = random()}).defect_under(setup);
  return defect.empty() ? defect : (std::ostringstream() << call << ", " << setup << ": " << defect).str();
}

/// Of calls that differ in routine, precision, size, memory and settings.
std::string first_defect(unsigned seed, int calls) {
  constexpr std::array precisions{defect_of_a_random_call<float>, defect_of_a_random_call<double>,
                                  defect_of_a_random_call<std::complex<float>>,
                                  defect_of_a_random_call<std::complex<double>>};
  std::minstd_rand random(seed);
  for (int k = 0; k < calls; ++k) {
    if (std::string defect = precisions[k % 4](random, on_gpu() ? 400 : 50); !defect.empty()) return defect;
  }
  return {};
}

TEST_CASE("sixteen threads mix routines, precisions and sizes", "[stress][threads]") {
  if (respawn({{"OPENBLAS_NUM_THREADS", "1"}})) return;
  std::array<std::string, 16> defects;
  {
    std::vector<std::jthread> threads;
    threads.reserve(defects.size());
    for (unsigned t = 0; t < defects.size(); ++t)
      threads.emplace_back([&, t] { defects[t] = first_defect(1 + t, 12); });
  }
  for (const std::string& defect : defects) CHECK_THAT(defect, is_empty());
}

TEST_CASE("two processes share a card", "[stress][fork]") {
  if (respawn({{"OPENBLAS_NUM_THREADS", "1"}})) return;
  void* const page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  REQUIRE(page != MAP_FAILED);
  auto& finished = *new (page) std::atomic<int>(0);

  // Each goes on until both have done their share, so that neither has the card to itself.
  const auto work = [&](unsigned seed) {
    std::string defect = first_defect(seed, 24);
    for (++finished; finished < 2 && defect.empty(); seed += 2) defect = first_defect(seed, 1);
    return defect.empty() && tandem_memory_usage("device_peak") > 0;
  };
  const pid_t other = start_forked_child([&] { return work(100); });
  CHECK(work(101));
  CHECK(succeeded(other));
}

TEST_CASE("a process may exit while its other threads go on calling", "[stress][threads]") {
  if (const auto errors = respawn({{"OPENBLAS_NUM_THREADS", "1"}})) {
    CHECK_THAT(*errors, is_empty());
    return;
  }
  static std::atomic<int> calls = 0;
  // No destructor may take it from under the threads.
  static const auto& problem = *new Problem<double>({Routine::gesv, on_gpu() ? 1500 : 100, 1});
  REQUIRE(problem.run({.panel = Panel::gpu}).info == 0);
  for (int t = 0; t < 4; ++t) {
    std::thread([] {
      Index info = 0;
      while ((info = problem.run({.panel = Panel::gpu}).info) == 0) ++calls;
      if (info != TANDEM_ERROR_UNAVAILABLE) std::_Exit(EXIT_FAILURE);
    }).detach();
  }
  while (calls < 8) std::this_thread::yield();
}

struct Footprint {
  Index heap;
  Index resident;
  Index free_on_card;
  Index cached;
};

Footprint footprint() {
  Index pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  const Index free_on_card = OnDevice().ctx.device.free_bytes();
  return {static_cast<Index>(mallinfo2().uordblks), pages * sysconf(_SC_PAGESIZE), free_on_card,
          tandem_memory_usage("device") + tandem_memory_usage("pinned")};
}

TEST_CASE("ten thousand calls leave host and device memory flat", "[stress][footprint]") {
  if (respawn({{"OPENBLAS_NUM_THREADS", "1"}})) return;
  std::vector<Problem<double>> problems;
  for (const Call& call : every_algorithm(on_gpu() ? 40 : 6, 2)) problems.emplace_back(call);
  const auto make_calls = [&](std::size_t count) {
    for (std::size_t k = 0; k < count; ++k) {
      const bool on_host = k / problems.size() % 2 == 0;
      if (problems[k % problems.size()].run({.placement = {on_host ? Memory::host : Memory::device}}).info !=
          0)
        return false;
    }
    return true;
  };

  REQUIRE(make_calls(20 * problems.size()));  // Kernels load, and the caches fill.
  const Footprint before = footprint();
  REQUIRE(make_calls(10'000));
  const Footprint after = footprint();
  CHECK(after.heap - before.heap < megabyte / 4);
  CHECK(after.resident - before.resident < 8 * megabyte);
  CHECK(before.free_on_card - after.free_on_card < 8 * megabyte);
  CHECK(after.cached - before.cached < megabyte);
}

TEST_CASE("under any memory limit a call is right, or refused with its arrays as they came", "[stress]") {
  const Index n = on_gpu() ? 300 : 40;
  for (const Call& call : every_algorithm(n, 2)) {
    const Problem<double> problem(call);
    REQUIRE(tandem_release_memory() == 0);
    REQUIRE(problem.run().info == 0);
    const Index needed = tandem_memory_usage("device_peak");
    const Index matrix = call.m * call.n * Index{sizeof(double)};
    for (const Index limit : {matrix / 2, needed - matrix, needed - 1}) {
      INFO(call << ", limit " << limit);
      const ScopedOptions limited({.memory_limit = limit});
      const Outcome<double> outcome = problem.run();
      if (outcome.info == TANDEM_ERROR_MEMORY) {
        CHECK_THAT(tandem_last_error(), ContainsSubstring("TANDEM_MEMORY_LIMIT"));
        CHECK(outcome == problem.input());
      } else {
        CHECK_THAT(problem.defect(outcome), is_empty());
      }
      CHECK(tandem_memory_usage("device") <= limit);
    }
  }
}

}  // namespace
}  // namespace tandem::suite
