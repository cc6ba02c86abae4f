// Householder reflectors applied in double precision, and the allowance for what is made of them.
#pragma once

#include <cmath>

#include "checks/columns.hpp"
#include "support/host_lapack.hpp"

namespace tandem::testing {

/// What rounding explains in a column of this length: the errors of its sums, and those of one update for
/// each reflector. The latter weigh more, as in a matrix with many equal entries they all lean the same way.
template <Scalar T>
double allowance(Index length, Index reflectors) {
  return (3 + growth(length) + 2 * std::sqrt(static_cast<double>(reflectors))) * (eps<T> + eps<Wide<T>>);
}

template <Scalar T>
Matrix<Wide<T>> widened(HostView<const T> a) {
  return Operator<T>::general(a).dense();
}

/// Q = H(1) ... H(k), as geqrf stores it.
template <Scalar T>
struct Reflectors {
  using W = Wide<T>;

  HostView<const T> v;
  HostView<const T> tau;

  /// X = op(Q) X. A few columns are not worth a wide copy of the reflectors.
  void apply(Op op, HostView<W> x) const {
    if (x.empty()) return;
    if (x.cols() > 2) {
      host::unmqr(Side::left, op, widened(v.col_block({0, tau.rows()})), widened(tau), x);
      return;
    }
    parallel_for(x.cols(), x.rows() * tau.rows(), [&](Range cols) {
      for (Index j = cols.begin; j < cols.end; ++j) apply(op, &x(0, j));
    });
  }

  /// To one column. Each step needs the last, and is too short to share among threads.
  void apply(Op op, W* x) const {
    const Index k = tau.rows();
    for (Index step = 0; step < k; ++step) {
      const Index j = op == Op::none ? k - 1 - step : step;
      const T* const column = &v(0, j);
      const W projection =
          x[j] + sum_over({j + 1, v.rows()}, [&](Index i) { return W(conjugate(column[i])) * x[i]; });
      const W amount = projection * W(op == Op::none ? tau(j, 0) : conjugate(tau(j, 0)));
      x[j] -= amount;
      for (Index i = j + 1; i < v.rows(); ++i) x[i] -= amount * W(column[i]);
    }
  }

  /// H^H H - I is (|tau|^2 |v|^2 - 2 Re tau) v v^H.
  [[nodiscard]] double unitarity_error() const {
    return worst_of(tau.rows(), v.rows(), [&](Index j) {
      const double squares = 1 + sum_over({j + 1, v.rows()}, [&](Index i) { return squared(v(i, j)); });
      const double defect =
          std::abs(squared(tau(j, 0)) * squares - 2 * double{std::real(tau(j, 0))}) * squares;
      return defect / 2 / allowance<T>(v.rows(), 1);
    });
  }
};

}  // namespace tandem::testing
