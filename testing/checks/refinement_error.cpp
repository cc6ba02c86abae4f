#include "checks/refinement_error.hpp"

#include "checks/probe.hpp"

namespace tandem::testing {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64);

template <Scalar T>
using Extended = std::conditional_t<is_complex<T>, std::complex<long double>, long double>;

double scale_at(const std::vector<double>& scales, Index i) { return scales.empty() ? 1 : scales[i]; }

template <Scalar T>
double unscaled_norm(const Operator<T>& a, const Scales& scales) {
  std::vector<double> weights(a.cols());
  for (Index j = 0; j < a.cols(); ++j) weights[j] = 1 / scale_at(scales.cols, j);
  const auto sums = a.apply(weights, [](T entry, double weight) { return std::abs(entry) * weight; });
  double norm = 0;
  for (Index i = 0; i < a.rows(); ++i) norm = worse(norm, sums[i] / scale_at(scales.rows, i));
  return norm;
}

}  // namespace

template <Scalar T>
double backward_error(const Operator<T>& a, Input<T> x, Input<T> b, const Scales& scales) {
  using E = Extended<T>;
  require_shape(x, a.cols(), b.cols());
  require_shape(b, a.rows(), x.cols());
  if (x.empty()) return 0;
  const double norm = unscaled_norm(a, scales);
  double error = 0;
  for (Index j = 0; j < x.cols(); ++j) {
    const std::vector<E> column(&x(0, j), &x(0, j) + x.rows());
    const std::vector<E> product =
        a.apply(column, [](T entry, const E& factor) { return E(entry) * factor; });
    double residual = 0;
    double solution = 0;
    for (Index i = 0; i < b.rows(); ++i) {
      residual = worse(residual, abs1(static_cast<T>(E(b(i, j)) - product[i])) / scale_at(scales.rows, i));
    }
    for (Index i = 0; i < x.rows(); ++i) solution = worse(solution, abs1(x(i, j)) * scale_at(scales.cols, i));
    error = worse(error, ratio(ratio(residual, norm, 1), solution, 1));
  }
  return error;
}

template <Scalar T>
double refinement_error(const Operator<T>& a, Input<T> x, Input<T> b, const Scales& scales) {
  constexpr Index least_order = 16;
  const double limit = std::sqrt(static_cast<double>(std::max(a.cols(), least_order))) * eps<T>;
  return error_threshold * backward_error(a, x, b, scales) / limit;
}

#define INSTANTIATE(T)                                                                   \
  template double backward_error(const Operator<T>&, Input<T>, Input<T>, const Scales&); \
  template double refinement_error(const Operator<T>&, Input<T>, Input<T>, const Scales&);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)

}  // namespace tandem::testing
