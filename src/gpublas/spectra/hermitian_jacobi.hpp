// The eigenvalues and vectors of a graded Hermitian member, by the method of Veselic and Slapnicar. It
// factors A = G J G^H, and makes the columns of G orthogonal by rotations that preserve J. They are then the
// eigenvectors, and their squared lengths with the signs of J the eigenvalues.
#pragma once

#include "gpublas/spectra/bunch_parlett.hpp"
#include "gpublas/spectra/tridiagonalize.hpp"

namespace tandem::gpu::spectra {

template <Scalar T>
struct HermitianJacobi {
  using R = Real<T>;
  static constexpr int most_threads = SweepLayout::most_threads;

  int n;
  bool lower;
  bool with_vectors;
  Members<T> a;
  Members<R> w;
  Members<T> columns;  ///< workspace
  Index* info;         ///< only the members that are `left_to_jacobi` are solved
  SweepLayout layout;
  bool in_local;

  static Index bytes_for(int n, bool in_local) {
    return (in_local ? bytes_of<T> * SweepLayout(n).local_ld * n : 0) + bytes_of<Pair<T>, R, R, int, int> * n;
  }

  [[nodiscard]] GroupShape shape() const { return {layout.threads, bytes_for(n, in_local)}; }

  template <class Group>
  TANDEM_SHARED void operator()(Group group, Index member, LocalMemory local) const;
};

template <Scalar T>
template <class Group>
TANDEM_SHARED void HermitianJacobi<T>::operator()(Group group, Index member, LocalMemory local) const {
  using E = ElementOf<Group, T>;
  if (info[member] != left_to_jacobi) return;
  const Columns<E, Index> given = a.template operand<E>(member);
  auto* const room = local.take<Pair<E>>(n);
  const Columns<E> g = in_local ? Columns<E>{local.take<E>(layout.local_ld * n), layout.local_ld}
                                : columns.template workspace<E>(member);
  R* const pivots = local.take<R>(n);
  R* const values = local.take<R>(n);
  int* const exponents = local.take<int>(n);
  int* const places = local.take<int>(n);

  R largest = 0;
  for_each(group, 0, n, [&](int j) { exponents[j] = 0; });
  for_each_entry(group, n, n, [&](int i, int j) {
    g(i, j) = hermitian_entry(given, lower, i, j);
    largest = larger(largest, largest_part(g(i, j)));
  });
  const int exponent = exponent_to_top(group.max(largest));
  BunchParlett<Group, E>{group, layout.lanes, n, g, room, pivots, values, places}.factor(exponent);
  group.sync();

  const ColumnSweeps<Group, E> sweeps{group, layout.lanes, n, g, {}, false, exponents, pivots};
  const bool converged = sweeps.orthogonalize();
  if (group.rank() == 0) info[member] = converged ? 0 : not_converged;
  if (!converged) return;

  sweeps.normalize(values);
  if (with_vectors) sweeps.complete(values, &room->first);
  // By way of the pivot, which a column that has met no rotation gives back exactly.
  for_each(group, 0, n, [&](int j) {
    const R growth =
        pivots[j] == 0 ? 0 : std::ldexp(values[j], exponents[j]) / std::sqrt(std::fabs(pivots[j]));
    values[j] = PowerOfTwo<R>(-exponent).times(pivots[j] * growth * growth);
  });
  group.sync();
  for_each(group, 0, n, [&](int j) {
    places[j] = sorted_place(j, 0, n, [&](int k) { return values[k]; });
    w.operand(member)(places[j]) = values[j];
  });
  group.sync();
  if (with_vectors) for_each_entry(group, n, n, [&](int i, int j) { given(i, places[j]) = g(i, j); });
}

}  // namespace tandem::gpu::spectra
