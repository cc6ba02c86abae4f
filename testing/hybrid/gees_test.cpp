// gees and hseqr: hard matrices, the bits that they share with geev, and what a `select` may do.
#include <csetjmp>
#include <limits>

#include "catch.hpp"
#include "checks/general_eigen_error.hpp"
#include "problem.hpp"
#include "process.hpp"
#include "tandem/tandem.hpp"

namespace tandem::suite {
namespace {

using testing::same_bits;
using Complex = std::complex<double>;

const Setup small_on_device{7, Panel::gpu, {Memory::device}};

Call sorted(Index n) { return {.routine = Routine::gees, .n = n, .sorts = true}; }

/// Triangular but for the second third of its rows and columns, and shuffled. The order is no multiple of 11.
template <Scalar T>
Matrix<T> permutable(Index n) {
  Matrix<T> a = testing::generate<T>(n, n);
  testing::fill_with(a.view(), [&](Index row, Index col) {
    const Index i = (11 * row + 3) % n, j = (11 * col + 3) % n;
    return i <= j || (j >= n / 3 && i < 2 * n / 3) ? a(row, col) : T(0);
  });
  return a;
}

// ---- Results ----

SCALAR_TEST_CASE("gees finds the Schur form of matrices that are hard for the QR iteration", "[gees][hard]") {
  using enum Kind;
  for (const Kind kind : {non_normal, defective, cyclic, nearly_cyclic, ones, half_rank}) {
    INFO("kind " << static_cast<int>(kind));
    const Problem<TestType> problem({Routine::gees, 47}, {.kind = kind, .cond = 1e6});
    CHECK_THAT(problem.defect_under(small_on_device), is_empty());
  }
}

SCALAR_TEST_CASE("gees undoes its permutation and its scaling", "[gees][hard]") {
  using T = TestType;
  using Limits = std::numeric_limits<Real<T>>;
  constexpr Index n = 23;
  for (const int exponent : {0, Limits::max_exponent - 8, Limits::min_exponent + 16}) {
    INFO("times 2^" << exponent);
    Matrix<T> a = permutable<T>(n);
    testing::fill_with(a.view(),
                       [&](Index i, Index j) { return a(i, j) * std::ldexp(Real<T>{1}, exponent); });
    for (const Call& call : {sorted(n), Call{Routine::hseqr, n}}) {
      testing::fill_with(a.view(), [&](Index i, Index j) { return call.reads(i, j) ? a(i, j) : T(0); });
      for (const Setup& setup : {Setup{}, small_on_device}) {
        INFO(call << ", " << setup);
        CHECK_THAT(Problem<T>(call, a).defect_under(setup), is_empty());
      }
    }
  }
}

TEST_CASE("a block of the Schur form stays one when its entries underflow", "[gees][hard]") {
  Matrix<float> a(60, 60);
  testing::fill(a.view(), 0x1p-135F);
  const Outcome<float> found = Problem<float>({Routine::gees, 60}, a).run();
  CHECK(found.info == 0);
  CHECK(testing::holds_schur_form<float>(found.a, testing::eigenvalues_of<float>(found.w, found.e)));
}

SCALAR_TEST_CASE("gees and hseqr write nothing if the matrix has a NaN or an infinity", "[gees][hard]") {
  constexpr Index n = 9;
  for (const Call& call : {sorted(n), Call{Routine::hseqr, n}}) {
    Problem<TestType> problem(call);
    for (const double bad : {std::nan(""), -HUGE_VAL}) {
      INFO(call << " with " << bad);
      problem.input().a(5, 4) = static_cast<Real<TestType>>(bad);
      CHECK_THAT(problem.defect_under(small_on_device, n), is_empty());
      CHECK_THAT(problem.defect_under({}, n), is_empty());
      const ScopedOptions scope({.backend = Backend::cpu});
      CHECK_THAT(problem.defect_under({}, n), is_empty());
    }
  }
}

// ---- The same bits ----

template <Scalar T>
bool same_eigenvalues(const Arrays<T>& x, const Arrays<T>& y) {
  return same_bits(x.w.view(), y.w.view()) && same_bits(x.e.view(), y.e.view());
}

// Balancing finds nothing to scale in this matrix, whose active rows and columns are alike in length.
SCALAR_TEST_CASE("gees, geev and geevx agree on the eigenvalues and the Schur form", "[gees][geev]") {
  using T = TestType;
  using enum Job;
  constexpr Index n = 86;
  const Matrix<T> a = permutable<T>(n);
  const Setup on_host{7, Panel::gpu};
  const Outcome<T> all = Problem<T>({Routine::gees, n}, a).run(small_on_device);
  for (const Call& call :
       {Call{.routine = Routine::gees, .n = n, .jobz = values},
        Call{.routine = Routine::geevx, .n = n, .jobvl = values, .balanc = Balance::permute},
        Call{.routine = Routine::geev, .n = n, .jobvl = values, .jobvr = values}}) {
    INFO(call);
    const Outcome<T> some = Problem<T>(call, a).run(on_host);
    CHECK(same_eigenvalues(some, all));
    if (call.routine != Routine::geev) CHECK(same_bits(some.a.view(), all.a.view()));
  }

  const Outcome<T> with = Problem<T>(sorted(n), a).run(small_on_device);
  const Outcome<T> without =
      Problem<T>({.routine = Routine::gees, .n = n, .jobz = values, .sorts = true}, a).run(on_host);
  CHECK(same_eigenvalues(with, without));
  CHECK(same_bits(with.a.view(), without.a.view()));
}

TEST_CASE("hseqr keeps eigenvalues that are tiny beside the largest entry", "[gees][hard]") {
  constexpr double tiny = 1e-200;
  for (const Index ilo : {1, 2}) {
    std::array h{1e300, 0., 0., 0., 2 * tiny, tiny, 0., tiny, 2 * tiny};
    std::array<double, 3> wr{}, wi{};
    REQUIRE(tandem_dhseqr('E', 'N', 3, ilo, 3, h.data(), 3, wr.data(), wi.data(), nullptr, 1) == 0);
    std::ranges::sort(wr);
    CHECK(std::abs(wr[0] / tiny - 1) < 1e-14);
    CHECK(std::abs(wr[1] / tiny - 3) < 1e-14);
    CHECK(wr[2] == 1e300);
  }
}

SCALAR_TEST_CASE("each result of hseqr has the same bits whatever else is asked for", "[gees]") {
  using T = TestType;
  const auto run = [](Job job, Basis compz, Memory memory) {
    return Problem<T>({.routine = Routine::hseqr, .n = 50, .jobz = job, .compz = compz})
        .run({7, Panel::gpu, {memory}});
  };
  const Outcome<T> all = run(Job::vectors, Basis::identity, Memory::device);
  CHECK(same_eigenvalues(run(Job::values, Basis::none, Memory::host), all));
  CHECK(same_bits(run(Job::vectors, Basis::none, Memory::host).a.view(), all.a.view()));
  CHECK(same_bits(run(Job::values, Basis::identity, Memory::host).z.view(), all.z.view()));
}

// ---- select ----

/// A real gees, through the C++ interface.
struct Sorted : Arrays<double> {
  static constexpr Index n = 20;

  Sorted() : Arrays(Problem<double>(sorted(n)).input()) {}

  Index run(const Selection<double>& select) {
    return gees(Job::vectors, select, a.view(), found, std::span(w.data(), n), std::span(e.data(), n),
                z.view())
        .value;
  }

  [[nodiscard]] bool holds_schur_form() const {
    const testing::Eigenvalues values = testing::eigenvalues_of<double>(w, e);
    return testing::passes(testing::schur_error<double>(testing::generate<double>(n, n), a, values, z));
  }
};

TEST_CASE("either member selects a pair, which counts twice", "[gees]") {
  const ScopedOptions scope(GENERATE(Options{}, Options{.backend = Backend::cpu}));
  const double side = GENERATE(1.0, -1.0);
  Sorted call;
  CHECK(call.run([&](Complex value) { return side * value.imag() > 0; }) == 0);
  CHECK(call.holds_schur_form());
  CHECK(call.found > 0);
  for (Index i = 0; i < Sorted::n; ++i) CHECK((call.e(i) != 0) == (i < call.found));
}

TEST_CASE("gees tells when the selected eigenvalues no longer come first", "[gees]") {
  Sorted call;
  Index asked = 0;
  CHECK(call.run([&](Complex) { return ++asked % Sorted::n == 0; }) == Sorted::n + 2);
  CHECK(asked == 2 * Sorted::n);
  CHECK(call.holds_schur_form());
}

TEST_CASE("gees tells when it cannot reorder", "[gees][hard]") {
  Sorted call;
  testing::fill_with(call.a.view(),
                     [](Index i, Index j) { return i == j ? 0 : std::numeric_limits<double>::max() / 2; });
  Index asked = 0;
  CHECK(call.run([&](Complex) { return ++asked == Sorted::n; }) == Sorted::n + 1);  // an eigenvalue overflows
}

TEST_CASE("select may call Tandem, and change its settings", "[gees]") {
  const ScopedOptions logged({.log = true});
  Sorted outer;
  Index inner_failures = 0;
  const std::string log = standard_error_of([&] {
    CHECK(outer.run([&](Complex value) {
      const ScopedOptions quiet({.log = false});
      if (value.imag() == 0) inner_failures += Sorted().run([](Complex other) { return other.real() > 0; });
      return value.real() < 0;
    }) == 0);
  });
  CHECK(inner_failures == 0);
  CHECK(static_cast<const Arrays<double>&>(outer) == Problem<double>(sorted(Sorted::n)).run());
  CHECK_THAT(log, ContainsSubstring("dgees jobvs=V sort=S n=20 ") && ContainsSubstring("ms reorder=cpu\n"));
}

TEST_CASE("select may throw or jump, which leaves the Schur form unsorted", "[gees][longjmp]") {
  Sorted thrown;
  CHECK_THROWS_AS(thrown.run([](Complex) -> bool { throw std::domain_error("from select"); }),
                  std::domain_error);
  CHECK(thrown.holds_schur_form());

  static std::jmp_buf back;
  static Sorted left;
  if (setjmp(back) == 0) {
    const auto jump = [](const double*, const double*) -> int { std::longjmp(back, 1); };
    tandem_dgees('V', 'S', jump, Sorted::n, left.a.data(), left.a.ld(), &left.found, left.w.data(),
                 left.e.data(), left.z.data(), left.z.ld());
    FAIL("select was not called");
  }
  CHECK(left.holds_schur_form());
  CHECK_THAT(Problem<double>(sorted(Sorted::n)).defect_under({}), is_empty());
}

}  // namespace
}  // namespace tandem::suite
