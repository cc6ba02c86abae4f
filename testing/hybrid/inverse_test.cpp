// What is special to the inverses and the condition estimates: singular, ill-conditioned and badly scaled
// matrices, and agreement with the host LAPACK's estimates.
#include <array>
#include <cmath>
#include <functional>
#include <limits>

#include "catch.hpp"
#include "checks/inverse_error.hpp"
#include "support/array.hpp"
#include "support/generate.hpp"
#include "support/host_lapack.hpp"
#include "tandem/tandem.hpp"

namespace tandem::suite {
namespace {

namespace host = testing::host;
using testing::Array;
using testing::Form;
using testing::generate;
using testing::Kind;
using testing::Matrix;
using testing::Memory;
using testing::passes;

template <Scalar T>
using Limits = std::numeric_limits<Real<T>>;

constexpr Index n = 150;

template <Scalar T>
Matrix<T> scaled(Matrix<T> a, Real<T> factor) {
  testing::fill_with(a.view(), [&](Index i, Index j) { return a(i, j) * factor; });
  return a;
}

/// A positive definite matrix and its factors of both kinds. The Cholesky factor fills both triangles.
template <Scalar T>
struct Factored {
  explicit Factored(double cond, Real<T> scale = 1, Index order = n)
      : general(scaled(generate<T>(order, order, {Kind::geometric, Form::general, 1, cond}), scale)),
        hermitian(
            scaled(generate<T>(order, order, {Kind::geometric, Form::positive_definite, 2, cond}), scale)),
        lu(general),
        ipiv(order, 1),
        cholesky(hermitian) {
    Matrix<T> upper = hermitian;
    REQUIRE(host::getrf(lu.view(), ipiv.view()) + host::potrf(Uplo::lower, cholesky.view()) +
                host::potrf(Uplo::upper, upper.view()) ==
            0);
    for (Index j = 0; j < order; ++j) std::copy_n(&upper(0, j), j, &cholesky(0, j));
  }

  Matrix<T> general;
  Matrix<T> hermitian;
  Matrix<T> lu;
  Matrix<Index> ipiv;
  Matrix<T> cholesky;
};

/// One triangle, with NaN wherever a routine has no business.
template <Scalar T>
Matrix<T> triangle_of(const Matrix<T>& a, Uplo uplo, Diag diag = Diag::non_unit) {
  Matrix<T> part(a.rows(), a.cols(), 2);
  testing::fill_with(part.view(), [&](Index i, Index j) {
    const bool used = i == j ? diag == Diag::non_unit : (i > j) == (uplo == Uplo::lower);
    return used ? a(i, j) : testing::poison<T>();
  });
  return part;
}

/// Calls `check(result)` with what `routine(view, options)` makes of `a` on the host and on the device, which
/// must give that `info`.
template <Scalar T>
void for_each_result(const Matrix<T>& a, Index info,
                     const std::function<Info(MatrixView<T>, const Options&)>& routine,
                     const std::function<void(const Matrix<T>&)>& check) {
  for (const auto& [memory, block] : {std::pair{Memory::host, 7}, std::pair{Memory::device, 64}}) {
    INFO(testing::name(memory));
    const Array<T> array(memory, a);
    CHECK(routine(array.view(), {.block = block}).value == info);
    check(array.download());
  }
}

/// Checks getri, potri and trtri by their residuals.
template <Scalar T>
void check_inverses(const Factored<T>& f) {
  const std::span<const Index> ipiv(f.ipiv.data(), n);
  for_each_result<T>(
      f.lu, 0, [&](auto a, const auto& options) { return getri(a, ipiv, options); },
      [&](const auto& x) { CHECK(passes(testing::inverse_error<T>(f.general, x))); });
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    for_each_result<T>(
        triangle_of(f.cholesky, uplo), 0,
        [&](auto a, const auto& options) { return potri(uplo, a, options); },
        [&](const auto& x) { CHECK(passes(testing::hermitian_inverse_error<T>(uplo, f.hermitian, x))); });

    const Diag diag = uplo == Uplo::lower ? Diag::unit : Diag::non_unit;
    for_each_result<T>(
        triangle_of(f.lu, uplo, diag), 0,
        [&](auto a, const auto& options) { return trtri(uplo, diag, a, options); },
        [&](const auto& x) {
          CHECK(passes(testing::triangular_inverse_error<T>(uplo, diag, f.lu, x)));
          CHECK(testing::same_bits(x.padded(), triangle_of(x, uplo, diag).padded()));
        });
  }
}

/// As ill-conditioned as a matrix can be for Cholesky still to factor it.
template <Scalar T>
constexpr double nearly_singular = 0.01 / Limits<T>::epsilon();

/// The norms of LAPACK's test matrices that are near underflow and near overflow.
template <Scalar T>
std::array<Real<T>, 2> extreme_scales() {
  const Real<T> small = Limits<T>::min() / Limits<T>::epsilon() / 2;
  return {small, 1 / small};
}

SCALAR_TEST_CASE("inverses of ill-conditioned and badly scaled matrices have small residuals", "[hard]") {
  check_inverses(Factored<TestType>(nearly_singular<TestType>));
  for (const auto scale : extreme_scales<TestType>()) check_inverses(Factored<TestType>(2, scale));
}

SCALAR_TEST_CASE("the inverses report the first zero pivot, and leave the matrix as it was", "[hard]") {
  using T = TestType;
  Matrix<T> a = generate<T>(n, n, {.form = Form::triangular}, 2);
  a(129, 129) = a(n - 1, n - 1) = 0;
  const std::vector<Index> ipiv(n, n);
  const auto unchanged = [&](const Matrix<T>& x) { CHECK(testing::same_bits(x.padded(), a.padded())); };

  for_each_result<T>(a, 130, [&](auto x, const auto& options) { return getri(x, ipiv, options); }, unchanged);
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    for_each_result<T>(
        a, 130, [&](auto x, const auto& options) { return potri(uplo, x, options); }, unchanged);
    for_each_result<T>(
        a, 130, [&](auto x, const auto& options) { return trtri(uplo, Diag::non_unit, x, options); },
        unchanged);
    for_each_result<T>(
        a, 0, [&](auto x, const auto& options) { return trtri(uplo, Diag::unit, x, options); },
        [&](const auto& x) { CHECK(passes(testing::triangular_inverse_error<T>(uplo, Diag::unit, a, x))); });
  }
}

/// Each of gecon, pocon and trcon with each of its options, by Tandem or by the host LAPACK.
template <Scalar T>
std::vector<Real<T>> estimates(const Factored<T>& f, bool by_host) {
  std::vector<Real<T>> all;
  const auto next = [&]() -> Real<T>& { return all.emplace_back(-1); };
  const HostView<const T> lu = f.lu;
  for (const Norm norm : {Norm::one, Norm::infinity}) {
    const Real<T> anorm = testing::matrix_norm<T>(norm, f.general);
    CHECK((by_host ? host::gecon<T>(norm, lu, anorm, next()) : gecon(norm, lu, anorm, next()).value) == 0);
  }
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    const Real<T> anorm = testing::matrix_norm<T>(Norm::one, f.hermitian);
    const Matrix<T> factor = triangle_of(f.cholesky, uplo);
    CHECK((by_host ? host::pocon<T>(uplo, factor, anorm, next())
                   : pocon(uplo, factor.view(), anorm, next()).value) == 0);

    const Diag diag = uplo == Uplo::lower ? Diag::unit : Diag::non_unit;
    const Matrix<T> triangle = triangle_of(f.lu, uplo, diag);
    for (const Norm norm : {Norm::one, Norm::infinity}) {
      CHECK((by_host ? host::trcon<T>(norm, uplo, diag, triangle, next())
                     : trcon(norm, uplo, diag, triangle.view(), next()).value) == 0);
    }
  }
  return all;
}

template <Scalar T>
void check_estimates(const Factored<T>& f) {
  const auto ours = estimates(f, false);
  const auto lapacks = estimates(f, true);
  for (std::size_t k = 0; k < ours.size(); ++k) {
    INFO("estimate " << k << " of order " << f.lu.rows() << ": " << ours[k] << " against " << lapacks[k]);
    CHECK(std::abs(ours[k] / lapacks[k] - 1) < 0.001);
  }
}

SCALAR_TEST_CASE("condition estimates are the host LAPACK's, up to rounding", "[hard]") {
  using T = TestType;
  for (const Index order : {1, 2, 9, 40}) check_estimates(Factored<T>(10, 1, order));
  check_estimates(Factored<T>(nearly_singular<T>));
  for (const auto scale : extreme_scales<T>()) check_estimates(Factored<T>(2, scale));
}

SCALAR_TEST_CASE("a zero pivot or an overflow gives a condition estimate of zero, and NaN in factors shows",
                 "[hard]") {
  using T = TestType;
  const Matrix<T> sound = generate<T>(n, n, {.form = Form::triangular});
  for (const Real<T> pivot : {Real<T>{0}, Limits<T>::denorm_min(), Limits<T>::quiet_NaN()}) {
    INFO(pivot);
    Matrix<T> a = sound;
    a(129, 129) = pivot;
    const HostView<const T> view = a;
    std::array<Real<T>, 3> rcond{-1, -1, -1};
    CHECK(gecon(Norm::one, view, 1, rcond[0]).value == (std::isnan(pivot) ? 1 : 0));
    CHECK(pocon(Uplo::lower, view, 1, rcond[1]).ok());
    CHECK(trcon(Norm::infinity, Uplo::upper, Diag::non_unit, view, rcond[2]).ok());
    for (const Real<T> of_factors : {rcond[0], rcond[1]})
      CHECK((std::isnan(pivot) ? std::isnan(of_factors) : of_factors == 0));
    CHECK(rcond[2] == 0);
  }
}

SCALAR_TEST_CASE("gecon survives an overflow between L and U", "[hard]") {
  using T = TestType;
  using R = Real<T>;
  // L^-1 has g^2 in its corner, which overflows, and the pivot g^1.5 brings it back to g^0.5.
  const R g = std::ldexp(R{1}, Limits<T>::max_exponent / 2 + 4);
  Matrix<T> lu(3, 3);
  testing::fill_with(lu.view(), [&](Index i, Index j) { return T(i == j ? 1 : (i == j + 1 ? g : 0)); });
  lu(2, 2) = g * std::sqrt(g);
  const HostView<const T> view = lu;

  R rcond = -1;
  CHECK(gecon(Norm::one, view, 1, rcond).ok());
  CHECK(std::abs(rcond * g - 1) < 0.001);
}

}  // namespace
}  // namespace tandem::suite
