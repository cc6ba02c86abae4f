// The test matrices of the eigensolvers, each O(n^2) to make. `generate` makes them under Form::hermitian.
#pragma once

#include <vector>

#include "support/generate.hpp"

namespace tandem::testing {

/// The kinds whose Hermitian form is a dense matrix with chosen eigenvalues.
constexpr bool has_prescribed_spectrum(Kind kind) {
  return kind == Kind::half_rank || kind == Kind::repeated || has_prescribed_singular_values(kind);
}

/// The eigenvalues of such a matrix before its entries are rounded, in ascending order.
std::vector<double> prescribed_spectrum(const Recipe& recipe, Index n);

/// For a kind with a prescribed spectrum.
template <Scalar T>
void fill_with_spectrum(HostView<T> a, const Recipe& recipe);

/// For a diagonal or tridiagonal kind.
template <Scalar T>
void fill_tridiagonal(HostView<T> a, const Recipe& recipe);

/// The B of a generalized problem: dense and positive definite, with a condition number of about 5 or less.
template <Scalar T>
Matrix<T> overlap_matrix(Index n, std::uint64_t seed = 2, Index padding = 0) {
  return generate<T>(n, n, {.form = Form::positive_definite, .seed = seed}, padding);
}

/// The whole matrix with the columns `d` on its diagonal and `e` beside it.
template <Scalar T>
Matrix<T> tridiagonal_matrix(Input<Real<T>> d, Input<Real<T>> e) {
  Matrix<T> a(d.rows(), d.rows());
  fill_with(a.view(), [&](Index i, Index j) {
    if (i == j) return T(d(i, 0));
    return std::abs(i - j) == 1 ? T(e(std::min(i, j), 0)) : T(0);
  });
  return a;
}

}  // namespace tandem::testing
