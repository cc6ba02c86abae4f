// The eigenvalues and vectors of a graded Hermitian member, by Jacobi's method. It stops when each entry is
// negligible beside its own two diagonal entries, so small eigenvalues keep their digits (Demmel and
// Veselic).
//
// In a round a thread first owns a pair of indices, whose rotation it finds, and after a barrier some 2 x 2
// blocks of the lower triangle and pairs of entries of the vectors.
#pragma once

#include "gpublas/spectra/rotation.hpp"
#include "gpublas/spectra/tridiagonalize.hpp"

namespace tandem::gpu::spectra {

template <Scalar T>
struct TwoSidedJacobi {
  using R = Real<T>;
  static constexpr int most_threads = 512;

  int n;
  bool lower;
  Members<T> a;
  Members<R> w;
  Members<T> copy;
  Members<T> vectors;  ///< workspace, or empty if A is not to get them
  Index* info;         ///< only the members that are `left_to_jacobi` are solved
  int local_matrices;  ///< of the copy and the vectors

  static Index bytes_for(int n, int local_matrices) {
    return bytes_of<T> * local_matrices * n * n + bytes_of<T, T, T> * ((n + 1) / 2) + bytes_of<int, int> * n;
  }

  [[nodiscard]] GroupShape shape() const {
    return {std::min(group_size(std::max(n, n * n / 8)), +most_threads), bytes_for(n, local_matrices)};
  }

  template <class Group>
  TANDEM_SHARED void operator()(Group group, Index member, LocalMemory local) const;
};

template <class Group, class T>
class HermitianSweeps {
  using R = RealOf<T>;

 public:
  /// `vectors` may be null.
  TANDEM_SHARED HermitianSweeps(Group group, int n, Columns<T> a, Columns<T> vectors, Rotation<T>* rotations)
      : group_(group), n_(n), order_(n), a_(a), vectors_(vectors), rotations_(rotations) {}

  /// Whether it has converged.
  [[nodiscard]] TANDEM_SHARED bool diagonalize() const {
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      int rotated = 0;
      for (int round = 0; round < order_.rounds; ++round) {
        for_each(group_, 0, order_.pairs, [&](int k) {
          rotations_[k] = annihilate(order_.pair(round, k));
          if (!rotations_[k].is_identity()) rotated = 1;
        });
        group_.sync();
        rotate_blocks(round);
        if (vectors_.data != nullptr) rotate_vectors(round);
        group_.sync();
      }
      if (group_.max(rotated) == 0) return true;
    }
    return false;
  }

 private:
  [[nodiscard]] TANDEM_SHARED T get(int i, int j) const {
    if (larger(i, j) == n_) return T{};
    const T x = a_(larger(i, j), smaller(i, j));
    return i < j ? math::conj(x) : x;
  }

  TANDEM_SHARED void set(int i, int j, T x) const {
    if (larger(i, j) < n_) a_(larger(i, j), smaller(i, j)) = i < j ? math::conj(x) : x;
  }

  /// Makes the pair's own block diagonal, with the larger entry in front.
  [[nodiscard]] TANDEM_SHARED Rotation<T> annihilate(Pair<int> pair) const {
    const auto [p, q] = pair;
    const R first = math::real(get(p, p));
    const R second = math::real(get(q, q));
    const T coupling = get(p, q);
    const R size = math::modulus(coupling);
    const R negligible = Format<R>::epsilon / 2 * std::sqrt(std::fabs(first)) * std::sqrt(std::fabs(second));
    if (size <= larger(negligible, Format<R>::smallest)) return Rotation<T>::unitary(1, T{});

    const R half_gap = (second - first) / 2;
    const R tangent = size / (half_gap + std::copysign(std::hypot(half_gap, size), half_gap));
    const R cosine = 1 / std::sqrt(1 + tangent * tangent);
    const R new_first = first - tangent * size;
    const R new_second = second + tangent * size;
    const bool exchanges =
        p < q ? std::fabs(new_first) < std::fabs(new_second) : std::fabs(new_second) < std::fabs(new_first);
    set(p, p, from_real<T>(exchanges ? new_second : new_first));
    set(q, q, from_real<T>(exchanges ? new_first : new_second));
    set(p, q, T{});
    const T phase = coupling * (1 / size);
    return exchanges ? Rotation<T>::unitary(-tangent * cosine, phase * cosine)
                     : Rotation<T>::unitary(cosine, phase * (tangent * cosine));
  }

  /// Each pair meets the half of the others that follow it in a circle.
  TANDEM_SHARED void rotate_blocks(int round) const {
    const int pairs = order_.pairs;
    for_each(group_, 0, pairs * (pairs - 1) / 2, [&](int block) {
      const int k = block % pairs;
      const int ahead = k + 1 + block / pairs;
      const int l = ahead < pairs ? ahead : ahead - pairs;
      const Rotation<T> of_rows = rotations_[k].of_rows();
      const Rotation<T> of_cols = rotations_[l];
      if (of_rows.is_identity() && of_cols.is_identity()) return;
      const auto [p, q] = order_.pair(round, k);
      const auto [r, s] = order_.pair(round, l);
      const Pair<T> top = of_cols({get(p, r), get(p, s)});
      const Pair<T> bottom = of_cols({get(q, r), get(q, s)});
      const Pair<T> left = of_rows({top.first, bottom.first});
      const Pair<T> right = of_rows({top.second, bottom.second});
      set(p, r, left.first);
      set(q, r, left.second);
      set(p, s, right.first);
      set(q, s, right.second);
    });
  }

  TANDEM_SHARED void rotate_vectors(int round) const {
    const int lanes = smaller(group_.size(), n_ < 64 ? 8 : 32);
    for_each_by_parts(group_, lanes, 0, order_.pairs, [&](auto part, int k) {
      if (!rotations_[k].is_identity())
        rotate_columns(part, rotations_[k], vectors_, n_, order_.pair(round, k));
    });
  }

  Group group_;
  int n_;
  RoundRobin order_;
  Columns<T> a_;
  Columns<T> vectors_;
  Rotation<T>* rotations_;
};

/// Orders the variables by the likely size of their eigenvalues, descending. Returns the largest entry's
/// size.
template <class Group, class T>
TANDEM_SHARED RealOf<T> sort_variables(Group group, int n, Columns<T, Index> a, bool lower, int* keys,
                                       int* order) {
  RealOf<T> largest = 0;
  for_each(group, 0, n, [&](int i) {
    RealOf<T> size = 0;
    for (int j = 0; j < n; ++j) size = larger(size, largest_part(hermitian_entry(a, lower, i, j)));
    keys[i] = math::exponent(size);
    largest = larger(largest, size);
  });
  largest = group.max(largest);
  for_each(group, 0, n, [&](int i) {
    keys[i] = -larger(math::exponent(math::real(a(i, i))), 2 * keys[i] - math::exponent(largest));
  });
  group.sync();
  for_each(group, 0, n, [&](int i) { order[sorted_place(i, 0, n, [&](int k) { return keys[k]; })] = i; });
  group.sync();
  return largest;
}

template <Scalar T>
template <class Group>
TANDEM_SHARED void TwoSidedJacobi<T>::operator()(Group group, Index member, LocalMemory local) const {
  using E = ElementOf<Group, T>;
  if (info[member] != left_to_jacobi) return;
  const auto place = [&](int matrix, Members<T> room) {
    if (room.empty()) return Columns<E>{};
    return matrix < local_matrices ? Columns<E>{local.take<E>(n * n), n} : room.template workspace<E>(member);
  };
  const Columns<E, Index> given = a.template operand<E>(member);
  const Columns<E> x = place(0, copy);
  const Columns<E> z = place(1, vectors);
  auto* const rotations = local.take<Rotation<E>>((n + 1) / 2);
  int* const places = local.take<int>(n);
  int* const order = local.take<int>(n);

  const R largest = sort_variables(group, n, given, lower, places, order);
  const int exponent = exponent_to_top(largest);
  for_each_entry(group, n, n, [&](int i, int j) {
    if (z.data != nullptr) z(i, j) = from_real<E>(i == order[j] ? 1 : 0);
    if (i >= j) x(i, j) = PowerOfTwo<R>(exponent).times(hermitian_entry(given, lower, order[i], order[j]));
  });
  group.sync();

  const bool converged = HermitianSweeps<Group, E>(group, n, x, z, rotations).diagonalize();
  if (group.rank() == 0) info[member] = converged ? 0 : not_converged;
  if (!converged) return;

  const auto value = [&](int i) { return math::real(x(i, i)); };
  for_each(group, 0, n, [&](int i) {
    places[i] = sorted_place(i, 0, n, value);
    w.operand(member)(places[i]) = PowerOfTwo<R>(-exponent).times(value(i));
  });
  group.sync();
  if (z.data != nullptr) for_each_entry(group, n, n, [&](int i, int j) { given(i, places[j]) = z(i, j); });
}

}  // namespace tandem::gpu::spectra
