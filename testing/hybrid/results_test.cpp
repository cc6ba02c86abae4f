// Every routine on ordinary matrices: backward errors, and nothing written that must not be.
#include <limits>

#include "catch.hpp"
#include "on_gpu.hpp"
#include "problem.hpp"
#include "support/scalar.hpp"

namespace tandem::suite {
namespace {

using Blocks = std::vector<std::optional<Index>>;

const std::vector<Placement> on_host{{Memory::host}};
const std::vector<Placement> on_host_and_device{{Memory::host}, {Memory::device}};

/// A call costs a millisecond or more on a GPU. There the routines that are not basic take a third of their
/// setups, which third depending on `turn`. The simulated device runs them all. The two-sided ones have many
/// variants and many steps, and take a third there and a seventh on a GPU, where the mixed-precision
/// solvers take a seventh too.
std::size_t stride_for(const Call& call) {
  if (call.is_two_sided()) return on_gpu() ? 7 : 3;
  if (call.refines() && on_gpu()) return 7;
  return on_gpu() && !is_basic(call) ? 3 : 1;
}

/// The four scalar types have consecutive turns, so with a stride of three they leave no setup out.
std::vector<Setup> affordable(const Call& call, const std::vector<Setup>& all, std::size_t turn) {
  const std::size_t stride = stride_for(call);
  std::vector<Setup> some;
  for (std::size_t k = turn % std::min(stride, all.size()); k < all.size(); k += stride)
    some.push_back(all[k]);
  return some;
}

template <Scalar T>
void check(const std::vector<Call>& calls, const Blocks& blocks, const std::vector<Placement>& placements,
           const testing::Recipe& recipe = {}) {
  auto turn = testing::pick<T>(0U, 1U, 2U, 3U);
  for (const Call& call : offered<T>(calls)) {
    const Problem<T> problem(call, recipe);
    for (const Setup& setup : affordable(call, setups(call, blocks, placements), turn++)) {
      INFO(call << ", " << setup);
      CHECK_THAT(problem.defect_under(setup, 0, Rules::device), is_empty());
    }
  }
}

Call getrf(Index m, Index n) { return {.routine = Routine::getrf, .n = n, .m = m}; }

SCALAR_TEST_CASE("every variant is right with blocks that reach every edge", "[results]") {
  // With a block of 7: one column, a part of a block, whole blocks only, and a remainder after the
  // look-ahead.
  for (const Index n : {1, 5, 14, 31}) {
    check<TestType>(every_variant(n, 3), {1, 2, 7, tuned}, on_host);
  }
}

SCALAR_TEST_CASE("every variant is right for any number of right-hand sides", "[results]") {
  for (const Index nrhs : {0, 1, 70, 75}) {
    check<TestType>(only(&Call::has_b, every_variant(70, nrhs)), {7, tuned}, on_host_and_device);
  }
}

SCALAR_TEST_CASE("every variant is right in every kind of memory", "[results][threads]") {
  using enum Memory;
  check<TestType>(every_variant(38, 4), {7},
                  {{pinned}, {device}, {device, host, host}, {host, device, pinned}, {pinned, host, device}});
}

SCALAR_TEST_CASE("results are right across several tuned blocks", "[results]") {
  check<TestType>(only(is_basic, every_variant(277, 1)), {tuned}, on_host_and_device);
  check<TestType>(only(is_basic, every_routine(601, 9)), {tuned}, on_host_and_device);
  check<TestType>(only(std::not_fn(is_basic), every_algorithm(277, 9)), {tuned}, on_host_and_device);
}

SCALAR_TEST_CASE("getrf factors tall and wide matrices", "[results]") {
  check<TestType>(
      {getrf(30, 1), getrf(1, 30), getrf(45, 16), getrf(16, 45), getrf(22, 21), getrf(21, 22), getrf(14, 40)},
      {1, 2, 7, tuned}, {{Memory::host}, {Memory::pinned}, {Memory::device}});
  check<TestType>({getrf(1301, 150), getrf(150, 1301)}, {48, tuned}, on_host_and_device);
}

SCALAR_TEST_CASE("the routines with reflectors take every shape", "[results][qr]") {
  check<TestType>(every_reflector_variant(30, 1, 2), {tuned}, on_host_and_device);
  check<TestType>(every_reflector_variant(14, 14, 16), {2, 7, tuned}, {{Memory::device}});
  check<TestType>(every_reflector_variant(22, 21, 2), {7}, on_host);
  check<TestType>(every_reflector_variant(75, 16, 2), {2, 7, tuned}, {{Memory::pinned}});
  check<TestType>(every_reflector_variant(333, 150, 3), {tuned}, on_host);
}

SCALAR_TEST_CASE("geqrf factors wide matrices, and gelqf tall ones", "[results][qr]") {
  const auto both = [](Index k, Index length) -> std::vector<Call> {
    return {{Routine::geqrf, length, 0, k}, {Routine::gelqf, k, 0, length}};
  };
  check<TestType>(both(1, 30), {7, tuned}, on_host_and_device);
  check<TestType>(both(14, 45), {1, 2, 7, tuned}, on_host_and_device);
  check<TestType>(both(21, 22), {7}, {{Memory::pinned}});
  check<TestType>(both(150, 701), {48, tuned}, on_host);
}

SCALAR_TEST_CASE("Q is formed from fewer reflectors than it has columns, or from none", "[results][qr]") {
  for (const Index k : {0, 1, 7, 16}) {
    for (const Index length : {23, 40}) {
      check<TestType>({{.routine = Routine::ungqr, .n = 23, .m = length, .k = k},
                       {.routine = Routine::unglq, .n = length, .m = 23, .k = k}},
                      {2, 7, tuned}, on_host_and_device);
    }
  }
}

SCALAR_TEST_CASE("without reflectors Q is the identity, and gels clears B", "[results][qr]") {
  check<TestType>(every_reflector_variant(5, 0, 3), {tuned}, on_host_and_device);
}

SCALAR_TEST_CASE("the eigensolvers are right at the smallest orders", "[results][eigen]") {
  for (const Index n : {2, 3})
    check<TestType>(only(&Call::is_spectral, every_variant(n, 2)), {1, tuned}, on_host_and_device);
}

SCALAR_TEST_CASE("geev and the SVD are right at the smallest orders", "[results][svd][geev]") {
  for (const Index n : {2, 3})
    check<TestType>(only(std::not_fn(&Call::has_tau), only(&Call::is_general, every_variant(n, 2))),
                    {1, tuned}, on_host_and_device);
}

SCALAR_TEST_CASE("an empty problem succeeds and writes nothing", "[results]") {
  check<TestType>(every_routine(0, 0), {tuned}, on_host_and_device);
  check<TestType>(every_routine(0, 3), {tuned}, on_host_and_device);
  check<TestType>({getrf(0, 5), getrf(5, 0)}, {tuned}, on_host_and_device);
}

// Multiplying by the inverse of a diagonal block, as fast triangular solves often do, fails here.
SCALAR_TEST_CASE("the backward error stays small on ill-conditioned matrices", "[results]") {
  const double cond = 0.01 / std::numeric_limits<Real<TestType>>::epsilon();
  for (const Index nrhs : {1, 90}) {
    check<TestType>(every_routine(90, nrhs), {32, tuned}, on_host, {.kind = Kind::geometric, .cond = cond});
  }
}

SCALAR_TEST_CASE("large problems are right at sizes that are no multiple of a block",
                 "[results][gpu][large]") {
  check<TestType>(only(is_basic, every_routine(2111, 1)), {tuned}, on_host_and_device);
  // The other two-sided routines take O(n^3) time on the host to pose, to run or to judge.
  const auto quick = [](const Call& call) {
    if (call.is_general()) return call.role() == Role::reduce || call.routine == Routine::gesdd;
    return !is_basic(call) && (!call.is_spectral() || (call.writes_a() && call.routine != Routine::ungtr));
  };
  check<TestType>(only(quick, every_algorithm(1111, 1)), {tuned}, on_host_and_device);
  check<TestType>(
      {{Routine::gesv, 1531, 1531}, {Routine::posv, 1531, 1531}, getrf(9001, 701), getrf(701, 9001)}, {tuned},
      on_host_and_device);
}

SCALAR_TEST_CASE("getrf factors panels that fill a cluster, fill the GPU, and are taller than that",
                 "[results][gpu]") {
  check<TestType>({getrf(300'000, 40), getrf(60'001, 140), getrf(8191, 140)}, {tuned}, {{Memory::device}});
}

}  // namespace
}  // namespace tandem::suite
