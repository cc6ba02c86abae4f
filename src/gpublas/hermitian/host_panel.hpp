// The vector steps of a tridiagonal panel on the host, for the CPU policy and for the simulated device.
#pragma once

#include "gpublas/hermitian/hermitian.hpp"

namespace tandem::gpu {

/// For each reflector j, call `reflect`, `prepare` and `finish`. The product with the trailing matrix is the
/// caller's, and may run beside `prepare`.
template <Scalar T>
class HostPanel {
 public:
  static constexpr Index most_columns = 64;

  /// Of A, `panel` need have only its own columns.
  explicit HostPanel(const TridiagonalPanel<T, Space::host>& panel) : panel_(panel) { take_diagonal(0); }

  [[nodiscard]] Index reflectors() const { return panel_.tau.rows(); }

  /// The rows in which v is not zero.
  [[nodiscard]] Range rows(Index j) const { return {j + 1, panel_.a.rows()}; }
  [[nodiscard]] HostView<T> v(Index j) const { return panel_.vw(rows(j), {2 * j, 2 * j + 1}); }
  [[nodiscard]] HostView<T> w(Index j) const { return panel_.vw(rows(j), {2 * j + 1, 2 * j + 2}); }

  /// Finds v.
  void reflect(Index j) const;

  /// Applies the earlier reflectors to the next column, and leaves in w what they take from A v.
  void prepare(Index j) const;

  /// Finds w from `product`, which is v times the trailing matrix as it was before the panel.
  void finish(Index j, HostView<const T> product) const;

 private:
  [[nodiscard]] bool has_column(Index j) const { return j < panel_.d.rows(); }
  void take_diagonal(Index j) const;

  /// y -= [v w ...] [c(1), c(0), c(3), ...] for some `pairs` of columns, in the rows of reflector j.
  void subtract_pairs(Index j, Range pairs, HostView<T> c, HostView<T> y) const;
  void update_next_column(Index j, Range pairs) const;

  TridiagonalPanel<T, Space::host> panel_;
};

}  // namespace tandem::gpu
