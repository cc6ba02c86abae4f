// Tridiagonal and bidiagonal matrices for the tests of the divide and conquer, and its sizes on the back end.
#pragma once

#include <cmath>
#include <limits>

#include "checks/residual.hpp"
#include "gpublas/merge/merge.hpp"
#include "on_device.hpp"
#include "support/host_lapack.hpp"
#include "support/random.hpp"

namespace tandem::suite::two_diagonals {

using testing::Matrix;
using testing::worse;

/// The limits of the precision under test.
struct Precision {
  double epsilon;
  double least;
  double most;
};

template <class T, class Limits = std::numeric_limits<Real<T>>>
constexpr Precision precision_of{Limits::epsilon(), Limits::min(), Limits::max()};

/// What the elements of row i may depend on. x and y are random, between -1 and 1.
struct Place : Precision {
  double i;
  double n;
  double x;
  double y;

  [[nodiscard]] double modulo(double period) const { return std::fmod(i, period); }
  /// From near underflow at 0 to near overflow at 1.
  [[nodiscard]] double grade(double part) const {
    return std::pow(least, 1 - part) * std::pow(most / 8, part);
  }
};

struct Row {
  double d;
  double e;
};

struct Kind {
  const char* name;
  Row (*row)(Place);
};

/// The diagonal and the off-diagonal, as two columns.
template <Scalar T>
Matrix<Real<T>> elements_of(Kind kind, Index n) {
  const testing::RandomEntries<double> random(n);
  Matrix<Real<T>> t(n, 2);
  for (Index i = 0; i < n; ++i) {
    const Row row = kind.row(
        {precision_of<T>, static_cast<double>(i), static_cast<double>(n), random(i, 0), random(i, 1)});
    t(i, 0) = static_cast<Real<T>>(row.d);
    t(i, 1) = i + 1 < n ? static_cast<Real<T>>(row.e) : testing::poison<Real<T>>();
  }
  return t;
}

/// The worst element of X^T X - I.
inline double loss_of_orthogonality(const Matrix<double>& x) {
  const Index m = x.cols();
  Matrix<double> gram(m, m);
  testing::host::gemm<double>(Op::transpose, Op::none, 1, x, x, 0, gram.view());
  double error = 0;
  for (Index j = 0; j < m; ++j) {
    const double* const column = &gram(0, j);
    for (Index i = 0; i <= j; ++i) error = worse(error, std::abs(column[i] - (i == j ? 1 : 0)));
  }
  return error;
}

/// In units of epsilon. Like solve_error, it is divided by sqrt(n / 64) beyond n = 64.
template <Scalar T>
double in_roundings(double error, Index n) {
  return error / precision_of<T>.epsilon / std::sqrt(std::max(1.0, static_cast<double>(n) / 64));
}

inline gpu::MergeLimits limits() { return gpu::merge_limits(OnDevice().ctx.panel); }

/// Has two wide levels, a short last block, and several chunks.
inline Index wide_order() { return 2 * limits().narrow + 47; }

}  // namespace tandem::suite::two_diagonals
