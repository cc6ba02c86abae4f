// Everything is reduced to the QR form, from the left: the LQ factors of A are the adjoint of the QR factors
// of A^H, with the same tau.
#include "checks/qr_error.hpp"

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "checks/columns.hpp"
#include "checks/probe.hpp"
#include "checks/reflectors.hpp"
#include "support/host_lapack.hpp"

namespace tandem::testing {
namespace {

constexpr Op reversed(Op op) { return op == Op::none ? Op::adjoint : Op::none; }

enum class Part : std::uint8_t { whole, upper };

/// The worst column of `product` - op(Q) B. The probe multiplies from the left, which keeps the columns
/// apart.
template <Scalar T>
double reflection_error(Reflectors<T> q, Op op, HostView<const T> b, Part part, HostView<const T> product,
                        Method method) {
  using W = Wide<T>;
  const Index m = product.rows();
  const Index n = product.cols();
  const Index k = q.tau.rows();
  require_shape(b, m, n);
  if (product.empty()) return 0;
  if (q.v.rows() != m || q.v.cols() < k || k > m)
    throw std::invalid_argument("residual: reflectors do not fit");
  const auto rows_of_b = [&](Index j) { return part == Part::upper ? std::min(j + 1, m) : m; };
  // Below the normal range, rounding errors no longer shrink with the numbers.
  const auto size = [&](Index j) { return length(product, j) + std::numeric_limits<Real<T>>::min(); };

  if (probes(method, m, std::max(n, k), std::min(n, k))) {
    std::vector<double> weights(m);
    for (Index i = 0; i < m; ++i) weights[i] = probe_weight(i);
    std::vector<W> reflected(weights.begin(), weights.end());
    q.apply(reversed(op), reflected.data());
    const double tolerance = allowance<T>(m, k);
    return worst_of(n, m, [&](Index j) {
      const double norm = size(j);
      const double scale = normalizer(norm);
      const W found = sum_over({0, m}, [&](Index i) { return weights[i] * (W(product(i, j)) * scale); });
      const W expected = sum_over({0, rows_of_b(j)},
                                  [&](Index i) { return conjugate(reflected[i]) * (W(b(i, j)) * scale); });
      return ratio(std::abs(found - expected), norm * scale, tolerance);
    });
  }
  std::vector<double> scales(n);
  for (Index j = 0; j < n; ++j) scales[j] = normalizer(size(j));
  Matrix<W> residual(m, n);
  fill_with(residual.view(),
            [&](Index i, Index j) { return i < rows_of_b(j) ? W(b(i, j)) * scales[j] : W(0); });
  host::unmqr(Side::left, op, widened(q.v.col_block({0, k})), widened(q.tau), residual.view());
  fill_with(residual.view(), [&](Index i, Index j) { return residual(i, j) - W(product(i, j)) * scales[j]; });
  return worst_of(n, m, [&](Index j) {
    return ratio(length(residual.view(), j), size(j) * scales[j], allowance<T>(m, k));
  });
}

/// Divides each column by its length, and returns the lengths. A zero column counts as 1.
template <Scalar W>
std::vector<double> normalize_columns(HostView<W> a) {
  std::vector<double> lengths(a.cols());
  parallel_for(a.cols(), a.rows(), [&](Range cols) {
    for (Index j = cols.begin; j < cols.end; ++j) {
      const double norm = length(a, j);
      lengths[j] = norm == 0 ? 1 : norm;
      for (Index i = 0; i < a.rows(); ++i) a(i, j) /= lengths[j];
    }
  });
  return lengths;
}

template <Scalar W>
double largest_in_column(const Matrix<W>& a, Index j) {
  double largest = 0;
  for (Index i = 0; i < a.rows(); ++i) largest = worse(largest, std::abs(a(i, j)));
  return largest;
}

/// b - op(G) x
template <Scalar W>
Matrix<W> residual_of(Op op, const Matrix<W>& g, const Matrix<W>& x, Matrix<W> b) {
  host::gemm(op, Op::none, -1, g, x, 1, b.view());
  return b;
}

// In the next three, G is tall and its columns have length 1. The results are relative errors.

template <Scalar W>
double least_squares_defect(const Matrix<W>& g, const Matrix<W>& x, const Matrix<W>& b) {
  const Matrix<W> residual = residual_of(Op::none, g, x, b);
  Matrix<W> gradient(g.cols(), b.cols());
  host::gemm(Op::adjoint, Op::none, 1, g, residual, 0, gradient.view());
  return worst_of(b.cols(), g.rows(), [&](Index j) {
    const double defect = g.rows() == g.cols() ? length(residual.view(), j) : largest_in_column(gradient, j);
    return ratio(defect, length(x.view(), j) + length(b.view(), j), 1);
  });
}

template <Scalar W>
double constraint_defect(const Matrix<W>& g, const Matrix<W>& x, const Matrix<W>& b) {
  const Matrix<W> residual = residual_of(Op::adjoint, g, x, b);
  return worst_of(b.cols(), g.rows(),
                  [&](Index j) { return ratio(largest_in_column(residual, j), length(x.view(), j), 1); });
}

/// |x - G y| / (|x| + |y|), for the best y that the seminormal equations give with refinement.
template <Scalar W>
double span_defect(const Matrix<W>& g, const Matrix<W>& r, const Matrix<W>& x) {
  constexpr int steps = 3;
  Matrix<W> y(g.cols(), x.cols());
  fill(y.view(), 0);
  Matrix<W> outside = x;
  Matrix<W> change = y;
  std::vector<double> best(x.cols(), 1);
  for (int step = 0; step < steps; ++step) {
    host::gemm(Op::adjoint, Op::none, 1, g, outside, 0, change.view());
    host::trtrs(Uplo::upper, Op::adjoint, Diag::non_unit, r, change.view());
    host::trtrs(Uplo::upper, Op::none, Diag::non_unit, r, change.view());
    fill_with(y.view(), [&](Index i, Index j) { return y(i, j) + change(i, j); });
    outside = residual_of(Op::none, g, y, x);
    for (Index j = 0; j < x.cols(); ++j) {
      best[j] =
          std::min(best[j], ratio(length(outside.view(), j), length(x.view(), j) + length(y.view(), j), 1));
    }
  }
  return std::accumulate(best.begin(), best.end(), 0.0, worse);
}

template <Scalar W>
Matrix<W> combine_columns(const Matrix<W>& a, const Matrix<W>& weights) {
  Matrix<W> sum(a.rows(), 1);
  host::gemm(Op::none, Op::none, 1, a, weights, 0, sum.view());
  return sum;
}

/// The worst entry of (A^H A - R^H R) x, as if the columns of A had length 1.
template <Scalar T>
double gram_error(HostView<const T> a, HostView<const T> r) {
  using W = Wide<T>;
  std::vector<double> lengths(a.cols());
  std::vector<W> x(a.cols());
  parallel_for(a.cols(), a.rows(), [&](Range cols) {
    for (Index j = cols.begin; j < cols.end; ++j) {
      lengths[j] = length(a, j);
      x[j] = lengths[j] == 0 ? 0 : probe_weight(j) / lengths[j];
    }
  });
  const std::vector<W> ax = Operator<T>::general(a).apply(x, std::multiplies<W>());
  const std::vector<W> rx =
      Operator<T>::triangular(r, Uplo::upper, Op::none, Diag::non_unit).apply(x, std::multiplies<W>());
  const double size =
      length(HostView<const W>(ax.data(), a.rows(), 1), 0) + std::sqrt(static_cast<double>(a.cols()));
  return worst_of(a.cols(), a.rows(), [&](Index j) {
    const W expected = sum_over({0, a.rows()}, [&](Index i) { return W(conjugate(a(i, j))) * ax[i]; });
    const W found = sum_over({0, j + 1}, [&](Index i) { return W(conjugate(r(i, j))) * rx[i]; });
    return ratio(std::abs(found - expected), lengths[j] * size, allowance<T>(a.rows(), a.cols()));
  });
}

}  // namespace

template <Scalar T>
double qr_error(Input<T> a, Input<T> factors, Input<T> tau, Method method) {
  require_shape(factors, a.rows(), a.cols());
  if (a.empty()) return 0;
  const Reflectors<T> q{factors, tau.row_block({0, std::min(a.rows(), a.cols())})};
  for (Index j = 0; j < q.tau.rows(); ++j) {
    if (std::imag(factors(j, j)) != 0) return std::numeric_limits<double>::infinity();
  }
  return worse(q.unitarity_error(), reflection_error(q, Op::none, factors, Part::upper, a, method));
}

template <Scalar T>
double lq_error(Input<T> a, Input<T> factors, Input<T> tau, Method method) {
  return qr_error<T>(adjoint_of(a), adjoint_of(factors), tau, method);
}

template <Scalar T>
double ungqr_error(Input<T> reflectors, Input<T> tau, Input<T> q, Method method) {
  Matrix<T> identity(q.rows(), q.cols());
  fill_with(identity.view(), [](Index i, Index j) { return T(i == j ? 1 : 0); });
  return reflection_error<T>({reflectors, tau}, Op::none, identity, Part::upper, q, method);
}

template <Scalar T>
double unglq_error(Input<T> reflectors, Input<T> tau, Input<T> q, Method method) {
  return ungqr_error<T>(adjoint_of(reflectors), tau, adjoint_of(q), method);
}

template <Scalar T>
double unmqr_error(Side side, Op trans, Input<T> reflectors, Input<T> tau, Input<T> c, Input<T> product,
                   Method method) {
  const Reflectors<T> q{reflectors, tau};
  if (side == Side::left)
    return reflection_error(q, trans == Op::none ? trans : Op::adjoint, c, Part::whole, product, method);
  return reflection_error<T>(q, reversed(trans), adjoint_of(c), Part::whole, adjoint_of(product), method);
}

template <Scalar T>
double unmlq_error(Side side, Op trans, Input<T> reflectors, Input<T> tau, Input<T> c, Input<T> product,
                   Method method) {
  return unmqr_error<T>(side, reversed(trans), adjoint_of(reflectors), tau, c, product, method);
}

template <Scalar T>
double gels_error(Op trans, Input<T> a, Input<T> factors, Input<T> x, Input<T> b, Method method) {
  using W = Wide<T>;
  require_shape(factors, a.rows(), a.cols());
  require_shape(x, trans == Op::none ? a.cols() : a.rows(), b.cols());
  require_shape(b, trans == Op::none ? a.rows() : a.cols(), x.cols());
  if (a.empty() || x.empty()) return 0;
  const bool tall = a.rows() >= a.cols();
  const bool overdetermined = tall == (trans == Op::none);

  Matrix<W> g = tall ? widened(a) : widened<T>(adjoint_of(a));
  const std::vector<double> lengths = normalize_columns(g.view());
  Matrix<W> solution = widened(x);
  Matrix<W> rhs = widened(b);
  if (overdetermined) {
    fill_with(solution.view(), [&](Index i, Index j) { return solution(i, j) * lengths[i]; });
  } else {
    fill_with(rhs.view(), [&](Index i, Index j) { return rhs(i, j) / lengths[i]; });
  }
  const std::vector<double> sizes = normalize_columns(rhs.view());
  fill_with(solution.view(), [&](Index i, Index j) { return solution(i, j) / sizes[j]; });

  if (probes(method, a.rows(), a.cols(), x.cols())) {
    Matrix<W> weights(x.cols(), 1);
    fill_with(weights.view(), [](Index i, Index) { return probe_weight(i); });
    solution = combine_columns(solution, weights);
    rhs = combine_columns(rhs, weights);
  }
  const double tolerance = allowance<T>(g.rows(), g.cols());
  if (overdetermined) return least_squares_defect(g, solution, rhs) / tolerance;
  const double defect = constraint_defect(g, solution, rhs);
  if (a.rows() == a.cols()) return defect / tolerance;

  const Range order{0, g.cols()};
  Matrix<W> r = Operator<T>::triangular(factors(order, order), tall ? Uplo::upper : Uplo::lower,
                                        tall ? Op::none : Op::adjoint, Diag::non_unit)
                    .dense();
  normalize_columns(r.view());  // as those of G are, whether or not gels scaled A
  return worse(defect, span_defect(g, r, solution)) / tolerance;
}

template <Scalar T>
double gels_triangle_error(Input<T> a, Input<T> factors) {
  require_shape(factors, a.rows(), a.cols());
  if (a.empty()) return 0;
  const Range order{0, std::min(a.rows(), a.cols())};
  if (a.rows() >= a.cols()) return gram_error(a, factors(order, order));
  return gram_error<T>(adjoint_of(a), adjoint_of(factors(order, order)));
}

#define INSTANTIATE(T)                                                                      \
  template double gels_triangle_error<T>(Input<T>, Input<T>);                               \
  template double qr_error<T>(Input<T>, Input<T>, Input<T>, Method);                        \
  template double lq_error<T>(Input<T>, Input<T>, Input<T>, Method);                        \
  template double ungqr_error<T>(Input<T>, Input<T>, Input<T>, Method);                     \
  template double unglq_error<T>(Input<T>, Input<T>, Input<T>, Method);                     \
  template double unmqr_error<T>(Side, Op, Input<T>, Input<T>, Input<T>, Input<T>, Method); \
  template double unmlq_error<T>(Side, Op, Input<T>, Input<T>, Input<T>, Input<T>, Method); \
  template double gels_error<T>(Op, Input<T>, Input<T>, Input<T>, Input<T>, Method);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::testing
