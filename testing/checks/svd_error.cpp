#include "checks/svd_error.hpp"

#include "checks/reflectors.hpp"
#include "checks/trials.hpp"

namespace tandem::testing {
namespace {

template <std::floating_point R>
bool in_order(HostView<const R> s) {
  for (Index j = 0; j < s.rows(); ++j) {
    if (!(s(j, 0) >= (j + 1 < s.rows() ? s(j + 1, 0) : 0))) return false;
  }
  return true;
}

template <Scalar W>
Matrix<W> scale_rows(Matrix<W> x, const std::function<double(Index)>& factor) {
  fill_with(x.view(), [&](Index i, Index j) { return x(i, j) * factor(i); });
  return x;
}

/// A matrix op(A), and products with it and its adjoint.
template <Scalar T>
struct Factor {
  HostView<const T> a;
  Op op = Op::none;

  [[nodiscard]] Operator<T> plain() const { return Operator<T>::general(a, op); }
  [[nodiscard]] Operator<T> adjoint() const {
    return Operator<T>::general(a, op == Op::none ? Op::adjoint : Op::none);
  }
};

template <Scalar T>
double orthogonality_error(Factor<T> q, Method method, double tolerance) {
  if (q.a.empty()) return 0;
  const Index cols = q.plain().cols();
  const auto y = trial_vectors<Wide<T>>(cols, probes(method, q.plain().rows(), cols, cols));
  return worst_row(q.adjoint() * (q.plain() * y), y, [](Index) { return 1.0; }, tolerance);
}

/// For the thin left vectors of `a`.
template <Scalar T>
double one_side_error(Factor<T> a, HostView<const Real<T>> s, Factor<T> u, bool probe, double norm,
                      double tolerance) {
  using W = Wide<T>;
  const auto unit = [](Index) { return 1.0; };
  const auto relative = [norm](Matrix<W> x) {
    return scale_rows(std::move(x), [norm](Index) { return 1 / norm; });
  };

  const Matrix<W> y = trial_vectors<W>(s.rows(), probe);
  const Matrix<W> gram = u.adjoint() * relative(a.plain() * relative(a.adjoint() * (u.plain() * y)));
  const double error =
      worst_row(gram, scale_rows(y, [&](Index i) { return squared(s(i, 0) / norm); }), unit, 2 * tolerance);
  if (u.plain().rows() == s.rows()) return error;  // a square U spans everything

  const Matrix<W> image = relative(a.plain() * y);
  return worse(error, worst_row(u.plain() * (u.adjoint() * image), image, unit, tolerance));
}

template <Scalar T>
double norms_error(HostView<const T> a, HostView<const Real<T>> s, double norm, double tolerance) {
  const double frobenius = frobenius_norm(a);
  return worse(ratio(std::abs(length(s, 0) - frobenius), frobenius + smallest<T>, tolerance),
               ratio(std::max(0.0, norm - smallest<T> - s(0, 0)), norm, tolerance));
}

template <Scalar T>
bool rank_fits(const MinimumNorm<T>& found) {
  const double rcond = found.rcond > 0 && found.rcond < 1 ? found.rcond : eps<T>;
  const auto above = [&](double factor) {
    const Real<T>* const s = found.s.data();
    return std::count_if(s, s + found.s.rows(), [&](double value) { return value > factor * rcond * s[0]; });
  };
  // The solver may compare the values at another scale.
  return above(1 + 8 * eps<T>) <= found.rank && found.rank <= above(1 - 8 * eps<T>);
}

/// A least-squares problem and its alleged solution, in double precision.
template <Scalar T>
class Solution {
 public:
  using W = Wide<T>;

  Solution(HostView<const T> a, HostView<const T> b, const MinimumNorm<T>& found, bool probe)
      : a_(a),
        b_(widened(b)),
        whole_(widened(found.x)),
        rank_(found.rank),
        norm_(two_norm(a)),
        kept_(found.s(rank_ - 1, 0)),
        dropped_(rank_ < found.s.rows() ? found.s(rank_, 0) : 0),
        tolerance_(allowance<T>(std::max(a.rows(), a.cols()), found.s.rows())) {
    if (probe) {
      Matrix<W> weights(b.cols(), 1);
      fill_with(weights.view(), [&](Index j, Index) { return probe_weight(j) * normalizer(length(b, j)); });
      b_ = Operator<W>::general(b_) * weights;
      whole_ = Operator<W>::general(whole_) * weights;
    }
    x_ = Matrix<W>(whole_.view().row_block({0, a.cols()}));
  }

  [[nodiscard]] double residual_error() const {
    Matrix<W> residual = Operator<T>::general(a_) * x_;
    fill_with(residual.view(), [&](Index i, Index j) { return b_(i, j) - residual(i, j); });
    std::vector<double> lengths(x_.cols());
    for (Index j = 0; j < x_.cols(); ++j) lengths[j] = normalize(residual, j);
    const Matrix<W> gradient = Operator<T>::general(a_, Op::adjoint) * residual;
    const auto further = whole_.view().row_block({a_.cols(), whole_.rows()});
    return worst_of(x_.cols(), a_.rows(), [&](Index j) {
      double defect = lengths[j];
      if (rank_ < a_.rows()) defect *= worse(length(gradient.view(), j) - dropped_, 0) / norm_;
      if (rank_ == a_.cols() && !further.empty())
        defect = worse(defect, std::abs(length(further, j) - lengths[j]));
      return ratio(defect, norm_ * length(x_.view(), j) + length(b_.view(), j) + smallest<T>, tolerance_);
    });
  }

  /// The distance from V S^+ U^H b. The subspaces that this keeps are as sensitive as the gap at the rank is
  /// small.
  [[nodiscard]] double distance_error() const {
    const Index k = std::min(a_.rows(), a_.cols());
    Matrix<W> u(a_.rows(), k);
    Matrix<W> vt(k, a_.cols());
    Matrix<double> s(k, 1);
    if (host::gesdd(SingularVectors::thin, widened(a_).view(), s.view(), u.view(), vt.view()) != 0)
      return infinity;
    const Matrix<W> along = scale_rows(Operator<W>::general(u, Op::adjoint) * b_,
                                       [&](Index i) { return i < rank_ ? 1 / s(i) : 0; });
    Matrix<W> difference = x_;
    host::gemm(Op::adjoint, Op::none, -1, vt, along, 1, difference.view());
    const double gap = std::max(kept_ - dropped_, tolerance_ * norm_);
    return worst_of(x_.cols(), a_.rows(), [&](Index j) {
      return ratio(length(difference.view(), j), length(along.view(), j) + length(b_.view(), j) / kept_,
                   tolerance_ * (norm_ / gap));
    });
  }

  /// What is left of x after several products with F = delta^2 (A^H A + delta^2 I)^-1, which passes the null
  /// space and takes three digits off every direction that was kept. With Q from the QR factorization of
  /// [A; delta I], F is the last diagonal block of Q Q^H; from that of [A^H; delta I], the first one of I - Q
  /// Q^H.
  [[nodiscard]] double null_space_error() const {
    constexpr int products = 6;
    const bool tall = a_.rows() >= a_.cols();
    const Index m = std::max(a_.rows(), a_.cols());
    const Index k = std::min(a_.rows(), a_.cols());
    const double scale = normalizer(norm_);
    Matrix<W> stacked(m + k, k);
    fill_with(stacked.view(), [&](Index i, Index j) {
      if (i >= m) return W(i - m == j ? scale * kept_ / 32 : 0);
      return scale * W(tall ? a_(i, j) : conjugate(a_(j, i)));
    });
    Matrix<W> tau(k, 1);
    host::geqrf(stacked.view(), tau.view());
    const Reflectors<W> q{stacked, tau};

    Matrix<W> z(m + k, 1);
    const auto zero = [&](Range rows) { fill(z.view().row_block(rows), 0); };
    const Range first{0, m};
    const Range last{m, m + k};
    const HostView<W> part = z.view().row_block(tall ? last : first);
    copy(x_, part);
    for (int step = 0; step < products; ++step) {
      zero(tall ? first : last);
      q.apply(Op::adjoint, z.view());
      zero(tall ? Range{k, m + k} : Range{0, k});
      q.apply(Op::none, z.view());
    }
    return ratio(length(part, 0), length(x_.view(), 0), tolerance_ * (norm_ / kept_));
  }

 private:
  HostView<const T> a_;
  Matrix<W> b_;
  Matrix<W> whole_;  ///< x, and the rows below it
  Matrix<W> x_;
  Index rank_;
  double norm_;
  double kept_;     ///< the smallest singular value that counts
  double dropped_;  ///< the largest that does not
  double tolerance_;
};

}  // namespace

template <Scalar T>
double svd_error(Input<T> a, Input<Real<T>> s, Input<T> u, Input<T> vt, Method method) {
  const Index m = a.rows();
  const Index n = a.cols();
  const Range thin{0, std::min(m, n)};
  require_shape(s, thin.end, 1);
  if (a.empty()) return 0;
  if (!u.empty()) require_shape(u, m, u.cols() == m ? m : thin.end);
  if (!vt.empty()) require_shape(vt, vt.rows() == n ? n : thin.end, n);
  if (!in_order(s)) return infinity;
  const bool probe = probes(method, m, n, thin.end);
  const double norm = two_norm(a);
  const double tolerance = allowance<T>(std::max(m, n), thin.end);

  const auto residual_error = [&] {
    if (u.empty() && vt.empty()) return norms_error(a, s, norm, tolerance);
    if (vt.empty()) return one_side_error<T>({a}, s, {u.col_block(thin)}, probe, norm, tolerance);
    const Factor<T> v{vt.row_block(thin), Op::adjoint};
    if (u.empty()) return one_side_error<T>({a, Op::adjoint}, s, v, probe, norm, tolerance);

    // A Y = U S V^H Y, or the same of A^H if that takes fewer trial vectors
    const Factor<T> whole{a, m >= n ? Op::none : Op::adjoint};
    Factor<T> left{u.col_block(thin)};
    Factor<T> right = v;
    if (m < n) std::swap(left, right);
    const auto y = trial_vectors<Wide<T>>(thin.end, probe);
    const auto weighted = scale_rows(right.adjoint() * y, [&](Index i) { return s(i, 0); });
    return worst_row(whole.plain() * y, left.plain() * weighted, [norm](Index) { return norm; }, tolerance);
  };
  return worse(residual_error(), worse(orthogonality_error<T>({u}, method, tolerance),
                                       orthogonality_error<T>({vt, Op::adjoint}, method, tolerance)));
}

template <Scalar T>
std::vector<double> host_singular_values(Input<T> a) {
  std::vector<double> values(std::min(a.rows(), a.cols()));
  const Index info = host::gesdd<Wide<T>>(SingularVectors::none, widened(a).view(),
                                          {values.data(), std::ssize(values), 1}, {}, {});
  if (info != 0) throw std::runtime_error("the host's SVD gave info " + std::to_string(info));
  return values;
}

template <Scalar T>
double singular_value_error(const std::vector<double>& known, Input<Real<T>> s, Index order) {
  require_shape(s, std::ssize(known), 1);
  if (known.empty()) return 0;
  if (!in_order(s)) return infinity;
  const double distance = worst_of(s.rows(), 1, [&](Index j) { return std::abs(s(j, 0) - known[j]); });
  return ratio(distance, known.front() + smallest<T>, allowance<T>(order, s.rows()));
}

template <Scalar T>
double gelsd_error(Input<T> a, Input<T> b, const MinimumNorm<T>& found, Method method) {
  const Index m = a.rows();
  const Index n = a.cols();
  require_shape(b, m, b.cols());
  require_shape(found.x, found.x.rows() == n ? n : std::max(m, n), b.cols());
  require_shape(found.s, std::min(m, n), 1);
  if (a.empty()) return found.rank == 0 ? 0 : infinity;
  if (!in_order(found.s) || !rank_fits(found)) return infinity;
  if (b.empty()) return 0;
  if (found.rank == 0) return frobenius_norm(found.x.row_block({0, n})) == 0 ? 0 : infinity;

  const bool probe = probes(method, m, n, std::max(found.s.rows(), b.cols()));
  const Solution<T> solution(a, b, found, probe);
  if (found.rank == n) return solution.residual_error();
  return worse(solution.residual_error(), probe ? solution.null_space_error() : solution.distance_error());
}

#define INSTANTIATE(T)                                                                        \
  template double svd_error<T>(Input<T>, Input<Real<T>>, Input<T>, Input<T>, Method);         \
  template std::vector<double> host_singular_values<T>(Input<T>);                             \
  template double singular_value_error<T>(const std::vector<double>&, Input<Real<T>>, Index); \
  template double gelsd_error<T>(Input<T>, Input<T>, const MinimumNorm<T>&, Method);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::testing
