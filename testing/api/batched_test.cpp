// The batched routines through the C interface, on the CPU and on the device.
#include <limits>
#include <thread>

#include "api/placement/placement.hpp"
#include "batches.hpp"
#include "catch.hpp"
#include "device/sim/control.hpp"
#include "on_gpu.hpp"
#include "process.hpp"
#include "tandem/tandem.hpp"

namespace tandem::suite {
namespace {

namespace sim = gpu::sim;

const BatchLayout all_on_host{{Memory::host}};
const BatchLayout all_on_device{{Memory::device}};

/// On the CPU too, for host arrays.
template <Scalar T>
void check_batch(const std::vector<Problem<T>>& problems, Index count,
                 const std::vector<BatchLayout>& layouts, const std::vector<Index>& infos = {}) {
  for (const BatchLayout& layout : layouts) {
    const bool on_host = layout.placement.a == Memory::host && layout.placement.b == Memory::host &&
                         layout.infos == Memory::host && layout.pointers != Memory::device;
    for (const bool on_cpu : {false, true}) {
      if (on_cpu && !on_host) continue;
      INFO(problems.front().call() << ", " << layout << (on_cpu ? ", on the CPU" : ""));
      const BatchTrial<T> trial(problems, count, layout);
      const ScopedOptions scope(on_cpu ? Options{.backend = Backend::cpu} : Options{});
      const Index result = trial.invoke();
      INFO(tandem_last_error());
      CHECK(result == 0);
      CHECK_THAT(trial.defect(infos), is_empty());
    }
  }
}

SCALAR_TEST_CASE("each member of a batch is right, with every option", "[batched][results]") {
  for (const Index n :
       on_gpu() ? std::vector<Index>{1, 3, 8, 17, 32, 45, 128} : std::vector<Index>{1, 6, 27}) {
    for (const Call& call : every_batched_variant(n, n % 2 == 0 ? 1 : 3))
      check_batch(problems_for_batch<TestType>(call, 2), 5, {all_on_host, all_on_device});
  }
}

SCALAR_TEST_CASE("the arrays of a batch may be in any memory, and may be named by pointers", "[batched]") {
  using enum Memory;
  const std::vector<BatchLayout> layouts{
      {.placement = {host}, .gap = 0},
      {.placement = {device}, .gap = 0},
      {.placement = {pinned}},
      {.placement = {device}, .infos = host},
      {.placement = {host}, .infos = device},
      {.placement = {device, host, host}},
      {.placement = {host, pinned, device}},
      {.placement = {host}, .pointers = host},
      {.placement = {device}, .pointers = host},
      {.placement = {device}, .pointers = device},
      {.placement = {device}, .infos = host, .pointers = device},
      {.placement = {host, device, device}, .pointers = pinned},
  };
  for (const Call& call : every_batched_routine(7, 2))
    check_batch(problems_for_batch<TestType>(call, 3), 7, layouts);
}

TEST_CASE("members that are too large for the batched kernels are solved too", "[batched]") {
  const Index n = on_gpu() ? 600 : 140;
  for (const Call& call : every_batched_routine(n, 2)) {
    check_batch(problems_for_batch<double>(call, 1), 2,
                {all_on_host, {.placement = {Memory::device}, .pointers = Memory::device}});
  }
}

SCALAR_TEST_CASE("a stride of 0 repeats an input", "[batched]") {
  const auto only_reads_a = [](const Call& call) { return !call.takes().writes_a; };
  for (const Call& call : only(only_reads_a, every_batched_routine(9, 2))) {
    auto problems = problems_for_batch<TestType>(call, 3);
    for (Index k = 1; k < 3; ++k) {
      const Matrix<TestType> b = problems[k].input().b;
      problems[k] = problems[0];
      problems[k].input().b = b;
    }
    check_batch(problems, 7,
                {{.placement = {Memory::host}, .shares_a = true},
                 {.placement = {Memory::device}, .shares_a = true},
                 {.placement = {Memory::device}, .pointers = Memory::device, .shares_a = true}});
  }
}

TEST_CASE("a batch may have more members than a grid has rows", "[batched]") {
  for (const Call& call : every_batched_routine(3, 1)) {
    if (on_gpu() || call.routine == Routine::gesv)
      check_batch(problems_for_batch<double>(call, 3), 65'537, {all_on_host, all_on_device});
  }
}

TEST_CASE("empty members have an info of 0", "[batched]") {
  using enum Routine;
  Calls calls = every_batched_routine(0, 2);
  calls = calls + only([](const Call& call) { return call.takes().nrhs; }, every_batched_routine(4, 0));
  calls.insert(calls.end(), {{gels, 0, 2, 3},
                             {gels, 3, 2, 0},
                             {getrf, 0, 0, 3},
                             {.routine = ungqr, .n = 3, .k = 0},
                             {.routine = gemm, .n = 3, .k = 0}});
  for (const Call& call : calls) {
    check_batch(problems_for_batch<double>(call, 1), 3,
                {all_on_host, all_on_device, {.placement = {Memory::device}, .pointers = Memory::device}});
  }
  CHECK(tandem_dgetrf_batched(3, 3, nullptr, 3, 9, nullptr, 3, nullptr, 0) == 0);
}

/// Spoils the problem, and returns its info.
template <Scalar T>
Index make_fail(Problem<T>& problem) {
  using enum Routine;
  const Call call = problem.call();
  Arrays<T>& input = problem.input();
  switch (call.routine) {
    case getrs:
      input.ipiv(1) = call.n + 1;
      return -6;
    case getri:
      input.ipiv(2) = 0;
      return -4;
    case potrf:
    case posv:
      input.a(2, 2) = -1;
      return 3;
    case hegvd:
      input.b(2, 2) = -1;
      return call.n + 3;
    case heevd:
    case gesdd:
      input.a(2, 2) = std::numeric_limits<Real<T>>::quiet_NaN();
      return 1;
    default: {
      Matrix<T> singular = testing::generate<T>(call.m, call.n);
      testing::fill(singular.view().col_block({2, 3}), T{});
      problem = Problem<T>(call, singular);
      return 3;
    }
  }
}

SCALAR_TEST_CASE("a member that fails has its own info, and disturbs no other", "[batched]") {
  using enum Routine;
  for (const Routine routine : {getrf, getrs, gesv, getri, potrf, posv, gels, heevd, hegvd, gesdd}) {
    for (const Index n : {5, 53}) {
      auto problems = problems_for_batch<TestType>({routine, n, 2}, 3);
      const Index info = make_fail(problems[1]);
      check_batch(problems, 8,
                  {all_on_host, all_on_device, {.placement = {Memory::device}, .pointers = Memory::device}},
                  {0, info, 0});
    }
  }
}

SCALAR_TEST_CASE("a member's bits depend neither on the count nor on NaN in the others", "[batched]") {
  using T = TestType;
  for (const Call& call : every_batched_routine(5, 2) + every_batched_routine(51, 2)) {
    auto mixed = problems_for_batch<T>(call, 2);
    const std::vector<Problem<T>> alone{mixed[1]};
    testing::fill(mixed[0].input().a.view(), testing::poison<T>());
    for (const bool on_cpu : {false, true}) {
      INFO(call << (on_cpu ? ", on the CPU" : ""));
      const ScopedOptions scope(on_cpu ? Options{.backend = Backend::cpu} : Options{});
      const BatchTrial<T> one(alone, 1), many(mixed, 10);
      REQUIRE((one.invoke() == 0 && many.invoke() == 0));
      CHECK(many.member(many.outcome(), 9) == one.member(one.outcome(), 0));
    }
  }
}

TEST_CASE("a long batch goes in chunks, within the memory limit", "[batched][memory]") {
  const Index limit =
      (on_gpu() ? Index{97} << 20 : 0) + (Index{1} << 20);  // a GPU's context has scratch memory
  for (const Call& call : every_batched_routine(12, 2)) {
    const auto problems = problems_for_batch<double>(call, 3);
    for (const BatchLayout& layout :
         {all_on_host, all_on_device, {.placement = {Memory::device}, .pointers = Memory::device}}) {
      INFO(call << ", " << layout);
      const BatchTrial<double> whole(problems, 3, layout), cut(problems, on_gpu() ? 20'003 : 403, layout);
      REQUIRE(whole.invoke() == 0);
      REQUIRE(tandem_release_memory() == 0);
      {
        const ScopedOptions scope({.memory_limit = limit});
        REQUIRE(cut.invoke() == 0);
      }
      CHECK(tandem_memory_usage("device_peak") <= limit);
      CHECK_THAT(cut.defect(), is_empty());
      CHECK(cut.member(cut.outcome(), 1) == whole.member(whole.outcome(), 1));
    }
  }
}

TEST_CASE("a batch that runs out of memory is untouched, and a fault is never a success",
          "[batched][faults][sim]") {
  const auto fault_at = [](Index sim::Faults::* trigger, Index point, const BatchTrial<double>& trial) {
    REQUIRE(tandem_release_memory() == 0);
    const ScopedOptions scope({.memory_limit = Index{1} << 19});
    sim::Faults faults;
    faults.*trigger = point;
    sim::inject(faults);
    const Index result = trial.invoke();
    const sim::Counts counts = sim::counts();
    sim::inject({});
    return std::pair(result, counts);
  };
  for (const Call& call : every_batched_routine(4, 2)) {
    const auto problems = problems_for_batch<double>(call, 2);
    for (const BatchLayout& layout :
         {all_on_host, {.placement = {Memory::device}, .pointers = Memory::device}}) {
      INFO(call << ", " << layout);
      BatchTrial<double> trial(problems, 501, layout);
      const sim::Counts points = fault_at(&sim::Faults::failing_allocation, 0, trial).second;
      trial.restore();
      for (Index k = 1; k <= points.allocations; ++k) {
        const Index result = fault_at(&sim::Faults::failing_allocation, k, trial).first;
        if (layout.placement.a == Memory::device) {  // it tries again, with a lease
          REQUIRE(result == 0);
          REQUIRE_THAT(trial.defect(), is_empty());
          trial.restore();
        } else {
          REQUIRE(result == TANDEM_ERROR_MEMORY);
          REQUIRE(trial.outcome() == trial.input());
        }
      }
      {
        const ScopedOptions nothing_to_spare({.memory_limit = 1});
        REQUIRE(trial.invoke() == TANDEM_ERROR_MEMORY);
        REQUIRE(trial.outcome() == trial.input());
      }
      for (const Index k : {Index{1}, (points.operations + 1) / 2, points.operations}) {
        CHECK(fault_at(&sim::Faults::failing_operation, k, trial).first == TANDEM_ERROR_DEVICE);
        trial.restore();
      }
      REQUIRE(trial.invoke() == 0);
      CHECK_THAT(trial.defect(), is_empty());
    }
  }
}

TEST_CASE("the CPU takes over a host batch only while it is untouched", "[batched][faults][sim]") {
  const auto problems = problems_for_batch<double>({Routine::gesv, 4, 1}, 2);
  BatchTrial<double> trial(problems, 2001);
  const ScopedOptions scope({.memory_limit = Index{1} << 19});
  api::let_sim_fall_back(true);
  sim::inject({});
  CHECK(trial.invoke() == 0);
  const Index last = sim::counts().operations;
  for (const Index point : {Index{1}, last}) {
    trial.restore();
    sim::inject({.failing_operation = point});
    CHECK(trial.invoke() == (point == 1 ? 0 : TANDEM_ERROR_DEVICE));
    sim::inject({});
    if (point == 1) CHECK_THAT(trial.defect(), is_empty());
  }
  api::let_sim_fall_back(false);
}

TEST_CASE("only a batch that is all on the device, and fits its kernels, may join a capture",
          "[batched][sim]") {
  const auto small = problems_for_batch<double>({Routine::heevd, 5}, 1);
  const auto large = problems_for_batch<double>({Routine::heevd, 600}, 1);
  const BatchTrial<double> queued(small, 2, all_on_device), too_large(large, 1, all_on_device);
  const BatchTrial<double> waiting(small, 2, {.placement = {Memory::device}, .infos = Memory::host});
  int a_stream = 0;
  {
    const ScopedOptions scope({.stream = &a_stream});
    sim::inject({.capturing = true});
    CHECK(queued.invoke() == 0);
    CHECK(waiting.invoke() == TANDEM_ERROR_UNSUPPORTED);
    CHECK(too_large.invoke() == TANDEM_ERROR_UNSUPPORTED);
    CHECK_THAT(tandem_last_error(), ContainsSubstring("too large for the batched kernels"));
    sim::inject({});
  }
  CHECK_THAT(queued.defect(), is_empty());
  CHECK(too_large.outcome() == too_large.input());
}

TEST_CASE("threads may run batches at once", "[batched]") {
  const auto problems = problems_for_batch<double>({Routine::posv, 9, 2}, 3);
  std::array<std::string, 4> defects;
  std::vector<std::jthread> threads(defects.size());
  for (std::size_t k = 0; k < defects.size(); ++k) {
    threads[k] = std::jthread([&, k] {
      for (int round = 0; round < 5; ++round) {
        const BatchTrial<double> trial(problems, 50, k % 2 == 0 ? all_on_device : all_on_host);
        defects[k] += trial.invoke() == 0 ? trial.defect() : tandem_last_error();
      }
    });
  }
  threads.clear();
  for (const std::string& defect : defects) CHECK_THAT(defect, is_empty());
}

TEST_CASE("a batch's bad argument is named by its position in either form", "[batched][arguments]") {
  std::array<double, 18> a{};
  std::array<double, 6> b{};
  std::array<Index, 6> ipiv{};
  std::array<Index, 2> infos{7, 7};
  const auto with_strides = [&](Index stride_a, Index stride_ipiv, Index ldb, Index* results, Index batch) {
    return tandem_dgesv_batched(3, 1, a.data(), 3, stride_a, ipiv.data(), stride_ipiv, b.data(), ldb, 3,
                                results, batch);
  };
  CHECK(with_strides(-9, 3, 3, infos.data(), 2) == -5);
  CHECK(with_strides(0, 3, 3, infos.data(), 2) == -5);
  CHECK(with_strides(8, 3, 3, infos.data(), 2) == -5);
  CHECK_THAT(tandem_last_error(), ContainsSubstring("dgesv_batched: the members of a overlap"));
  CHECK(with_strides(9, 2, 3, infos.data(), 2) == -7);
  CHECK(with_strides(9, 3, 2, infos.data(), 2) == -9);
  CHECK(with_strides(9, 3, 3, nullptr, 2) == -11);
  CHECK(with_strides(9, 3, 3, infos.data(), -1) == -12);

  const testing::Array<double> elsewhere(Memory::device, 3, 1);
  const std::array as{a.data(), &a[9]};
  const std::array ipivs{ipiv.data(), &ipiv[3]};
  const auto by_pointers = [&](Index lda, double* second_b, Index ldb, Index* results, Index batch) {
    const std::array bs{b.data(), second_b};
    return tandem_dgesv_batched_pointers(3, 1, as.data(), lda, ipivs.data(), bs.data(), ldb, results, batch);
  };
  CHECK(by_pointers(2, &b[3], 3, infos.data(), 2) == -4);
  CHECK(by_pointers(3, nullptr, 3, infos.data(), 2) == -6);
  CHECK_THAT(tandem_last_error(), ContainsSubstring("b[1] is null"));
  CHECK(by_pointers(3, elsewhere.data(), 3, infos.data(), 2) == -6);
  CHECK(by_pointers(3, &b[3], 2, infos.data(), 2) == -7);
  CHECK(by_pointers(3, &b[3], 3, nullptr, 2) == -8);
  CHECK(by_pointers(3, &b[3], 3, infos.data(), -1) == -9);
  CHECK(infos == std::array<Index, 2>{7, 7});
}

TEST_CASE("C++ takes a batch as its first member and a stride, and the log names it", "[batched]") {
  std::array<double, 8> a{2, 0, 0, 4, 1, 1, 1, 1};
  std::array<double, 4> b{2, 2, 3, 3};
  std::array<Index, 4> ipiv{};
  std::array<Index, 2> infos{};
  const auto solve = [&](std::span<Index> pivots) {
    return gesv_batched(HostView<double>(a.data(), 2, 2), 4, pivots, 2, HostView<double>(b.data(), 2, 1), 2,
                        infos, {.log = true});
  };
  CHECK_THAT(standard_error_of([&] { (void)solve(ipiv); }),
             ContainsSubstring("dgesv_batched n=2 nrhs=1 batch=2 on="));
  CHECK(b == std::array<double, 4>{1, 0.5, 3, 3});
  CHECK(infos == std::array<Index, 2>{0, 2});
  CHECK_THROWS_WITH(solve({ipiv.data(), 3}), "gesv_batched: ipiv is shorter than 4");
}

SCALAR_TEST_CASE("C++ takes arrays of pointers, in any order", "[batched]") {
  using T = TestType;
  std::array<T, 3> a{2, 0, 4}, b{8, 0, 8};
  const std::array<T*, 2> as{&a[2], a.data()}, bs{b.data(), &b[2]};
  std::array<Index, 2> infos{7, 7};
  CHECK(trsm_batched_pointers(Side::left, Uplo::lower, Op::none, Diag::non_unit, 1, 1, 1, as.data(), 1,
                              bs.data(), 1, 2)
            .ok());
  CHECK(b == std::array<T, 3>{2, 0, 4});
  CHECK(gels_batched_pointers(Op::adjoint, 1, 1, 1, as.data(), 1, bs.data(), 1, infos.data(), 2).ok());
  CHECK(b == std::array<T, 3>{0.5, 0, 2});
  CHECK(infos == std::array<Index, 2>{0, 0});
}

}  // namespace
}  // namespace tandem::suite
