// The condition estimates: on badly scaled matrices, at the ends of the range, and beyond them.
#include <array>
#include <cmath>
#include <limits>

#include "accuracy/linear.hpp"
#include "checks/inverse_error.hpp"

namespace tandem::accuracy {
namespace {

namespace host = testing::host;

template <Scalar T>
using Limits = std::numeric_limits<Real<T>>;

template <class E>
Long norm_of(Norm norm, const Matrix<E>& a) {
  const Matrix<Long> moduli = exact::absolute(norm == Norm::one ? a : exact::adjoint(a));
  const Matrix<Long> sums = exact::product(tabulate(1, a.rows(), [](Index, Index) { return 1.0L; }), moduli);
  return *std::max_element(sums.data(), sums.data() + sums.cols());
}

/// Applies the rule to two estimates of A's `rcond`.
template <Scalar T>
void check_estimate(Norm norm, const Matrix<T>& a, const std::function<Info(Real<T>&)>& tandem,
                    const std::function<Index(Real<T>&)>& lapack) {
  using R = Real<T>;
  const Long rcond = 1 / norm_of(norm, widened(a)) / norm_of(norm, exact::inverse(widened(a)));
  const auto error_of = [&](const auto& routine) {
    R estimate = -1;
    CHECK(Info{routine(estimate)}.ok());
    return static_cast<double>(std::abs(estimate / rcond - 1));
  };
  CHECK_THAT(breach_on_any_path<T>(a.rows(), [&] { return error_of(tandem); }, error_of(lapack)), is_empty());
}

SCALAR_TEST_CASE("the estimates are as near the condition number as LAPACK's", "[condition]") {
  using T = TestType;
  for (const auto& [recipe, n] : some_of(definite_recipes())) {
    const Matrix<T> a = make<T>(recipe, n);
    const Norm norm = recipe.seed % 2 == 0 ? Norm::one : Norm::infinity;
    const Uplo uplo = recipe.seed % 3 == 0 ? Uplo::lower : Uplo::upper;
    const Real<T> anorm = testing::matrix_norm<T>(norm, a);
    Matrix<T> lu = a, l = triangle(uplo, a);
    INFO(recipe << ", n = " << n);
    REQUIRE(host::getrf(lu.view(), Matrix<Index>(n, 1).view()) + host::potrf(uplo, l.view()) == 0);
    check_estimate<T>(
        norm, a, [&](auto& rcond) { return gecon(norm, lu.view(), anorm, rcond); },
        [&](auto& rcond) { return host::gecon<T>(norm, lu, anorm, rcond); });
    check_estimate<T>(
        norm, a, [&](auto& rcond) { return pocon(uplo, l.view(), anorm, rcond); },
        [&](auto& rcond) { return host::pocon<T>(uplo, l, anorm, rcond); });
    check_estimate<T>(
        norm, l, [&](auto& rcond) { return trcon(norm, uplo, Diag::non_unit, l.view(), rcond); },
        [&](auto& rcond) { return host::trcon<T>(norm, uplo, Diag::non_unit, l, rcond); });
  }
}

/// One triangle of A times 2^exponent, and the other as it is.
template <Scalar T>
Matrix<T> scaled(Uplo uplo, const Matrix<T>& a, int exponent) {
  return tabulate(a.rows(), a.cols(), [&](Index i, Index j) {
    const bool inside = uplo == Uplo::lower ? i >= j : i <= j;
    return T(Exact<T>(a(i, j)) * std::ldexp(1.0L, inside ? exponent : 0));
  });
}

/// All the estimates for factors whose product is scaled by 2^exponent, which is even.
template <Scalar T>
std::vector<Real<T>> estimates(const Matrix<T>& factors, Real<T> anorm, int exponent) {
  std::vector<Real<T>> all;
  const Real<T> size = std::ldexp(anorm, exponent);
  for (const Norm norm : {Norm::one, Norm::infinity})
    CHECK(gecon(norm, scaled(Uplo::upper, factors, exponent).view(), size, all.emplace_back()).ok());
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    CHECK(pocon(uplo, scaled(uplo, factors, exponent / 2).view(), size, all.emplace_back()).ok());
    for (const Norm norm : {Norm::one, Norm::infinity})
      CHECK(
          trcon(norm, uplo, Diag::non_unit, scaled(uplo, factors, exponent).view(), all.emplace_back()).ok());
  }
  return all;
}

SCALAR_TEST_CASE("the estimates do not depend on the scale of the matrix", "[condition]") {
  using T = TestType;
  constexpr Index n = 140;
  constexpr int bits = 12;
  constexpr int greatest = Limits<T>::max_exponent - 2;
  constexpr int least = (Limits<T>::min_exponent - Limits<T>::digits + bits + 1) / 2 * 2;
  // Entries of few bits survive as subnormal numbers. At the other end, the norms of the triangles overflow.
  const auto coarse = [](Real<T> x) { return std::ldexp(std::round(std::ldexp(x, bits)), -bits); };
  for (const Real<T> last_pivot : {Real<T>{2}, std::ldexp(Real<T>{1}, -bits)}) {
    const Matrix<T> fine = make<T>({Core::dominant}, n);
    Matrix<T> factors = tabulate(n, n, [&](Index i, Index j) {
      T entry = coarse(std::real(fine(i, j)));
      if constexpr (is_complex<T>) entry.imag(i == j ? 0 : coarse(fine(i, j).imag()));
      return entry;
    });
    factors(n - 1, n - 1) = last_pivot;
    const auto expected = estimates(factors, 3, 0);
    for (const int exponent :
         {least, least + 20, least + 40, least + 60, -60, 60, greatest - 40, greatest - 10, greatest}) {
      const auto found = estimates(factors, 3, exponent);
      for (std::size_t k = 0; k < found.size(); ++k) {
        INFO("estimate " << k << " at 2^" << exponent << ": " << found[k] << " against " << expected[k]);
        CHECK_THAT(breach<T>(n, std::abs(found[k] / expected[k] - 1), 0), is_empty());
      }
    }
  }
}

SCALAR_TEST_CASE("every multiple of the identity has the condition number 1", "[condition]") {
  using T = TestType;
  for (const Index n : {1, 140}) {
    const auto multiple = [n](Real<T> x) {
      return tabulate(n, n, [x](Index i, Index j) { return T(i == j ? x : 0); });
    };
    for (const Real<T> size : {Limits<T>::max(), Limits<T>::min(), Limits<T>::denorm_min()}) {
      std::array<Real<T>, 3> rcond{};
      CHECK(gecon(Norm::one, multiple(size).view(), size, rcond[0]).ok());
      CHECK(pocon(Uplo::lower, multiple(std::sqrt(size)).view(), size, rcond[1]).ok());
      CHECK(trcon(Norm::one, Uplo::upper, Diag::non_unit, multiple(size).view(), rcond[2]).ok());
      INFO(size << " I of order " << n << ": " << rcond[0] << ", " << rcond[1] << ", " << rcond[2]);
      for (const Real<T> each : rcond) CHECK(std::abs(each - 1) <= 100 * Limits<T>::epsilon());
    }
  }
}

SCALAR_TEST_CASE("gecon's result tells of NaN in the factors", "[condition]") {
  using T = TestType;
  constexpr Index n = 20;
  for (const Index i : {Index{0}, n / 2, n - 1}) {
    for (const Index j : {Index{0}, n / 2, n - 1}) {
      // getrf carries NaN to the diagonal. Elsewhere the host LAPACK may overlook it, in any version.
      if (on_cpu() && i != j) continue;
      Matrix<T> a = make<T>({Core::dominant}, n);
      a(i, j) = Limits<T>::quiet_NaN();
      const Uplo uplo = i > j ? Uplo::lower : Uplo::upper;
      std::array<Real<T>, 3> rcond{-1, -1, -1};
      INFO("at " << i << ", " << j);
      CHECK(gecon(Norm::one, a.view(), 1, rcond[0]).value == 1);
      CHECK(pocon(uplo, a.view(), 1, rcond[1]).ok());
      CHECK(trcon(Norm::one, uplo, Diag::non_unit, a.view(), rcond[2]).ok());
      CHECK(std::isnan(rcond[0]));
      CHECK(std::isnan(rcond[1]));
      CHECK(rcond[2] == 0);
    }
  }
}

TEST_CASE("gecon refuses a norm that is not finite, and still sets rcond", "[condition]") {
  const double a = 2;
  double rcond = -1;
  CHECK(tandem_dgecon('O', 1, &a, 1, Limits<double>::quiet_NaN(), &rcond) == -5);
  CHECK_THAT(tandem_last_error(), ContainsSubstring("anorm is not finite"));
  CHECK(std::isnan(rcond));
  CHECK(tandem_dgecon('O', 1, &a, 1, Limits<double>::infinity(), &rcond) == -5);
  CHECK(rcond == 0);
  CHECK(tandem_dgecon('O', 0, &a, 1, Limits<double>::quiet_NaN(), &rcond) == 0);
  CHECK(rcond == 1);
  CHECK(tandem_dgecon('O', 1, &a, 1, 0, &rcond) == 0);
  CHECK(rcond == 0);
  CHECK(tandem_dpocon('L', 1, &a, 1, Limits<double>::quiet_NaN(), &rcond) == 0);
  CHECK(std::isnan(rcond));
}

}  // namespace
}  // namespace tandem::accuracy
