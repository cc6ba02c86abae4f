// The CPU's methods for problems beyond LAPACK's integers, at sizes that a test can afford.
#include "cpu/by_steps.hpp"

#include <cmath>
#include <limits>

#include "catch.hpp"
#include "checks/eigen_error.hpp"
#include "checks/svd_error.hpp"
#include "support/generate.hpp"
#include "support/host_lapack.hpp"

namespace tandem::suite {
namespace {

using cpu::BidiagonalMethod;
using testing::Matrix;
using testing::passes;
using enum SingularVectors;

template <Scalar T>
void check_svd(BidiagonalMethod method, SingularVectors jobu, SingularVectors jobvt, const Matrix<T>& a,
               int exponent = 0) {
  const Index m = a.rows(), n = a.cols(), k = std::min(m, n);
  const auto count = [k](SingularVectors job, Index order) {
    return job == all ? order : job == thin ? k : 0;
  };
  Matrix<T> spent(m, n, 2), u(m, count(jobu, m), 2), vt(count(jobvt, n), n, 2);
  Matrix<Real<T>> s(k, 1);
  testing::fill_with(spent.view(),
                     [&](Index i, Index j) { return a(i, j) * std::ldexp(Real<T>{1}, exponent); });

  INFO(m << " x " << n << ", " << char(jobu) << char(jobvt) << ", method " << int(method) << ", 2^"
         << exponent);
  REQUIRE(cpu::svd_by_steps<T>(method, jobu, jobvt, spent.view(), s.view(), u.view(), vt.view()).ok());
  for (Index i = 0; i < k; ++i) s(i) = std::ldexp(s(i), -exponent);
  CHECK(passes(testing::svd_error<T>(a, s, jobu == overwrite ? spent.view().col_block({0, k}) : u.view(),
                                     jobvt == overwrite ? spent.view().row_block({0, k}) : vt.view())));
  CHECK((spent.padding_intact() && u.padding_intact() && vt.padding_intact()));
}

SCALAR_TEST_CASE("the SVD by steps serves every shape and job", "[by steps]") {
  for (const auto method : {BidiagonalMethod::divide_and_conquer, BidiagonalMethod::qr_iteration}) {
    for (const auto& [m, n] : {std::pair{60, 60}, {90, 40}, {40, 90}, {7, 1}, {1, 7}}) {
      const Matrix<TestType> a = testing::generate<TestType>(m, n);
      for (const SingularVectors jobu : {none, thin, overwrite, all}) {
        for (const SingularVectors jobvt : {none, thin, overwrite, all}) {
          if (jobu != overwrite || jobvt != overwrite) check_svd(method, jobu, jobvt, a);
        }
      }
      using Limits = std::numeric_limits<Real<TestType>>;
      for (const int exponent : {Limits::min_exponent + 4, Limits::max_exponent - 5})
        check_svd(method, thin, thin, a, exponent);
    }
  }
}

SCALAR_TEST_CASE("stedc by steps gives the vectors of T, or of the matrix that was reduced", "[by steps]") {
  using T = TestType;
  constexpr Index n = 61;
  const Matrix<T> a = testing::generate<T>(n, n, {.form = testing::Form::hermitian}, 2);
  Matrix<T> q = a, tau(n - 1, 1), t(n, n);
  Matrix<Real<T>> d(n, 1), e(n - 1, 1);
  REQUIRE(testing::host::hetrd(Uplo::lower, q.view(), d.view(), e.view(), tau.view()) == 0);
  REQUIRE(testing::host::ungtr(Uplo::lower, q.view(), tau) == 0);
  testing::fill_hermitian(t.view(), [&](Index i, Index j) {
    return T(i == j ? d(j) : i == j + 1 ? e(j) : 0);
  });

  for (const Basis basis : {Basis::identity, Basis::given}) {
    Matrix<T> z = q;
    Matrix<Real<T>> w = d, spent = e;
    REQUIRE(cpu::stedc_by_steps<T>(basis, w.view(), spent.view(), z.view()).ok());
    CHECK(passes(testing::eigenpairs_error<T>({.a = basis == Basis::given ? a : t}, w, z)));
    CHECK(z.padding_intact());
  }
}

}  // namespace
}  // namespace tandem::suite
