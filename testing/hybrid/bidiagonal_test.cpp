// The bidiagonal divide and conquer, on the matrices that strain its deflation and its pole at zero.
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include "catch.hpp"
#include "hybrid/bidiagonal/solver.hpp"
#include "on_gpu.hpp"
#include "two_diagonals.hpp"

namespace tandem::suite {
namespace {

using namespace two_diagonals;

// clang-format off
constexpr Kind random_kind{"random", [](Place p) { return Row{p.x, p.y}; }};
constexpr Kind ones{"ones", [](Place) { return Row{1, 1}; }};
constexpr Kind zero{"zero", [](Place) { return Row{0, 0}; }};
constexpr Kind glued{"glued", [](Place p) {
  return Row{1 + std::abs(p.modulo(21) - 10), p.modulo(21) == 20 ? std::sqrt(p.epsilon) : 1}; }};
constexpr Kind diagonal{"diagonal", [](Place p) { return Row{p.y * p.grade(std::abs(p.x) * 0.9), 0}; }};
constexpr Kind kinds[] = {
    random_kind, ones, zero, glued, diagonal,
    {"shift", [](Place) { return Row{0, 1}; }},
    {"nearly singular", [](Place) { return Row{-1, 16}; }},
    {"zeros on the diagonal", [](Place p) { return Row{p.y > 0.5 ? 0 : p.x, p.y}; }},
    {"zeros beside it", [](Place p) { return Row{p.x, p.x > 0.5 ? 0 : p.y}; }},
    {"half the rank", [](Place p) { return p.i < p.n / 2 ? Row{p.x, p.y} : Row{p.epsilon * p.x, p.epsilon * p.y}; }},
    {"values near the tolerance", [](Place p) {
      return Row{p.modulo(2) == 0 ? p.x : DBL_EPSILON * p.x, p.modulo(3) == 0 ? p.y : 2 * DBL_EPSILON * p.y}; }},
    {"clustered", [](Place p) { return Row{1 + 100 * p.epsilon * p.x, 100 * p.epsilon * p.y}; }},
    {"three clusters", [](Place p) { return Row{p.modulo(3), std::sqrt(p.epsilon) * p.y}; }},
    {"barely coupled", [](Place p) { return Row{1, 3 * p.epsilon}; }},
    {"graded up", [](Place p) { return Row{p.grade(p.i / p.n), p.y * p.grade(p.i / p.n)}; }},
    {"graded down", [](Place p) { return Row{p.grade(1 - p.i / p.n), p.y * p.grade(1 - p.i / p.n)}; }},
    {"gently graded", [](Place p) {
      return Row{p.x * std::pow(p.epsilon, p.i / p.n), p.y * std::pow(p.epsilon, p.i / p.n)}; }},
    {"scattered", [](Place p) { return Row{p.y * std::pow(p.epsilon, p.x), p.x * std::pow(p.epsilon, p.y)}; }},
    {"near overflow", [](Place p) { return Row{p.most / 2 * p.x, p.most / 2 * p.y}; }},
    {"near underflow", [](Place p) { return Row{p.least * (1 + p.x), p.least * p.y}; }},
};
// clang-format on

/// U and V are infinite where they were not real.
struct Solution {
  std::vector<double> values;
  Matrix<double> u;
  Matrix<double> v;
};

/// How U and V are stored, if they are wanted.
struct Wanted {
  std::optional<Op> u = Op::none;
  std::optional<Op> v = Op::adjoint;
};

template <Scalar T>
Matrix<double> vectors_of(OnDevice& device, hybrid::BidiagonalSolver<T>& solver, Side side, Index n,
                          std::optional<Op> op) {
  if (!op) return {0, 0};
  const auto z = device.upload(Matrix<T>(n, n, 3));
  solver.singular_vectors(side, {z, *op});
  const Matrix<T> stored = device.download(z);
  CHECK(stored.padding_intact());
  Matrix<double> wide(n, n);
  const Index along = op == Op::none ? 1 : stored.ld();
  for (Index j = 0; j < n; ++j) {
    const T* const from = op == Op::none ? &stored(0, j) : &stored(j, 0);
    double* const to = &wide(0, j);
    for (Index i = 0; i < n; ++i)
      to[i] = std::imag(from[i * along]) == 0 ? std::real(from[i * along]) : HUGE_VAL;
  }
  return wide;
}

template <Scalar T>
Solution solve(const Matrix<Real<T>>& b, Wanted wanted = {}) {
  OnDevice device;
  const Index n = b.rows();
  const auto both = device.upload(b);
  hybrid::BidiagonalSolver<T> solver(device.ctx, n, wanted.u || wanted.v);
  const auto values = solver.singular_values(both.col_block({0, 1}), both({0, n - 1}, {1, 2}));
  if (values.empty()) wanted = {{}, {}};
  return {{values.begin(), values.end()},
          vectors_of(device, solver, Side::left, n, wanted.u),
          vectors_of(device, solver, Side::right, n, wanted.v)};
}

/// The worst element of B V - U S over |B|, of U^T U - I and of V^T V - I, in roundings.
template <class R>
double error_of(const Matrix<R>& b, const Solution& found) {
  const Index n = b.rows();
  const double norm = std::max(found.values.front(), precision_of<R>.least);
  const R* const d = b.data();
  const R* const e = &b(0, 1);
  double error = worse(loss_of_orthogonality(found.u), loss_of_orthogonality(found.v));
  for (Index j = 0; j < n; ++j) {
    const double value = found.values[j] / norm;
    const double* const u = &found.u(0, j);
    const double* const v = &found.v(0, j);
    for (Index i = 0; i < n; ++i) {
      const double beside = i + 1 < n ? e[i] / norm * v[i + 1] : 0;
      error = worse(error, std::abs(d[i] / norm * v[i] + beside - value * u[i]));
    }
  }
  return in_roundings<R>(error, n);
}

template <Scalar T>
Solution check(Kind kind, Index n, Wanted wanted = {}) {
  INFO(kind.name << ", n = " << n);
  const auto b = elements_of<T>(kind, n);
  Solution found = solve<T>(b, wanted);
  REQUIRE(std::ssize(found.values) == n);
  CHECK(std::ranges::is_sorted(found.values, std::greater{}));
  CHECK(!std::signbit(found.values.back()));
  CHECK(error_of(b, found) < testing::error_threshold);
  return found;
}

double distance(const Matrix<double>& a, const Matrix<double>& b) {
  const double* const x = a.data();
  const double* const y = b.data();
  double largest = 0;
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0, rows = a.rows(), at = j * a.ld(); i < rows; ++i)
      largest = worse(largest, std::abs(x[at + i] - y[at + i]));
  }
  return largest;
}

SCALAR_TEST_CASE("singular values and each side's vectors do not depend on what else is wanted",
                 "[bidiagonal][operations]") {
  using T = TestType;
  const Index n = wide_order();
  const auto b = elements_of<T>(glued, n);
  const Solution both = check<T>(glued, n);
  CHECK(solve<T>(b, {{}, {}}).values == both.values);
  CHECK(distance(solve<T>(b, {Op::none, {}}).u, both.u) == 0);
  CHECK(distance(solve<T>(b, {{}, Op::adjoint}).v, both.v) == 0);

  const Solution turned = solve<T>(b, {Op::adjoint, Op::none});
  CHECK(turned.values == both.values);
  CHECK(in_roundings<T>(worse(distance(turned.u, both.u), distance(turned.v, both.v)), n) < 4);
  check<T>(random_kind, 1);
}

TEMPLATE_TEST_CASE("hard bidiagonal matrices get small residuals and orthogonal vectors", "[bidiagonal]",
                   float, double) {
  const Index narrow = limits().narrow;
  for (const Kind& kind : kinds) {
    for (const Index n : {Index{1}, Index{2}, Index{3}, Index{64}, narrow + 1, wide_order()})
      check<TestType>(kind, n);
  }
}

TEST_CASE("the singular values of a bidiagonal matrix of ones are the known ones", "[bidiagonal]") {
  const Index n = on_gpu() ? 2500 : 200;
  const std::vector<double> values = check<double>(ones, n).values;
  double error = 0;
  for (Index k = 0; k < n; ++k) {
    const double angle = std::numbers::pi * static_cast<double>(k + 1) / static_cast<double>(2 * n + 1);
    error = worse(error, std::abs(values[k] - 2 * std::cos(angle)));
  }
  CHECK(error / DBL_EPSILON < 16);
}

TEST_CASE("the singular values of a diagonal matrix are exact, and equal ones keep their order",
          "[bidiagonal]") {
  constexpr Index n = 50;
  const Matrix<double> b = elements_of<double>(diagonal, n);
  std::vector<double> sorted(n);
  for (Index i = 0; i < n; ++i) sorted[i] = std::abs(b(i, 0));
  std::ranges::sort(sorted, std::greater{});
  const Solution found = solve<double>(b);
  CHECK(found.values == sorted);
  CHECK(error_of(b, found) == 0);

  Matrix<double> identity(n, n);
  testing::fill_with(identity.view(), [](Index i, Index j) { return i == j ? 1.0 : 0.0; });
  for (const Kind kind : {zero, Kind{"identity", [](Place) { return Row{1, 0}; }}}) {
    const Solution plain = check<double>(kind, n);
    CHECK(distance(plain.u, identity) == 0);
    CHECK(distance(plain.v, identity) == 0);
  }
}

TEST_CASE("a decoupled bidiagonal block keeps its own accuracy, and a zero column shows in the rank",
          "[bidiagonal]") {
  constexpr Index n = 50;
  constexpr Index small = 19;
  Matrix<double> b = elements_of<double>(ones, n);
  for (Index i = 0; i < n; ++i) {
    for (const Index j : {0, 1}) b(i, j) *= i < small ? 0x1p-900 : 0x1p900;
  }
  b(small - 1, 1) = 0;
  const std::vector<double> values = solve<double>(b).values;
  const std::vector<double> alone = check<double>(ones, small).values;
  for (Index k = 0; k < small; ++k)
    CHECK(std::abs(values[n - small + k] * 0x1p900 - alone[k]) < 16 * DBL_EPSILON);

  b = elements_of<double>(ones, n);
  b(0, 0) = 0;
  CHECK(solve<double>(b).values.back() < DBL_EPSILON / 1024);

  b = elements_of<double>(ones, 2);
  for (const double corner : {0.0, 1e-30}) {
    b(0, 0) = corner;
    CHECK(std::abs(solve<double>(b).values.back() - corner / std::numbers::sqrt2) <=
          8 * DBL_EPSILON * corner);
  }
}

TEST_CASE("a bidiagonal matrix that is not finite has no singular values", "[bidiagonal]") {
  for (const double bad : {testing::poison<double>(), -HUGE_VAL}) {
    for (const auto& [i, j] : {std::pair{0, 0}, {8, 0}, {0, 1}, {7, 1}}) {
      Matrix<double> b = elements_of<double>(random_kind, 9);
      b(i, j) = bad;
      CHECK(solve<double>(b).values.empty());
    }
  }
}

}  // namespace
}  // namespace tandem::suite
