// The Hermitian eigensolvers beyond their results on ordinary matrices: that their steps are LAPACK's, their
// subsets, and the values that have broken other solvers. M(n) has the entries min(i, j).
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>

#include "catch.hpp"
#include "checks/eigen_error.hpp"
#include "history.hpp"
#include "problem.hpp"
#include "qr_matrices.hpp"
#include "support/host_lapack.hpp"

namespace tandem::suite {
namespace {

namespace host = testing::host;
using enum Routine;
using testing::Form;
using testing::generate;
using testing::passes;
using testing::same_bits;

template <Scalar T>
using Limits = std::numeric_limits<Real<T>>;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::array triangles{Uplo::lower, Uplo::upper};

/// Each panel policy and each side's memory once, and both reductions: results_test.cpp has the combinations.
std::vector<Setup> ways(const Call& call) {
  std::vector<Setup> all{{tuned, Panel::gpu, {Memory::device}}, {7, Panel::cpu, {Memory::host}}};
  // A band that leaves room for bulges: the widest if the matrix is large enough.
  if (call.diagonalizes())
    all.push_back({call.n > 150 ? tuned : 5, Panel::gpu, {Memory::device}, Stages::two});
  return all;
}

template <Scalar T>
using Check = std::function<void(const Outcome<T>&)>;

/// Holds the problem to a device's rules, and if it keeps them to `more`.
template <Scalar T>
void check(const Problem<T>& problem, const std::type_identity_t<Check<T>>& more = {}, Index info = 0) {
  for (const Setup& setup : ways(problem.call())) {
    INFO(problem.call() << ", " << setup);
    const Outcome<T> outcome = problem.run(setup);
    const std::string defect = problem.defect(outcome, info, Rules::device);
    CHECK_THAT(defect, is_empty());
    if (more && defect.empty()) more(outcome);
  }
}

/// On the CPU too, where the host LAPACK alone might not notice, or not return.
template <Scalar T>
void check_failure(const Problem<T>& problem, Index info) {
  check(problem, {}, info);
  INFO(problem.call() << " on the CPU");
  const ScopedOptions scope({.backend = Backend::cpu});
  CHECK_THAT(problem.defect_under({}, info), is_empty());
}

/// The routines that give eigenvalues, each once or twice.
std::vector<Call> solvers(Index n) { return only(&Call::diagonalizes, every_routine(n, 0)); }

/// Those of them that are algorithms of their own.
std::vector<Call> distinct_solvers(Index n) { return only(&Call::diagonalizes, every_algorithm(n, 0)); }

template <Scalar T>
Matrix<T> diagonal_matrix(Index n, const std::function<double(Index)>& entry) {
  Matrix<T> a(n, n);
  testing::fill(a.view(), 0);
  for (Index i = 0; i < n; ++i) a(i, i) = static_cast<Real<T>>(entry(i));
  return a;
}

/// If the call takes a B, it is the identity, so that the eigenvalues are A's.
template <Scalar T>
Problem<T> standard(const Call& call, const Matrix<T>& a) {
  return {call, a, diagonal_matrix<T>(call.n, [](Index) { return 1; })};
}

/// With zeros in place of the other triangle.
template <Scalar T>
Matrix<T> triangle(const Call& call, Matrix<T> a) {
  testing::fill_with(a.view(), [&](Index i, Index j) { return call.in_triangle(i, j) ? a(i, j) : T(0); });
  return a;
}

template <Scalar T>
HostView<const Real<T>> eigenvalues(const Call& call, const Outcome<T>& outcome) {
  return outcome.d.view().row_block({0, call.selects() ? outcome.found : call.n});
}

// ---- LAPACK's steps ----

SCALAR_TEST_CASE("hetrd gives the host LAPACK's d, e, tau and reflectors, signs included",
                 "[eigen][compatibility]") {
  using T = TestType;
  // Rounding errors grow from one column to the next, so only the backward error is as small as they are.
  const double half_the_digits = 1 / std::sqrt(double{Limits<T>::epsilon()});
  for (const Uplo uplo : triangles) {
    for (const Kind kind : {Kind::random, Kind::tridiagonal, Kind::diagonal}) {
      const Call call{.routine = hetrd, .n = 24, .uplo = uplo};
      const Problem<T> problem(call, {kind});
      Arrays<T> expected = problem.input();
      REQUIRE(host::hetrd(uplo, expected.a.view(), expected.d.view(), expected.e.view(),
                          expected.tau.view()) == 0);
      check(problem, [&](const Outcome<T>& outcome) {
        CHECK(distance<Real<T>>(outcome.d, expected.d) < half_the_digits);
        CHECK(distance<Real<T>>(outcome.e, expected.e) < half_the_digits);
        CHECK(distance<T>(outcome.tau, expected.tau) < half_the_digits);
        CHECK(distance<T>(triangle(call, outcome.a), triangle(call, expected.a)) < half_the_digits);
      });
    }
  }
}

// The other direction is in every test of ungtr and unmtr, whose reflectors come from the host LAPACK.
SCALAR_TEST_CASE("the host LAPACK finds eigenvectors from our reduction", "[eigen][compatibility]") {
  using T = TestType;
  constexpr Index n = 70;
  const Matrix<T> a = generate<T>(n, n, {.form = Form::hermitian});
  for (const Uplo uplo : triangles) {
    check(Problem<T>({.routine = hetrd, .n = n, .uplo = uplo}, a), [&](const Outcome<T>& reduced) {
      Outcome<T> formed = reduced;
      REQUIRE(host::ungtr(uplo, formed.a.view(), reduced.tau) == 0);
      REQUIRE(host::stedc(Basis::given, formed.d.view(), formed.e.view(), formed.a.view()) == 0);
      CHECK(passes(testing::eigenpairs_error<T>({uplo, a}, formed.d, formed.a)));

      Outcome<T> applied = reduced;
      REQUIRE(host::stedc(Basis::identity, applied.d.view(), applied.e.view(), applied.a.view()) == 0);
      REQUIRE(host::unmtr(Side::left, uplo, Op::none, reduced.a, reduced.tau, applied.a.view()) == 0);
      CHECK(passes(testing::eigenpairs_error<T>({uplo, a}, applied.d, applied.a)));
    });
  }
}

SCALAR_TEST_CASE("unmtr leaves alone the row or column that Q does not reach", "[eigen][compatibility]") {
  using T = TestType;
  constexpr Index n = 20;
  for (const Uplo uplo : triangles) {
    for (const Side side : {Side::left, Side::right}) {
      Problem<T> problem({.routine = unmtr, .n = n, .nrhs = 3, .uplo = uplo, .side = side});
      const Index apart = uplo == Uplo::lower ? 0 : n - 1;
      const auto planted = [&](Matrix<T>& c) -> T& { return side == Side::left ? c(apart, 1) : c(1, apart); };
      const T finite = planted(problem.input().b);
      for (const Setup& setup : ways(problem.call())) {
        INFO(problem.call() << ", " << setup);
        planted(problem.input().b) = Limits<T>::infinity();
        Outcome<T> outcome = problem.run(setup);
        CHECK(planted(outcome.b) == T(Limits<T>::infinity()));
        planted(problem.input().b) = planted(outcome.b) = finite;
        CHECK_THAT(problem.defect(outcome), is_empty());
      }
    }
  }
}

SCALAR_TEST_CASE("hegst gives the host LAPACK's matrix for each type of problem", "[eigen][compatibility]") {
  using T = TestType;
  for (const Call& call : every_variant(70, 0)) {
    if (call.routine != hegst) continue;
    const Problem<T> problem(call);
    Arrays<T> expected = problem.input();
    REQUIRE(host::hegst(call.itype, call.uplo, expected.a.view(), expected.b) == 0);
    check(problem, [&](const Outcome<T>& outcome) {
      CHECK(passes(distance<T>(triangle(call, outcome.a), triangle(call, expected.a))));
    });
  }
}

// The hydrogen atom in Gaussians whose exponents lie so close that the overlap has a condition of 5e12.
TEMPLATE_TEST_CASE("hegst is backward stable for a nearly dependent basis", "[eigen][hard]", double,
                   std::complex<double>) {
  using T = TestType;
  constexpr Index n = 60;
  Matrix<T> energy(n, n);
  Matrix<T> overlap(n, n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) {
      const double p = 0.01 * std::pow(1.35, i);
      const double q = 0.01 * std::pow(1.35, j);
      overlap(i, j) = std::pow(2 * std::sqrt(p * q) / (p + q), 1.5);
      energy(i, j) = overlap(i, j) * (3 * (p * q) / (p + q) - 2 * std::sqrt((p + q) / std::numbers::pi));
    }
  }
  for (const Uplo uplo : triangles)
    check(Problem<T>({.routine = hegst, .n = n, .uplo = uplo}, energy, overlap));
}

// ---- hemv ----

SCALAR_TEST_CASE("hemv takes increments of either sign", "[eigen][hemv]") {
  for (const Index incx : {1, -1, 2, -3}) {
    for (const Index incy : {1, -1, 3, -2}) {
      const Uplo uplo = incx * incy > 0 ? Uplo::lower : Uplo::upper;
      check(Problem<TestType>({.routine = hemv, .n = 37, .uplo = uplo, .incx = incx, .incy = incy}));
    }
  }
}

SCALAR_TEST_CASE("hemv does not read what a zero multiplies", "[eigen][hemv]") {
  using T = TestType;
  for (const Index incy : {1, -2}) {
    const Problem<T> clean({.routine = hemv, .n = 37, .incy = incy});
    for (const auto& [alpha, beta] : {std::pair<T, T>{2, 0}, {0, 2}, {0, 1}, {0, 0}}) {
      INFO("alpha = " << alpha << ", beta = " << beta);
      Problem<T> problem = clean;
      Arrays<T>& input = problem.input();
      input.alpha = alpha;
      input.beta = beta;
      if (alpha == T(0)) testing::fill(input.a.view(), testing::poison<T>());
      if (beta == T(0)) testing::fill(input.z.view(), testing::poison<T>());
      check(problem);
    }
  }
}

// ---- Subsets ----

SCALAR_TEST_CASE("an interval holds an eigenvalue at its upper end, and none at its lower",
                 "[eigen][subsets]") {
  using T = TestType;
  constexpr Index n = 23;
  const Matrix<T> shuffled = diagonal_matrix<T>(n, [](Index i) { return static_cast<double>(7 * i % n); });
  const std::vector<std::pair<Interval, Range>> cases{
      {{3, 7}, {4, 8}},          {{-1, 0}, {0, 1}},
      {{21, 22}, {22, n}},       {{3.25, 3.75}, {}},
      {{22, infinity}, {}},      {{-infinity, -1}, {}},
      {{-infinity, 9}, {0, 10}}, {{-infinity, infinity}, {0, n}}};
  for (const Routine routine : {heevx, heevr, hegvx}) {
    for (const auto& [interval, places] : cases) {
      const Call call{.routine = routine, .n = n, .subset = interval};
      check(standard(call, shuffled), [&, places = places](const Outcome<T>& outcome) {
        REQUIRE(outcome.found == places.size());
        for (Index k = 0; k < places.size(); ++k)
          CHECK(outcome.d(k) == static_cast<Real<T>>(places.begin + k));
      });
    }
  }
}

SCALAR_TEST_CASE("a range may be one place, all of them, or part of a multiple eigenvalue",
                 "[eigen][subsets]") {
  constexpr Index n = 23;
  for (const Routine routine : {heevx, heevr, hegvx}) {
    for (const Range places : {Range{0, 1}, Range{11, 12}, Range{n - 1, n}, Range{0, n}})
      check(Problem<TestType>({.routine = routine, .n = n, .subset = places}));
    check(Problem<TestType>({.routine = routine, .n = n, .subset = Range{5, 9}}, {Kind::ones}));
  }
}

SCALAR_TEST_CASE("eigenvalues have the same bits with vectors, without them, and in any subset",
                 "[eigen][subsets]") {
  using T = TestType;
  constexpr Index n = 90;
  constexpr Range places{20, 47};
  for (const Setup& setup : ways({heevd, n})) {
    for (const auto& [whole, part] : {std::pair{heevd, heevx}, {heev, heevr}, {hegvd, hegvx}}) {
      const Outcome<T> all = Problem<T>({whole, n}).run(setup);
      REQUIRE(all.info == 0);
      const auto check_same = [&](const Call& call, Range expected) {
        INFO(call << ", " << setup);
        const Outcome<T> some = Problem<T>(call).run(setup);
        REQUIRE(some.info == 0);
        CHECK(same_bits(eigenvalues(call, some), all.d.view().row_block(expected)));
      };
      check_same({.routine = whole, .n = n, .jobz = Job::values}, {0, n});
      const Interval between{all.d(places.begin - 1), all.d(places.end - 1)};
      for (const Job jobz : {Job::values, Job::vectors}) {
        check_same({.routine = part, .n = n, .jobz = jobz, .subset = places}, places);
        check_same({.routine = part, .n = n, .jobz = jobz, .subset = between}, places);
      }
    }
  }
}

// ---- Known spectra ----

SCALAR_TEST_CASE("M(n) has its known eigenvalues", "[eigen][hard]") {
  using T = TestType;
  constexpr Index n = 200;
  std::vector<double> spectrum;
  for (Index k = n; k >= 1; --k) {
    const double sine = std::sin(static_cast<double>(2 * k - 1) * std::numbers::pi / (4 * n + 2));
    spectrum.push_back(1 / (4 * sine * sine));
  }
  for (const Call& call : distinct_solvers(n)) {
    check(standard(call, generate<T>(n, n, {Kind::min_ij})), [&](const Outcome<T>& outcome) {
      CHECK(passes(testing::eigenvalue_error<T>(spectrum, call.subset, eigenvalues(call, outcome))));
    });
  }
}

SCALAR_TEST_CASE("a zero matrix has zeros and orthonormal vectors", "[eigen][hard]") {
  using T = TestType;
  constexpr Index n = 200;
  for (const Call& call : distinct_solvers(n)) {
    check(Problem<T>(call, diagonal_matrix<T>(n, [](Index) { return 0; })),
          [&](const Outcome<T>& outcome) { CHECK(largest<Real<T>>(eigenvalues(call, outcome)) == 0); });
  }
}

SCALAR_TEST_CASE("heavy deflation leaves three eigenvalues and 509 zeros", "[eigen][hard]") {
  using T = TestType;
  constexpr Index n = 512;
  Matrix<T> a = generate<T>(n, n, {Kind::ones});
  a(0, 0) = static_cast<Real<T>>(1e-5);
  a(n - 1, n - 1) = static_cast<Real<T>>(1e5);
  const double rounding = 30 * 1e5 * Limits<T>::epsilon();
  for (const auto& [call, setup] :
       {std::pair{Call{heevd, n}, ways({heevd, n}).front()},
        {Call{heevd, n}, ways({heevd, n}).back()},
        {Call{.routine = hegvx, .n = n, .uplo = Uplo::upper}, Setup{tuned, Panel::cpu}}}) {
    INFO(call << ", " << setup);
    const Problem<T> problem = standard(call, a);
    const Outcome<T> outcome = problem.run(setup);
    REQUIRE(outcome.info == 0);
    CHECK_THAT(problem.stray_write(outcome, Rules::device), is_empty());
    CHECK(passes(testing::eigenpairs_error<T>(
        {call.uplo, a}, outcome.d, call.selects() ? outcome.z : outcome.a, testing::Method::probe)));
    CHECK(std::abs(outcome.d(0) + 0.998036887) <= 1e-9 + rounding);
    CHECK(largest<Real<T>>(outcome.d.view().row_block({1, n - 2})) <= rounding);
    CHECK(std::abs(outcome.d(n - 2) - 510.9929106) <= 1e-7 + rounding);
    CHECK(std::abs(outcome.d(n - 1) - 100000.005136) <= 1e-6 + rounding);
  }
}

SCALAR_TEST_CASE("clustered, graded, deficient and already reduced matrices are solved", "[eigen][hard]") {
  using enum Kind;
  const double cond = 1 / Limits<TestType>::epsilon();
  for (const Kind kind :
       {clustered, graded, scaled, repeated, low_rank, diagonal, tridiagonal, glued_wilkinson}) {
    INFO("kind " << static_cast<int>(kind));
    check(Problem<TestType>({heevd, 70}, {.kind = kind, .cond = cond}));
    check(Problem<TestType>({.routine = hetrd, .n = 70, .uplo = Uplo::upper}, {.kind = kind, .cond = cond}));
  }
}

// ---- Extreme magnitudes ----

/// Of powers of two for M(40). Its squares leave the range, then it is near either end, and then
/// subnormal.
template <Scalar T>
std::vector<int> extreme_exponents() {
  constexpr int top = Limits<T>::max_exponent, bottom = Limits<T>::min_exponent;
  return {top * 600 / 1024, -top * 600 / 1024, top - 11, bottom, bottom - 8};
}

SCALAR_TEST_CASE("a scaled M(n) has the results of M(n), scaled", "[eigen][hard]") {
  using T = TestType;
  constexpr Index n = 40;
  const Matrix<T> m = generate<T>(n, n, {Kind::min_ij});
  for (const int exponent : extreme_exponents<T>()) {
    INFO("times 2^" << exponent);
    for (Call call : distinct_solvers(n)) {
      if (std::holds_alternative<Interval>(call.subset))
        call.subset = Interval{std::ldexp(0.5, exponent), std::ldexp(64.0, exponent)};
      check(standard(call, scaled<T>(m, exponent)));
    }
    for (const Uplo uplo : triangles)
      check(Problem<T>({.routine = hetrd, .n = n, .uplo = uplo}, scaled<T>(m, exponent)));
  }
  for (const int exponent : {extreme_exponents<T>()[0], extreme_exponents<T>()[1]})
    check(Problem<T>({heevd, 200}, scaled<T>(generate<T>(200, 200, {Kind::min_ij}), exponent)));
}

// No scaling of the whole matrix brings the squares in such a column into range.
SCALAR_TEST_CASE("tiny columns beside an ordinary diagonal give unitary reflectors", "[eigen][hard]") {
  using T = TestType;
  constexpr Index n = 40;
  for (const int exponent : extreme_exponents<T>()) {
    if (exponent > 0) continue;
    INFO("times 2^" << exponent);
    Matrix<T> a = scaled<T>(generate<T>(n, n, {.form = Form::hermitian}), exponent);
    for (Index i = 0; i < n; i += 3) a(i, i) = 1;
    check(Problem<T>({hetrd, n}, a));
    check(Problem<T>({.routine = heevd, .n = n, .uplo = Uplo::upper}, a));
  }
}

SCALAR_TEST_CASE("scaling A and B alike leaves the eigenvalues of A x = lambda B x", "[eigen][hard]") {
  using T = TestType;
  constexpr Index n = 40;
  const Matrix<T> a = generate<T>(n, n, {.form = Form::hermitian});
  const Matrix<T> b = generate<T>(n, n, {.form = Form::positive_definite, .seed = 2});
  const int far = extreme_exponents<T>().front();
  for (const int exponent : {far, -far}) {
    INFO("times 2^" << exponent);
    check(Problem<T>({hegvd, n}, scaled<T>(a, exponent), scaled<T>(b, exponent)));
  }
}

SCALAR_TEST_CASE("the largest and the smallest number are eigenvalues", "[eigen][hard]") {
  using T = TestType;
  for (const Real<T> extreme : {Limits<T>::max(), Limits<T>::denorm_min()}) {
    const Problem<T> problem(
        {heevd, 3}, diagonal_matrix<T>(3, [=](Index i) { return extreme * static_cast<double>(1 - i); }));
    for (const Setup& setup : ways(problem.call())) {
      INFO(extreme << ", " << setup);
      const Outcome<T> outcome = problem.run(setup);
      CHECK(outcome.info == 0);
      CHECK((outcome.d(0) == -extreme && outcome.d(1) == 0 && outcome.d(2) == extreme));
    }
  }
}

// ---- Input that has no answer ----

SCALAR_TEST_CASE("NaN or Inf in A is reported, and no result is written", "[eigen][hard]") {
  using T = TestType;
  constexpr Index n = 40;
  const Real<T> nan = Limits<T>::quiet_NaN(), inf = Limits<T>::infinity();
  struct Flaw {
    Index row;  ///< in the lower triangle
    Index col;
    Real<T> value;
  };
  for (const auto& [row, col, value] :
       {Flaw{0, 0, nan}, Flaw{n - 1, n - 1, -inf}, Flaw{n - 1, 0, inf}, Flaw{30, 29, nan}}) {
    INFO("entry (" << row << ", " << col << ") is " << value);
    for (const Call& call : solvers(n)) {
      Problem<T> problem(call);
      Arrays<T>& input = problem.input();
      if (call.routine == stedc) {
        (row == col ? input.d : input.e)(col) = value;
      } else {
        T& entry = call.uplo == Uplo::lower ? input.a(row, col) : input.a(col, row);
        // Off the diagonal it goes into the imaginary part, if there is one.
        reinterpret_cast<Real<T>*>(&entry)[is_complex<T> && row != col ? 1 : 0] = value;
      }
      check_failure(problem, 1);
    }
  }
}

SCALAR_TEST_CASE("an overlap that is not positive definite is reported by its column", "[eigen][hard]") {
  using T = TestType;
  constexpr Index n = 200;
  constexpr Index bad = 129;
  const Matrix<T> a = generate<T>(n, n, {Kind::shifted_ones});
  Matrix<T> b = generate<T>(n, n, {Kind::min_ij});
  for (const T entry : {b(bad, bad) - T(2), testing::poison<T>()}) {
    b(bad, bad) = entry;
    for (const Call& call : solvers(n)) {
      if (call.family() == Family::pencil) check_failure(Problem<T>(call, a, b), n + bad + 1);
    }
  }
}

SCALAR_TEST_CASE("Inf in B that Cholesky takes for a pivot is reported too", "[eigen][hard]") {
  constexpr Index n = 20;
  for (const Call& call : solvers(n)) {
    if (call.family() != Family::pencil) continue;
    for (const Index i : {Index{4}, n - 1}) {
      INFO("on row " << i << " of the diagonal");
      Problem<TestType> problem(call);
      problem.input().b(i, i) = Limits<TestType>::infinity();
      check_failure(problem, 1);
    }
  }
}

TEMPLATE_TEST_CASE("the eigensolvers and their steps ignore the imaginary parts of a diagonal",
                   "[eigen][compatibility]", std::complex<float>, std::complex<double>) {
  using T = TestType;
  constexpr Index n = 30;
  for (const Call& call : only(&Call::is_spectral, every_routine(n, 2))) {
    if (!call.reads(0, 0)) continue;
    const Problem<T> clean(call);
    Problem<T> dirty = clean;
    for (Index i = 0; i < n; ++i) {
      const Real<T> garbage = i % 2 == 0 ? Limits<T>::quiet_NaN() : Limits<T>::max();
      dirty.input().a(i, i).imag(garbage);
      if (call.family() == Family::pencil && call.diagonalizes()) dirty.input().b(i, i).imag(garbage);
    }
    for (const Setup& setup : ways(call)) {
      INFO(call << ", " << setup);
      Outcome<T> outcome = dirty.run(setup);
      CHECK_THAT(dirty.defect(outcome, 0, Rules::device), is_empty());
      if (!call.writes_a()) outcome.a = clean.input().a;
      CHECK(outcome == clean.run(setup));
    }
  }
}

// ---- Transfers ----

/// How many more copies a call makes in one direction for host arrays than for device arrays. At this size
/// a whole array goes in one.
Index copies(const Call& call, const char* direction) {
  const Problem<double> problem(call);
  const auto count = [&](Memory memory) {
    return std::ssize(named(history_of(problem, {tuned, Panel::gpu, {memory}}), direction));
  };
  return count(Memory::pinned) - count(Memory::device);
}

TEST_CASE("a generalized problem goes up once, and only its results come down", "[eigen][sim]") {
  for (const Call& call : every_variant(60, 0)) {
    if (call.family() != Family::pencil || !call.diagonalizes()) continue;
    INFO(call);
    CHECK(copies(call, "upload") == 2);
    // The factor of B, w and the vectors
    CHECK(copies(call, "download") == (call.wants_vectors() ? 3 : 2));
  }
}

}  // namespace
}  // namespace tandem::suite
