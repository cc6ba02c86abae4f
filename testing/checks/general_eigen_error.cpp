#include "checks/general_eigen_error.hpp"

#include <optional>

#include "checks/reflectors.hpp"
#include "checks/trials.hpp"

namespace tandem::testing {
namespace {

using Complex = std::complex<double>;

bool in_conjugate_pairs(const Eigenvalues& w) {
  for (auto value = w.begin(); value != w.end(); ++value) {
    if (value->imag() == 0) continue;
    const Complex upper = *value;
    if (!(upper.imag() > 0) || ++value == w.end() || *value != std::conj(upper)) return false;
  }
  return true;
}

Index nearest(const Eigenvalues& w, Complex value) {
  const auto closer = [value](Complex x, Complex y) { return abs1(x - value) < abs1(y - value); };
  return std::min_element(w.begin(), w.end(), closer) - w.begin();
}

/// In real storage, the other column of the pair that column j belongs to; j itself for a real eigenvalue.
Index partner(const Eigenvalues& w, Index j) {
  if (w[j].imag() == 0) return j;
  return w[j].imag() > 0 ? j + 1 : j - 1;
}

/// Entry i of the eigenvector of w(j).
template <Scalar T>
Complex entry(const Eigenvalues& w, HostView<const T> v, Index i, Index j) {
  if constexpr (!is_complex<T>) {
    if (w[j].imag() > 0) return {v(i, j), v(i, j + 1)};
    if (w[j].imag() < 0) return {v(i, j - 1), -v(i, j)};
  }
  return Complex(v(i, j));
}

template <Scalar T>
double normalization_error(const Eigenvalues& w, HostView<const T> v, Phase phase) {
  const Index n = v.rows();
  return worst_of(n, n, [&](Index j) {
    double largest = 0;
    double largest_real = 0;
    const double squares = sum_over({0, n}, [&](Index i) {
      const Complex x = entry(w, v, i, j);
      largest = std::max(largest, squared(x));
      if (x.imag() == 0 || phase == Phase::any) largest_real = std::max(largest_real, squared(x));
      return squared(x);
    });
    return worse(ratio(std::abs(std::sqrt(squares) - 1), 1, allowance<T>(n, 0)),
                 ratio(largest - largest_real, largest, 2 * eps<T>));
  });
}

/// V^H A^H Y = Lambda^H V^H Y for right vectors, and V^H A Y = Lambda V^H Y for left ones.
template <Scalar T>
double vectors_error(Side side, HostView<const T> a, const Eigenvalues& w, HostView<const T> v, double norm,
                     Method method, Phase phase) {
  using W = Wide<T>;
  if (v.empty()) return 0;
  const Index n = a.rows();
  require_shape(v, n, n);
  const auto v_adjoint = Operator<T>::general(v, Op::adjoint);
  const Matrix<W> y = trial_vectors<W>(n, probes(method, n, n, n));
  const Matrix<W> left =
      v_adjoint * (Operator<T>::general(a, side == Side::left ? Op::none : Op::adjoint) * y);
  const Matrix<W> along = v_adjoint * y;
  Matrix<W> right(n, y.cols());
  fill_with(right.view(), [&](Index i, Index j) {
    const Complex value = side == Side::left ? w[i] : std::conj(w[i]);
    if constexpr (is_complex<T>) {
      return value * along(i, j);
    } else {
      return value.real() * along(i, j) + value.imag() * along(partner(w, i), j);
    }
  });
  return worse(normalization_error(w, v, phase),
               worst_row(left, right, [norm](Index) { return norm; }, allowance<T>(n, n)));
}

/// The errors of the eigenvalues may all lean the same way, so the first trace is judged against their sum
/// too.
template <Scalar T>
double trace_error(HostView<const T> a, const Eigenvalues& w) {
  using W = Wide<T>;
  const Range all{0, a.rows()};
  const double unscaled_norm = frobenius_norm(a) + smallest<T>;
  const double scale = normalizer(unscaled_norm);
  const double norm = scale * unscaled_norm;
  const Matrix<T> adjoint = adjoint_of(a);
  Matrix<W> diagonal_of_square(all.end, 1);
  parallel_for(all.end, all.end, [&](Range cols) {
    for (Index j = cols.begin; j < cols.end; ++j) {
      diagonal_of_square(j) = sum_over(
          all, [&](Index i) { return (scale * W(conjugate(adjoint(i, j)))) * (scale * W(a(i, j))); });
    }
  });
  const Complex first = sum_over(all, [&](Index j) { return scale * w[j] - scale * Complex(a(j, j)); });
  const Complex second =
      sum_over(all, [&](Index j) { return (scale * w[j]) * (scale * w[j]) - diagonal_of_square(j); });
  const double moduli = sum_over(all, [&](Index j) { return scale * std::abs(w[j]); });
  const double tolerance = allowance<T>(all.end, all.end);
  return worse(ratio(std::abs(first), norm + moduli, tolerance),
               ratio(std::abs(second), 2 * norm * norm, tolerance));
}

/// Row i of B is row source(i) of A, divided by factor(i).
struct Similarity {
  std::vector<Index> source;
  std::vector<double> factor;
};

/// None if `scale` is not in gebal's form.
template <Scalar T>
std::optional<Similarity> similarity_of(const Balancing<T>& balancing) {
  const Index n = balancing.scale.rows();
  const Range active = balancing.active;
  if (active.begin < 0 || active.empty() || active.end > n) return {};
  Similarity result{std::vector<Index>(n), std::vector<double>(n, 1)};
  std::iota(result.source.begin(), result.source.end(), 0);
  bool valid = true;
  const auto interchange = [&](Index i) {
    const double other = balancing.scale(i, 0);
    valid = valid && other >= 1 && other <= static_cast<double>(n) && other == std::floor(other);
    if (valid) std::swap(result.source[i], result.source[static_cast<Index>(other) - 1]);
  };
  for (Index i = n - 1; i >= active.end; --i) interchange(i);
  for (Index i = 0; i < active.begin; ++i) interchange(i);
  for (Index i = active.begin; i < active.end; ++i) {
    int exponent = 0;
    result.factor[i] = balancing.scale(i, 0);
    valid = valid && std::frexp(result.factor[i], &exponent) == 0.5;
  }
  if (!valid) return {};
  return result;
}

}  // namespace

template <Scalar T>
double geev_error(Input<T> a, const Eigenvalues& w, Input<T> vl, Input<T> vr, Method method, Phase phase) {
  require_shape(a, std::ssize(w), std::ssize(w));
  if (a.empty()) return 0;
  if (!is_complex<T> && !in_conjugate_pairs(w)) return infinity;
  const double norm = two_norm(a);
  return worse(trace_error(a, w), worse(vectors_error(Side::left, a, w, vl, norm, method, phase),
                                        vectors_error(Side::right, a, w, vr, norm, method, phase)));
}

template <Scalar T>
bool holds_schur_form(Input<T> t, const Eigenvalues& w) {
  for (Index j = 0; j < t.cols(); ++j) {
    if (Complex(t(j, j)) != (is_complex<T> ? w[j] : w[j].real())) return false;
    const bool opens_block = !is_complex<T> && w[j].imag() > 0;
    for (Index i = j + 1; i < t.rows(); ++i) {
      if ((t(i, j) != T(0)) != (opens_block && i == j + 1)) return false;
    }
  }
  return true;
}

template <Scalar T>
double schur_error(Input<T> a, Input<T> t, const Eigenvalues& w, Input<T> z, Method method) {
  using W = Wide<T>;
  const Index n = a.rows();
  require_shape(t, n, n);
  const double of_traces = geev_error<T>(a, w, {}, {});
  if (n == 0 || of_traces == infinity) return of_traces;
  if (!holds_schur_form<T>(t, w)) return infinity;
  const double tolerance = allowance<T>(n, n);
  const double norm = two_norm(a);

  double error = of_traces;
  for (Index j = 0; !is_complex<T> && j < n; ++j) {
    if (w[j].imag() <= 0) continue;
    const double above = std::real(t(j, j + 1));
    const double below = std::real(t(j + 1, j));
    if (above == 0 || (above < 0) == (below < 0)) return infinity;
    const double part = std::sqrt(std::abs(above)) * std::sqrt(std::abs(below));
    error = worse(error, ratio(std::abs(part - w[j].imag()), norm, tolerance));
  }
  if (z.empty()) return error;

  require_shape(z, n, n);
  const auto z_adjoint = Operator<T>::general(z, Op::adjoint);
  const Matrix<W> y = trial_vectors<W>(n, probes(method, n, n, n));
  error = worse(error, worst_row(
                           z_adjoint * (Operator<T>::general(a, Op::adjoint) * y),
                           Operator<T>::general(t, Op::adjoint) * (z_adjoint * y),
                           [norm](Index) { return norm; }, tolerance));
  return worse(error,
               worst_row(z_adjoint * (Operator<T>::general(z) * y), y, [](Index) { return 1.0; }, tolerance));
}

template <Scalar T>
double spectrum_error(const Eigenvalues& known, Eigenvalues w) {
  if (w.size() != known.size()) return infinity;
  double norm = smallest<T>;
  double distance = 0;
  for (const Complex value : known) {
    const auto match = w.begin() + nearest(w, value);
    norm = std::max(norm, std::abs(value));
    distance = worse(distance, std::abs(*match - value));
    w.erase(match);
  }
  return ratio(distance, norm, allowance<T>(std::ssize(known), std::ssize(known)));
}

template <Scalar T>
double balancing_error(Input<T> a, const Balancing<T>& balancing) {
  const Index n = a.rows();
  require_shape(balancing.scale, n, 1);
  if (n == 0) return 0;
  const std::optional<Similarity> b = similarity_of(balancing);
  if (!b) return infinity;
  const double norm = worst_of(n, n, [&](Index j) {
    return sum_over({0, n}, [&](Index i) {
      const double modulus = std::abs(a(b->source[i], b->source[j])) * (b->factor[j] / b->factor[i]);
      const bool isolated = i > j && (j < balancing.active.begin || i >= balancing.active.end);
      return isolated && modulus != 0 ? infinity : modulus;
    });
  });
  return ratio(std::abs(balancing.norm - norm), norm + smallest<T>, allowance<T>(n, 0));
}

template <Scalar T>
double rconde_error(const Balancing<T>& balancing, const Eigenvalues& w, Input<T> vl, Input<T> vr,
                    Input<Real<T>> rconde) {
  const Index n = std::ssize(w);
  for (const auto square : {vl, vr}) require_shape(square, n, n);
  if (n == 0) return 0;
  const std::optional<Similarity> b = similarity_of(balancing);
  if (!b || (!is_complex<T> && !in_conjugate_pairs(w))) return infinity;
  return worst_of(n, 4 * n, [&](Index j) {
    Matrix<Complex> both(n, 2);
    for (Index i = 0; i < n; ++i) {
      both(i, 0) = entry(w, vl, b->source[i], j) * b->factor[i];
      both(i, 1) = entry(w, vr, b->source[i], j) / b->factor[i];
    }
    normalize(both, 0);
    normalize(both, 1);
    const double cosine =
        std::abs(sum_over({0, n}, [&](Index i) { return std::conj(both(i, 0)) * both(i, 1); }));
    return ratio(std::abs(rconde(j, 0) - cosine), 1, allowance<T>(n, n));
  });
}

template <Scalar T>
Separations host_separations(Balance balance, Input<T> a) {
  using W = Wide<T>;
  const Index n = a.rows();
  Matrix<W> w(n, 1);
  Matrix<double> wi(n, 1), scale(n, 1);
  Separations found{{}, std::vector<double>(n)};
  Range active;
  const Index info =
      host::geevx<W>(balance, Job::values, Job::values, Sense::vectors, widened(a).view(), w.view(),
                     wi.view(), {}, {}, active, scale.view(), found.norm, {}, {found.rcondv.data(), n, 1});
  if (info != 0) throw std::runtime_error("the host's geevx gave info " + std::to_string(info));
  found.w = eigenvalues_of<W>(w, wi);
  return found;
}

template <Scalar T>
double rcondv_error(const Separations& known, const Eigenvalues& w, Input<Real<T>> rcondv) {
  const Index n = std::ssize(w);
  const double rounding = error_threshold * allowance<T>(n, n) * known.norm + smallest<T>;
  return worst_of(n, n, [&](Index j) {
    const double factor = (rcondv(j, 0) + rounding) / (known.rcondv[nearest(known.w, w[j])] + rounding);
    return error_threshold * std::abs(std::log(factor)) / std::log(10 * std::sqrt(static_cast<double>(n)));
  });
}

#define INSTANTIATE(T)                                                                            \
  template double geev_error<T>(Input<T>, const Eigenvalues&, Input<T>, Input<T>, Method, Phase); \
  template bool holds_schur_form<T>(Input<T>, const Eigenvalues&);                                \
  template double schur_error<T>(Input<T>, Input<T>, const Eigenvalues&, Input<T>, Method);       \
  template Separations host_separations<T>(Balance, Input<T>);                                    \
  template double rcondv_error<T>(const Separations&, const Eigenvalues&, Input<Real<T>>);        \
  template double spectrum_error<T>(const Eigenvalues&, Eigenvalues);                             \
  template double balancing_error<T>(Input<T>, const Balancing<T>&);                              \
  template double rconde_error<T>(const Balancing<T>&, const Eigenvalues&, Input<T>, Input<T>,    \
                                  Input<Real<T>>);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::testing
