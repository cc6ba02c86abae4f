// The tridiagonal divide and conquer, on the matrices that strain its deflation and its secular equation.
#include <cmath>
#include <numbers>
#include <vector>

#include "catch.hpp"
#include "hybrid/routines.hpp"
#include "hybrid/tridiagonal/solver.hpp"
#include "two_diagonals.hpp"

namespace tandem::suite {
namespace {

using namespace two_diagonals;

// clang-format off
constexpr Kind random_kind{"random", [](Place p) { return Row{p.x, p.y}; }};
constexpr Kind one_two_one{"1, 2, 1", [](Place) { return Row{2, -1}; }};
constexpr Kind glued{"glued Wilkinson", [](Place p) {
  return Row{std::abs(p.modulo(21) - 10), p.modulo(21) == 20 ? std::sqrt(p.epsilon) : 1}; }};
constexpr Kind diagonal{"diagonal", [](Place p) { return Row{p.y * p.grade(std::abs(p.x) * 0.9), 0}; }};
constexpr Kind kinds[] = {
    random_kind, one_two_one, glued, diagonal,
    {"zero", [](Place) { return Row{0, 0}; }},
    {"Wilkinson", [](Place p) { return Row{std::abs(p.i - (p.n - 1) / 2), 1}; }},
    {"Clement", [](Place p) { return Row{0, std::sqrt((p.i + 1) * (p.n - 1 - p.i))}; }},
    {"clustered", [](Place p) { return Row{1 + 100 * p.epsilon * p.x, 100 * p.epsilon * p.y}; }},
    {"three clusters", [](Place p) { return Row{p.modulo(3), std::sqrt(p.epsilon) * p.y}; }},
    {"barely coupled", [](Place p) { return Row{1, 1.5 * p.epsilon}; }},
    {"graded up", [](Place p) { return Row{p.grade(p.i / p.n), p.y * p.grade(p.i / p.n)}; }},
    {"graded down", [](Place p) { return Row{p.grade(1 - p.i / p.n), p.y * p.grade(1 - p.i / p.n)}; }},
    {"scattered", [](Place p) { return Row{p.y * std::pow(p.epsilon, p.x), p.x * std::pow(p.epsilon, p.y)}; }},
    {"near overflow", [](Place p) { return Row{p.most / 3 * p.x, p.most / 3 * p.y}; }},
    {"near underflow", [](Place p) { return Row{p.least * (1 + p.x), p.least * p.y}; }},
};
// clang-format on

template <Scalar T>
struct Solution {
  std::vector<double> values;
  Matrix<T> vectors;
};

template <Scalar T>
Solution<T> solve(const Matrix<Real<T>>& t, Range which) {
  OnDevice device;
  const Index n = t.rows();
  const auto both = device.upload(t);
  const auto z = device.upload(Matrix<T>(n, std::max<Index>(which.size(), 1), 3));
  hybrid::TridiagonalSolver<T> solver(device.ctx, n, which.size());
  const auto values = solver.eigenvalues(both.col_block({0, 1}), both({0, n - 1}, {1, 2}));
  if (!values.empty()) solver.eigenvectors(which, z.col_block({0, which.size()}));
  return {{values.begin(), values.end()}, device.download(z)};
}

/// The worst element of T Z - Z W over |T|, and of Z^T Z - I, in roundings. Infinite unless Z is real.
template <Scalar T>
double error_of(const Matrix<Real<T>>& t, const Solution<T>& found, Range which) {
  const Index n = t.rows();
  const double norm = std::max({-found.values.front(), found.values.back(), precision_of<T>.least});
  const Index m = which.size();
  Matrix<double> wide(n, m);
  double error = 0;
  for (Index j = 0; j < m; ++j) {
    const T* const z = &found.vectors(0, j);
    const double value = found.values[which.begin + j] / norm;
    double* const x = &wide(0, j);
    for (Index i = 0; i < n; ++i) x[i] = std::imag(z[i]) == 0 ? std::real(z[i]) : HUGE_VAL;
    const Real<T>* const d = t.data();
    const Real<T>* const e = &t(0, 1);
    for (Index i = 0; i < n; ++i) {
      const double beside =
          (i > 0 ? e[i - 1] / norm * x[i - 1] : 0) + (i + 1 < n ? e[i] / norm * x[i + 1] : 0);
      error = worse(error, std::abs((d[i] / norm - value) * x[i] + beside));
    }
  }
  error = worse(error, loss_of_orthogonality(wide));
  return in_roundings<T>(error, n);
}

template <Scalar T>
std::vector<double> check(Kind kind, Index n, Range which) {
  INFO(kind.name << ", n = " << n << ", vectors from " << which.begin << " to " << which.end);
  const auto t = elements_of<T>(kind, n);
  const Solution<T> found = solve<T>(t, which);
  REQUIRE(std::ssize(found.values) == n);
  CHECK(std::ranges::is_sorted(found.values));
  CHECK(found.vectors.padding_intact());
  CHECK(error_of(t, found, which) < testing::error_threshold);
  return found.values;
}

SCALAR_TEST_CASE("the divide and conquer finds all vectors or some, with the same eigenvalues",
                 "[tridiagonal][operations]") {
  const Index n = wide_order();
  const std::vector<double> values = check<TestType>(glued, n, {0, n});
  CHECK(check<TestType>(glued, n, {n / 3, n / 3 + 19}) == values);
  CHECK(solve<TestType>(elements_of<TestType>(glued, n), {}).values == values);
  check<TestType>(random_kind, 1, {0, 1});
  check<TestType>(one_two_one, 37, {36, 37});
}

TEMPLATE_TEST_CASE("hard tridiagonal matrices get small residuals and orthogonal vectors", "[tridiagonal]",
                   float, double) {
  const Index narrow = limits().narrow;
  for (const Kind& kind : kinds) {
    for (const Index n : {Index{1}, Index{2}, Index{3}, Index{64}, narrow + 1, wide_order()})
      check<TestType>(kind, n, {0, n});
  }
}

TEST_CASE("the eigenvalues of 1, 2, 1 are the known ones", "[tridiagonal]") {
  const Index n = 8 * limits().narrow + 1;
  const std::vector<double> values = check<double>(one_two_one, n, {n / 2, n / 2 + 40});
  double error = 0;
  for (Index k = 0; k < n; ++k) {
    const double angle = std::numbers::pi * static_cast<double>(k + 1) / static_cast<double>(n + 1);
    error = worse(error, std::abs(values[k] - (2 - 2 * std::cos(angle))));
  }
  CHECK(error / DBL_EPSILON < 16);
}

TEST_CASE("a diagonal matrix is only sorted, and a decoupled block keeps its own accuracy", "[tridiagonal]") {
  constexpr Index n = 50;
  Matrix<double> t = elements_of<double>(diagonal, n);
  std::vector<double> sorted(t.data(), t.data() + n);
  std::ranges::sort(sorted);
  const Solution<double> found = solve<double>(t, {0, n});
  CHECK(found.values == sorted);
  CHECK(error_of(t, found, {0, n}) == 0);

  constexpr Index small = 19;
  t = elements_of<double>(one_two_one, n);
  for (Index i = 0; i < n; ++i) {
    for (const Index j : {0, 1}) t(i, j) *= i < small ? 0x1p-900 : 0x1p900;
  }
  const std::vector<double> values = solve<double>(t, {}).values;
  const std::vector<double> alone = solve<double>(elements_of<double>(one_two_one, small), {}).values;
  for (Index k = 0; k < small; ++k) CHECK(std::abs(values[k] * 0x1p900 - alone[k]) < 16 * DBL_EPSILON);
}

TEST_CASE("a tridiagonal matrix that is not finite has no eigenvalues", "[tridiagonal]") {
  for (const double bad : {testing::poison<double>(), -HUGE_VAL}) {
    for (const auto& [i, j] : {std::pair{0, 0}, {8, 0}, {0, 1}, {7, 1}}) {
      Matrix<double> t = elements_of<double>(random_kind, 9);
      t(i, j) = bad;
      CHECK(solve<double>(t, {0, 9}).values.empty());
    }
  }
}

TEST_CASE("bisection alone finds the roots that rational steps do", "[tridiagonal]") {
  const std::vector<gpu::math::Pole> poles{
      {-1, 0.5}, {-1 + 1e-15, 1e-31}, {0, 1e-8}, {1e-9, 0.25}, {1.5, 1e-30}};
  const gpu::math::SecularEquation equation(gpu::math::OneThread{}, poles.data(), std::ssize(poles));
  for (Index k = 0; k < std::ssize(poles); ++k) {
    const gpu::math::Root quick = equation.root(k);
    const gpu::math::Root slow = equation.root(k, 0);
    CHECK(slow.origin == quick.origin);
    CHECK(std::abs(slow.offset / quick.offset - 1) < 16 * DBL_EPSILON);
  }
}

SCALAR_TEST_CASE("stedc multiplies a given basis by the vectors", "[tridiagonal]") {
  using T = TestType;
  const Index n = wide_order();
  const auto t = elements_of<T>(random_kind, n);
  const Matrix<T> vectors = solve<T>(t, {0, n}).vectors;
  Matrix<T> basis(n, n, 1);
  testing::fill_with(basis.view(), testing::RandomEntries<T>(1));

  OnDevice device;
  const auto both = device.upload(t);
  const auto z = device.upload(basis);
  CHECK(hybrid::stedc<T>(device.ctx, Basis::given, both.col_block({0, 1}), both({0, n - 1}, {1, 2}), z).ok());
  Matrix<T> difference = device.download(z);
  CHECK(difference.padding_intact());
  testing::host::gemm<T>(Op::none, Op::none, -1, basis, vectors, 1, difference.view());
  double error = 0;
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) error = worse(error, std::abs(difference(i, j)));
  }
  CHECK(error < testing::error_threshold * precision_of<T>.epsilon);
}

}  // namespace
}  // namespace tandem::suite
