// Sharing a node and a card: with other ranks, with those who need its memory, and with a graph's capture.
#include <chrono>
#include <cstdlib>
#include <set>
#include <thread>

#include "catch.hpp"
#include "device/discovery/ranks.hpp"
#include "device/sim/control.hpp"
#include "on_device.hpp"
#include "problem.hpp"
#include "process.hpp"

namespace tandem::suite {
namespace {

namespace sim = gpu::sim;
using T = double;

constexpr Index gigabyte = Index{1} << 30;
constexpr Index sim_bytes = 8 * gigabyte;

struct Injected {
  explicit Injected(sim::Faults faults) { sim::inject(faults); }
  Injected(const Injected&) = delete;
  Injected& operator=(const Injected&) = delete;
  ~Injected() { sim::inject({}); }
};

Injected leaving(Index bytes) { return Injected({.taken_by_others = sim_bytes - bytes}); }

TEST_CASE("the local rank is that of the innermost launcher", "[neighbours]") {
  const std::vector outside_in{"SLURM_LOCALID",
                               "FLUX_TASK_LOCAL_ID",
                               "PALS_LOCAL_RANKID",
                               "MPI_LOCALRANKID",
                               "MVP_COMM_WORLD_LOCAL_RANK",
                               "MV2_COMM_WORLD_LOCAL_RANK",
                               "OMPI_COMM_WORLD_LOCAL_RANK",
                               "LOCAL_RANK"};
  if (respawn()) return;
  for (const char* const name : outside_in) unsetenv(name);
  std::optional<int> expected;
  for (const char* const name : outside_in) {
    INFO(name);
    for (const char* const no_rank : {"", "-1", "2x", "99999999999"}) {
      setenv(name, no_rank, 1);
      CHECK(gpu::local_rank() == expected);
    }
    expected = expected.value_or(-1) + 1;
    setenv(name, std::to_string(*expected).c_str(), 1);
    CHECK(gpu::local_rank() == expected);
  }
}

TEST_CASE("ranks are dealt over the cards, but keep one that they use", "[neighbours]") {
  const auto card = [](int rank, int cards, const std::set<int>& in_use) {
    return gpu::card_for_rank(rank, cards, [&](int each) { return in_use.contains(each); });
  };
  for (int rank = 0; rank < 9; ++rank) {
    CHECK(card(rank, 1, {}) == 0);
    CHECK(card(rank, 4, {}) == rank % 4);
    CHECK(card(rank, 4, {2}) == 2);
    CHECK(card(rank, 4, {0, 1, 2, 3}) == rank % 4);
  }
}

TEST_CASE("a rank beyond the last card still gets one", "[neighbours][gpu]") {
  if (respawn({{"OMPI_COMM_WORLD_LOCAL_RANK", "1001"}})) return;
  CHECK_THAT(Problem<T>({Routine::gesv, 100, 1}).defect_under({}), is_empty());
}

TEST_CASE("nothing is kept on a card that is short of memory", "[neighbours][sim]") {
  for (const Call& call : every_algorithm(20, 2)) {
    INFO(call);
    const Problem<T> problem(call);
    REQUIRE_THAT(problem.defect_under({}), is_empty());
    CHECK(tandem_memory_usage("device") > 0);
    const Injected others = leaving(gigabyte - 1);
    CHECK_THAT(problem.defect_under({}), is_empty());
    CHECK(tandem_memory_usage("device") == 0);
  }
}

TEST_CASE("at most an eighth is kept of what others leave", "[neighbours][sim]") {
  REQUIRE(tandem_release_memory() == 0);
  constexpr Index bytes = gigabyte / 8;
  const Injected others = leaving(gigabyte + gigabyte / 2);
  {
    const OnDevice device;
    const gpu::Pool::Block first = device.ctx.device_memory.take(bytes);
    const gpu::Pool::Block second = device.ctx.device_memory.take(bytes);
  }
  CHECK(tandem_memory_usage("device") == bytes);
  REQUIRE(tandem_release_memory() == 0);
}

TEST_CASE("nothing is kept on a card that fills during a call", "[neighbours][sim]") {
  std::optional<OnDevice> device(std::in_place);
  device->upload(Matrix<T>(8, 8));
  const Injected others = leaving(gigabyte / 2);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  device.reset();
  CHECK(tandem_memory_usage("device") == 0);
}

TEST_CASE("nothing is kept once the caller's own arrays make the card short of memory", "[neighbours][sim]") {
  const Injected others = leaving(gigabyte + 4096);
  REQUIRE_THAT(Problem<T>({Routine::gesv, 20, 1}).defect_under({}), is_empty());
  REQUIRE(tandem_memory_usage("device") > 0);
  const testing::Array<T> array(Memory::device, 1024, 1);
  CHECK(tandem_memory_usage("device") == 0);
}

TEST_CASE("during a capture, calls on device arrays are refused and those on host arrays are served",
          "[neighbours][sim]") {
  for (const Call& call : every_algorithm(12, 2)) {
    INFO(call);
    const Problem<T> problem(call);
    Trial<T> on_device(problem, {.placement = {Memory::device}});
    {
      const Injected capture({.capturing = true});
      CHECK(on_device.invoke() == TANDEM_ERROR_UNSUPPORTED);
      CHECK_THAT(tandem_last_error(), ContainsSubstring("CUDA graph"));
      CHECK(sim::counts().operations == 0);
      CHECK_THAT(problem.defect_under({}), is_empty());
      CHECK_THAT(problem.defect_under({.placement = {Memory::pinned}}), is_empty());
    }
    CHECK(on_device.outcome() == problem.input());
  }
}

SCALAR_TEST_CASE("variables that are meant for a program's own products cost no digit", "[neighbours][gpu]") {
  if (respawn({{"NVIDIA_TF32_OVERRIDE", "1"},
               {"CUBLAS_EMULATE_SINGLE_PRECISION", "1"},
               {"CUBLAS_EMULATE_DOUBLE_PRECISION", "1"},
               {"CUBLAS_EMULATION_STRATEGY", "eager"},
               {"CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT", "20"}}))
    return;
  for (const Call& call : {Call{Routine::gesv, 900, 40}, Call{Routine::heevd, 500}}) {
    INFO(call);
    CHECK_THAT(Problem<TestType>(call).defect_under({}), is_empty());
  }
}

}  // namespace
}  // namespace tandem::suite
