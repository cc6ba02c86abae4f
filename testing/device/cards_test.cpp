// Several calls on one card, and several cards.
#include <chrono>
#include <future>
#include <latch>
#include <thread>

#include "catch.hpp"
#include "device/context.hpp"
#include "device/copy.hpp"
#include "device/lease.hpp"
#include "device/sim/control.hpp"
#include "process.hpp"
#include "tandem/tandem.hpp"

namespace tandem::suite {
namespace {

using gpu::Lease;
using namespace std::chrono_literals;

constexpr gpu::Demand small{.elements = 100, .seconds = 1};

gpu::CardId started_card() {
  const gpu::CardId card = gpu::card_for_host_arrays(core::settings());
  std::ignore = Lease(card, core::settings(), "start").context();
  return card;
}

core::Settings with_gpu_panels() {
  core::Settings settings;
  settings.panel = core::Panel::gpu;
  return settings;
}

/// The eigenvalues and then the vectors of a matrix that depends on `seed`.
std::vector<double> eigenpairs(Index n, int seed) {
  std::vector<double> results(n + n * n);
  for (Index k = 0; k < n * n; ++k) results[n + k] = std::sin(static_cast<double>(seed + k * k));
  if (tandem_dsyevd('V', 'L', n, &results[n], n, results.data()) != 0) results.clear();
  return results;
}

TEST_CASE("small calls share a card, each with its own queues and memory", "[cards]") {
  const gpu::CardId card = started_card();
  const Lease first(card, with_gpu_panels(), "first", small);
  const void* const given_back = first.context().device_memory.take(1000).get();
  REQUIRE(Lease::expected_wait(card, with_gpu_panels(), small) == 0);

  const Lease second(card, with_gpu_panels(), "second", small);
  CHECK(&second.context().panel.stream() != &first.context().panel.stream());
  CHECK(second.context().device_memory.take(1000).get() != given_back);
}

TEST_CASE("a call waits for the card unless it is small and may share", "[cards]") {
  const gpu::CardId card = started_card();
  core::Settings settings = with_gpu_panels();
  const Lease running(card, settings, "running", small);
  gpu::Demand demand = small;
  SECTION("a large call") { demand.elements = Index{1} << 24; }
  SECTION("one of unknown size") { demand.elements.reset(); }
  SECTION("under a memory limit") { settings.memory_limit = Index{1} << 32; }
  SECTION("with CPU panels") { settings.panel = core::Panel::cpu; }
  CHECK(Lease::expected_wait(card, settings, demand) > 0);
}

TEST_CASE("small calls do not overtake a large one that waits", "[cards][threads]") {
  const gpu::CardId card = started_card();
  std::optional<Lease> running(std::in_place, card, with_gpu_panels(), "running", small);
  auto large =
      std::async(std::launch::async, [&] { const Lease alone(card, {}, "large", {.seconds = 100}); });
  while (Lease::expected_wait(card, with_gpu_panels(), small) == 0) std::this_thread::sleep_for(1ms);
  CHECK(Lease::expected_wait(card, with_gpu_panels(), small) >= 100);
  CHECK(large.wait_for(10ms) == std::future_status::timeout);
  running.reset();
  large.get();
  CHECK(Lease::expected_wait(card, with_gpu_panels(), small) == 0);
}

TEST_CASE("calls side by side give the bits that they give alone", "[cards][threads]") {
  constexpr int threads = 6;
  const Options options{.panel = Panel::gpu, .min_size = 0};
  const ScopedOptions scope(options);
  std::vector<std::vector<double>> alone(threads);
  for (int k = 0; k < threads; ++k) alone[k] = eigenpairs(40 + 7 * k, k);

  std::latch together(threads);
  std::atomic<int> differences = 0;
  std::vector<std::jthread> callers;
  callers.reserve(threads);
  for (int k = 0; k < threads; ++k) {
    callers.emplace_back([&, k] {
      const ScopedOptions own(options);
      together.arrive_and_wait();
      for (int repeat = 0; repeat < 4; ++repeat)
        differences += alone[k].empty() || eigenpairs(40 + 7 * k, k) != alone[k] ? 1 : 0;
    });
  }
  callers.clear();
  CHECK(differences == 0);
}

TEST_CASE("a busy card sends a call to the CPU, unless ranks must agree", "[cards][sim]") {
  const std::string rank = GENERATE("", "0");
  if (!respawned()) {
    respawn({{"TANDEM_MIN_SIZE", ""}, {"OMPI_COMM_WORLD_LOCAL_RANK", rank}});
    return;
  }
  const bool launched = std::getenv("OMPI_COMM_WORLD_LOCAL_RANK") != nullptr;
  const gpu::CardId card = started_card();
  std::optional<Lease> busy(std::in_place, card, core::settings(), "busy", gpu::Demand{.seconds = 100});
  const std::string log = standard_error_of([&] {
    auto call = std::async(std::launch::async, [] {
      const ScopedOptions logged({.log = true});
      return eigenpairs(200, 0).size();
    });
    call.wait_for(launched ? 100ms : 60s);
    busy.reset();
    CHECK(call.get() > 0);
  });
  CHECK_THAT(log, ContainsSubstring(launched ? "on=sim" : "the GPU is busy"));
}

TEST_CASE("a product may be left queued on the thread's stream", "[cards]") {
  constexpr Index n = 200;
  const std::vector<double> ones(n * n, 1);
  std::array<DeviceMatrix<double>, 3> powers{DeviceMatrix<double>(n, n), DeviceMatrix<double>(n, n),
                                             DeviceMatrix<double>(n, n)};
  REQUIRE(tandem_copy_matrix(n, n, 8, ones.data(), n, powers[0].data(), powers[0].ld()) == 0);
  tandem_queue_on_stream(nullptr);
  for (int k = 0; k < 2; ++k) {
    CHECK(tandem_dgemm('N', 'N', n, n, n, 1, powers.at(k).data(), powers.at(k).ld(), powers.at(k).data(),
                       powers.at(k).ld(), 0, powers.at(k + 1).data(), powers.at(k + 1).ld()) == 0);
  }
  tandem_set_stream(nullptr);
  std::vector<double> last(n * n);
  REQUIRE(tandem_copy_matrix(n, n, 8, powers[2].data(), powers[2].ld(), last.data(), n) == 0);
  CHECK(std::ranges::count(last, n * n * n) == n * n);
}

TEST_CASE("each simulated card has its own memory and kind", "[cards][sim]") {
  gpu::sim::describe_card(3, {.description = "small", .memory_bytes = Index{1} << 30, .strong_fp64 = false});
  const Lease usual({core::Backend::sim, 2}, {}, "usual");
  const Lease lesser({core::Backend::sim, 3}, {}, "lesser");
  CHECK(usual.panel() == core::Panel::gpu);
  CHECK(lesser.panel() == core::Panel::cpu);

  const gpu::DeviceBuffer<double> here(usual.context().device_memory, 4, 4);
  const gpu::DeviceBuffer<double> there(lesser.context().device_memory, 4, 4);
  CHECK(gpu::locate(there.view().data()).card.ordinal == 3);
  CHECK(lesser.context().device.free_bytes() < Index{1} << 30);
  CHECK_THROWS_WITH(gpu::clear(usual.context().panel, there.view()), ContainsSubstring("another card"));
  CHECK_NOTHROW(gpu::copy(usual.context().panel, there.view(), here.view()));
  usual.context().finish();
}

TEST_CASE("a call runs on the simulated card of its arrays, and refuses two", "[cards][sim]") {
  const auto on_card = [](int card) {
    const ScopedOptions chosen({.gpu = card});
    DeviceMatrix<double> a(1, 1);
    const double four = 4;
    REQUIRE(tandem_copy_matrix(1, 1, 8, &four, 1, a.data(), 1) == 0);
    return a;
  };
  DeviceMatrix<double> a = on_card(1);
  DeviceMatrix<double> b = on_card(2);
  CHECK(tandem_dpotrf('L', 1, a.data(), 1) == 0);
  CHECK(tandem_dpotrs('L', 1, 1, a.data(), 1, b.data(), 1) == TANDEM_ERROR_UNSUPPORTED);
  CHECK_THAT(tandem_last_error(), ContainsSubstring("two cards"));
}

}  // namespace
}  // namespace tandem::suite
