// A = G J G^H for a Hermitian matrix, with a diagonal J of signs, by elimination with complete pivoting
// (Bunch and Parlett). G is a scaling of columns away from a matrix that is nearly always well conditioned.
//
// G takes the place of A, which has both triangles. Only columns are exchanged, and the rows of the variables
// that are eliminated become zeros. In the update a part of the group owns a column, and finds its largest
// entry on the way. Barriers separate the exchanges, the multipliers and the update.
#pragma once

#include "gpublas/spectra/column_sweeps.hpp"

namespace tandem::gpu::spectra {

template <class Group, class T>
struct BunchParlett {
  using R = RealOf<T>;

  Group group;
  int lanes;
  int n;
  Columns<T> a;
  Pair<T>* multipliers;
  R* pivots;       ///< the eigenvalues of the pivot blocks, whose roots scale the columns of G
  R* largest;      ///< in each column that is left
  int* variables;  ///< the row of each column's diagonal entry

  /// Of A times 2^exponent.
  TANDEM_SHARED void factor(int exponent) const {
    for_each(group, 0, n, [&](int j) {
      variables[j] = j;
      pivots[j] = 0;
    });
    update_columns(0, [&](int i, int j) { return PowerOfTwo<R>(exponent).times(a(i, j)); });
    for (int k = 0; k < n;) {
      const int col = place_of_largest(group, k, n, [&](int j) { return largest[j]; });
      if (largest[col] == 0) return;
      const int on_diagonal = place_of_largest(group, k, n, [&](int j) { return std::fabs(diagonal(j)); });
      if (2 * std::fabs(diagonal(on_diagonal)) >= largest[col]) {
        bring(on_diagonal, k);
        eliminate_one(k);
        k += 1;
      } else {
        bring(col, k);
        bring(place_of_largest(group, k + 1, n, [&](int j) { return math::magnitude(a(variables[j], k)); }),
              k + 1);
        eliminate_two(k);
        k += 2;
      }
    }
  }

 private:
  [[nodiscard]] TANDEM_SHARED R diagonal(int j) const { return math::real(a(variables[j], j)); }

  TANDEM_SHARED void bring(int from, int to) const {
    group.sync();
    for_each(group, 0, n, [&](int i) { exchange(a(i, from), a(i, to)); });
    if (group.rank() == 0) exchange(variables[from], variables[to]);
    group.sync();
  }

  template <class Entry>
  TANDEM_SHARED void update_columns(int first, Entry entry) const {
    group.sync();
    for_each_by_parts(group, lanes, first, n, [&](auto part, int j) {
      const int variable = variables[j];
      R size = 0;
      for_each_loaded<4>(
          part.rank(), n, part.size(), [&](int i) { return entry(i, j); },
          [&](int i, T x) {
            a(i, j) = x = i == variable ? from_real<T>(math::real(x)) : x;
            size = larger(size, math::magnitude(x));
          });
      size = part.max(size);
      if (part.rank() == 0) largest[j] = size;
    });
    group.sync();
  }

  TANDEM_SHARED void eliminate_one(int k) const {
    const int p = variables[k];
    const R pivot = diagonal(k);
    const math::Divisor<T> by_pivot(from_real<T>(pivot));
    for_each(group, 0, n,
             [&](int i) { multipliers[i].first = i == p ? from_real<T>(1) : by_pivot.divide(a(i, k)); });
    update_columns(k + 1, [&](int i, int j) {
      return i == p ? T{} : plus_product(a(i, j), -multipliers[i].first, math::conj(a(variables[j], k)));
    });
    for_each(group, 0, n, [&](int i) { a(i, k) = multipliers[i].first * std::sqrt(std::fabs(pivot)); });
    if (group.rank() == 0) pivots[k] = pivot;
  }

  /// The update uses the block's inverse. With its eigenvectors, large terms would have to cancel.
  TANDEM_SHARED void eliminate_two(int k) const {
    const int p = variables[k];
    const int q = variables[k + 1];
    // The block is size [first, conj(phase); phase, second].
    const R size = math::modulus(a(q, k));
    const math::Divisor<T> by_size(from_real<T>(size));
    const T phase = by_size.divide(a(q, k));
    const R first = diagonal(k) / size;
    const R second = diagonal(k + 1) / size;
    const R inverse = 1 / (first * second - 1);
    for_each(group, 0, n, [&](int i) {
      const T x = by_size.divide(a(i, k)) * inverse;
      const T y = by_size.divide(a(i, k + 1)) * inverse;
      multipliers[i] = i == p || i == q ? Pair<T>{from_real<T>(i == p ? 1 : 0), from_real<T>(i == q ? 1 : 0)}
                                        : Pair<T>{plus_product(x * second, -y, phase),
                                                  plus_product(y * first, -x, math::conj(phase))};
    });
    update_columns(k + 2, [&](int i, int j) {
      const T x = plus_product(a(i, j), -multipliers[i].first, math::conj(a(variables[j], k)));
      return i == p || i == q ? T{}
                              : plus_product(x, -multipliers[i].second, math::conj(a(variables[j], k + 1)));
    });

    const R half_gap = (second - first) / 2;
    const R tangent = 1 / (half_gap + std::copysign(std::sqrt(half_gap * half_gap + 1), half_gap));
    const R cosine = 1 / std::sqrt(1 + tangent * tangent);
    const auto rotation = Rotation<T>::unitary(cosine, math::conj(phase) * (tangent * cosine));
    const Pair<R> values{size * (first - tangent), size * (second + tangent)};
    for_each(group, 0, n, [&](int i) {
      const Pair<T> row = rotation(multipliers[i]);
      a(i, k) = row.first * std::sqrt(std::fabs(values.first));
      a(i, k + 1) = row.second * std::sqrt(std::fabs(values.second));
    });
    if (group.rank() == 0) {
      pivots[k] = values.first;
      pivots[k + 1] = values.second;
    }
  }
};

}  // namespace tandem::gpu::spectra
