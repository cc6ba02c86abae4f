// The simulated device itself: it must catch what a GPU would only sometimes get wrong.
#include "device/sim/checker.hpp"

#include <cmath>
#include <random>
#include <set>

#include "catch.hpp"
#include "device/copy.hpp"
#include "on_device.hpp"

namespace tandem::suite {
namespace {

TEST_CASE("two strided blocks overlap exactly when they share a byte", "[checker][sim]") {
  const std::vector<std::byte> memory(200);
  std::mt19937 random(1);
  const auto up_to = [&](Index most) { return static_cast<Index>(random() % (most + 1)); };
  Index overlapping = 0;
  constexpr int trials = 5000;
  for (int trial = 0; trial < trials; ++trial) {
    std::array<MatrixView<const std::byte>, 2> blocks;
    std::set<const std::byte*> bytes;
    for (auto& block : blocks) {
      const Index rows = up_to(5);
      block = {memory.data() + up_to(30), rows, up_to(6), rows + 1 + up_to(8)};
      for (Index k = 0; k < rows * block.cols(); ++k)
        bytes.insert(block.data() + k % rows + k / rows * block.ld());
    }
    const bool shared =
        std::ssize(bytes) < blocks[0].rows() * blocks[0].cols() + blocks[1].rows() * blocks[1].cols();
    overlapping += shared ? 1 : 0;
    if (gpu::sim::overlap(blocks[0], blocks[1]) != shared) FAIL("trial " << trial);
  }
  CHECK(overlapping > trials / 10);
}

TEST_CASE("unordered accesses are reported with both source lines", "[checker][sim]") {
  OnDevice device;
  gpu::Context& ctx = device.ctx;
  const gpu::DeviceBuffer<double> buffer(ctx.device_memory, 8, 8);
  const auto a = buffer.view();
  const core::Site first("first.cpp", 11);
  const core::Site second("second.cpp", 22);
  gpu::clear(ctx.panel, a({0, 4}, {0, 8}), first);

  SECTION("blocks that only interleave do not conflict") {
    CHECK_NOTHROW(gpu::clear(ctx.update, a({4, 8}, {0, 8})));
  }
  SECTION("one shared element does") {
    CHECK_THROWS_WITH(gpu::clear(ctx.update, a({3, 8}, {7, 8}), second),
                      ContainsSubstring("first.cpp:11") && ContainsSubstring("second.cpp:22"));
  }
  SECTION("an event orders them, through a third queue too") {
    ctx.background.wait(ctx.panel.record());
    ctx.update.wait(ctx.background.record());
    CHECK_NOTHROW(gpu::clear(ctx.update, a));
  }
  SECTION("an event from before the first access does not") {
    ctx.update.wait(ctx.panel.record());
    gpu::clear(ctx.panel, a, first);
    CHECK_THROWS_WITH(gpu::clear(ctx.update, a, second), ContainsSubstring("unordered"));
  }
  SECTION("the host's wait orders them") {
    ctx.panel.synchronize();
    CHECK_NOTHROW(gpu::clear(ctx.update, a));
  }
}

TEST_CASE("fresh memory holds NaN, and queued work runs only when the host waits", "[checker][sim]") {
  gpu::release_memory();
  OnDevice device;
  gpu::Context& ctx = device.ctx;
  const gpu::DeviceBuffer<double> source(ctx.device_memory, 1, 1);
  const gpu::PinnedBuffer<double> target(ctx.pinned_memory, 1, 1);
  gpu::clear(ctx.panel, source.view());
  gpu::copy(ctx.panel, source.view(), target.view());

  ctx.update.synchronize();
  CHECK(std::isnan(target.view()(0, 0)));
  CHECK_THROWS_WITH(ctx.host.run({"early read", {}, {gpu::reads(target.view())}}, [] {}),
                    ContainsSubstring("unordered"));
  ctx.panel.synchronize();
  CHECK(target.view()(0, 0) == 0);
}

}  // namespace
}  // namespace tandem::suite
