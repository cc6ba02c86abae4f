// LAPACK's row interchanges.
#pragma once

#include <utility>

#include "gpublas/reference.hpp"

namespace tandem::gpu {

/// LAPACK's row interchanges for a view whose first row is row `origin` (from 0) of the whole matrix:
/// row k of the view changes places with row rows[k] (from 1) of the whole matrix.
template <class I>
struct BasicPivots {
  DeviceView<I> rows;
  Index origin = 0;

  [[nodiscard]] Index size() const { return rows.rows(); }

  /// Some of the interchanges, for a view that starts `steps.begin` rows further down.
  BasicPivots operator()(Range steps) const { return {rows.row_block(steps), origin + steps.begin}; }

  template <std::same_as<const I> Const>
  operator BasicPivots<Const>() const {  // NOLINT(google-explicit-constructor)
    return {rows, origin};
  }
};
using Pivots = BasicPivots<Index>;
using ConstPivots = BasicPivots<const Index>;

enum class Direction : std::uint8_t { forward, backward };

template <Scalar T>
struct SwapRows {
  DeviceView<T> a;
  ConstPivots pivots;
  Direction direction;
  Range except_cols;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index step = 0; step < pivots.size(); ++step) {
      const Index k = direction == Direction::forward ? step : pivots.size() - 1 - step;
      const Index other = sim::at(pivots.rows, k) - 1 - pivots.origin;
      for (Index j = 0; j < a.cols(); ++j) {
        if (j < except_cols.begin || j >= except_cols.end) std::swap(sim::at(a, k, j), sim::at(a, other, j));
      }
    }
  }
};

/// Applies the interchanges, first to last or last to first, to all columns but `except_cols`.
template <Scalar T>
void swap_rows(Queue& queue, DeviceView<T> a, ConstPivots pivots, Direction direction = Direction::forward,
               Range except_cols = {}, Site site = {}) {
  require(pivots.size() <= a.rows() && except_cols.end <= a.cols(), "swap_rows: outside the matrix", site);
  if (pivots.size() == 0 || a.cols() == except_cols.size()) return;
  const DeviceView<T> left = a.col_block({0, except_cols.begin});
  const DeviceView<T> right = a.col_block({except_cols.end, a.cols()});
  run(queue, {"swap rows", site, {reads(pivots.rows), writes(left), writes(right)}},
      SwapRows<T>{a, pivots, direction, except_cols});
}

template <Scalar T>
struct SwapColumns {
  DeviceView<T> a;
  ConstPivots pivots;
  Direction direction;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index step = 0; step < pivots.size(); ++step) {
      const Index k = direction == Direction::forward ? step : pivots.size() - 1 - step;
      const Index other = sim::at(pivots.rows, k) - 1 - pivots.origin;
      for (Index i = 0; i < a.rows(); ++i) std::swap(sim::at(a, i, k), sim::at(a, i, other));
    }
  }
};

/// Applies the interchanges to the rows of a matrix that may be stored as its adjoint.
template <Scalar T>
void swap_rows(Queue& queue, Oriented<T> a, ConstPivots pivots, Direction direction, Site site = {}) {
  if (a.plain()) return swap_rows<T>(queue, a.stored, pivots, direction, {}, site);
  require(pivots.size() <= a.rows(), "swap_rows: there are more pivots than rows", site);
  if (a.empty() || pivots.size() == 0) return;
  run(queue, {"swap columns", site, {reads(pivots.rows), writes(a.stored)}},
      SwapColumns<T>{a.stored, pivots, direction});
}

}  // namespace tandem::gpu
