// Jacobi's one-sided method, which rotates pairs of columns until all are orthogonal. It keeps the digits of
// small columns, if the matrix is a scaling of columns away from one that is well conditioned.
//
// Each column is stored apart from a power of two, so that no square leaves the range. In a round a part of
// the group owns a pair of columns, and each of its threads the same rows throughout. A barrier ends the
// round.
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

/// How a group shares the columns of a matrix of order n.
struct SweepLayout {
  static constexpr int most_threads = 512;
  static constexpr int rows_each = 16;

  explicit SweepLayout(int n)
      : lanes(std::min(power_of_two_from((n + rows_each - 1) / rows_each), 8)),
        threads(std::min(group_size(lanes * RoundRobin(n).pairs), +most_threads)),
        local_ld(static_cast<int>(core::round_up(n, lanes)) | lanes) {}

  int lanes;  ///< for each pair
  int threads;
  int local_ld;  ///< an odd multiple of the lanes, so that neighbouring pairs use different banks
};

template <class Group, class T>
struct ColumnSweeps {
  using R = RealOf<T>;

  Group group;
  int lanes;
  int n;
  Columns<T> x;
  Columns<T> product;
  bool with_product;
  int* exponents;
  const R* signs = nullptr;  ///< Columns of opposite signs take hyperbolic rotations, and leave no product.

  /// Whether it has converged.
  [[nodiscard]] TANDEM_SHARED bool orthogonalize() const {
    const RoundRobin order(n);
    const auto part = group.part(lanes);
    const int parts = group.size() / part.size();
    const int own_part = group.rank() / part.size();
    const R tolerance = Format<R>::epsilon * Format<R>::epsilon * static_cast<R>(n) / 4;
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      rescale();
      Progress worst;
      for (int round = 0; round < order.rounds; ++round) {
        TANDEM_ROLLED
        for (int first = 0; first < order.pairs; first += parts) {
          const int k = first + own_part;
          rotate(part, k < order.pairs ? order.pair(round, k) : Pair<int>{n, n}, tolerance, worst);
        }
        group.sync();
      }
      // A rotation disturbs the other pairs by its angle times their cosines.
      const R cosine = group.max(worst.cosine);
      const R disturbance = cosine * larger(cosine, group.max(worst.tangent)) * static_cast<R>(n * n);
      if (cosine <= 32 * tolerance || disturbance <= tolerance) return true;
    }
    return false;
  }

  /// Brings each column's largest entry near 1.
  TANDEM_SHARED void rescale() const {
    for_each_by_parts(group, lanes, 0, n, [&](auto part, int j) {
      int exponent = math::least_exponent<R>;
      for_each(part, 0, n, [&](int i) { exponent = larger(exponent, math::exponent(x(i, j))); });
      exponent = part.max(exponent);
      // Subnormal entries go further, so that their squares count.
      const int lift = exponent == math::least_exponent<R> ? (Format<R>::fraction_bits + 1) / 2 : 0;
      const PowerOfTwo<R> scale(lift - exponent);
      for_each(part, 0, n, [&](int i) { x(i, j) = scale.times(x(i, j)); });
      if (part.rank() == 0) exponents[j] += exponent - lift;
    });
    group.sync();
  }

  /// Scales the columns that are not 0 to length 1.
  TANDEM_SHARED void normalize(R* lengths) const {
    for_each_by_parts(group, lanes, 0, n, [&](auto part, int j) {
      const R length = normalize_column(part, j);
      if (part.rank() == 0) lengths[j] = length;
    });
    group.sync();
  }

  /// Fills in the columns whose length was 0, so that all are orthonormal.
  TANDEM_SHARED void complete(const R* lengths, T* room) const {
    for (int j = 0; j < n; ++j) {
      if (lengths[j] == 0) fill_in(j, room);
    }
    group.sync();
  }

 private:
  /// Starts from the coordinate axis that is farthest from the other columns.
  TANDEM_SHARED void fill_in(int j, T* dots) const {
    const int axis = place_of_largest(group, 0, n, [&](int i) {
      R outside = 2;
      for (int k = 0; k < n; ++k) outside -= math::squared_modulus(x(i, k));
      return outside;
    });
    group.sync();
    if (group.rank() == 0) x(axis, j) = from_real<T>(1);
    for (int pass = 0; pass < 2; ++pass) {
      group.sync();
      for_each(group, 0, n, [&](int k) {
        T dot{};
        for (int i = 0; i < n; ++i) dot = plus_product(dot, math::conj(x(i, k)), x(i, j));
        dots[k] = k == j ? T{} : -dot;
      });
      group.sync();
      for_each(group, 0, n, [&](int i) {
        T entry = x(i, j);
        for (int k = 0; k < n; ++k) entry = plus_product(entry, x(i, k), dots[k]);
        x(i, j) = entry;
      });
    }
    normalize_column(group, j);
    group.sync();
  }

  /// The largest squares that a thread has met in a sweep.
  struct Progress {
    R cosine = 0;   ///< between two columns
    R tangent = 0;  ///< of a rotation
  };

  /// Returns the length that it had.
  template <class Part>
  TANDEM_SHARED R normalize_column(Part part, int j) const {
    R squares = 0;
    for_each(part, 0, n, [&](int i) { squares += math::squared_modulus(x(i, j)); });
    const R length = std::sqrt(part.sum(squares));
    const R scale = length > 0 ? 1 / length : 0;
    for_each(part, 0, n, [&](int i) { x(i, j) = x(i, j) * scale; });
    return length;
  }

  /// All parts call it together, the idle ones with n as their second column.
  template <class Part>
  TANDEM_SHARED void rotate(Part part, Pair<int> pair, R tolerance, Progress& worst) const {
    const int rows = pair.second < n ? n : 0;
    R first = 0;
    R second = 0;
    T dot{};
    for_each_loaded<4>(
        part.rank(), rows, part.size(), [&](int i) { return Pair<T>{x(i, pair.first), x(i, pair.second)}; },
        [&](int, Pair<T> row) {
          first += math::squared_modulus(row.first);
          second += math::squared_modulus(row.second);
          dot = plus_product(dot, math::conj(row.first), row.second);
        });
    first = group.sum_in_parts(lanes, first);
    second = group.sum_in_parts(lanes, second);
    dot = group.sum_in_parts(lanes, dot);
    // A column that has shrunk so far has been rotated through a large angle, so there will be another sweep.
    if (smaller(first, second) < Format<R>::epsilon) return;
    const R coupling = math::squared_modulus(dot);

    // The columns' units, of which the larger is 1.
    const int excess = exponents[pair.first] - exponents[pair.second];
    const R unit_p = math::power_of_two<R>(smaller(excess, 0));
    const R unit_q = math::power_of_two<R>(smaller(-excess, 0));
    const R ratio = unit_p * unit_q;
    // Between columns of unlike lengths, a cosine below the rounding still makes a vector's small entries.
    if (coupling <= tolerance * smaller(256 * ratio * ratio, R{1}) * first * second) return;
    const R sign = signs != nullptr && (signs[pair.first] < 0) != (signs[pair.second] < 0) ? -1 : 1;
    const R half_gap = (second * unit_q * unit_q - sign * first * unit_p * unit_p) / 2;
    const R radius = std::sqrt(larger(half_gap * half_gap + sign * coupling * ratio * ratio,
                                      half_gap * half_gap * Format<R>::epsilon));
    const R side = radius + std::fabs(half_gap);
    const R inverse = inverse_root(2 * radius * side);
    const R cosine = side * inverse;
    const T sine = dot * std::copysign(inverse, half_gap);  // over `ratio`
    rotate_columns(
        part, Rotation<T>{-math::conj(sine) * (unit_q * unit_q), sine * (sign * unit_p * unit_p), cosine}, x,
        n, pair);
    if (with_product) rotate_columns(part, Rotation<T>::unitary(cosine, sine * ratio), product, n, pair);

    if (coupling > worst.cosine * first * second) worst.cosine = coupling / (first * second);
    worst.tangent = larger(worst.tangent, 2 * math::squared_modulus(sine * ratio));
  }
};

}  // namespace tandem::gpu::spectra
