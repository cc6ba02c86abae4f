// The SVD of a member's triangular factor, by Jacobi's method on the columns of X = R^H (Drmac and Veselic).
// The rotations make up R's left vectors, and the normalized columns are its right ones.
//
// Each column of X is stored apart from a power of two, so that no square leaves the range. In a round a part
// of the group owns a pair of columns, and each of its threads the same rows throughout. A barrier ends it.
#pragma once

#include "gpublas/spectra/back_transform.hpp"
#include "gpublas/spectra/pivoted_qr.hpp"
#include "gpublas/spectra/rotation.hpp"

namespace tandem::gpu::spectra {

template <Scalar T>
struct OneSidedJacobi {
  using R = Real<T>;
  static constexpr int most_threads = 512;

  PivotedFactors<T> factors;
  Members<R> s;
  Members<T> columns;  ///< workspace
  Members<T> left;     ///< R's left vectors, or empty for no vectors
  VectorsOut<T> right;
  Index* info;
  int local_matrices;  ///< how many of the columns and the rotations' product fit

  /// For each pair.
  static int lanes_for(int n) {
    constexpr int rows_each = 16;
    return std::min(power_of_two_from((n + rows_each - 1) / rows_each), 8);
  }

  /// An odd multiple of the lanes, so that neighbouring pairs use different banks.
  static int local_ld_for(int n) { return static_cast<int>(core::round_up(n, lanes_for(n))) | lanes_for(n); }

  static Index bytes_for(int n, int local_matrices) {
    return bytes_of<T> * local_matrices * local_ld_for(n) * n + bytes_of<T, R, int, int> * n;
  }

  [[nodiscard]] GroupShape shape() const {
    return {std::min(group_size(lanes * RoundRobin(factors.n).pairs), +most_threads),
            bytes_for(factors.n, std::min(local_matrices, left.empty() ? 1 : 2))};
  }

  template <class Group>
  TANDEM_SHARED void operator()(Group group, Index member, LocalMemory local) const;

  int lanes = lanes_for(factors.n);
  int local_ld = local_ld_for(factors.n);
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

  /// Makes a column of zeros a unit vector that is orthogonal to the others. It starts from the coordinate
  /// axis that is farthest from them.
  TANDEM_SHARED void complete(int j, T* dots) const {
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

 private:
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
    if (coupling <= tolerance * first * second) return;

    // The columns' units, of which the larger is 1.
    const int excess = exponents[pair.first] - exponents[pair.second];
    const R unit_p = math::power_of_two<R>(smaller(excess, 0));
    const R unit_q = math::power_of_two<R>(smaller(-excess, 0));
    const R ratio = unit_p * unit_q;
    const R half_gap = (second * unit_q * unit_q - first * unit_p * unit_p) / 2;
    const R radius = std::sqrt(half_gap * half_gap + coupling * ratio * ratio);
    const R side = radius + std::fabs(half_gap);
    const R inverse = inverse_root(2 * radius * side);
    const R cosine = side * inverse;
    const T sine = dot * std::copysign(inverse, half_gap);  // over `ratio`
    rotate_columns(part, Rotation<T>{-math::conj(sine) * (unit_q * unit_q), sine * (unit_p * unit_p), cosine},
                   x, n, pair);
    if (with_product) rotate_columns(part, Rotation<T>::unitary(cosine, sine * ratio), product, n, pair);

    if (coupling > worst.cosine * first * second) worst.cosine = coupling / (first * second);
    worst.tangent = larger(worst.tangent, 2 * math::squared_modulus(sine * ratio));
  }
};

template <Scalar T>
template <class Group>
TANDEM_SHARED void OneSidedJacobi<T>::operator()(Group group, Index member, LocalMemory local) const {
  using E = ElementOf<Group, T>;
  if (info[member] != 0) return;
  const int n = factors.n;
  const auto place = [&](int matrix, Members<T> room) {
    if (matrix < local_matrices && !room.empty()) return Columns<E>{local.take<E>(local_ld * n), local_ld};
    return room.empty() ? Columns<E>{} : room.template workspace<E>(member);
  };
  const Columns<E> r = factors.qr.template workspace<E>(member);
  E* const start = local.take<E>(0);
  const Columns<E> x = place(0, columns);
  const Columns<E> product = place(1, left);
  E* const dots = local.take<E>(n);
  R* const lengths = local.take<R>(n);
  int* const exponents = local.take<int>(n);
  int* const places = local.take<int>(n);

  for_each(group, 0, n, [&](int j) { exponents[j] = -factors.exponent.workspace(member)(0); });
  for_each_entry(group, n, n, [&](int i, int j) {
    x(j, i) = i <= j ? math::conj(r(i, j)) : E{};
    if (!left.empty()) product(i, j) = from_real<E>(i == j ? 1 : 0);
  });
  group.sync();
  const ColumnSweeps<Group, E> sweeps{group, lanes, n, x, product, !left.empty(), exponents};
  // A copy of the code, in which the compiler sees that all is local. The job has no say in the choice.
  const ColumnSweeps<Group, E> local_sweeps{
      group,         lanes,    n, {start, local_ld}, {start + (left.empty() ? 0 : local_ld * n), local_ld},
      !left.empty(), exponents};
  if (!(local_matrices == 2 ? local_sweeps.orthogonalize() : sweeps.orthogonalize())) {
    if (group.rank() == 0) info[member] = not_converged;
    return;
  }

  sweeps.normalize(lengths);
  if (!left.empty()) {
    for (int j = 0; j < n; ++j) {
      if (lengths[j] == 0) sweeps.complete(j, dots);
    }
    group.sync();
  }
  for_each(group, 0, n, [&](int j) { lengths[j] = std::ldexp(lengths[j], exponents[j]); });
  group.sync();
  for_each(group, 0, n, [&](int j) {
    places[j] = sorted_place(j, 0, n, [&](int k) { return -lengths[k]; });
    s.operand(member)(places[j]) = lengths[j];
  });
  if (left.empty()) return;

  // The product may lie where it is to go, so it is sorted by way of X.
  const int* const cols = factors.cols.workspace(member).data;
  group.sync();
  for_each_entry(group, n, n, [&](int i, int j) {
    right.put(member, cols[i], places[j], x(i, j));
    x(i, j) = product(i, j);
  });
  group.sync();
  for_each_entry(group, n, n,
                 [&](int i, int j) { left.template workspace<E>(member)(i, places[j]) = x(i, j); });
}

}  // namespace tandem::gpu::spectra
