#include "checks/residual.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "checks/operator.hpp"
#include "checks/probe.hpp"
#include "support/host_lapack.hpp"

namespace tandem::testing {
namespace {

template <Scalar T>
double column_norm(HostView<const T> a, Index j) {
  double sum = 0;
  for (Index i = 0; i < a.rows(); ++i) sum += abs1(a(i, j));
  return sum;
}

/// Row i of left * right should be row source[i] of a.
template <Scalar T>
double product_error(const Operator<T>& a, const std::vector<Index>& source, const Operator<T>& left,
                     const Operator<T>& right, Method method) {
  using W = Wide<T>;
  if (probes(method, a.rows(), a.cols(), left.cols())) {
    // LAPACK's n |A| eps would hide a whole wrong row of a large matrix in single precision.
    const Samples<T> x = random_probe<T>(a.cols());
    const Samples<T> expected = a * x;
    const Samples<T> found = left * (right * x);
    // The second term is for the rounding in these products themselves.
    const double tolerance = 2 * growth(left.cols()) * eps<T> + 16 * growth(a.cols()) * eps<W>;
    double error = 0;
    for (Index i = 0; i < a.rows(); ++i) {
      const Sample<W>& wanted = expected[source[i]];
      const double scale = std::sqrt(wanted.squares) + std::sqrt(found[i].squares);
      error = worse(error, ratio(std::abs(wanted.value - found[i].value), scale, tolerance));
    }
    return error;
  }
  const Matrix<W> whole = a.dense();
  Matrix<W> residual(a.rows(), a.cols());
  fill_with(residual.view(), [&](Index i, Index j) { return whole(source[i], j); });
  host::gemm(Op::none, Op::none, -1, left.dense(), right.dense(), 1, residual.view());
  return ratio(one_norm(Operator<W>::general(residual)), one_norm(a), static_cast<double>(a.cols()) * eps<T>);
}

template <Scalar T>
double system_error(const Operator<T>& a, HostView<const T> x, HostView<const T> b, Method method) {
  using W = Wide<T>;
  require_shape(x, a.cols(), b.cols());
  require_shape(b, a.rows(), x.cols());
  if (x.empty()) return 0;
  const double norm = one_norm(a);
  const auto scaled = [&](double residual, double solution) {
    return ratio(ratio(residual, norm, 1), solution, growth(a.cols()) * eps<T>);
  };

  if (probes(method, a.rows(), a.cols(), x.cols())) {
    const Samples<T> weights = random_probe<T>(x.cols());
    const Samples<T> combined = Operator<T>::general(x) * weights;
    const Samples<T> expected = Operator<T>::general(b) * weights;
    const Samples<T> found = a * combined;
    double residual = 0;
    double solution = 0;
    for (Index i = 0; i < a.rows(); ++i) residual += std::abs(expected[i].value - found[i].value);
    for (const Sample<W>& entry : combined) solution += std::sqrt(entry.squares);
    return scaled(residual, solution);
  }
  Matrix<W> residual = Operator<T>::general(b).dense();
  host::gemm(Op::none, Op::none, -1, a.dense(), Operator<T>::general(x).dense(), 1, residual.view());
  double error = 0;
  for (Index j = 0; j < x.cols(); ++j)
    error = worse(error, scaled(column_norm<W>(residual, j), column_norm(x, j)));
  return error;
}

std::vector<Index> identity_permutation(Index n) {
  std::vector<Index> rows(n);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace

template <Scalar T>
double lu_error(Input<T> a, Input<T> factors, HostView<const Index> ipiv, Method method) {
  require_shape(factors, a.rows(), a.cols());
  if (a.empty()) return 0;
  const Range pivots{0, std::min(a.rows(), a.cols())};
  ipiv = ipiv.row_block(pivots);

  std::vector<Index> source = identity_permutation(a.rows());
  for (Index i = 0; i < pivots.end; ++i) {
    if (ipiv(i, 0) <= i || ipiv(i, 0) > a.rows()) return std::numeric_limits<double>::infinity();
    std::swap(source[i], source[ipiv(i, 0) - 1]);
  }
  const auto l = Operator<T>::triangular(factors.col_block(pivots), Uplo::lower, Op::none, Diag::unit);
  const auto u = Operator<T>::triangular(factors.row_block(pivots), Uplo::upper, Op::none, Diag::non_unit);
  return product_error(Operator<T>::general(a), source, l, u, method);
}

namespace {

/// Of a Hermitian A against op(F) op(F)^H, where F is the triangle `uplo` of `factor`.
template <Scalar T>
double triangle_product_error(Uplo uplo, bool adjoint_first, Input<T> a, Input<T> factor, Method method) {
  require_shape(a, factor.rows(), factor.rows());
  require_shape(factor, a.rows(), a.rows());
  if (a.empty()) return 0;
  auto left = Operator<T>::triangular(factor, uplo, Op::none, Diag::non_unit);
  auto right = Operator<T>::triangular(factor, uplo, Op::adjoint, Diag::non_unit);
  if (adjoint_first) std::swap(left, right);
  return product_error(Operator<T>::hermitian(a, uplo), identity_permutation(a.rows()), left, right, method);
}

}  // namespace

template <Scalar T>
double cholesky_error(Uplo uplo, Input<T> a, Input<T> factor, Method method) {
  return triangle_product_error<T>(uplo, uplo == Uplo::upper, a, factor, method);
}

template <Scalar T>
double lauum_error(Uplo uplo, Input<T> factor, Input<T> product, Method method) {
  return triangle_product_error<T>(uplo, uplo == Uplo::lower, product, factor, method);
}

template <Scalar T>
double solve_error(Op trans, Input<T> a, Input<T> x, Input<T> b, Method method) {
  return system_error(Operator<T>::general(a, trans), x, b, method);
}

template <Scalar T>
double hermitian_solve_error(Uplo uplo, Input<T> a, Input<T> x, Input<T> b, Method method) {
  return system_error(Operator<T>::hermitian(a, uplo), x, b, method);
}

template <Scalar T>
double triangular_solve_error(Uplo uplo, Op trans, Diag diag, Input<T> a, Input<T> x, Input<T> b,
                              Method method) {
  return system_error(Operator<T>::triangular(a, uplo, trans, diag), x, b, method);
}

template <Scalar T>
double largest(Input<T> a) {
  double result = 0;
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      result = worse(worse(result, std::abs(std::real(a(i, j)))), std::abs(std::imag(a(i, j))));
    }
  }
  return result;
}

template <Scalar T>
double distance(Input<T> found, Input<T> expected) {
  require_shape(found, expected.rows(), expected.cols());
  Matrix<T> difference(found.rows(), found.cols());
  fill_with(difference.view(), [&](Index i, Index j) { return found(i, j) - expected(i, j); });
  const double rounding = 4 * growth(std::max(found.rows(), found.cols())) * eps<T>;
  return ratio(largest<T>(difference), largest<T>(expected), rounding);
}

#define INSTANTIATE(T)                                                                  \
  template double largest<T>(Input<T>);                                                 \
  template double distance<T>(Input<T>, Input<T>);                                      \
  template double lu_error<T>(Input<T>, Input<T>, HostView<const Index>, Method);       \
  template double cholesky_error<T>(Uplo, Input<T>, Input<T>, Method);                  \
  template double lauum_error<T>(Uplo, Input<T>, Input<T>, Method);                     \
  template double solve_error<T>(Op, Input<T>, Input<T>, Input<T>, Method);             \
  template double hermitian_solve_error<T>(Uplo, Input<T>, Input<T>, Input<T>, Method); \
  template double triangular_solve_error<T>(Uplo, Op, Diag, Input<T>, Input<T>, Input<T>, Method);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::testing
