// Hermitian eigenproblems. The rule compares with LAPACK, but a device must keep the digits in any order of
// the variables, even where LAPACK does not.
#include <cmath>
#include <numbers>

#include "accuracy/matrices.hpp"
#include "accuracy/pencils.hpp"
#include "accuracy/rule.hpp"
#include "accuracy/spectra.hpp"
#include "suite/catch.hpp"
#include "support/host_lapack.hpp"
#include "tandem/tandem.hpp"

namespace tandem::accuracy {
namespace {

namespace host = testing::host;

constexpr Index n = 36;

/// The error that the rule multiplies: LAPACK's on the CPU, and none on a device.
template <class Error>
double allowance(Error of_lapack) {
  return on_cpu() ? of_lapack() : 0;
}

/// `solve(a, w)` leaves the vectors in A.
template <Scalar T, class Solve>
double error_of(const Matrix<T>& a, const Spectrum<Exact<T>>& exact, Job job, Solve solve) {
  Matrix<T> vectors = a;
  Matrix<Real<T>> w(a.rows(), 1);
  REQUIRE(solve(vectors.view(), w) == 0);
  const double of_values = worst_error(w, exact.values);
  return job == Job::values ? of_values
                            : std::max(of_values, worst_direction(vectors, exact.vectors, exact.values));
}

template <Scalar T>
std::string breach_of_heev(const Matrix<T>& a, const Spectrum<Exact<T>>& exact, Job job, Uplo uplo) {
  const auto ours = [&] {
    return error_of(a, exact, job, [&](auto x, auto& w) { return heev(job, uplo, x, span_of(w)).value; });
  };
  const auto lapack = [&] {
    return error_of(a, exact, job, [&](auto x, auto& w) { return host::heev(job, uplo, x, w.view()); });
  };
  return breach_on_any_path<T>(a.rows(), ours, allowance(lapack));
}

/// A fixed choice for each recipe.
template <class Option>
Option one_of(const Recipe& recipe, std::initializer_list<Option> options, std::uint64_t period = 1) {
  return *(options.begin() + recipe.seed / period % options.size());
}

/// A string of that many masses, some of which are held by penalties.
template <Scalar T>
Matrix<T> held_string(Index order, std::initializer_list<Index> held, Real<T> penalty) {
  Matrix<T> a = make<T>({Core::string}, order);
  for (const Index i : held) a(i, i) = penalty;
  return a;
}

Long string_eigenvalue(Index order, Index k) {
  return std::pow(
      2 * std::sin(static_cast<Long>(k + 1) * std::numbers::pi_v<Long> / static_cast<Long>(2 * order + 2)),
      2);
}

template <Scalar T>
Matrix<T> tridiagonal(const Matrix<Real<T>>& d, const Matrix<Real<T>>& e) {
  return tabulate(d.rows(), d.rows(), [&](Index i, Index j) {
    return T(i == j ? d(i) : std::abs(i - j) == 1 ? e(std::min(i, j)) : 0);
  });
}

}  // namespace

SCALAR_TEST_CASE("heev keeps small eigenvalues and their vectors", "[hermitian]") {
  using T = TestType;
  const bool two_stages = GENERATE(false, true);
  const ScopedOptions stages({.stages = two_stages ? Stages::two : Stages::one});
  for (const Recipe& recipe : sample(definite_recipes({0.2, 1, 2.5}), 24, two_stages ? 2 : 1)) {
    Matrix<T> a = make<T>(recipe, n);
    // Every other one is indefinite.
    for (Index i = 0; i < n && recipe.seed % 2 == 0 && recipe.core != Core::string; i += 2) a(i, i) *= -1;
    INFO(recipe);
    CHECK_THAT(breach_of_heev(a, exact::eigenpairs(widened(a)),
                              one_of(recipe, {Job::vectors, Job::vectors, Job::values}),
                              one_of(recipe, {Uplo::lower, Uplo::upper}, 5)),
               is_empty());
  }
}

SCALAR_TEST_CASE("heev keeps repeated small eigenvalues, with orthonormal vectors", "[hermitian]") {
  using T = TestType;
  const Matrix<T> half = make<T>({Core::definite, Units::graded, Scaled::variables, Order::shuffled}, n / 2);
  Matrix<T> a = tabulate(n, n, [&](Index i, Index j) { return i % 2 == j % 2 ? half(i / 2, j / 2) : T(0); });
  CHECK_THAT(breach_of_heev(a, exact::eigenpairs(widened(a)), Job::values, Uplo::lower), is_empty());

  Matrix<Real<T>> w(n, 1);
  REQUIRE(heevd(Job::vectors, Uplo::lower, a.view(), span_of(w)).ok());
  const auto gram = exact::product(exact::adjoint(widened(a)), widened(a));
  CHECK(worst_error(rounded<T>(gram), exact::identity<Exact<T>>(n), tabulate(n, n, [](Index, Index) {
                      return 1.0L;
                    })) < n * std::numeric_limits<Real<T>>::epsilon());
}

SCALAR_TEST_CASE("a string that penalties hold has the frequencies of the shorter one",
                 "[hermitian][device]") {
  using T = TestType;
  constexpr Index order = 200, lowest = 5;
  const Uplo uplo = GENERATE(Uplo::lower, Uplo::upper);
  const auto exact = [](Index free, Long mass) {
    return tabulate(lowest, 1, [=](Index k, Index) { return 1 / (1 / string_eigenvalue(free, k) - mass); });
  };
  const auto error_of = [&](Matrix<T> a, std::optional<Matrix<T>> b, const Matrix<Long>& expected) {
    Matrix<Real<T>> w(lowest, 1);
    Index found = 0;
    const Range subset{0, lowest};
    REQUIRE((b ? hegvx(Pencil::ax_lbx, Job::values, subset, uplo, a.view(), b->view(), found, span_of(w), {})
               : heevx(Job::values, subset, uplo, a.view(), found, span_of(w), {}))
                .ok());
    return worst_error(w, expected);
  };
  const Matrix<T> string = make<T>({Core::string}, order);
  const auto mass =
      tabulate(order, order, [&](Index i, Index j) { return T(i == j ? 1 : 0) - string(i, j) / T(8); });
  // The lowest is 6e-5 of the entries that make it.
  const double allowed = 2e4 * std::numeric_limits<Real<T>>::epsilon();

  CHECK(error_of(held_string<T>(order, {0, order - 1}, 1e30F), {}, exact(order - 2, 0)) < allowed);
  for (const Index end : {Index{0}, order - 1}) {
    CHECK(error_of(held_string<T>(order, {end}, 1e20F), {}, exact(order - 1, 0)) < allowed);
    CHECK(error_of(held_string<T>(order, {end}, 1e20F), mass, exact(order - 1, 0.125L)) < allowed);
  }
}

SCALAR_TEST_CASE("an interval has the small eigenvalues that lie in it", "[hermitian][device]") {
  using T = TestType;
  Matrix<T> a = make<T>({Core::definite, Units::graded, Scaled::variables, Order::shuffled}, n);
  const Matrix<Long> exact = exact::eigenpairs(widened(a)).values;
  const auto between = [&](Index k) { return static_cast<double>(std::sqrt(exact(k - 1) * exact(k))); };
  Matrix<Real<T>> w(n, 1);
  Index found = 0;
  REQUIRE(heevr(Job::values, Interval{between(2), between(5)}, Uplo::upper, a.view(), found, span_of(w), {})
              .ok());
  REQUIRE(found == 3);
  CHECK_THAT(breach<T>(n, worst_error(w, Matrix<Long>(exact.view().row_block({2, 5}))), 0), is_empty());
}

SCALAR_TEST_CASE("hegv keeps the small eigenvalues that either matrix causes", "[hermitian]") {
  using T = TestType;
  const bool in_b = GENERATE(false, true);
  for (const Recipe& recipe : sample(definite_recipes({0.3, 1}), 12, in_b ? 4 : 3)) {
    const Matrix<T> hard = make<T>(recipe, n), plain = make<T>({.seed = recipe.seed}, n);
    const Matrix<T>&a = in_b ? plain : hard, &b = in_b ? hard : plain;
    const Pencil pencil = one_of(recipe, {Pencil::ax_lbx, Pencil::abx_lx, Pencil::bax_lx});
    const Uplo uplo = one_of(recipe, {Uplo::lower, Uplo::upper}, 3);

    const Spectrum<Exact<T>> exact{pencil_values(hard, plain, pencil != Pencil::ax_lbx, in_b), {}};
    const auto error_with = [&](auto solve) {
      Matrix<T> own = b;
      return error_of(a, exact, Job::values, [&](auto x, auto& w) { return solve(x, own.view(), w); });
    };
    const auto ours = [&] {
      return error_with(
          [&](auto x, auto y, auto& w) { return hegv(pencil, Job::vectors, uplo, x, y, span_of(w)).value; });
    };
    const auto lapack = [&] {
      return error_with(
          [&](auto x, auto y, auto& w) { return host::hegv(pencil, Job::vectors, uplo, x, y, w.view()); });
    };
    INFO(recipe << (in_b ? " in B" : " in A") << ", type " << static_cast<int>(pencil));
    CHECK_THAT(breach_on_any_path<T>(n, ours, allowance(lapack)), is_empty());
  }
}

SCALAR_TEST_CASE("hegv's vectors solve each equation of a graded pencil", "[hermitian][device]") {
  using T = TestType;
  const Pencil pencil = GENERATE(Pencil::ax_lbx, Pencil::abx_lx, Pencil::bax_lx);
  const Uplo uplo = GENERATE(Uplo::lower, Uplo::upper);
  const Matrix<T> a = make<T>({Core::definite, Units::graded, Scaled::variables, Order::shuffled, 0.7}, n);
  const Matrix<T> b = make<T>({.seed = 2}, n);
  Matrix<T> x = a, factor = b;
  Matrix<Real<T>> w(n, 1);
  REQUIRE(hegvd(pencil, Job::vectors, uplo, x.view(), factor.view(), span_of(w)).ok());

  // Z^H A Z = diag(w) and Z^H M Z = I, where M is B or its inverse.
  const auto z = pencil == Pencil::abx_lx ? exact::product(widened(b), widened(x)) : widened(x);
  const auto mz = pencil == Pencil::ax_lbx ? exact::product(widened(b), z) : exact::solve(widened(b), z);
  const auto projected = exact::product(exact::adjoint(z), exact::product(widened(a), z));
  const auto diagonal = tabulate(n, n, [&](Index i, Index j) { return Exact<T>(i == j ? w(i) : 0); });
  const auto larger = tabulate(n, n, [&](Index i, Index j) { return Long{w(std::max(i, j))}; });
  CHECK_THAT(breach<T>(n, worst_error(rounded<T>(projected), diagonal, larger), 0), is_empty());
  CHECK_THAT(
      breach<T>(n,
                worst_error(rounded<T>(exact::product(exact::adjoint(z), mz)), exact::identity<Exact<T>>(n),
                            tabulate(n, n, [](Index, Index) { return 1.0L; })),
                0),
      is_empty());
}

SCALAR_TEST_CASE("stedc keeps the small eigenvalues of a tridiagonal matrix", "[hermitian]") {
  using T = TestType;
  using R = Real<T>;
  for (const Recipe& recipe : sample(recipes({Core::string}, {Scaled::variables, Scaled::diagonal}), 12)) {
    if (recipe.order == Order::middle || recipe.order == Order::shuffled) continue;
    const Matrix<R> t = make<R>(recipe, n);
    const auto d = tabulate(n, 1, [&](Index i, Index) { return t(i, i); });
    const auto e = tabulate(n - 1, 1, [&](Index i, Index) { return t(i + 1, i); });
    const Matrix<T> a = tridiagonal<T>(d, e);
    const auto exact = exact::eigenpairs(widened(a));
    for (const Basis basis : {Basis::none, Basis::identity}) {
      const auto error_with = [&](auto solve) {
        return error_of(a, exact, basis == Basis::none ? Job::values : Job::vectors, [&](auto z, auto& w) {
          Matrix<R> spent = e;
          w = d;
          return solve(w, spent, z);
        });
      };
      const auto ours = [&] {
        return error_with(
            [&](auto& w, auto& off, auto z) { return stedc(basis, span_of(w), span_of(off), z).value; });
      };
      const auto lapack = [&] {
        return error_with(
            [&](auto& w, auto& off, auto z) { return host::stedc(basis, w.view(), off.view(), z); });
      };
      INFO(recipe);
      CHECK_THAT(breach_on_any_path<T>(n, ours, allowance(lapack)), is_empty());
    }
  }
}

SCALAR_TEST_CASE("hetrd keeps the small eigenvalues when the large variables come first", "[hermitian]") {
  using T = TestType;
  for (const Recipe& recipe : definite_recipes()) {
    const Uplo uplo = recipe.order == Order::first ? Uplo::lower : Uplo::upper;
    const bool smooth = recipe.units == Units::graded || recipe.units == Units::one_large;
    if (!smooth || (recipe.order != Order::first && recipe.order != Order::last)) continue;
    const Matrix<T> a = make<T>(recipe, n);
    const Matrix<Long> exact = exact::eigenpairs(widened(a)).values;
    const auto error_with = [&](auto reduce) {
      Matrix<T> reduced = a, tau(n - 1, 1);
      Matrix<Real<T>> d(n, 1), e(n - 1, 1);
      REQUIRE(reduce(reduced.view(), d, e, tau) == 0);
      return worst_error(rounded<Real<T>>(exact::eigenpairs(widened(tridiagonal<Real<T>>(d, e))).values),
                         exact);
    };
    const auto ours = [&] {
      return error_with([&](auto x, auto& d, auto& e, auto& tau) {
        return hetrd(uplo, x, span_of(d), span_of(e), span_of(tau)).value;
      });
    };
    const double lapack = error_with([&](auto x, auto& d, auto& e, auto& tau) {
      return host::hetrd(uplo, x, d.view(), e.view(), tau.view());
    });
    INFO(recipe);
    CHECK_THAT(breach_on_any_path<T>(n, ours, lapack), is_empty());
  }
}

}  // namespace tandem::accuracy
