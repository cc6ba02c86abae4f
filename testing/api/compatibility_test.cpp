// Results that are LAPACK's in more than their backward error, and the same every time.
#include <limits>
#include <random>
#include <utility>

#include "catch.hpp"
#include "problem.hpp"
#include "support/host_lapack.hpp"

namespace tandem::suite {
namespace {

namespace host = testing::host;
using testing::same_bits;

/// Each row is a run of equal units among zeros. Such a matrix is totally unimodular, so elimination is exact
/// and meets only zeros and units: every pivot search is a tie. The first n rows give it full rank.
template <Scalar T>
Matrix<T> matrix_of_ties(Index m, Index n) {
  std::minstd_rand random(m);  // NOLINT(bugprone-random-generator-seed)
  const auto below = [&](Index limit) { return static_cast<Index>(random()) % limit; };
  Matrix<T> a(m, n);
  for (Index i = 0; i < m; ++i) {
    const Index last = i < n ? n - 1 - i : below(n);
    const Index first = below(last + 1);
    T unit = below(2) == 0 ? 1 : -1;
    if constexpr (is_complex<T>) unit *= below(2) == 0 ? T(1) : T(0, 1);
    for (Index j = 0; j < n; ++j) a(i, j) = first <= j && j <= last ? unit : T(0);
  }
  return a;
}

template <Scalar T>
void check_pivots(const Matrix<T>& a) {
  const Problem<T> problem({.routine = Routine::getrf, .n = a.cols(), .m = a.rows()}, a);
  Arrays<T> expected = problem.input();
  REQUIRE(host::getrf(expected.a.view(), expected.ipiv.view()) == 0);
  for (const Setup& setup : setups(problem.call(), {2, 7, tuned})) {
    INFO(problem.call() << ", " << setup);
    const Outcome<T> outcome = problem.run(setup);
    CHECK_THAT(problem.defect(outcome), is_empty());
    CHECK(same_bits(outcome.ipiv.view(), std::as_const(expected.ipiv).view()));
  }
}

SCALAR_TEST_CASE("getrf picks the host LAPACK's pivots", "[compatibility]") {
  check_pivots(testing::generate<TestType>(70, 70));
  check_pivots(testing::generate<TestType>(300, 40));
  check_pivots(testing::generate<TestType>(40, 90));
}

SCALAR_TEST_CASE("getrf takes the first of equal pivots", "[compatibility]") {
  check_pivots(matrix_of_ties<TestType>(70, 70));
  check_pivots(matrix_of_ties<TestType>(2500, 40));
}

SCALAR_TEST_CASE("getrf takes the first of equal pivots across thread blocks", "[compatibility][gpu]") {
  check_pivots(matrix_of_ties<TestType>(20'000, 40));
}

// The other direction is in every test of getrs and potrs, whose factors come from the host LAPACK.
SCALAR_TEST_CASE("the host LAPACK solves with our factors", "[compatibility]") {
  for (const Call& call : every_routine(45, 3)) {
    if (call.role() != Role::factor_and_solve || call.has_reflectors()) continue;
    const Problem<TestType> problem(call);
    for (const Setup& setup : setups(call, {7})) {
      INFO(call << ", " << setup);
      Outcome<TestType> outcome = problem.run(setup);
      outcome.b = problem.input().b;
      outcome.info = call.has_pivots() ? host::getrs(Op::none, outcome.a, outcome.ipiv, outcome.b.view())
                                       : host::potrs(call.uplo, outcome.a, outcome.b.view());
      CHECK_THAT(problem.defect(outcome), is_empty());
    }
  }
}

TEMPLATE_TEST_CASE("the imaginary parts of a Hermitian diagonal are ignored, and come back as zeros",
                   "[compatibility]", std::complex<float>, std::complex<double>) {
  constexpr Index n = 45;
  for (const Call& call : every_routine(n, 2)) {
    if (!call.factors() || call.family() != Family::cholesky) continue;
    const Problem<TestType> clean(call);
    Problem<TestType> dirty = clean;
    for (Index i = 0; i < n; ++i)
      dirty.input().a(i, i).imag(std::numeric_limits<Real<TestType>>::quiet_NaN());
    for (const Setup& setup : setups(call, {1, 7, tuned})) {
      INFO(call << ", " << setup);
      const Outcome<TestType> outcome = dirty.run(setup);
      CHECK_THAT(dirty.defect(outcome), is_empty());
      CHECK(outcome == clean.run(setup));
      Index real_entries = 0;
      for (Index i = 0; i < n; ++i) real_entries += outcome.a(i, i).imag() == 0 ? 1 : 0;
      CHECK(real_entries == n);
    }
  }
}

template <Scalar T>
void check_repeatable(const std::vector<Call>& calls, std::optional<Index> block) {
  const Problem<T> other_work({Routine::gesv, 50, 50}, {.seed = 3});
  for (const Call& call : offered<T>(calls)) {
    const Problem<T> problem(call);
    for (const Setup& setup : setups(call, {block})) {
      INFO(call << ", " << setup);
      const Outcome<T> first = problem.run(setup);
      REQUIRE(first.info == 0);
      // It leaves different bits behind in the memory that Tandem keeps.
      REQUIRE(other_work.run().info == 0);
      CHECK(problem.run(setup) == first);
    }
  }
}

SCALAR_TEST_CASE("a call gives the same bits every time", "[compatibility]") {
  check_repeatable<TestType>(every_algorithm(150, 5), 32);
}

TEST_CASE("a call whose copies race with its updates gives the same bits every time",
          "[compatibility][gpu]") {
  const auto overlaps = [](const Call& call) {
    if (call.is_two_sided()) return call.routine == Routine::hegvd;
    return call.has_reflectors() ? call.routine == Routine::geqrf
                                 : call.factors() || call.solves() || call.refines();
  };
  check_repeatable<double>(only(overlaps, every_routine(2500, 5)), tuned);
}

}  // namespace
}  // namespace tandem::suite
