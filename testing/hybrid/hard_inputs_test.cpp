// Values that have broken other LAPACKs. The right answers are known exactly, since the host LAPACK gets some
// of them wrong. M(n) has the entries min(i, j), and LU and Cholesky factors that are all ones.
#include <cmath>
#include <functional>
#include <limits>

#include "catch.hpp"
#include "problem.hpp"

namespace tandem::suite {
namespace {

using testing::generate;

constexpr Index n = 200;
constexpr Index bad = 129;  // column 130, inside a later block
const std::vector<std::optional<Index>> blocks{7, 64, tuned};

template <Scalar T>
using Limits = std::numeric_limits<Real<T>>;

/// Calls `check(outcome)` under every block size and panel policy, on the host and on the device.
template <Scalar T>
void for_each_outcome(const Problem<T>& problem, const std::function<void(const Outcome<T>&)>& check) {
  for (const Setup& setup : setups(problem.call(), blocks)) {
    INFO(problem.call() << ", " << setup);
    const Outcome<T> outcome = problem.run(setup);
    CHECK_THAT(problem.stray_write(outcome), is_empty());
    check(outcome);
  }
}

template <Scalar T>
void check_info(const Problem<T>& problem, Index info) {
  for_each_outcome<T>(problem,
                      [&](const auto& outcome) { CHECK_THAT(problem.defect(outcome, info), is_empty()); });
}

/// How many entries of a block fail `holds(i, j, entry)`.
Index count_failing(const auto& a, Index rows, Index cols, auto holds) {
  Index count = 0;
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) count += holds(i, j, a(i, j)) ? 0 : 1;
  }
  return count;
}

Index pivots_out_of_range(const Matrix<Index>& ipiv, Index m) {
  return count_failing(ipiv, ipiv.rows(), 1,
                       [m](Index i, Index, Index pivot) { return i < pivot && pivot <= m; });
}

std::vector<Call> lu_calls(Index order) { return {{Routine::getrf, order}, {Routine::gesv, order, 2}}; }

std::vector<Call> cholesky_calls(Index order) {
  const auto factors = [](const Call& call) { return call.factors() && call.family() == Family::cholesky; };
  return only(factors, every_routine(order, 2));
}

template <Scalar T>
Matrix<T> scaled_min_ij(Index order, T scale) {
  Matrix<T> a = generate<T>(order, order, {Kind::min_ij});
  testing::fill_with(a.view(), [&](Index i, Index j) { return std::real(a(i, j)) * scale; });
  return a;
}

/// A power of two whose reciprocal overflows.
template <Scalar T>
constexpr Real<T> subnormal = Limits<T>::min() / 1024;

/// Powers of two that leave M(n) finite, but whose squares overflow or underflow.
template <Scalar T>
std::vector<Real<T>> extreme_scales() {
  return {std::ldexp(Real<T>(1), Limits<T>::max_exponent - 12), Limits<T>::min(), subnormal<T>};
}

// ---- Singular and indefinite matrices ----

SCALAR_TEST_CASE("LU reports the first zero pivot, and still completes the factors", "[hard]") {
  Matrix<TestType> zero_columns = generate<TestType>(n, n, {Kind::shifted_ones});
  for (const Index j : {bad, bad + 1, n - 1}) testing::fill(zero_columns.view().col_block({j, j + 1}), 0);
  for (const Call& call : lu_calls(n)) {
    check_info(Problem<TestType>(call, {Kind::ones}), 2);
    check_info(Problem<TestType>(call, zero_columns), bad + 1);
  }
}

SCALAR_TEST_CASE("a zero matrix fails at its first column", "[hard]") {
  Matrix<TestType> zeros(20, 20);
  testing::fill(zeros.view(), 0);
  for (const Call& call : every_routine(20, 2)) {
    if (call.has_reflectors()) continue;
    if (call.factors() || call.routine == Routine::trtrs) check_info(Problem<TestType>(call, zeros), 1);
  }
}

SCALAR_TEST_CASE("trtrs reports the first zero on the diagonal, unless that is a unit diagonal", "[hard]") {
  Matrix<TestType> a = generate<TestType>(n, n, {.form = testing::Form::triangular});
  a(bad, bad) = a(n - 1, n - 1) = 0;
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    for (const Index nrhs : {0, 2}) {
      check_info(Problem<TestType>({Routine::trtrs, n, nrhs, n, uplo}, a), bad + 1);
    }
    Problem<TestType> unit({Routine::trtrs, n, 2, n, uplo, Op::none, Diag::unit}, a);
    unit.input().a(bad, bad) = 0;
    check_info(unit, 0);
  }
}

SCALAR_TEST_CASE("Cholesky reports a failure inside a later block, after a sound leading factor", "[hard]") {
  using T = TestType;
  struct Flaw {
    Index col;
    T value;
  };
  const T nan = Limits<T>::quiet_NaN(), inf = Limits<T>::infinity();
  for (const Flaw flaw : {Flaw{bad, T(bad)}, Flaw{bad, nan}, Flaw{5, nan}, Flaw{5, inf}}) {
    INFO("entry (" << bad << ", " << flaw.col << ") is " << flaw.value);
    Matrix<T> a = generate<T>(n, n, {Kind::min_ij});
    a(bad, flaw.col) = a(flaw.col, bad) = flaw.value;
    for (const Call& call : cholesky_calls(n)) {
      for_each_outcome<T>(Problem<T>(call, a), [&](const Outcome<T>& outcome) {
        CHECK(outcome.info == bad + 1);
        const auto is_one = [&](Index i, Index j, T x) { return !call.refers_to(i, j) || x == T(1); };
        CHECK(count_failing(outcome.a, bad, bad, is_one) == 0);
      });
    }
  }
}

SCALAR_TEST_CASE("Cholesky reports NaN on the CPU too, where the host LAPACK may not", "[hard]") {
  Matrix<TestType> a = generate<TestType>(n, n, {Kind::min_ij});
  a(bad, bad) = testing::poison<TestType>();
  const ScopedOptions scope({.backend = Backend::cpu});
  for (const Call& call : cholesky_calls(n)) {
    INFO(call);
    CHECK_THAT(Problem<TestType>(call, a).defect_under({}, bad + 1), is_empty());
  }
}

// ---- NaN and Inf ----

SCALAR_TEST_CASE("NaN and Inf in A end in a result, with pivots in range", "[hard]") {
  using T = TestType;
  constexpr Index order = 70;
  for (const T value : {T(Limits<T>::quiet_NaN()), T(Limits<T>::infinity())}) {
    for (const Index spacing : {1, 23}) {
      INFO("one entry in " << spacing << " is " << value);
      for (const Call& call : offered<T>(every_routine(order, 2))) {
        Problem<T> problem(call);
        for (Index k = 0; k < order * order; k += spacing) {
          if (call.reads(k % order, k / order)) problem.input().a(k % order, k / order) = value;
        }
        for (const Setup& setup : setups(call, {7, tuned}, {{Memory::host}})) {
          INFO(call << ", " << setup);
          const Outcome<T> outcome = problem.run(setup);
          CHECK((0 <= outcome.info && outcome.info <= order));
          CHECK(pivots_out_of_range(outcome.ipiv, order) == 0);
          CHECK_THAT(problem.stray_write(outcome), is_empty());
        }
      }
    }
  }
}

SCALAR_TEST_CASE("getrf on nothing but NaN keeps its pivots in range", "[hard]") {
  for (const Index m : {n, Index{3000}}) {
    const Index cols = m == n ? n : 40;
    Matrix<TestType> a(m, cols);
    testing::fill(a.view(), testing::poison<TestType>());
    for_each_outcome<TestType>(Problem<TestType>({Routine::getrf, cols, 0, m}, a), [&](const auto& outcome) {
      CHECK(outcome.info >= 0);
      CHECK(pivots_out_of_range(outcome.ipiv, m) == 0);
    });
  }
}

SCALAR_TEST_CASE("NaN in one right-hand side stays out of the others", "[hard]") {
  for (const Call& call : every_routine(40, 3)) {
    if (!call.has_b()) continue;
    const Problem<TestType> clean(call);
    Problem<TestType> dirty = clean;
    dirty.input().b(20, 2) = testing::poison<TestType>();
    for (const Setup& setup : setups(call, {7}, {{Memory::host}})) {
      INFO(call << ", " << setup);
      const Outcome<TestType> expected = clean.run(setup), outcome = dirty.run(setup);
      CHECK(outcome.info == 0);
      CHECK(testing::same_bits(outcome.b.view().col_block({0, 2}), expected.b.view().col_block({0, 2})));
      CHECK(std::isnan(std::real(outcome.b(20, 2))));
    }
  }
}

// ---- Extreme magnitudes ----

SCALAR_TEST_CASE("getrf swaps a tiny or huge pivot into place", "[hard]") {
  using T = TestType;
  const auto tiny = static_cast<Real<T>>(sizeof(Real<T>) == sizeof(float) ? 1e-36 : 1e-306);
  for (const T t : {T(tiny), T(Limits<T>::denorm_min()), T(Limits<T>::max())}) {
    INFO("t = " << t);
    Matrix<T> a(2, 2);
    testing::fill_with(a.view(), [t](Index i, Index j) { return i == j ? T(0) : t; });
    for_each_outcome<T>(Problem<T>({Routine::getrf, 2}, a), [&](const Outcome<T>& outcome) {
      CHECK(outcome.info == 0);
      CHECK((outcome.ipiv(0) == 2 && outcome.ipiv(1) == 2));
      CHECK(count_failing(outcome.a, 2, 2, [t](Index i, Index j, T x) { return x == (i == j ? t : T(0)); }) ==
            0);
    });
  }
}

SCALAR_TEST_CASE("the factors of a scaled M(n) are exact, down to subnormal pivots", "[hard]") {
  using T = TestType;
  constexpr Index order = 40;
  for (const Real<T> scale : extreme_scales<T>()) {
    INFO("scale " << scale);
    for (const Call& call : every_routine(order, 0)) {
      if (call.role() != Role::factor || call.has_reflectors()) continue;
      const auto expected = [&](Index i, Index j) {
        if (call.has_pivots()) return i > j ? T(1) : T(scale);
        return T(std::sqrt(scale));
      };
      const auto right = [&](Index i, Index j, T x) { return !call.refers_to(i, j) || x == expected(i, j); };
      for_each_outcome<T>(Problem<T>(call, scaled_min_ij<T>(order, scale)), [&](const Outcome<T>& outcome) {
        CHECK(outcome.info == 0);
        CHECK(count_failing(outcome.a, order, order, right) == 0);
      });
    }
  }
}

SCALAR_TEST_CASE("solves with a scaled M(n) are exact, down to subnormal pivots", "[hard]") {
  using T = TestType;
  constexpr Index order = 40;
  for (const Real<T> scale : extreme_scales<T>()) {
    INFO("scale " << scale);
    for (const Routine routine : {Routine::gesv, Routine::posv, Routine::trtrs}) {
      // B is the first columns of A, so X is those of the identity.
      const Call call{routine, order, 2};
      const Matrix<T> a = scaled_min_ij<T>(order, scale);
      Problem<T> problem(call, a);
      testing::fill_with(problem.input().b.view(), [&](Index i, Index j) {
        return routine == Routine::trtrs && i < j ? T(0) : a(i, j);
      });
      for_each_outcome<T>(problem, [&](const Outcome<T>& outcome) {
        CHECK(outcome.info == 0);
        CHECK(count_failing(outcome.b, order, 2,
                            [](Index i, Index j, T x) { return x == T(i == j ? 1 : 0); }) == 0);
      });
    }
  }
}

// ---- The other triangle ----

SCALAR_TEST_CASE("potrf on M(n) gives ones, and leaves the NaN around them alone", "[hard]") {
  using T = TestType;
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    const Call call{Routine::potrf, n, 0, n, uplo};
    const auto is_one = [&](Index i, Index j, T x) { return !call.refers_to(i, j) || x == T(1); };
    for_each_outcome<T>(Problem<T>(call, {Kind::min_ij}), [&](const Outcome<T>& outcome) {
      CHECK(outcome.info == 0);
      CHECK(count_failing(outcome.a, n, n, is_one) == 0);
    });
  }
}

}  // namespace
}  // namespace tandem::suite
