#include "checks/eigen_error.hpp"

#include <cmath>

#include "checks/columns.hpp"
#include "checks/qr_error.hpp"
#include "checks/reflectors.hpp"
#include "checks/trials.hpp"
#include "support/host_lapack.hpp"

namespace tandem::testing {
namespace {

template <Scalar T>
double hermitian_norm(const Operator<T>& hermitian) {
  return power_method<T>(hermitian.rows(), [&](const Matrix<Wide<T>>& x) { return hermitian * x; });
}

template <std::floating_point R>
bool ascends(HostView<const R> w) {
  for (Index j = 1; j < w.rows(); ++j) {
    if (!(w(j - 1, 0) <= w(j, 0))) return false;
  }
  return true;
}

/// Presents what belongs to a reduction of either triangle as that of the lower one: with all rows and
/// columns in reverse order, the upper reduction is the lower.
class AsLower {
 public:
  explicit AsLower(Uplo uplo) : reverse_(uplo == Uplo::upper) {}

  /// Valid while this object lives.
  template <class T>
  HostView<const T> operator()(HostView<const T> a) {
    if (!reverse_) return a;
    const auto copy = std::make_shared<Matrix<T>>(a.rows(), a.cols());
    fill_with(copy->view(), [&](Index i, Index j) { return a(a.rows() - 1 - i, a.cols() - 1 - j); });
    copies_.push_back(copy);
    return *copy;
  }

  /// Those of a QR factorization of all rows but the first.
  template <Scalar T>
  Reflectors<T> reflectors(HostView<const T> factors, HostView<const T> tau) {
    const Index n = factors.rows();
    return {(*this)(factors)({1, n}, {0, n - 1}), (*this)(tau.row_block({0, n - 1}))};
  }

 private:
  bool reverse_;
  std::vector<std::shared_ptr<void>> copies_;
};

template <Scalar T>
Matrix<Wide<T>> overlap_solve(const Eigenproblem<T>& problem, Matrix<Wide<T>> x) {
  Matrix<Wide<T>> factor = widened(problem.factor.empty() ? problem.b : problem.factor);
  if (problem.factor.empty() && host::potrf(problem.uplo, factor.view()) != 0) {
    throw std::invalid_argument("residual: B is not positive definite");
  }
  host::potrs(problem.uplo, factor, x.view());
  return x;
}

template <Scalar T>
double residual_error(const Eigenproblem<T>& problem, HostView<const Real<T>> w, HostView<const T> z,
                      bool probe) {
  using W = Wide<T>;
  const Index n = z.rows();
  const auto a = Operator<T>::hermitian(problem.a, problem.uplo);
  const auto b = Operator<T>::hermitian(problem.b, problem.uplo);
  const auto z_adjoint = Operator<T>::general(z, Op::adjoint);
  const bool weighted = problem.pencil == Pencil::ax_lbx;

  const Matrix<W> y = trial_vectors<W>(n, probe);
  Matrix<W> left = problem.pencil == Pencil::bax_lx ? a * (b * y) : a * y;
  if (problem.pencil == Pencil::abx_lx) left = b * left;
  Matrix<W> right = z_adjoint * (weighted ? b * y : y);
  fill_with(right.view(), [&](Index i, Index j) { return right(i, j) * double{w(i, 0)}; });

  const double norm_a = hermitian_norm(a);
  const double norm_b = problem.pencil ? hermitian_norm(b) : 1;
  const auto size = [&](Index j) {
    return (weighted ? norm_a + std::abs(w(j, 0)) * norm_b : norm_a * norm_b) * length(z, j);
  };
  return worst_row(z_adjoint * left, right, size, allowance<T>(n, n));
}

template <Scalar T>
double orthogonality_error(const Eigenproblem<T>& problem, HostView<const T> z, bool probe,
                           double tolerance) {
  using W = Wide<T>;
  const Matrix<W> y = trial_vectors<W>(z.cols(), probe);
  Matrix<W> image = Operator<T>::general(z) * y;
  if (problem.pencil == Pencil::bax_lx) {
    image = overlap_solve(problem, std::move(image));
  } else if (problem.pencil) {
    image = Operator<T>::hermitian(problem.b, problem.uplo) * image;
  }
  return worst_row(Operator<T>::general(z, Op::adjoint) * image, y, [](Index) { return 1.0; }, tolerance);
}

}  // namespace

template <Scalar T>
double hemv_error(Uplo uplo, T alpha, Input<T> a, Input<T> x, T beta, Input<T> y, Input<T> result) {
  using W = Wide<T>;
  const Index n = a.rows();
  for (const auto column : {x, y, result}) require_shape(column, n, 1);
  if (n == 0) return 0;
  const auto whole = Operator<T>::hermitian(a, uplo);
  const Matrix<W> product = whole * widened(x);
  std::vector<double> moduli(n);
  for (Index i = 0; i < n; ++i) moduli[i] = abs1(x(i, 0));
  const auto terms = whole.apply(moduli, [](W entry, double modulus) { return abs1(entry) * modulus; });
  return worst_of(n, 1, [&](Index i) {
    const W kept = beta == T(0) ? W(0) : W(beta) * W(y(i, 0));
    return ratio(std::abs(W(result(i, 0)) - (W(alpha) * product(i) + kept)),
                 abs1(alpha) * terms[i] + abs1(kept) + smallest<T>, growth(n) * (eps<T> + eps<W>));
  });
}

template <Scalar T>
double hetrd_error(Uplo uplo, Input<T> a, Input<T> factors, Input<Real<T>> d, Input<Real<T>> e, Input<T> tau,
                   Method method) {
  using W = Wide<T>;
  const Index n = a.rows();
  require_shape(factors, n, a.cols());
  if (n == 0) return 0;
  AsLower as_lower(uplo);
  const Reflectors<T> q = as_lower.reflectors(factors, tau);
  d = as_lower(d.row_block({0, n}));
  e = as_lower(e.row_block({0, n - 1}));
  const auto whole = Operator<T>::hermitian(as_lower(a), Uplo::lower);

  // Q^H A Y = T Q^H Y. The two products with Q^H run side by side.
  const Matrix<W> y = trial_vectors<W>(n, probes(method, n, n, n));
  const Range first{0, y.cols()};
  const Range second{y.cols(), 2 * y.cols()};
  Matrix<W> both(n, second.end);
  copy(y, both.view().col_block(first));
  copy(whole * y, both.view().col_block(second));
  q.apply(Op::adjoint, both.view().row_block({1, n}));

  Matrix<W> right(n, y.cols());
  fill_with(right.view(), [&](Index i, Index j) {
    const W above = i > 0 ? double{e(i - 1, 0)} * both(i - 1, j) : 0;
    const W below = i + 1 < n ? double{e(i, 0)} * both(i + 1, j) : 0;
    return above + double{d(i, 0)} * both(i, j) + below;
  });
  const double norm = hermitian_norm(whole);
  const Matrix<W> left(both.view().col_block(second));
  return worse(q.unitarity_error(),
               worst_row(left, right, [norm](Index) { return norm; }, allowance<T>(n, n)));
}

template <Scalar T>
bool holds_tridiagonal(Uplo uplo, Input<T> factors, Input<Real<T>> d, Input<Real<T>> e) {
  for (Index j = 0; j < factors.rows(); ++j) {
    if (factors(j, j) != T(d(j, 0))) return false;
    if (j > 0 && (uplo == Uplo::lower ? factors(j, j - 1) : factors(j - 1, j)) != T(e(j - 1, 0)))
      return false;
  }
  return true;
}

template <Scalar T>
double ungtr_error(Uplo uplo, Input<T> reflectors, Input<T> tau, Input<T> q, Method method) {
  const Index n = reflectors.rows();
  require_shape(q, n, n);
  if (n == 0) return 0;
  AsLower as_lower(uplo);
  q = as_lower(q);
  for (Index i = 0; i < n; ++i) {
    const T identity = i == 0 ? 1 : 0;
    if (q(i, 0) != identity || q(0, i) != identity) return infinity;
  }
  const Reflectors<T> rest = as_lower.reflectors(reflectors, tau);
  return ungqr_error<T>(rest.v, rest.tau, q({1, n}, {1, n}), method);
}

template <Scalar T>
double unmtr_error(Side side, Uplo uplo, Op trans, Input<T> reflectors, Input<T> tau, Input<T> c,
                   Input<T> product, Method method) {
  require_shape(product, c.rows(), c.cols());
  if (c.empty()) return 0;
  AsLower as_lower(uplo);
  c = as_lower(c);
  product = as_lower(product);
  const auto part = [side](Input<T> x, Range range) {
    return side == Side::left ? x.row_block(range) : x.col_block(range);
  };
  if (!same_bits(part(c, {0, 1}), part(product, {0, 1}))) return infinity;
  const Reflectors<T> q = as_lower.reflectors(reflectors, tau);
  const Range rest{1, reflectors.rows()};
  return unmqr_error<T>(side, trans, q.v, q.tau, part(c, rest), part(product, rest), method);
}

template <Scalar T>
double hegst_error(Pencil pencil, Uplo uplo, Input<T> a, Input<T> factor, Input<T> reduced, Method method) {
  using W = Wide<T>;
  const Index n = a.rows();
  for (const auto square : {a, factor, reduced}) require_shape(square, n, n);
  if (n == 0) return 0;
  // outer = left inner right
  auto outer = Operator<T>::hermitian(a, uplo);
  auto inner = Operator<T>::hermitian(reduced, uplo);
  auto left = Operator<T>::triangular(factor, uplo, Op::none, Diag::non_unit);
  auto right = Operator<T>::triangular(factor, uplo, Op::adjoint, Diag::non_unit);
  if (pencil != Pencil::ax_lbx) std::swap(outer, inner);
  if ((pencil == Pencil::ax_lbx) != (uplo == Uplo::lower)) std::swap(left, right);

  const Matrix<W> y = trial_vectors<W>(n, probes(method, n, n, n));
  const double size =
      hermitian_norm(inner) * power_method<T>(n, [&](const Matrix<W>& x) { return left * (right * x); });
  return worst_row(
      outer * y, left * (inner * (right * y)), [size](Index) { return size + smallest<T>; },
      allowance<T>(n, n));
}

template <Scalar T>
double eigenpairs_error(const Eigenproblem<T>& problem, Input<Real<T>> w, Input<T> z, Method method,
                        Orthogonality orthogonality) {
  const Index n = problem.a.rows();
  require_shape(z, n, w.rows());
  if (problem.pencil) require_shape(problem.b, n, n);
  if (z.empty()) return 0;
  if (!ascends(w)) return infinity;
  const bool probe = probes(method, n, n, n);
  double tolerance = allowance<T>(n, n);
  if (orthogonality == Orthogonality::by_accuracy) tolerance += 2 * static_cast<double>(n) * eps<T>;
  return worse(residual_error(problem, w, z, probe), orthogonality_error(problem, z, probe, tolerance));
}

template <Scalar T>
std::vector<double> host_spectrum(const Eigenproblem<T>& problem) {
  const Index n = problem.a.rows();
  std::vector<double> spectrum(n);
  const HostView<double> w(spectrum.data(), n, 1);
  Matrix<Wide<T>> a = widened(problem.a);
  Matrix<Wide<T>> b = widened(problem.b);
  const Index info = problem.pencil
                         ? host::hegvd(*problem.pencil, Job::values, problem.uplo, a.view(), b.view(), w)
                         : host::heevd(Job::values, problem.uplo, a.view(), w);
  if (info != 0) throw std::runtime_error("the host's eigensolver gave info " + std::to_string(info));
  return spectrum;
}

template <Scalar T>
double eigenvalue_error(const std::vector<double>& spectrum, const Subset& subset, Input<Real<T>> w) {
  const auto n = std::ssize(spectrum);
  if (!ascends(w)) return infinity;
  if (n == 0) return w.rows() == 0 ? 0 : infinity;
  const double norm = std::max(-spectrum.front(), spectrum.back()) + smallest<T>;
  const double tolerance = allowance<T>(n, n);

  // The first and the last place at which the subset may begin, and likewise end.
  std::pair<Index, Index> begin{0, 0};
  std::pair<Index, Index> end{n, n};
  if (const auto* places = std::get_if<Range>(&subset)) {
    if (places->begin < 0 || places->end > n)
      throw std::invalid_argument("residual: there are no such places");
    begin = {places->begin, places->begin};
    end = {places->end, places->end};
  } else if (const auto* interval = std::get_if<Interval>(&subset)) {
    const auto up_to = [&](double x) {
      return std::upper_bound(spectrum.begin(), spectrum.end(), x) - spectrum.begin();
    };
    const double doubt = error_threshold * tolerance * norm;
    begin = {up_to(interval->lower - doubt), up_to(interval->lower + doubt)};
    end = {up_to(interval->upper - doubt), up_to(interval->upper + doubt)};
  }

  double best = infinity;
  const Index last = std::min(begin.second, end.second - w.rows());
  for (Index first = std::max(begin.first, end.first - w.rows()); first <= last; ++first) {
    double distance = 0;
    for (Index j = 0; j < w.rows(); ++j) distance = worse(distance, std::abs(w(j, 0) - spectrum[first + j]));
    if (distance < best) best = distance;
  }
  return ratio(best, norm, tolerance);
}

#define INSTANTIATE(T)                                                                               \
  template double hemv_error<T>(Uplo, T, Input<T>, Input<T>, T, Input<T>, Input<T>);                 \
  template double hetrd_error<T>(Uplo, Input<T>, Input<T>, Input<Real<T>>, Input<Real<T>>, Input<T>, \
                                 Method);                                                            \
  template bool holds_tridiagonal<T>(Uplo, Input<T>, Input<Real<T>>, Input<Real<T>>);                \
  template double ungtr_error<T>(Uplo, Input<T>, Input<T>, Input<T>, Method);                        \
  template double unmtr_error<T>(Side, Uplo, Op, Input<T>, Input<T>, Input<T>, Input<T>, Method);    \
  template double hegst_error<T>(Pencil, Uplo, Input<T>, Input<T>, Input<T>, Method);                \
  template double eigenpairs_error<T>(const Eigenproblem<T>&, Input<Real<T>>, Input<T>, Method,      \
                                      Orthogonality);                                                \
  template std::vector<double> host_spectrum<T>(const Eigenproblem<T>&);                             \
  template double eigenvalue_error<T>(const std::vector<double>&, const Subset&, Input<Real<T>>);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::testing
