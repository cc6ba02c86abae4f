// Sums down a column that stay accurate over millions of rows and at any scale, in double precision.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "checks/probe.hpp"

namespace tandem::testing {

/// The sum of term(i), pairwise: its rounding error hardly grows with the length.
template <class Term>
auto sum_over(Range range, const Term& term) -> decltype(term(0)) {
  constexpr Index lanes = 4;
  if (range.size() > 64 * lanes) {
    const Index middle = range.begin + range.size() / 2;
    return sum_over({range.begin, middle}, term) + sum_over({middle, range.end}, term);
  }
  std::array<decltype(term(0)), lanes> sums{};
  Index i = range.begin;
  for (; i + lanes <= range.end; i += lanes) {
    sums = {sums[0] + term(i), sums[1] + term(i + 1), sums[2] + term(i + 2), sums[3] + term(i + 3)};
  }
  for (; i < range.end; ++i) sums[0] += term(i);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// The 2-norm of column j.
template <class T>
double length(HostView<T> a, Index j) {
  using W = Wide<std::remove_const_t<T>>;
  const auto scaled_by = [&](double scale) {
    return std::sqrt(sum_over({0, a.rows()}, [&](Index i) { return squared(W(a(i, j)) * scale); })) / scale;
  };
  const double plain = scaled_by(1);
  if (plain < 0x1p-400) return scaled_by(0x1p600);
  return std::isinf(plain) ? scaled_by(0x1p-600) : plain;
}

/// The worst of error(j), evaluated on all cores. `cost` is as for parallel_for.
inline double worst_of(Index count, Index cost, const std::function<double(Index)>& error) {
  std::vector<double> errors(count);
  parallel_for(count, cost, [&](Range range) {
    for (Index j = range.begin; j < range.end; ++j) errors[j] = error(j);
  });
  return std::accumulate(errors.begin(), errors.end(), 0.0, worse);
}

/// The conjugate transpose, whose columns are the rows of `a`.
template <Scalar T>
Matrix<T> adjoint_of(HostView<const T> a) {
  constexpr Index tile = 64;
  Matrix<T> result(a.cols(), a.rows());
  const Index down = (a.rows() + tile - 1) / tile;
  const Index across = (a.cols() + tile - 1) / tile;
  parallel_for(down * across, tile * tile, [&](Range tiles) {
    for (Index t = tiles.begin; t < tiles.end; ++t) {
      const Index top = t / across * tile;
      const Index left = t % across * tile;
      for (Index i = top; i < std::min(a.rows(), top + tile); ++i) {
        for (Index j = left; j < std::min(a.cols(), left + tile); ++j) result(j, i) = conjugate(a(i, j));
      }
    }
  });
  return result;
}

}  // namespace tandem::testing
