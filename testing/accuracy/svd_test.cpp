// The SVD, least squares and QR.
#include <cmath>

#include "accuracy/matrices.hpp"
#include "accuracy/rule.hpp"
#include "accuracy/spectra.hpp"
#include "suite/catch.hpp"
#include "support/generate.hpp"
#include "support/host_lapack.hpp"
#include "tandem/tandem.hpp"

namespace tandem::accuracy {
namespace {

namespace host = testing::host;

constexpr Index n = 28;

template <Scalar T>
Matrix<T> adjoint_of(const Matrix<T>& a) {
  return rounded<T>(exact::adjoint(widened(a)));
}

/// Of the values and both sides' vectors. A `wide` problem is that of A's adjoint. The rule compares with
/// LAPACK, but a device must keep the digits in any order.
template <Scalar T>
std::string breach_of_gesvd(const Matrix<T>& a, const Spectrum<Exact<T>>& exact, SingularVectors job,
                            bool wide) {
  const auto error_with = [&](auto solve) {
    Matrix<T> x = wide ? adjoint_of(a) : a;
    Matrix<T> u(x.rows(), a.cols()), vt(a.cols(), x.cols());
    Matrix<Real<T>> s(a.cols(), 1);
    REQUIRE(solve(x.view(), s, u.view(), vt.view()) == 0);
    if (job == SingularVectors::none) return worst_error(s, exact.values);
    return std::max({worst_error(s, exact.values),
                     worst_direction(u, wide ? exact.vectors : exact.left, exact.values),
                     worst_direction(adjoint_of(vt), wide ? exact.left : exact.vectors, exact.values)});
  };
  const auto ours = [&] {
    return error_with(
        [&](auto x, auto& s, auto u, auto vt) { return gesvd(job, job, x, span_of(s), u, vt).value; });
  };
  const auto lapack = [&](auto x, auto& s, auto u, auto vt) {
    return host::gesvd(job, job, x, s.view(), u, vt);
  };
  return breach_on_any_path<T>(a.cols(), ours, on_cpu() ? error_with(lapack) : 0);
}

std::vector<Recipe> scaled_recipes(const std::vector<Core>& cores, const std::vector<double>& strengths) {
  return recipes(cores, {Scaled::rows, Scaled::columns, Scaled::variables, Scaled::diagonal}, strengths);
}

}  // namespace

SCALAR_TEST_CASE("gesvd keeps small singular values and their vectors", "[svd]") {
  using T = TestType;
  const Index m = n + GENERATE(0, 4, 56);
  const std::vector square{Core::dominant, Core::triangular, Core::block_triangular, Core::definite};
  for (const Recipe& recipe :
       sample(scaled_recipes(m == n ? square : std::vector{Core::random}, {0.2, 1}), 16, m)) {
    const Matrix<T> a = make<T>(recipe, m, n);
    INFO(recipe << ", " << m << " rows");
    CHECK_THAT(breach_of_gesvd(a, exact::singular_triples(widened(a)),
                               recipe.seed % 3 == 0 ? SingularVectors::none : SingularVectors::thin,
                               m > n && recipe.seed / 4 % 2 == 0),
               is_empty());
  }
}

SCALAR_TEST_CASE("gesvd finds the tiny singular value that a bidiagonal matrix of ones and twos hides",
                 "[svd]") {
  using T = TestType;
  constexpr Index order = 110;
  const Index m = order + GENERATE(0, 40);
  Matrix<T> a = tabulate(m, order, [](Index i, Index j) { return T(j == i ? 1 : j == i + 1 ? 2 : 0); });
  Matrix<Real<T>> s(order, 1);
  REQUIRE(gesvd(SingularVectors::none, SingularVectors::none, a.view(), span_of(s), {}, {}).ok());
  // Its inverse is nearly of rank one, with the norm 2^n 2 / 3.
  CHECK(std::abs(std::ldexp(s(order - 1), order) / 1.5 - 1) <
        order * std::numeric_limits<Real<T>>::epsilon());
}

SCALAR_TEST_CASE("least squares keeps the digits of light rows and small columns", "[svd][qr]") {
  using T = TestType;
  const bool by_svd = GENERATE(false, true);
  const Index m = n * GENERATE(1, 2);
  for (const Recipe& recipe :
       sample(scaled_recipes({m == n ? Core::dominant : Core::random}, {0.4}), 12, m)) {
    const Matrix<T> a = make<T>(recipe, m, n);
    const std::vector<double> rows = row_units<T>(recipe, m), cols = column_units<T>(recipe, n);
    const Matrix<T> noise = testing::generate<T>(m, 1, {.seed = recipe.seed});
    const auto b = tabulate(m, 1, [&](Index i, Index) { return noise(i) * static_cast<Real<T>>(rows[i]); });

    // [I A; A^H 0] [r; x] = [b; 0], with the least row's unit in the place of I.
    const auto wide_a = widened(a);
    const Long unit = std::ranges::min(rows);
    const auto augmented = tabulate(m + n, m + n, [&](Index i, Index j) {
      if (i < m) return j < m ? Exact<T>(i == j ? unit : 0) : wide_a(i, j - m);
      return j < m ? conjugate(wide_a(j, i - m)) : Exact<T>(0);
    });
    const auto both = exact::solve(
        augmented, tabulate(m + n, 1, [&](Index i, Index) { return Exact<T>(i < m ? b(i) : T(0)); }));
    const Matrix<Exact<T>> exact(both.view().row_block({m, m + n}));
    Long size = 0;
    for (Index i = 0; i < n; ++i) size = std::max(size, std::abs(exact(i)) * cols[i]);

    const auto error_with = [&](auto solve) {
      Matrix<T> spent = a, x = b;
      Matrix<Real<T>> s(n, 1);
      Index rank = 0;
      REQUIRE(solve(spent.view(), x.view(), s, rank) == 0);
      return worst_error(x, exact, tabulate(n, 1, [&](Index i, Index) { return size / cols[i]; }));
    };
    const auto ours = [&] {
      return error_with([&](auto x, auto y, auto& s, Index& rank) {
        return (by_svd ? gelsd(x, y, span_of(s), -1, rank) : gels(Op::none, x, y)).value;
      });
    };
    const auto lapack = [&](auto x, auto y, auto& s, Index& rank) {
      return by_svd ? host::gelsd<T>(x, y, s.view(), -1, rank) : host::gels(Op::none, x, y);
    };
    INFO(recipe << ", " << m << " rows" << (by_svd ? ", gelsd" : ", gels"));
    // A device must do as well in any order as LAPACK does in the best.
    const double at_best = on_cpu() ? HUGE_VAL : 10 * n * std::numeric_limits<Real<T>>::epsilon();
    const double allowed = std::min(error_with(lapack), at_best);
    CHECK_THAT(breach_on_any_path<T>(n, ours, allowed), is_empty());
    if (by_svd) continue;

    const double in_a_batch = error_with([](auto x, auto y, auto&, Index&) {
      Index info = -1;
      REQUIRE(gels_batched(Op::none, x, 0, y, 0, std::span(&info, 1)).ok());
      return info;
    });
    CHECK_THAT(breach<T>(n, in_a_batch, allowed), is_empty());
  }
}

// A tall panel takes Cholesky-QR on a GPU.
SCALAR_TEST_CASE("geqrf and gebrd keep small singular values when the large lines come first", "[svd][qr]") {
  using T = TestType;
  constexpr Index cols = 20;
  const bool bidiagonal = GENERATE(false, true);
  const Index m = GENERATE(40, 2100);
  for (const Scaled scaled : {Scaled::rows, Scaled::columns, Scaled::variables}) {
    const Recipe recipe{Core::random, Units::graded, scaled, Order::first, 0.7};
    // All rows beyond the square have the least unit.
    const Matrix<T> square = make<T>(recipe, cols), rest = testing::generate<T>(m, cols, {.seed = 2});
    const std::vector<double> rows = row_units<T>(recipe, cols), units = column_units<T>(recipe, cols);
    const auto a = tabulate(m, cols, [&](Index i, Index j) {
      return i < cols ? square(i, j) : rest(i, j) * static_cast<Real<T>>(rows.back() * units[j]);
    });
    const Matrix<Long> exact = exact::singular_triples(widened(a)).values;
    const auto error_with = [&](auto reduce) {
      Matrix<T> x = a, tauq(cols, 1), taup(cols, 1);
      Matrix<Real<T>> d(cols, 1), e(cols - 1, 1);
      REQUIRE(reduce(x.view(), d, e, tauq, taup) == 0);
      const auto r = tabulate(cols, cols, [&](Index i, Index j) {
        return i <= j && (!bidiagonal || j <= i + 1) ? x(i, j) : T(0);
      });
      return worst_error(rounded<Real<T>>(exact::singular_triples(widened(r)).values), exact);
    };
    const auto ours = [&] {
      return error_with([&](auto x, auto& d, auto& e, auto& tauq, auto& taup) {
        return (bidiagonal ? gebrd(x, span_of(d), span_of(e), span_of(tauq), span_of(taup))
                           : geqrf(x, span_of(tauq)))
            .value;
      });
    };
    const double lapack = error_with([&](auto x, auto& d, auto& e, auto& tauq, auto& taup) {
      return bidiagonal ? host::gebrd(x, d.view(), e.view(), tauq.view(), taup.view())
                        : host::geqrf(x, tauq.view());
    });
    INFO(recipe << ", " << m << " rows" << (bidiagonal ? ", gebrd" : ", geqrf"));
    CHECK_THAT(breach_on_any_path<T>(cols, ours, lapack), is_empty());
  }
}

}  // namespace tandem::accuracy
