// What the two Jacobi methods share.
#pragma once

#include "gpublas/spectra/member_step.hpp"
#include "gpublas/spectra/scalars.hpp"

namespace tandem::gpu::spectra {

/// Far more than any matrix is known to need.
inline constexpr int most_sweeps = 100;

/// The `info` of a member that would need more.
inline constexpr Index not_converged = 1;

/// A sweep over all pairs of n indices, in rounds of disjoint pairs. For an odd n, one pair of each round has
/// n as its second index.
///
/// The indices of a pair add up to the round's number, modulo the rounds. So pairs meet much as they would
/// row by row, which needs the fewest sweeps if the large variables come first.
class RoundRobin {
 public:
  TANDEM_SHARED explicit RoundRobin(int n) : pairs((n + 1) / 2), rounds(2 * pairs - 1) {}

  [[nodiscard]] TANDEM_SHARED Pair<int> pair(int round, int k) const {
    const int half = (round % 2 == 0 ? round : round + rounds) / 2;
    if (k == 0) return {half, rounds};
    return {half + k < rounds ? half + k : half + k - rounds, half < k ? half - k + rounds : half - k};
  }

  int pairs;
  int rounds;
};

/// Of two columns. It is unitary if `into_first` is -conj(`into_second`).
template <class T>
struct Rotation {
  T into_first;
  T into_second;
  RealOf<T> cosine;

  TANDEM_SHARED static Rotation unitary(RealOf<T> cosine, T sine) {
    return {-math::conj(sine), sine, cosine};
  }

  [[nodiscard]] TANDEM_SHARED bool is_identity() const { return into_second == T{}; }

  /// What its adjoint does to two rows.
  [[nodiscard]] TANDEM_SHARED Rotation of_rows() const {
    return {math::conj(into_first), math::conj(into_second), cosine};
  }

  [[nodiscard]] TANDEM_SHARED Pair<T> operator()(Pair<T> x) const {
    return {plus_product(x.first * cosine, into_first, x.second),
            plus_product(x.second * cosine, into_second, x.first)};
  }
};

template <class Group, class T>
TANDEM_SHARED void rotate_columns(Group group, Rotation<T> rotation, Columns<T> a, int rows, Pair<int> cols) {
  T* const first = &a(0, cols.first);
  T* const second = &a(0, cols.second);
  for_each_loaded<sizeof(T) <= 8 ? 4 : 2>(
      group.rank(), rows, group.size(), [&](int i) { return Pair<T>{first[i], second[i]}; },
      [&](int i, Pair<T> x) {
        x = rotation(x);
        first[i] = x.first;
        second[i] = x.second;
      });
}

}  // namespace tandem::gpu::spectra
