#include "cpu/small.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace tandem::cpu::small {
namespace {

/// Fortran's product, which has no branches for infinities.
template <Scalar T>
T times(T x, T y) {
  if constexpr (is_complex<T>) {
    return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
  } else {
    return x * y;
  }
}

template <Scalar T>
T conjugate_if(bool wanted, T x) {
  if constexpr (is_complex<T>) return {x.real(), wanted ? -x.imag() : x.imag()};
  return x;
}

template <Scalar T>
Real<T> pivot_size(T x) {
  return is_complex<T> ? std::abs(std::real(x)) + std::abs(std::imag(x)) : std::abs(std::real(x));
}

/// y -= factor x
template <Scalar T>
void subtract(Range rows, T factor, const T* __restrict x, T* __restrict y) {
  for (Index i = rows.begin; i < rows.end; ++i) y[i] -= times(factor, x[i]);
}

template <Scalar T>
T dot(Range rows, bool conjugate, const T* x, const T* y) {
  T sum{};
  for (Index i = rows.begin; i < rows.end; ++i) sum += times(conjugate_if(conjugate, x[i]), y[i]);
  return sum;
}

/// By the reciprocal, unless that would overflow or lose digits.
template <Scalar T>
void divide(Range rows, T divisor, T* x) {
  constexpr Real<T> least = 4 * std::numeric_limits<Real<T>>::min();
  if (const Real<T> size = pivot_size(divisor); size >= least && size <= 1 / least) {
    const T reciprocal = T{1} / divisor;
    for (Index i = rows.begin; i < rows.end; ++i) x[i] = times(x[i], reciprocal);
  } else {
    for (Index i = rows.begin; i < rows.end; ++i) x[i] /= divisor;
  }
}

/// Replaces B by op(A)^-1 B. Each step takes all the columns, whose chains of operations then overlap.
template <Scalar T>
void solve_triangle(Uplo uplo, Op op, Diag diag, HostView<const T> a, HostView<T> b) {
  const Index n = a.rows();
  const bool downwards = (uplo == Uplo::lower) == (op == Op::none);
  for (Index step = 0; step < n; ++step) {
    const Index k = downwards ? step : n - 1 - step;
    const Range off_diagonal = uplo == Uplo::lower ? Range{k + 1, n} : Range{0, k};
    for (Index j = 0; j < b.cols(); ++j) {
      T* const x = &b(0, j);
      if (op != Op::none) x[k] -= dot(off_diagonal, op == Op::adjoint, &a(0, k), x);
      if (diag == Diag::non_unit) x[k] /= conjugate_if(op == Op::adjoint, a(k, k));
      if (op == Op::none) subtract(off_diagonal, x[k], &a(0, k), x);
    }
  }
}

template <Scalar T>
void swap_rows(HostView<T> a, Index first, Index second) {
  for (Index j = 0; first != second && j < a.cols(); ++j) std::swap(a(first, j), a(second, j));
}

}  // namespace

template <Scalar T>
core::Info getrf(HostView<T> a, Index* ipiv) {
  core::Info info;
  for (Index k = 0; k < std::min(a.rows(), a.cols()); ++k) {
    const Range below{k + 1, a.rows()};
    Index pivot = k;
    Real<T> largest = pivot_size(a(k, k));
    for (Index i = below.begin; i < below.end; ++i) {
      const Real<T> size = pivot_size(a(i, k));
      pivot = size > largest ? i : pivot;
      largest = size > largest ? size : largest;
    }
    ipiv[k] = pivot + 1;
    swap_rows(a, k, pivot);
    if (largest != 0) {
      divide(below, a(k, k), &a(0, k));
    } else if (info.ok()) {
      info = {k + 1};
    }
    for (Index j = k + 1; j < a.cols(); ++j) subtract(below, a(k, j), &a(0, k), &a(0, j));
  }
  return info;
}

template <Scalar T>
void getrs(Op op, HostView<const T> a, const Index* ipiv, HostView<T> b) {
  if (op == Op::none) {
    for (Index k = 0; k < a.rows(); ++k) swap_rows(b, k, ipiv[k] - 1);
    solve_triangle(Uplo::lower, op, Diag::unit, a, b);
    solve_triangle(Uplo::upper, op, Diag::non_unit, a, b);
  } else {
    solve_triangle(Uplo::upper, op, Diag::non_unit, a, b);
    solve_triangle(Uplo::lower, op, Diag::unit, a, b);
    for (Index k = a.rows() - 1; k >= 0; --k) swap_rows(b, k, ipiv[k] - 1);
  }
}

// As LAPACK does, this solves X U = I, and then X L = U^-1, column by column.
template <Scalar T>
core::Info getri(HostView<T> a, const Index* ipiv) {
  const Index n = a.rows();
  for (Index k = 0; k < n; ++k) {
    if (a(k, k) == T{}) return {k + 1};
  }

  std::array<T, largest_order> factors;
  for (Index j = 0; j < n; ++j) {
    for (Index k = 0; k <= j; ++k) factors[k] = std::exchange(a(k, j), T(k == j ? 1 : 0));
    for (Index k = 0; k < j; ++k) subtract({0, k + 1}, factors[k], &a(0, k), &a(0, j));
    divide({0, j + 1}, factors[j], &a(0, j));
  }
  for (Index j = n - 2; j >= 0; --j) {
    for (Index k = j + 1; k < n; ++k) factors[k] = std::exchange(a(k, j), T{});
    for (Index k = j + 1; k < n; ++k) subtract({0, n}, factors[k], &a(0, k), &a(0, j));
  }
  for (Index j = n - 2; j >= 0; --j) {
    if (ipiv[j] != j + 1) std::swap_ranges(&a(0, j), &a(0, j) + n, &a(0, ipiv[j] - 1));
  }
  return {};
}

template <Scalar T>
core::Info potrf(Uplo uplo, HostView<T> a) {
  const Index n = a.rows();
  for (Index k = 0; k < n; ++k) {
    if (uplo == Uplo::lower) {
      for (Index j = 0; j < k; ++j) subtract({k, n}, conjugate_if(true, a(k, j)), &a(0, j), &a(0, k));
    } else {
      for (Index j = k; j < n; ++j) a(k, j) -= dot({0, k}, true, &a(0, k), &a(0, j));
    }
    const Real<T> square = std::real(a(k, k));
    a(k, k) = square > 0 ? std::sqrt(square) : square;
    if (!(square > 0)) return {k + 1};
    const Real<T> reciprocal = 1 / std::real(a(k, k));
    for (Index i = k + 1; i < n; ++i) (uplo == Uplo::lower ? a(i, k) : a(k, i)) *= reciprocal;
  }
  return {};
}

template <Scalar T>
void potrs(Uplo uplo, HostView<const T> a, HostView<T> b) {
  const bool lower = uplo == Uplo::lower;
  solve_triangle(uplo, lower ? Op::none : Op::adjoint, Diag::non_unit, a, b);
  solve_triangle(uplo, lower ? Op::adjoint : Op::none, Diag::non_unit, a, b);
}

#define TANDEM_INSTANTIATE_SMALL(T)     \
  template decltype(getrf<T>) getrf<T>; \
  template decltype(getrs<T>) getrs<T>; \
  template decltype(getri<T>) getri<T>; \
  template decltype(potrf<T>) potrf<T>; \
  template decltype(potrs<T>) potrs<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE_SMALL)

}  // namespace tandem::cpu::small
