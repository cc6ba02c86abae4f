// The SVD of a member's triangular factor, by Jacobi's method on the columns of X = R^H (Drmac and Veselic).
// The rotations make up R's left vectors, and the normalized columns are its right ones.
#pragma once

#include "gpublas/spectra/back_transform.hpp"
#include "gpublas/spectra/column_sweeps.hpp"
#include "gpublas/spectra/pivoted_qr.hpp"

namespace tandem::gpu::spectra {

template <Scalar T>
struct SingularJacobi {
  using R = Real<T>;
  static constexpr int most_threads = SweepLayout::most_threads;

  PivotedFactors<T> factors;
  Members<R> s;
  Members<T> columns;  ///< workspace
  Members<T> left;     ///< R's left vectors, or empty for no vectors
  VectorsOut<T> right;
  Index* info;
  SweepLayout layout;
  int local_matrices;  ///< how many of the columns and the rotations' product fit

  static Index bytes_for(int n, int local_matrices) {
    return bytes_of<T> * local_matrices * SweepLayout(n).local_ld * n + bytes_of<T, R, int, int> * n;
  }

  static int local_matrices_within(Index limit, int n) {
    int matrices = 2;
    while (matrices > 0 && bytes_for(n, matrices) > limit) --matrices;
    return matrices;
  }

  [[nodiscard]] GroupShape shape() const {
    return {layout.threads, bytes_for(factors.n, std::min(local_matrices, left.empty() ? 1 : 2))};
  }

  template <class Group>
  TANDEM_SHARED void operator()(Group group, Index member, LocalMemory local) const;
};

template <Scalar T>
template <class Group>
TANDEM_SHARED void SingularJacobi<T>::operator()(Group group, Index member, LocalMemory local) const {
  using E = ElementOf<Group, T>;
  if (info[member] != 0) return;
  const int n = factors.n;
  const int lanes = layout.lanes;
  const int local_ld = layout.local_ld;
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
  if (!left.empty()) sweeps.complete(lengths, dots);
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
