// The eigenvalues of a pencil of which one matrix is graded, in extended precision.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "accuracy/spectra.hpp"

namespace tandem::accuracy {

/// With `hard` = K K^H and `plain` = L L^H, they are the squares of the singular values of L^H K for a
/// `product`, and otherwise of inv(L) K, or their reciprocals. With the large variables first, only those
/// columns are scaled.
template <Scalar T>
Matrix<Long> pencil_values(const Matrix<T>& hard, const Matrix<T>& plain, bool product, bool hard_is_b) {
  const Index n = hard.rows();
  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](Index i) { return std::real(hard(i, i)); });
  const auto factor = [&](const Matrix<T>& a) {
    return exact::cholesky(tabulate(n, n, [&](Index i, Index j) { return Exact<T>(a(order[i], order[j])); }));
  };
  const auto k = factor(hard), l = factor(plain);
  const Matrix<Long> roots =
      exact::singular_triples(product ? exact::product(exact::adjoint(l), k) : exact::solve(l, k)).values;
  return tabulate(n, 1, [&](Index i, Index) {
    return hard_is_b && !product ? std::pow(roots(i), -2) : std::pow(roots(n - 1 - i), 2);
  });
}

}  // namespace tandem::accuracy
