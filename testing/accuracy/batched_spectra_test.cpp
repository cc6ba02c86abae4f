// The batched eigensolvers and SVD, whose methods on a device are not those of the single routines.
#include <cmath>
#include <limits>

#include "accuracy/matrices.hpp"
#include "accuracy/pencils.hpp"
#include "accuracy/rule.hpp"
#include "checks/eigen_error.hpp"
#include "checks/svd_error.hpp"
#include "suite/catch.hpp"
#include "support/generate.hpp"
#include "support/host_lapack.hpp"
#include "tandem/tandem.hpp"

namespace tandem::accuracy {
namespace {

using testing::Kind;

template <Scalar T>
struct Found {
  Matrix<Real<T>> values;
  Matrix<T> u;  ///< or the eigenvectors
  Matrix<T> vt{};
};

/// `solve(job, found, info)` runs a batch of one. The values must not depend on the job.
template <Scalar T, class AnyJob, class Solve>
Found<T> with_both_jobs(AnyJob without, AnyJob with, Found<T> found, Solve solve) {
  Found<T> values_only = found;
  Index info = -1;
  REQUIRE(solve(without, values_only, std::span(&info, 1)).ok());
  REQUIRE(info == 0);
  REQUIRE(solve(with, found, std::span(&info, 1)).ok());
  REQUIRE(info == 0);
  CHECK(testing::same_bits(found.values.view(), values_only.values.view()));
  return found;
}

template <Scalar T>
Found<T> eigenpairs_of(const Matrix<T>& a, Uplo uplo = Uplo::lower) {
  return with_both_jobs<T>(Job::values, Job::vectors, {{a.rows(), 1}, a},
                           [&](Job job, Found<T>& x, auto info) {
                             return heevd_batched(job, uplo, x.u.view(), 0, span_of(x.values), 0, info);
                           });
}

template <Scalar T>
Found<T> eigenpairs_of(Pencil pencil, const Matrix<T>& a, const Matrix<T>& b, Uplo uplo) {
  return with_both_jobs<T>(
      Job::values, Job::vectors, {{a.rows(), 1}, a}, [&](Job job, Found<T>& x, auto info) {
        Matrix<T> factor = b;
        return hegvd_batched(pencil, job, uplo, x.u.view(), 0, factor.view(), 0, span_of(x.values), 0, info);
      });
}

template <Scalar T>
Found<T> triples_of(const Matrix<T>& a, SingularVectors job = SingularVectors::thin) {
  const Index m = a.rows(), n = a.cols(), k = std::min(m, n);
  const bool all = job == SingularVectors::all;
  return with_both_jobs<T>(SingularVectors::none, job, {{k, 1}, {m, all ? m : k}, {all ? n : k, n}},
                           [&](SingularVectors own_job, Found<T>& x, auto info) {
                             Matrix<T> spent = a;
                             return gesdd_batched(own_job, spent.view(), 0, span_of(x.values), 0, x.u.view(),
                                                  0, x.vt.view(), 0, info);
                           });
}

template <Scalar T>
Matrix<T> adjoint_of(const Matrix<T>& a) {
  return rounded<T>(exact::adjoint(widened(a)));
}

template <Scalar T>
std::string breach_of_heevd(const Matrix<T>& a, Uplo uplo = Uplo::lower) {
  const auto exact = exact::eigenpairs(widened(a));
  const Found<T> found = eigenpairs_of(a, uplo);
  return breach<T>(a.rows(),
                   std::max(worst_error(found.values, exact.values),
                            worst_direction(found.u, exact.vectors, exact.values)),
                   0);
}

/// A `wide` problem is that of A's adjoint.
template <Scalar T>
std::string breach_of_gesdd(const Matrix<T>& a, bool wide = false) {
  const auto exact = exact::singular_triples(widened(a));
  const Found<T> found = triples_of(wide ? adjoint_of(a) : a);
  return breach<T>(
      a.cols(),
      std::max({worst_error(found.values, exact.values),
                worst_direction(found.u, wide ? exact.vectors : exact.left, exact.values),
                worst_direction(adjoint_of(found.vt), wide ? exact.left : exact.vectors, exact.values)}),
      0);
}

/// Multiplies entry (i, j) by 2^exponent(i, j).
template <Scalar T, class Exponent>
Matrix<T> scaled(const Matrix<T>& a, Exponent exponent) {
  return tabulate(a.rows(), a.cols(),
                  [&](Index i, Index j) { return T(Exact<T>(a(i, j)) * std::exp2(Long(exponent(i, j)))); });
}

template <Scalar T>
constexpr Index top_exponent = std::numeric_limits<Real<T>>::max_exponent - 8;

Uplo triangle_for(const Recipe& recipe) { return recipe.seed / 5 % 2 == 0 ? Uplo::lower : Uplo::upper; }

constexpr Index samples = 24;

}  // namespace

SCALAR_TEST_CASE("batched heevd keeps small eigenvalues and their vectors", "[batched][device]") {
  using T = TestType;
  const Index n = GENERATE(4, 9, 30);
  for (const Recipe& recipe : sample(definite_recipes({0.1, 0.2, 1, 2.5}), samples, n)) {
    Matrix<T> a = make<T>(recipe, n);
    // Every other one is indefinite.
    for (Index i = 0; i < n && recipe.seed % 2 == 0 && recipe.core != Core::string; i += 2) a(i, i) *= -1;
    INFO(recipe << ", order " << n);
    CHECK_THAT(breach_of_heevd(a, triangle_for(recipe)), is_empty());
  }
}

SCALAR_TEST_CASE("batched heevd keeps the small eigenvalues beside heavy constraints", "[batched][device]") {
  using T = TestType;
  constexpr Index n = 20;
  const Index constraints = GENERATE(1, 5);
  const Matrix<T> definite = make<T>({}, n),
                  coupling = testing::generate<T>(n, n, {.form = testing::Form::hermitian});
  const Matrix<T> a = tabulate(n, n, [&](Index i, Index j) {
    if (std::max(i, j) < n - constraints) return definite(i, j);
    return std::min(i, j) < n - constraints ? coupling(i, j) * Real<T>{1e5} : T(0);
  });
  CHECK(worst_error(eigenpairs_of(a).values, exact::eigenpairs(widened(a)).values) <
        100 * n * std::numeric_limits<Real<T>>::epsilon());
}

SCALAR_TEST_CASE("batched hegvd keeps the small eigenvalues that either matrix causes", "[batched][device]") {
  using T = TestType;
  constexpr Index n = 20;
  const bool in_b = GENERATE(false, true);
  for (const Recipe& recipe : sample(definite_recipes({0.3, 1}), samples, in_b ? 4 : 3)) {
    const Matrix<T> hard = make<T>(recipe, n), plain = make<T>({.seed = recipe.seed}, n);
    const auto pencil = static_cast<Pencil>(1 + recipe.seed % 3);
    const Found<T> found =
        eigenpairs_of(pencil, in_b ? plain : hard, in_b ? hard : plain, triangle_for(recipe));
    INFO(recipe << (in_b ? " in B" : " in A") << ", type " << static_cast<int>(pencil));
    CHECK_THAT(
        breach<T>(n, worst_error(found.values, pencil_values(hard, plain, pencil != Pencil::ax_lbx, in_b)),
                  0),
        is_empty());
  }
}

SCALAR_TEST_CASE("batched gesdd keeps small singular values and their vectors", "[batched][device]") {
  const Index n = GENERATE(5, 20);
  const Index m = n + GENERATE(0, 4, 30);
  const std::vector square{Core::dominant, Core::triangular, Core::block_triangular, Core::definite};
  const std::vector scalings{Scaled::rows, Scaled::columns, Scaled::variables, Scaled::diagonal};
  for (const Recipe& recipe :
       sample(recipes(m == n ? square : std::vector{Core::random}, scalings, {0.2, 1}), samples, m)) {
    INFO(recipe << ", " << m << " x " << n);
    CHECK_THAT(breach_of_gesdd(make<TestType>(recipe, m, n), recipe.seed / 4 % 2 == 0), is_empty());
  }
}

SCALAR_TEST_CASE("batched spectra may lie at either end of the range, or span it", "[batched][device]") {
  using T = TestType;
  constexpr Index n = 11, top = top_exponent<T>;
  const Matrix<T> definite = make<T>({Core::definite, Units::equal}, n);
  const Matrix<T> dominant = make<T>({Core::dominant, Units::equal}, n);
  const auto unit = [](Index i) { return top - 2 * top * (i * 4 % n) / (n - 1); };
  for (const Index end : {top, -top}) {
    CHECK_THAT(breach_of_heevd(scaled(definite, [=](Index, Index) { return end; })), is_empty());
    CHECK_THAT(breach_of_gesdd(scaled(dominant, [=](Index, Index) { return end; })), is_empty());
  }
  CHECK_THAT(breach_of_heevd(scaled(definite, [&](Index i, Index j) { return unit(i) / 2 + unit(j) / 2; })),
             is_empty());
  CHECK_THAT(breach_of_gesdd(scaled(dominant, [&](Index, Index j) { return unit(j); })), is_empty());
  // A reflector holds the ratios of the rows, so those have half of the range.
  CHECK_THAT(breach_of_gesdd(scaled(dominant, [&](Index i, Index) { return unit(i) / 2; })), is_empty());
}

SCALAR_TEST_CASE("batched gesdd finds the tiny singular value that a bidiagonal matrix hides",
                 "[batched][device]") {
  using T = TestType;
  const Index n = GENERATE(30, 110);
  const Index m = n + GENERATE(0, 7);
  const Matrix<T> a = tabulate(m, n, [](Index i, Index j) { return T(j == i ? 1 : j == i + 1 ? 2 : 0); });
  // Its inverse is nearly of rank one, with the norm 2^n 2 / 3.
  const double least = triples_of(a).values(n - 1);
  CHECK(std::abs(std::ldexp(least, static_cast<int>(n)) / 1.5 - 1) <
        4.0 * static_cast<double>(n) * std::numeric_limits<Real<T>>::epsilon());
}

SCALAR_TEST_CASE("batched gesdd keeps all singular values of a bidiagonal matrix, as LAPACK does",
                 "[batched][device]") {
  using T = TestType;
  constexpr Index n = 16;
  for (std::uint64_t seed = 1; seed <= samples; ++seed) {
    const Matrix<T> random = testing::generate<T>(n, n, {.seed = seed});
    const Matrix<double> units = testing::generate<double>(n, n, {.seed = ~seed});
    const Matrix<T> a =
        scaled(tabulate(n, n, [&](Index i, Index j) { return j == i || j == i + 1 ? random(i, j) : T(0); }),
               [&](Index i, Index j) { return units(i, j) * static_cast<double>(seed % 12); });
    Matrix<T> spent = a;
    Matrix<Real<T>> of_lapack(n, 1);
    REQUIRE(testing::host::gesdd<T>(SingularVectors::none, spent.view(), of_lapack.view(), {}, {}) == 0);
    INFO("seed " << seed);
    CHECK_THAT(breach<T>(n, worst_error(triples_of(a).values, widened(of_lapack)), 0), is_empty());
  }
}

SCALAR_TEST_CASE("batched heevd has orthonormal vectors for clustered and repeated values",
                 "[batched][device]") {
  using T = TestType;
  const Index n = GENERATE(2, 7, 33, 130);
  for (const Kind kind : {Kind::random, Kind::ones, Kind::shifted_ones, Kind::min_ij, Kind::half_rank,
                          Kind::repeated, Kind::clustered, Kind::staircase, Kind::low_rank, Kind::diagonal,
                          Kind::tridiagonal, Kind::laplacian, Kind::wilkinson, Kind::glued_wilkinson}) {
    const double cond = 0.1 / std::numeric_limits<Real<T>>::epsilon();
    const Matrix<T> a = testing::generate<T>(n, n, {kind, testing::Form::hermitian, 1, cond});
    const Found<T> found = eigenpairs_of(a);
    INFO("kind " << static_cast<int>(kind) << ", order " << n);
    CHECK(testing::eigenpairs_error<T>({Uplo::lower, a}, found.values, found.u) < testing::error_threshold);
  }
}

SCALAR_TEST_CASE("batched gesdd completes the bases of a matrix of low rank", "[batched][device]") {
  using T = TestType;
  const auto [m, n] = GENERATE(std::pair<Index, Index>{2, 2}, std::pair<Index, Index>{9, 14},
                               std::pair<Index, Index>{70, 65}, std::pair<Index, Index>{520, 3});
  std::vector<Matrix<T>> matrices;
  for (const Kind kind : {Kind::ones, Kind::half_rank, Kind::repeated, Kind::clustered, Kind::low_rank})
    matrices.push_back(testing::generate<T>(m, n, {kind}));
  matrices.push_back(tabulate(m, n, [](Index, Index) { return T(0); }));
  matrices.push_back(tabulate(m, n, [](Index i, Index j) { return T(i % 3 == 1 && j != i ? 1 : 0); }));
  for (const Matrix<T>& a : matrices) {
    const Found<T> found = triples_of(a, SingularVectors::all);
    INFO("matrix " << &a - matrices.data() << ", " << m << " x " << n);
    CHECK(testing::svd_error<T>(a, found.values, found.u, found.vt) < testing::error_threshold);
  }
}

}  // namespace tandem::accuracy
