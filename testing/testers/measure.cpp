#include "testers/measure.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <exception>
#include <thread>

#include "checks/residual.hpp"

namespace tandem::testing {
namespace {

using Clock = std::chrono::steady_clock;

/// OpenBLAS's threads spin for a while after each call, and would take cores from whoever is timed next.
void wait_until_idle() {
  constexpr std::chrono::milliseconds window(10);  // no shorter than the kernel's accounting tick
  constexpr std::clock_t idle = CLOCKS_PER_SEC / 500;
  constexpr int most_windows = 50;
  for (int windows = 0; windows < most_windows; ++windows) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(window);
    if (std::clock() - before < idle) return;
  }
}

void run(Workload& workload, const Protocol& protocol, const Run& call, Measurement& result) {
  if (protocol.settle) wait_until_idle();
  for (int round = -protocol.warmup; round < protocol.iterations; ++round) {
    workload.restore();
    const Clock::time_point start = Clock::now();
    const Index info = call.solve();
    const std::chrono::duration<double> elapsed = Clock::now() - start;
    if (workload.iter() != no_iter) result.iter = workload.iter();
    if (info != 0) {
      result.failure = "info " + std::to_string(info);
      return;
    }
    const bool slow = protocol.rules == Rules::peer && elapsed.count() > protocol.peer_once;
    if (round >= 0 || slow) result.samples.push_back(elapsed.count());
    if (slow) break;
  }
  if (!protocol.check) return;
  call.before_check();
  result.error = workload.error(protocol.rules);
  if (!passes(*result.error)) result.failure = "wrong result";
}

}  // namespace

std::optional<double> Measurement::seconds() const {
  if (!ok() || samples.empty()) return std::nullopt;
  std::vector<double> sorted = samples;
  std::sort(sorted.begin(), sorted.end());
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

Measurement measure(Workload& workload, const Protocol& protocol, const std::function<Run()>& prepare) {
  Measurement result;
  try {
    run(workload, protocol, prepare(), result);
  } catch (const std::exception& error) {
    result.failure = error.what();
  }
  return result;
}

Measurement measure_peer(Workload& workload, Memory memory, Protocol protocol,
                         const std::function<Run()>& prepare) {
  protocol.rules = Rules::peer;
  return measure(workload, protocol, [&] {
    workload.place(memory);
    return prepare();
  });
}

}  // namespace tandem::testing
