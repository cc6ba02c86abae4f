// A short way through all of the GPU's kernels, for each of the cards that the suite can pretend to have.
#include "catch.hpp"
#include "device/discovery/pretence.hpp"
#include "gpublas/lu/lu_strip.hpp"
#include "on_device.hpp"
#include "on_gpu.hpp"
#include "problem.hpp"

namespace tandem::suite {
namespace {

TEST_CASE("a pretence limits what the card offers", "[kernels]") {
  const OnDevice device;
  if (!gpu::pretence.strong_fp64) CHECK(device.ctx.tuning.panel == core::Panel::cpu);
  const Index beyond_its_threads = 2048 * Index{gpu::pretence.multiprocessors};
  CHECK((gpu::lu_strip_width<double>(device.ctx.panel, beyond_its_threads) <
             gpu::lu_strip_width<double>(device.ctx.panel, 1) ||
         !on_gpu()));
}

// A small block makes the reductions take panels before their last kernel.
SCALAR_TEST_CASE("every algorithm is right under the card's own tuning, and with either panel",
                 "[kernels][gpu]") {
  for (const Call& call : every_algorithm(150, 20)) {
    if (call.refines() && std::same_as<Real<TestType>, float>) continue;
    const Problem<TestType> problem(call);
    for (const Setup& setup : {Setup{}, Setup{32, Panel::gpu, {Memory::device}, Stages::one},
                               Setup{32, Panel::cpu, {Memory::host}, Stages::one},
                               Setup{tuned, Panel::gpu, {Memory::device}, Stages::two}}) {
      INFO(call << ", " << setup);
      CHECK_THAT(problem.defect_under(setup), is_empty());
    }
  }
}

SCALAR_TEST_CASE("the kernels that share a matrix among the multiprocessors are right", "[kernels][gpu]") {
  using enum Routine;
  constexpr Index column = (64 << 10) / sizeof(TestType);  // the longest for one block of gebrd
  const std::vector<Call> calls{
      {getrf, 140, 0, 530},
      {getrf, 40, 0, 4000},
      {getrf, 37, 0, 8193},
      {getrf, 5, 0, 100'001},
      {gesv, 1100, 1100},
      {gesv, 700, 1},
      {posv, 1100, 1},
      {geqrf, 7, 0, 1100},
      {geqrf, 256, 0, 1024},
      {geqrf, 140, 0, 2100},
      {geqrf, 16, 0, 60'001},
      {hetrd, 1100},
      {heevd, 600},
      {gehrd, 1100},
      {gebrd, 600, 0, 1100},
      {gebrd, 40, 0, column},
      {gebrd, 20, 0, 3 * column},
      {gebrd, 9, 0, 8 * column},
      {gebrd, 5, 0, 9 * column},
      {geev, 400},
  };
  for (const Call& call : calls) {
    INFO(call);
    const Setup setup{tuned, Panel::gpu, {Memory::device}, call.routine == heevd ? Stages::two : Stages::one};
    CHECK_THAT(Problem<TestType>(call).defect_under(setup), is_empty());
  }
}

SCALAR_TEST_CASE("the panel kernels are right at every height", "[operations][gpu]") {
  // One block, clusters of a few and of many, a cooperative grid, and more rows than the GPU has threads.
  const std::vector<Call> calls{{.n = 70, .m = 200},   {.n = 70, .m = 530},    {.n = 3, .m = 4099},
                                {.n = 37, .m = 8193},  {.n = 5, .m = 100'001}, {Routine::potrf, 125},
                                {Routine::trtrs, 9, 1}};
  for (const Call& call : calls) {
    for (const Setup& setup : setups(call, {tuned}, {{Memory::device}})) {
      INFO(call << ", " << setup);
      CHECK_THAT(Problem<TestType>(call).defect_under(setup), is_empty());
    }
  }
}

}  // namespace
}  // namespace tandem::suite
