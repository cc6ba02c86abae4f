#include "checks/inverse_error.hpp"

#include <cmath>
#include <limits>
#include <vector>

#include "checks/columns.hpp"
#include "checks/probe.hpp"
#include "support/host_lapack.hpp"

namespace tandem::testing {
namespace {

/// The largest row of left * right - I, against the largest root sum of squares of the terms in a row.
template <Scalar T>
double identity_defect(const Operator<T>& left, const Operator<T>& right, Method method) {
  using W = Wide<T>;
  const Index n = left.rows();
  const double left_scale = normalizer(one_norm(left));
  const double right_scale = normalizer(one_norm(right));
  const double scale = left_scale * right_scale;
  const Samples<T> x = random_probe<T>(n);
  const Samples<T> found = scaled_product(left_scale, left, scaled_product(right_scale, right, x));
  double terms = 0;
  for (const Sample<W>& row : found) terms = worse(terms, std::sqrt(row.squares));

  if (probes(method, n, n, n)) {
    return ratio(worst_of(n, 1, [&](Index i) { return std::abs(found[i].value - scale * x[i].value); }),
                 terms, 1);
  }
  Matrix<W> residual(n, n);  // transposed, so that its rows are columns
  fill_with(residual.view(), [](Index i, Index j) { return i == j ? 1 : 0; });
  host::gemm(Op::transpose, Op::transpose, 1, right.dense(), left.dense(), -1, residual.view());
  return ratio(worst_of(n, n, [&](Index i) { return scale * length(residual.view(), i); }), terms, 1);
}

/// `amplification` is how many roundings the method's backward error amounts to.
template <Scalar T>
double either_side_error(const Operator<T>& a, const Operator<T>& inverse, double amplification,
                         Method method) {
  require_shape(a, inverse.rows(), inverse.rows());
  require_shape(inverse, a.rows(), a.rows());
  if (a.rows() == 0) return 0;
  // The second term is for the rounding in the check's own products.
  const double tolerance = amplification * eps<T> + 8 * growth(a.rows()) * eps<Wide<T>>;
  const double from_left = identity_defect(inverse, a, method) / tolerance;
  return from_left < 1 ? from_left : std::min(from_left, identity_defect(a, inverse, method) / tolerance);
}

}  // namespace

template <Scalar T>
double inverse_error(Input<T> a, Input<T> inverse, Method method) {
  return either_side_error(Operator<T>::general(a), Operator<T>::general(inverse),
                           4 * std::pow(growth(a.rows()), 3), method);
}

template <Scalar T>
double hermitian_inverse_error(Uplo uplo, Input<T> a, Input<T> inverse, Method method) {
  return either_side_error(Operator<T>::hermitian(a, uplo), Operator<T>::hermitian(inverse, uplo),
                           4 * growth(a.rows()), method);
}

template <Scalar T>
double triangular_inverse_error(Uplo uplo, Diag diag, Input<T> a, Input<T> inverse, Method method) {
  return either_side_error(Operator<T>::triangular(a, uplo, Op::none, diag),
                           Operator<T>::triangular(inverse, uplo, Op::none, diag), 4 * growth(a.rows()),
                           method);
}

template <Scalar T>
double rcond_error(double rcond, double reference) {
  if (!(rcond >= 0 && reference >= 0)) return std::numeric_limits<double>::quiet_NaN();
  const double quotient = std::max(rcond, squared(eps<T>)) / std::max(reference, squared(eps<T>));
  return error_threshold * (std::max(quotient, 1 / quotient) - 1);
}

template <Scalar T>
Real<T> matrix_norm(Norm norm, Input<T> a) {
  const auto summed = Operator<T>::general(a, norm == Norm::one ? Op::transpose : Op::none);
  const auto sums =
      summed.apply(std::vector<double>(summed.cols()), [](Wide<T> entry, double) { return std::abs(entry); });
  return static_cast<Real<T>>(std::accumulate(sums.begin(), sums.end(), 0.0, worse));
}

#define INSTANTIATE(T)                                                                 \
  template double inverse_error<T>(Input<T>, Input<T>, Method);                        \
  template double hermitian_inverse_error<T>(Uplo, Input<T>, Input<T>, Method);        \
  template double triangular_inverse_error<T>(Uplo, Diag, Input<T>, Input<T>, Method); \
  template double rcond_error<T>(double, double);                                      \
  template Real<T> matrix_norm<T>(Norm, Input<T>);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::testing
