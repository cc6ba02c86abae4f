// What the checks of two-sided factorizations share. Each multiplies the adjoint of a residual by some trial
// vectors: the identity, or as a probe one random vector. Either way row j of the product has about the
// length of column j of the residual.
#pragma once

#include <functional>
#include <limits>

#include "checks/columns.hpp"
#include "support/host_lapack.hpp"

namespace tandem::testing {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Below the normal range, rounding errors no longer shrink with the numbers.
template <Scalar T>
constexpr double smallest = std::numeric_limits<Real<T>>::min();

template <Scalar W>
Matrix<W> trial_vectors(Index n, bool probe) {
  Matrix<W> y(n, probe ? 1 : n);
  fill_with(y.view(), [probe](Index i, Index j) { return probe ? probe_weight(i) : (i == j ? 1.0 : 0.0); });
  return y;
}

template <Scalar T>
Matrix<Wide<T>> operator*(const Operator<T>& a, const Matrix<Wide<T>>& x) {
  using W = Wide<T>;
  Matrix<W> y(a.rows(), x.cols());
  if (x.cols() == 1) {
    const std::vector<W> column =
        a.apply(std::vector<W>(x.data(), x.data() + x.rows()), std::multiplies<W>());
    std::copy(column.begin(), column.end(), y.data());
  } else {
    host::gemm(Op::none, Op::none, 1, a.dense(), x, 0, y.view());
  }
  return y;
}

/// The worst row j of `left` - `right`, against size(j).
template <Scalar W>
double worst_row(const Matrix<W>& left, const Matrix<W>& right, const std::function<double(Index)>& size,
                 double tolerance) {
  Matrix<W> rows(left.cols(), left.rows());
  fill_with(rows.view(), [&](Index i, Index j) { return left(j, i) - right(j, i); });
  return worst_of(rows.cols(), rows.rows(),
                  [&](Index j) { return ratio(length(rows.view(), j), size(j), tolerance); });
}

/// The 2-norm of a Hermitian operator, from below. The 1-norm of a random matrix is sqrt(n) times larger, and
/// would hide that much more.
template <Scalar T>
double power_method(Index n, const std::function<Matrix<Wide<T>>(const Matrix<Wide<T>>&)>& multiply) {
  constexpr int steps = 3;
  Matrix<Wide<T>> x = trial_vectors<Wide<T>>(n, true);
  double norm = length(x.view(), 0);
  for (int step = 0; step < steps && norm != 0; ++step) {
    for (Index i = 0; i < n; ++i) x(i) /= norm;
    x = multiply(x);
    norm = length(x.view(), 0);
  }
  return norm + smallest<T>;
}

/// Divides column j by its length, which it returns. A zero column stays.
template <Scalar W>
double normalize(Matrix<W>& x, Index j) {
  const double norm = length(x.view(), j);
  for (Index i = 0; i < x.rows() && norm != 0; ++i) x(i, j) /= norm;
  return norm;
}

/// Of any matrix that is not empty, from below.
template <Scalar T>
double two_norm(HostView<const T> a) {
  return power_method<T>(a.cols(), [a](const Matrix<Wide<T>>& x) {
    Matrix<Wide<T>> image = Operator<T>::general(a) * x;
    normalize(image, 0);
    return Operator<T>::general(a, Op::adjoint) * image;
  });
}

template <Scalar T>
double frobenius_norm(HostView<const T> a) {
  Matrix<double> lengths(a.cols(), 1);
  parallel_for(a.cols(), a.rows(), [&](Range cols) {
    for (Index j = cols.begin; j < cols.end; ++j) lengths(j) = length(a, j);
  });
  return length(lengths.view(), 0);
}

}  // namespace tandem::testing
