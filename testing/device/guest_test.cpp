// The contract "a good guest": threads, fork, exit, and the state of the process.
#include <cblas.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <latch>
#include <thread>

#include "catch.hpp"
#include "core/threads.hpp"
#include "device/discovery/presence.hpp"
#include "device/lease.hpp"
#include "problem.hpp"
#include "process.hpp"

namespace tandem::suite {
namespace {

using namespace std::chrono_literals;

const Call gesv{Routine::gesv, 150, 3};

bool solves() { return Problem<double>(gesv).defect_under({.block = 32}).empty(); }

/// Runs `work(0)`, ..., `work(7)` at once, and checks that each finds no defect.
void on_eight_threads(const std::function<std::string(int)>& work) {
  constexpr int count = 8;
  std::vector<std::string> defects(count);
  {
    std::latch start(count);
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int t = 0; t < count; ++t) {
      threads.emplace_back([&, t] {
        start.arrive_and_wait();
        defects[t] = work(t);
      });
    }
  }
  for (const std::string& defect : defects) CHECK_THAT(defect, is_empty());
}

TEST_CASE("eight threads make their first call together, then a forked child, then the parent",
          "[guest][hard][fork]") {
  if (const auto errors = respawn()) {
    CHECK_THAT(*errors, is_empty());
    return;
  }
  const Problem<double> problem(gesv);
  on_eight_threads([&](int) { return problem.defect_under({.block = 32}); });
  CHECK(succeeds_in_forked_child(solves));
  CHECK(solves());
}

TEST_CASE("threads with settings and memory of their own do not disturb each other", "[guest][threads]") {
  const std::vector<Call> calls = every_algorithm(60, 2);
  on_eight_threads([&](int t) {
    const Setup setup{
        5 + t, t % 2 == 0 ? Panel::gpu : Panel::cpu, {t % 4 < 2 ? Memory::host : Memory::device}};
    for (const Call& call : calls) {
      const Problem<double> problem(call, {.seed = static_cast<std::uint64_t>(t)});
      const Outcome<double> outcome = problem.run(setup);
      if (std::string defect = problem.defect(outcome); !defect.empty()) return defect;
      if (t == 0 && tandem_release_memory() != 0) return std::string(tandem_last_error());
      if (problem.run(setup) != outcome) return std::string("a repeated call gave other bits");
    }
    return std::string();
  });
}

TEST_CASE("a child forked before the first call solves, and so does its parent", "[guest][fork]") {
  if (respawn()) return;
  CHECK(succeeds_in_forked_child(solves));
  CHECK(solves());
}

TEST_CASE("a child forked from a device's user gets the host LAPACK", "[guest][fork]") {
  REQUIRE(solves());
  CHECK(succeeds_in_forked_child([] {
    const ScopedOptions logged({.log = true});
    bool solved = false;
    const std::string log = standard_error_of([&] { solved = solves(); });
    return solved && log.find("on=cpu") != std::string::npos && log.find("fork") != std::string::npos;
  }));
}

TEST_CASE("a forked child gets a named error for its parent's device arrays", "[guest][fork]") {
  const Problem<double> problem(gesv);
  Trial<double> on_device(problem, {.placement = {Memory::device}});
  CHECK(succeeds_in_forked_child([&] { return on_device.invoke() == TANDEM_ERROR_UNAVAILABLE; }));
  on_device.invoke();
  CHECK_THAT(problem.defect(on_device.outcome()), is_empty());
}

TEST_CASE("a child forked in the middle of another thread's call solves", "[guest][fork]") {
  // OpenBLAS cannot fork while its own threads are at work.
  if (respawn({{"OPENBLAS_NUM_THREADS", "1"}})) return;
  REQUIRE(solves());
  std::atomic<bool> always_solved = true;
  {
    const std::jthread busy([&](const std::stop_token& stop) {
      const Problem<double> problem(gesv);
      while (!stop.stop_requested()) {
        if (problem.run({.block = 7, .panel = Panel::gpu}).info != 0) always_solved = false;
      }
    });
    for (int round = 0; round < 5; ++round) CHECK(succeeds_in_forked_child(solves));
  }
  CHECK(always_solved);
}

TEST_CASE("a fork waits for the call that another thread has under way", "[guest][fork]") {
  if (respawn({{"OPENBLAS_NUM_THREADS", "1"}})) return;
  REQUIRE(solves());
  REQUIRE(tandem_release_memory() == 0);
  const Problem<double> problem({Routine::getrf, 60});
  Trial<double> trial(problem, {.block = 1, .panel = Panel::gpu});
  const std::jthread caller([&] { trial.invoke(); });
  while (tandem_memory_usage("device") == 0) std::this_thread::yield();
  CHECK(succeeds_in_forked_child([&] { return problem.defect(trial.outcome()).empty(); }));
}

TEST_CASE("a call works from an exit handler that runs after Tandem's own", "[guest]") {
  if (respawn()) return;
  REQUIRE(std::atexit([] {
            // CUDA may have shut down by now, which only `auto` gets round.
            if (gpu::cuda_started()) tandem_set_option("backend", "auto");
            if (!solves()) std::_Exit(EXIT_FAILURE);
          }) == 0);
  CHECK(solves());
}

TEST_CASE("a call that another thread has under way at exit still succeeds", "[guest][threads]") {
  if (respawn()) return;
  static std::thread caller;
  static std::atomic<Index> info = -1;
  // Registered before the first call, so that it runs after CUDA has shut down.
  REQUIRE(std::atexit([] {
            caller.join();
            if (info != 0) std::_Exit(EXIT_FAILURE);
          }) == 0);
  REQUIRE(solves());
  REQUIRE(tandem_release_memory() == 0);
  const Problem<double> problem({Routine::gesv, gpu::cuda_started() ? 3000 : 200, 1});
  caller = std::thread([problem] { info = problem.run({.block = 1}).info; });
  while (tandem_memory_usage("device") == 0 && info == -1) std::this_thread::yield();
}

TEST_CASE("a child forked while another thread makes small calls can make its own", "[guest][fork]") {
  if (respawn({{"TANDEM_BACKEND", "auto"}, {"TANDEM_MIN_SIZE", ""}, {"OPENBLAS_NUM_THREADS", "1"}})) return;
  // An argument error is found after the arrays have been located, and before any LAPACK is needed.
  const auto refused = [] {
    double x = 1;
    const Index pivot = 2;
    return tandem_dgetrs('N', 1, 1, &x, 1, &pivot, &x, 1) == -6;
  };
  REQUIRE(refused());
  const std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) gpu::locate(&stop);
  });
  for (int round = 0; round < 100; ++round) REQUIRE(succeeds_in_forked_child(refused));
}

TEST_CASE("the BLAS thread count is left as it was found", "[guest][threads]") {
  const int original = openblas_get_num_threads();
  const Problem<double> lu({Routine::gesv, 300, 1}), cholesky({Routine::posv, 300, 1});
  const Setup setup{64, Panel::cpu};
  for (const int threads : {1, 3}) {
    openblas_set_num_threads(threads);
    on_eight_threads([&](int t) { return (t % 2 == 0 ? lu : cholesky).defect_under(setup); });
    CHECK(openblas_get_num_threads() == threads);
  }
  openblas_set_num_threads(original);
}

std::vector<void (*)(int)> signal_handlers() {
  std::vector<void (*)(int)> handlers;
  for (int signal = 1; signal <= SIGSYS; ++signal) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    handlers.push_back(action.sa_handler);
  }
  return handlers;
}

TEST_CASE("the first calls print nothing, leave the signal handlers alone, and then idle", "[guest]") {
  if (const auto errors = respawn()) {
    CHECK_THAT(*errors, is_empty());
    return;
  }
  const auto handlers = signal_handlers();
  const Problem<double> problem({Routine::gesv, 700, 1});
  for (const Panel panel : {Panel::cpu, Panel::gpu})
    CHECK_THAT(problem.defect_under({.panel = panel}), is_empty());
  CHECK((signal_handlers() == handlers));

  std::this_thread::sleep_for(400ms);  // OpenBLAS's threads spin for a moment after their last task
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(200ms);
  CHECK(std::clock() - before < CLOCKS_PER_SEC / 20);
}

TEST_CASE("the threads of a pool leave signals to the program's", "[guest][threads]") {
  std::latch both_busy(2);
  std::atomic<int> deaf = 0;
  core::ThreadPool().for_blocks(2, 1, 2, [&](Range, int) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    deaf += sigismember(&blocked, SIGTERM);
    both_busy.arrive_and_wait();
  });
  CHECK(deaf == 1);
}

TEST_CASE("by default, many small calls do not start CUDA", "[guest][hard]") {
  if (respawn({{"TANDEM_BACKEND", ""}, {"TANDEM_MIN_SIZE", ""}})) return;
  for (const Call& call : {Call{Routine::gesv, 16, 1}, Call{Routine::heevd, 16}}) {
    const Problem<double> problem(call, {Kind::min_ij});
    Index failures = 0;
    for (int repeat = 0; repeat < 5000; ++repeat) failures += problem.run().info != 0 ? 1 : 0;
    CHECK(failures == 0);
  }

  // This one is over its threshold, but far from worth the start-up.
  const ScopedOptions logged({.log = true});
  const std::string log =
      standard_error_of([] { CHECK(Problem<double>({Routine::gesv, 1100, 1}).run().info == 0); });
  const char* const no_gpu = gpu::reason_for_no_gpu();
  CHECK_THAT(log,
             ContainsSubstring("on=cpu") && ContainsSubstring(no_gpu != nullptr ? no_gpu : "starting CUDA"));
  CHECK_FALSE(gpu::cuda_started());
}

}  // namespace
}  // namespace tandem::suite
