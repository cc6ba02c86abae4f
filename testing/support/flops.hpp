// Real floating-point operations, as LAPACK Working Note 41 counts them.
#pragma once

#include <algorithm>

#include "tandem/eigen.hpp"

namespace tandem::testing::flops {

template <Scalar T>
constexpr double total(double multiplications, double additions) {
  return is_complex<T> ? 6 * multiplications + 2 * additions : multiplications + additions;
}

template <Scalar T>
constexpr double getrf(Index rows, Index cols) {
  const auto m = static_cast<double>(std::max(rows, cols));
  const auto n = static_cast<double>(std::min(rows, cols));
  const double updates = m * n * n / 2 - n * n * n / 6;
  return total<T>(updates + m * n / 2 - n * n / 2 + 2 * n / 3, updates - m * n / 2 + n / 6);
}

template <Scalar T>
constexpr double potrf(Index order) {
  const auto n = static_cast<double>(order);
  return total<T>(n * n * n / 6 + n * n / 2 + n / 3, n * n * n / 6 - n / 6);
}

template <Scalar T>
constexpr double trtrs(Index order, Index nrhs) {
  const auto n = static_cast<double>(order);
  return static_cast<double>(nrhs) * total<T>(n * (n + 1) / 2, n * (n - 1) / 2);
}

template <Scalar T>
constexpr double getrs(Index order, Index nrhs) {
  const auto n = static_cast<double>(order);
  return static_cast<double>(nrhs) * total<T>(n * n, n * (n - 1));
}

template <Scalar T>
constexpr double potrs(Index order, Index nrhs) {
  return 2 * trtrs<T>(order, nrhs);
}

template <Scalar T>
constexpr double getri(Index order) {
  const auto n = static_cast<double>(order);
  const double both = 2 * n * n * n / 3 + 5 * n / 6;
  return total<T>(both + n * n / 2, both - 3 * n * n / 2);
}

template <Scalar T>
constexpr double trtri(Index order) {
  const auto n = static_cast<double>(order);
  const double both = n * n * n / 6 + n / 3;
  return total<T>(both + n * n / 2, both - n * n / 2);
}

template <Scalar T>
constexpr double lauum(Index order) {
  return potrf<T>(order);
}

/// The note has no count for an estimate, whose length depends on the matrix. It usually takes five solves.
template <Scalar T>
constexpr double condition_estimate(Index order, int triangles) {
  return 5 * triangles * trtrs<T>(order, 1);
}

// For LQ, the next three take the sizes of the adjoint.

template <Scalar T>
constexpr double geqrf(Index rows, Index cols) {
  const auto m = static_cast<double>(rows);
  const auto n = static_cast<double>(cols);
  const double k = std::min(m, n);
  const double updates = std::max(m, n) * k * k - k * k * k / 3;
  const double additions = updates + (m > n ? n * n / 2 : m * n - m * m / 2) + 5 * k / 6;
  return total<T>(additions + m * n + 3 * k, additions);
}

template <Scalar T>
constexpr double ungqr(Index rows, Index cols, Index reflectors) {
  const auto m = static_cast<double>(rows);
  const auto n = static_cast<double>(cols);
  const auto k = static_cast<double>(reflectors);
  const double updates = 2 * m * n * k - (m + n) * k * k + 2 * k * k * k / 3;
  return total<T>(updates + k * (2 * n - k - 5.0 / 3), updates + k * (n - m + 1.0 / 3));
}

/// Q, of the given order, meets `vectors` columns from the left or rows from the right.
template <Scalar T>
constexpr double unmqr(Index order, Index vectors, Index reflectors) {
  const auto m = static_cast<double>(order);
  const auto k = static_cast<double>(reflectors);
  const double updates = 2 * m * k - k * k;
  return static_cast<double>(vectors) * total<T>(updates + 2 * k, updates + k);
}

template <Scalar T>
constexpr double gels(Index rows, Index cols, Index nrhs) {
  const Index m = std::max(rows, cols);
  const Index n = std::min(rows, cols);
  return geqrf<T>(m, n) + unmqr<T>(m, nrhs, n) + trtrs<T>(n, nrhs);
}

template <Scalar T>
constexpr double hemv(Index order) {
  const auto n = static_cast<double>(order);
  return total<T>(n * n + 2 * n, n * n);
}

template <Scalar T>
constexpr double hetrd(Index order) {
  const auto n = static_cast<double>(order);
  return total<T>(2 * n * n * n / 3 + 5 * n * n / 2 - n / 6, 2 * n * n * n / 3 + n * n - 5 * n / 3);
}

template <Scalar T>
constexpr double ungtr(Index order) {
  const Index k = std::max<Index>(order - 1, 0);
  return ungqr<T>(k, k, k);
}

template <Scalar T>
constexpr double unmtr(Index order, Index vectors) {
  const Index k = std::max<Index>(order - 1, 0);
  return unmqr<T>(k, vectors, k);
}

// The note has no counts for the eigensolvers, whose work depends on the matrix. These are nominal: divide
// and conquer without deflation, or for eigenvalues alone the QR iteration.

template <Scalar T>
constexpr double stedc(Basis basis, Index order) {
  const auto n = static_cast<double>(order);
  if (basis == Basis::none) return 30 * n * n;
  const double products = basis == Basis::given ? (is_complex<T> ? 4 : 2) : 0;
  return (4.0 / 3 + products) * n * n * n;
}

template <Scalar T>
constexpr double heev(Index order, Index vectors) {
  return hetrd<T>(order) + stedc<T>(vectors > 0 ? Basis::identity : Basis::none, order) +
         unmtr<T>(order, vectors);
}

template <Scalar T>
constexpr double hegst(Index order) {
  return trtrs<T>(order, order);
}

template <Scalar T>
constexpr double hegv(Index order, Index vectors) {
  return potrf<T>(order) + hegst<T>(order) + heev<T>(order, vectors) + trtrs<T>(order, vectors);
}

/// `active` is ihi - ilo + 1. The other rows and columns meet Q from one side.
template <Scalar T>
constexpr double gehrd(Index order, Index active) {
  const auto n = static_cast<double>(active);
  const double both = 5 * n * n * n / 3;
  return total<T>(both + n * n / 2 - 7 * n / 6, both - n * n - 2 * n / 3) + unmtr<T>(active, order - active);
}

template <Scalar T>
constexpr double gebrd(Index rows, Index cols) {
  const auto m = static_cast<double>(std::max(rows, cols));
  const auto n = static_cast<double>(std::min(rows, cols));
  const double both = 2 * m * n * n - 2 * n * n * n / 3;
  return total<T>(both + 2 * n * n + 20 * n / 3, both + n * n - m * n + 5 * n / 3);
}

/// Nominal, like the eigensolvers' counts: the cheaper of gebrd with and without QR before it, and for each
/// side that has vectors, divide and conquer and their product with one set of reflectors.
template <Scalar T>
constexpr double gesvd(Index rows, Index cols, Index left_vectors, Index right_vectors) {
  const Index k = std::min(rows, cols);
  const auto side = [k](Index order, Index vectors) {
    return vectors == 0 ? 0 : stedc<T>(Basis::identity, k) + unmqr<T>(order, vectors, k);
  };
  return std::min(gebrd<T>(rows, cols), geqrf<T>(std::max(rows, cols), k) + gebrd<T>(k, k)) +
         stedc<T>(Basis::none, k) + side(rows, left_vectors) + side(cols, right_vectors);
}

/// Nominal: the singular values, and both sets of reflectors applied to B.
template <Scalar T>
constexpr double gelsd(Index rows, Index cols, Index nrhs) {
  const Index k = std::min(rows, cols);
  return gesvd<T>(rows, cols, 0, 0) + unmqr<T>(rows, nrhs, k) + unmqr<T>(cols, nrhs, k);
}

/// Nominal: 10 n^3 for the eigenvalues, or 25 n^3 for the Schur form and 4 n^3 / 3 for each side's vectors.
template <Scalar T>
constexpr double geev(Index order, int sides) {
  const auto n = static_cast<double>(order);
  const double all = (sides == 0 ? 10 : 25 + 4.0 * sides / 3) * n * n * n;
  return total<T>(all / 2, all / 2);
}

/// Nominal: the QR iteration's share of those counts.
template <Scalar T>
constexpr double hseqr(Index order, Index active, bool vectors) {
  const auto n = static_cast<double>(active);
  const double all = (vectors ? 20 * static_cast<double>(order) : 20 * n / 3) * n * n;
  return total<T>(all / 2, all / 2);
}

/// Nominal, and without the sorting.
template <Scalar T>
constexpr double gees(Index order, bool vectors) {
  const auto n = static_cast<double>(order);
  const double all = (vectors ? 25 : 40.0 / 3) * n * n * n;
  return total<T>(all / 2, all / 2);
}

}  // namespace tandem::testing::flops
