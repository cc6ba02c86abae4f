#include "qr_matrices.hpp"

#include <cmath>
#include <limits>

#include "checks/columns.hpp"
#include "support/host_lapack.hpp"

namespace tandem::suite {
namespace {

using testing::generate;

template <Scalar T>
using Limits = std::numeric_limits<Real<T>>;

template <Scalar T>
Matrix<T> matrix_of(Index m, Index n, const std::function<T(Index, Index)>& entry) {
  Matrix<T> a(m, n);
  testing::fill_with(a.view(), entry);
  return a;
}

template <Scalar T>
T times_two_to(T x, Index exponent) {
  const auto power = static_cast<int>(exponent);
  if constexpr (is_complex<T>) {
    return {std::ldexp(x.real(), power), std::ldexp(x.imag(), power)};
  } else {
    return std::ldexp(x, power);
  }
}

/// Orthonormal columns times Kahan's triangle, which is far closer to singular than its diagonal shows.
template <Scalar T>
Matrix<T> kahan_like(Index m, Index n, Real<T> cosine) {
  const double sine = std::sqrt(1 - cosine * cosine);
  const Matrix<T> triangle = matrix_of<T>(n, n, [&](Index i, Index j) {
    const auto row_scale = static_cast<Real<T>>(std::pow(sine, i));
    return T(i > j ? 0 : (i == j ? row_scale : -cosine * row_scale));
  });
  Matrix<T> a(m, n);
  testing::host::gemm(Op::none, Op::none, 1, generate<T>(m, n, {.kind = Kind::geometric, .cond = 1}),
                      triangle, 0, a.view());
  return a;
}

}  // namespace

template <Scalar T>
Matrix<T> adjoint(const Matrix<T>& a) {
  return testing::adjoint_of<T>(a);
}

template <Scalar T>
Matrix<T> scaled(testing::Input<T> a, int exponent) {
  return matrix_of<T>(a.rows(), a.cols(), [&](Index i, Index j) { return times_two_to(a(i, j), exponent); });
}

template <Scalar T>
Matrix<T> triangle_of(Family family, const Matrix<T>& factors) {
  return matrix_of<T>(factors.rows(), factors.cols(), [&](Index i, Index j) {
    return (family == Family::qr ? i <= j : i >= j) ? factors(i, j) : T(0);
  });
}

template <Scalar T>
std::vector<Matrix<T>> already_triangular(Index m, Index n) {
  Matrix<T> trapezoid = triangle_of(Family::qr, generate<T>(m, n));
  // Well-conditioned, so that Cholesky-QR has no other reason to give way.
  for (Index j = 0; j < n; ++j) trapezoid(j, j) = static_cast<Real<T>>(j % 3 == 0 ? -n : n);
  return {matrix_of<T>(m, n, [](Index, Index) { return T(0); }),
          matrix_of<T>(m, n, [](Index i, Index j) { return T(i == j ? 1 : 0); }), trapezoid};
}

template <Scalar T>
std::vector<std::pair<const char*, Matrix<T>>> hard_panels(Index m, Index n) {
  constexpr Index digits = Limits<T>::digits, top = Limits<T>::max_exponent, bottom = Limits<T>::min_exponent;
  const Matrix<T> random = generate<T>(m, n);
  const auto with_exponents = [&](const std::function<Index(Index, Index)>& exponent) {
    return matrix_of<T>(m, n, [&](Index i, Index j) { return times_two_to(random(i, j), exponent(i, j)); });
  };
  constexpr Index to_zero = 4 * bottom;
  return {
      {"all ones", generate<T>(m, n, {Kind::ones})},
      {"half rank", generate<T>(m, n, {Kind::half_rank})},
      {"equal pairs of columns", generate<T>(m, n, {Kind::repeated})},
      {"every other column zero", with_exponents([](Index, Index j) { return j % 2 * to_zero; })},
      {"all but the last three rows zero",
       with_exponents([=](Index i, Index) { return i < m - 3 ? to_zero : 0; })},
      {"the top square zero", with_exponents([=](Index i, Index) { return i < n ? to_zero : 0; })},
      {"Kahan, mild", kahan_like<T>(m, n, Real<T>(0.1))},
      {"Kahan, steep", kahan_like<T>(m, n, Real<T>(0.7))},
      {"Lauchli", matrix_of<T>(m, n,
                               [](Index i, Index j) {
                                 return i == 0 ? T(1) : times_two_to(T(i == j + 1 ? 1 : 0), -digits / 2 - 1);
                               })},
      {"almost triangular", with_exponents([](Index i, Index j) { return i > j ? -digits : 0; })},
      {"almost diagonal", with_exponents([](Index i, Index j) { return i == j ? 0 : bottom / 2 - 8; })},
      {"rows and columns scaled at random", generate<T>(m, n, {Kind::scaled})},
      {"columns from huge to tiny", with_exponents([=](Index, Index j) { return (top - 16) * (j % 3 - 1); })},
      {"rows falling steeply", with_exponents([](Index i, Index) { return std::max(-3 * i, bottom / 2); })},
      {"two heavy rows at the bottom",
       with_exponents([=](Index i, Index) { return i < m - 2 ? 0 : digits; })},
      {"one subnormal column", with_exponents([](Index, Index j) { return j == 1 ? bottom - 8 : 0; })},
      {"subnormal", with_exponents([](Index, Index) { return bottom - 3; })},
  };
}

template <Scalar T>
double distance_of_factors(Family family, const Matrix<T>& found, const Matrix<T>& expected) {
  const auto reflectors = [family](const Matrix<T>& factors) {
    return matrix_of<T>(factors.rows(), factors.cols(), [&](Index i, Index j) {
      return (family == Family::qr ? i > j : i < j) ? factors(i, j) : T(i == j ? 1 : 0);
    });
  };
  return testing::worse(distance<T>(triangle_of(family, found), triangle_of(family, expected)),
                        distance<T>(reflectors(found), reflectors(expected)));
}

#define INSTANTIATE(T)                                                                  \
  template Matrix<T> adjoint(const Matrix<T>&);                                         \
  template Matrix<T> scaled<T>(testing::Input<T>, int);                                 \
  template Matrix<T> triangle_of(Family, const Matrix<T>&);                             \
  template std::vector<Matrix<T>> already_triangular<T>(Index, Index);                  \
  template std::vector<std::pair<const char*, Matrix<T>>> hard_panels<T>(Index, Index); \
  template double distance_of_factors(Family, const Matrix<T>&, const Matrix<T>&);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::suite
