// The reflectors of gebrd's P are those of a Q in the adjoint of the array, with the same tau. Each factor is
// stored either as geqrf or as gehrd stores its Q.
#include "checks/reduction_error.hpp"

#include "checks/qr_error.hpp"
#include "checks/reflectors.hpp"
#include "checks/trials.hpp"

namespace tandem::testing {
namespace {

constexpr bool contains(Range range, Index i) { return range.begin <= i && i < range.end; }

/// The rows in which gehrd's Q differs from the identity.
constexpr Range reflected_rows(Range active) { return {std::min(active.begin + 1, active.end), active.end}; }

template <Scalar T>
Reflectors<T> subdiagonal_reflectors(Range active, HostView<const T> factors, HostView<const T> tau) {
  const Range rows = reflected_rows(active);
  if (rows.empty()) return {};
  const Range cols{active.begin, active.end - 1};
  return {factors(rows, cols), tau.row_block(cols)};
}

bool for_all_entries(Index rows, Index cols, auto holds) {
  const double failed = worst_of(cols, rows, [&](Index j) {
    for (Index i = 0; i < rows; ++i) {
      if (!holds(i, j)) return 1.0;
    }
    return 0.0;
  });
  return failed == 0;
}

/// Whether Q is stored as geqrf's is. If not, it is stored as gehrd's.
constexpr bool starts_on_diagonal(BidiagonalFactor factor, Index order, Index k) {
  return factor == BidiagonalFactor::q ? order >= k : order > k;
}

/// Q^H A Y = B P^H Y
template <Scalar T>
double tall_gebrd_error(HostView<const T> a, HostView<const T> factors, HostView<const Real<T>> d,
                        HostView<const Real<T>> e, HostView<const T> tauq, HostView<const T> taup,
                        Method method) {
  using W = Wide<T>;
  const Index m = a.rows();
  const Index n = a.cols();
  for (Index j = 0; j < n; ++j) {
    if (factors(j, j) != T(d(j, 0)) || (j > 0 && factors(j - 1, j) != T(e(j - 1, 0)))) return infinity;
  }
  if (taup(n - 1, 0) != T(0)) return infinity;
  const Matrix<T> rows = adjoint_of(factors.row_block({0, n}));
  const Reflectors<T> q{factors, tauq.row_block({0, n})};
  const Reflectors<T> p = subdiagonal_reflectors<T>({0, n}, rows, taup);

  Matrix<W> y = trial_vectors<W>(n, probes(method, m, n, n));
  Matrix<W> left = Operator<T>::general(a) * y;
  q.apply(Op::adjoint, left.view());
  p.apply(Op::adjoint, y.view().row_block({1, n}));
  Matrix<W> right(m, y.cols());
  fill_with(right.view(), [&](Index i, Index j) {
    if (i >= n) return W(0);
    return double{d(i, 0)} * y(i, j) + (i + 1 < n ? double{e(i, 0)} * y(i + 1, j) : 0);
  });
  const double norm = two_norm(a);
  return worse(worse(q.unitarity_error(), p.unitarity_error()),
               worst_row(left, right, [norm](Index) { return norm; }, allowance<T>(m, n)));
}

}  // namespace

template <Scalar T>
double gehrd_error(Range active, Input<T> a, Input<T> factors, Input<T> tau, Method method) {
  using W = Wide<T>;
  const Index n = a.rows();
  for (const auto square : {a, factors}) require_shape(square, n, n);
  if (n == 0) return 0;
  const Range reached = reflected_rows(active);
  for (Index j = 0; j + 1 < n; ++j) {
    if (!contains(reached, j + 1) && tau(j, 0) != T(0)) return infinity;
  }
  const bool rest_kept = for_all_entries(n, n, [&](Index i, Index j) {
    const bool changes =
        (contains(reached, i) && j >= active.begin) || (contains(reached, j) && i < active.end);
    return changes || factors(i, j) == a(i, j);
  });
  if (!rest_kept) return infinity;
  const Reflectors<T> q = subdiagonal_reflectors(active, factors, tau);

  // Q^H A Y = H Q^H Y
  Matrix<W> y = trial_vectors<W>(n, probes(method, n, n, n));
  Matrix<W> left = Operator<T>::general(a) * y;
  q.apply(Op::adjoint, left.view().row_block(reached));
  q.apply(Op::adjoint, y.view().row_block(reached));
  Matrix<W> right = Operator<T>::triangular(factors, Uplo::upper, Op::none, Diag::non_unit) * y;
  fill_with(right.view().row_block({1, n}),
            [&](Index i, Index j) { return right(i + 1, j) + W(factors(i + 1, i)) * y(i, j); });
  const double norm = two_norm(a);
  return worse(q.unitarity_error(),
               worst_row(left, right, [norm](Index) { return norm; }, allowance<T>(n, reached.size())));
}

template <Scalar T>
double unghr_error(Range active, Input<T> reflectors, Input<T> tau, Input<T> q, Method method) {
  const Index n = reflectors.rows();
  require_shape(q, n, n);
  const Range reached = reflected_rows(active);
  const bool identity_outside = for_all_entries(n, n, [&](Index i, Index j) {
    return (contains(reached, i) && contains(reached, j)) || q(i, j) == T(i == j ? 1 : 0);
  });
  if (!identity_outside) return infinity;
  const Reflectors<T> inner = subdiagonal_reflectors(active, reflectors, tau);
  return ungqr_error<T>(inner.v, inner.tau, q(reached, reached), method);
}

template <Scalar T>
double unmhr_error(Side side, Op trans, Range active, Input<T> reflectors, Input<T> tau, Input<T> c,
                   Input<T> product, Method method) {
  require_shape(product, c.rows(), c.cols());
  if (c.empty()) return 0;
  const auto part = [side](Input<T> x, Range range) {
    return side == Side::left ? x.row_block(range) : x.col_block(range);
  };
  const Range reached = reflected_rows(active);
  for (const Range kept :
       {Range{0, reached.begin}, Range{reached.end, side == Side::left ? c.rows() : c.cols()}}) {
    if (!same_bits(part(c, kept), part(product, kept))) return infinity;
  }
  const Reflectors<T> q = subdiagonal_reflectors(active, reflectors, tau);
  return unmqr_error<T>(side, trans, q.v, q.tau, part(c, reached), part(product, reached), method);
}

template <Scalar T>
double gebrd_error(Input<T> a, Input<T> factors, Input<Real<T>> d, Input<Real<T>> e, Input<T> tauq,
                   Input<T> taup, Method method) {
  require_shape(factors, a.rows(), a.cols());
  if (a.empty()) return 0;
  if (a.rows() >= a.cols()) return tall_gebrd_error(a, factors, d, e, tauq, taup, method);
  return tall_gebrd_error<T>(adjoint_of(a), adjoint_of(factors), d, e, taup, tauq, method);
}

template <Scalar T>
double ungbr_error(BidiagonalFactor factor, Index k, Input<T> reflectors, Input<T> tau, Input<T> result,
                   Method method) {
  const auto by_columns = [&](Input<T> v, Input<T> q) {
    if (q.empty()) return 0.0;
    if (starts_on_diagonal(factor, q.rows(), k)) return ungqr_error<T>(v, tau.row_block({0, k}), q, method);
    return unghr_error<T>({0, q.rows()}, v, tau, q, method);
  };
  if (factor == BidiagonalFactor::q) return by_columns(reflectors, result);
  return by_columns(adjoint_of(reflectors), adjoint_of(result));
}

template <Scalar T>
double unmbr_error(BidiagonalFactor factor, Side side, Op trans, Index k, Input<T> reflectors, Input<T> tau,
                   Input<T> c, Input<T> product, Method method) {
  const Index order = side == Side::left ? c.rows() : c.cols();
  const auto by_columns = [&](Input<T> v) {
    if (starts_on_diagonal(factor, order, k))
      return unmqr_error<T>(side, trans, v, tau.row_block({0, k}), c, product, method);
    return unmhr_error<T>(side, trans, {0, order}, v, tau, c, product, method);
  };
  return factor == BidiagonalFactor::q ? by_columns(reflectors) : by_columns(adjoint_of(reflectors));
}

#define INSTANTIATE(T)                                                                                      \
  template double gehrd_error<T>(Range, Input<T>, Input<T>, Input<T>, Method);                              \
  template double unghr_error<T>(Range, Input<T>, Input<T>, Input<T>, Method);                              \
  template double unmhr_error<T>(Side, Op, Range, Input<T>, Input<T>, Input<T>, Input<T>, Method);          \
  template double gebrd_error<T>(Input<T>, Input<T>, Input<Real<T>>, Input<Real<T>>, Input<T>, Input<T>,    \
                                 Method);                                                                   \
  template double ungbr_error<T>(BidiagonalFactor, Index, Input<T>, Input<T>, Input<T>, Method);            \
  template double unmbr_error<T>(BidiagonalFactor, Side, Op, Index, Input<T>, Input<T>, Input<T>, Input<T>, \
                                 Method);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::testing
