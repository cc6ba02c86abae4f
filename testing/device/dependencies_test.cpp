// Waits that follow from the declared reads and writes: all that are needed, and no others.
#include <array>
#include <numeric>
#include <random>

#include "catch.hpp"
#include "device/copy.hpp"
#include "device/transfer/staged.hpp"
#include "history.hpp"
#include "on_device.hpp"

namespace tandem::suite {
namespace {

TEST_CASE("copies on any queues give what they would give one after another", "[ordering]") {
  constexpr Index n = 300;
  std::mt19937 random(GENERATE(1, 2, 3));
  const auto below = [&](Index end) { return static_cast<Index>(random() % end); };
  std::vector<double> given(2 * n * n);
  std::iota(given.begin(), given.end(), 0.0);
  std::vector<double> expected = given;
  const HostView<double> model(expected.data(), n, 2 * n);

  OnDevice device;
  gpu::Context& ctx = device.ctx;
  const std::array queues{&ctx.panel, &ctx.ahead, &ctx.update, &ctx.background};
  gpu::Staged<double> a(ctx, {given.data(), n, 2 * n});
  a.fetch();
  for (int step = 0; step < 400; ++step) {
    const Index rows = 1 + below(n / 2);
    const Index cols = 1 + below(n / 2);
    const auto some = [&](Index count, Index first) {
      first += below(n - count + 1);
      return Range{first, first + count};
    };
    const Index source = n * below(2);
    const std::array from{some(rows, 0), some(cols, source)};
    const std::array to{some(rows, 0), some(cols, n - source)};
    gpu::copy(*queues.at(below(4)), a.view()(from[0], from[1]), a.view()(to[0], to[1]));
    for (Index j = 0; j < cols; ++j)
      std::copy_n(&model(from[0].begin, from[1].begin + j), rows, &model(to[0].begin, to[1].begin + j));

    if (below(10) == 0) queues.at(below(4))->checkpoint();
    if (below(50) == 0) queues.at(below(4))->synchronize();
    if (below(50) == 0) ctx.host.wait_for({gpu::reads(a.view()(from[0], from[1]))});
  }
  a.deliver();
  ctx.finish();
  CHECK((given == expected));
}

TEST_CASE("a queue waits only for the task that it needs", "[ordering][sim]") {
  OnDevice device;
  gpu::Context& ctx = device.ctx;
  const gpu::DeviceBuffer<double> buffer(ctx.device_memory, 8, 8);
  const auto column = [&](Index j) { return buffer.view().col_block({j, j + 1}); };
  const bool checkpoint = GENERATE(false, true);

  sim::inject({}, /*keep_history=*/true);
  gpu::clear(ctx.panel, column(0));
  if (checkpoint) ctx.panel.checkpoint();
  gpu::clear(ctx.panel, column(1));
  gpu::copy(ctx.update, column(0), column(2));
  gpu::copy(ctx.ahead, column(0), column(3));
  gpu::copy(ctx.background, column(2), column(4));
  gpu::copy(ctx.background, column(0), column(5));
  const Steps clears = named(sim::history(), "clear");
  const Steps copies = named(sim::history(), "copy");
  const Index waits = sim::counts().waits;
  sim::inject({});

  CHECK(copies[0].ordered_after(clears[0]));
  CHECK(concurrent(copies[0], clears[1]) == checkpoint);
  CHECK(concurrent(copies[0], copies[1]));
  CHECK(copies[2].ordered_after(copies[0]));
  CHECK(waits == 3);  // the last copy's need is met through `update`
}

}  // namespace
}  // namespace tandem::suite
