// The QR factorization of a member, or of its adjoint if it is wide, with the largest entry as each pivot.
// Exchanging rows too makes it stable row by row (Powell and Reid), and R a scaling of rows away from a
// matrix that is nearly always well conditioned.
//
// In the update a part of the group owns a column, and finds its largest entry on the way. Barriers separate
// the exchanges, the reflector and the update.
#pragma once

#include "gpublas/spectra/member_step.hpp"
#include "gpublas/spectra/scalars.hpp"

namespace tandem::gpu::spectra {

/// Of an m x n matrix A with m >= n: 2^exponent A(rows, cols) = Q R.
template <Scalar T>
struct PivotedFactors {
  int m;
  int n;
  Members<T> qr;  ///< as geqrf leaves it
  Members<T> tau;
  Members<int> rows;
  Members<int> cols;
  Members<int> exponent;
};

template <Scalar T>
struct PivotedQr {
  using R = Real<T>;
  static constexpr int most_threads = 512;

  Members<T> a;
  bool wide;
  PivotedFactors<T> factors;
  Index* info;
  bool in_local;

  /// For each column.
  static int lanes_for(int m, int n) {
    constexpr int rows_each = 32;
    const int wanted = power_of_two_from((m + rows_each - 1) / rows_each);
    return std::min({wanted, 32, std::max(most_threads / power_of_two_from(n), 4)});
  }

  static Index bytes_for(int m, int n, bool in_local) {
    return (in_local ? bytes_of<T> * (m | 1) * n : 0) + bytes_of<R> * n;
  }

  [[nodiscard]] GroupShape shape() const {
    return {std::min(group_size(lanes * factors.n), +most_threads),
            bytes_for(factors.m, factors.n, in_local)};
  }

  template <class Group>
  TANDEM_SHARED void operator()(Group group, Index member, LocalMemory local) const;

  int lanes = lanes_for(factors.m, factors.n);
};

template <class Group, class T>
struct PivotedReduction {
  using R = RealOf<T>;

  Group group;
  int lanes;
  int m;
  int n;
  Columns<T> a;
  R* largest;  ///< in what is left of each column
  int* rows;
  int* cols;

  TANDEM_SHARED void factor(int exponent, T* tau) const {
    const PowerOfTwo<R> scale(exponent);
    for_each(group, 0, m, [&](int i) { rows[i] = i; });
    for_each_by_parts(group, lanes, 0, n, [&](auto part, int j) {
      if (part.rank() == 0) cols[j] = j;
      replace_column(part, j, 0, [&](int, T x) { return scale.times(x); });
    });
    group.sync();
    for (int k = 0; k < n; ++k) {
      bring_pivot(k);
      const T own_tau = make_reflector(k);
      if (group.rank() == 0) tau[k] = own_tau;
      for_each_by_parts(group, lanes, k + 1, n, [&](auto part, int j) { reflect(part, k, own_tau, j); });
      group.sync();
    }
  }

 private:
  template <class Part, class Entry>
  TANDEM_SHARED void replace_column(Part part, int j, int top, Entry entry) const {
    R size = 0;
    for_each_loaded<4>(
        top + part.rank(), m, part.size(), [&](int i) { return entry(i, a(i, j)); },
        [&](int i, T x) {
          a(i, j) = x;
          size = larger(size, math::magnitude(x));
        });
    size = part.max(size);
    if (part.rank() == 0) largest[j] = size;
  }

  TANDEM_SHARED void bring_pivot(int k) const {
    const int col = place_of_largest(group, k, n, [&](int j) { return largest[j]; });
    const int row = place_of_largest(group, k, m, [&](int i) { return math::magnitude(a(i, col)); });
    group.sync();
    for_each(group, 0, m, [&](int i) { exchange(a(i, k), a(i, col)); });
    group.sync();
    for_each(group, 0, n, [&](int j) { exchange(a(k, j), a(row, j)); });
    if (group.rank() == 0) {
      exchange(cols[k], cols[col]);
      exchange(rows[k], rows[row]);
    }
    group.sync();
  }

  /// Returns tau.
  [[nodiscard]] TANDEM_SHARED T make_reflector(int k) const {
    int exponent = math::least_exponent<R>;
    for_each(group, k + 1, m, [&](int i) { exponent = larger(exponent, math::exponent(a(i, k))); });
    exponent = group.max(exponent);
    R squares = 0;
    for_each(group, k + 1, m,
             [&](int i) { squares += math::squared_modulus(a(i, k) * math::power_of_two<R>(-exponent)); });
    const math::Reflection<T> h(a(k, k), group.sum(squares), exponent);
    group.sync();
    for_each(group, k, m,
             [&](int i) { a(i, k) = i == k ? from_real<T>(h.beta()) : h.element(a(i, k), i, k); });
    group.sync();
    return h.tau();
  }

  template <class Part>
  TANDEM_SHARED void reflect(Part part, int k, T tau, int j) const {
    T dot = part.rank() == 0 ? a(k, j) : T{};
    for (int i = k + 1 + part.rank(); i < m; i += part.size())
      dot = plus_product(dot, math::conj(a(i, k)), a(i, j));
    const T weight = -(math::conj(tau) * part.sum(dot));
    if (part.rank() == 0) a(k, j) = a(k, j) + weight;
    replace_column(part, j, k + 1, [&](int i, T x) { return plus_product(x, weight, a(i, k)); });
  }
};

template <Scalar T>
template <class Group>
TANDEM_SHARED void PivotedQr<T>::operator()(Group group, Index member, LocalMemory local) const {
  using E = ElementOf<Group, T>;
  const int m = factors.m;
  const int n = factors.n;
  const Columns<E, Index> given = a.template operand<E>(member);
  const Columns<E> result = factors.qr.template workspace<E>(member);
  const Columns<E> copy = in_local ? Columns<E>{local.take<E>((m | 1) * n), m | 1} : result;

  R largest = 0;
  for_each_entry(group, wide ? n : m, wide ? m : n, [&](int i, int j) {
    const E x = given(i, j);
    largest = larger(largest, largest_part(x));
    (wide ? copy(j, i) : copy(i, j)) = wide ? math::conj(x) : x;
  });
  group.sync();
  largest = group.max(largest);
  const int exponent = exponent_to_top(largest);
  if (group.rank() == 0) {
    info[member] = std::isfinite(largest) ? 0 : not_finite;
    factors.exponent.workspace(member)(0) = exponent;
  }
  if (!std::isfinite(largest)) return;

  PivotedReduction<Group, E>{group,
                             lanes,
                             m,
                             n,
                             copy,
                             local.take<R>(n),
                             factors.rows.workspace(member).data,
                             factors.cols.workspace(member).data}
      .factor(exponent, factors.tau.template workspace<E>(member).data);
  if (in_local) for_each_entry(group, m, n, [&](int i, int j) { result(i, j) = copy(i, j); });
}

}  // namespace tandem::gpu::spectra
