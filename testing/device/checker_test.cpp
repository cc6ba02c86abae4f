// The simulated device itself: it must catch what a GPU would only sometimes get wrong.
#include <cmath>
#include <random>
#include <set>

#include "catch.hpp"
#include "device/copy.hpp"
#include "device/overlap.hpp"
#include "history.hpp"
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
      block = {memory.data() + up_to(30), rows, up_to(6), trial % 2 == 0 ? 7 : rows + 1 + up_to(8)};
      for (Index k = 0; k < rows * block.cols(); ++k)
        bytes.insert(block.data() + k % rows + k / rows * block.ld());
    }
    const bool shared =
        std::ssize(bytes) < blocks[0].rows() * blocks[0].cols() + blocks[1].rows() * blocks[1].cols();
    overlapping += shared ? 1 : 0;
    if (gpu::overlap(blocks[0], blocks[1]) != shared) FAIL("trial " << trial);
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
  sim::inject({.dropped_wait = 1});
  gpu::clear(ctx.panel, a({0, 4}, {0, 8}), first);

  SECTION("blocks that only interleave do not conflict") {
    CHECK_NOTHROW(gpu::clear(ctx.update, a({4, 8}, {0, 8})));
    CHECK(sim::counts().waits == 0);
  }
  SECTION("one shared element does") {
    CHECK_THROWS_WITH(gpu::clear(ctx.update, a({3, 8}, {7, 8}), second),
                      ContainsSubstring("first.cpp:11") && ContainsSubstring("second.cpp:22"));
  }
  SECTION("the host's wait orders them") {
    ctx.panel.synchronize();
    CHECK_NOTHROW(gpu::clear(ctx.update, a));
    CHECK(sim::counts().waits == 0);
  }
  sim::inject({});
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
  ctx.host.wait_for({gpu::reads(target.view())});
  CHECK(target.view()(0, 0) == 0);
}

}  // namespace
}  // namespace tandem::suite
