// LU of a few columns of each member of a batch, and row interchanges.
#pragma once

#include <climits>

#include "gpublas/batch.hpp"
#include "gpublas/lu/lu_strip.hpp"

namespace tandem::gpu::batched {

/// A block keeps a row of a panel in each thread. The widest panel leaves registers for this many, and one of
/// half the width for twice as many. A taller one stays in global memory.
inline constexpr int lu_panel_threads = 512;
inline constexpr int lu_tall_panel_cols = 8;

/// The most columns of that height that `lu_panel` takes.
template <Scalar T>
Index lu_panel_width(const Queue& queue, Index rows) {
  if (hardware_of(queue) == nullptr) return 3;
  if (rows <= lu_panel_threads) return tile_size<T>;
  return rows <= 2 * Index{lu_panel_threads} ? tile_size<T> / 2 : lu_tall_panel_cols;
}

template <Scalar T>
struct LuPanel {
  BatchView<T> a;
  BatchView<Index> pivots;
  Index origin;
  Infos info;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index member = 0; member < a.count; ++member) {
      if (origin == 0) sim::at(info, member) = 0;
      LuStrip<T>{a[member], {0, a.cols()}, {pivots[member], origin}, info.row_block({member, member + 1})}
          .reference();
    }
  }
};

/// Factors a panel that begins at (origin, origin) of the whole matrix, from whose first row the pivots
/// count. The first panel sets `info`, and the others keep an earlier failure.
template <Scalar T>
void lu_panel(Queue& queue, BatchView<T> a, BatchView<Index> pivots, Index origin, Infos info,
              Site site = {}) {
  require(pivots.rows() == a.cols() && a.cols() <= std::min(a.rows(), lu_panel_width<T>(queue, a.rows())),
          "batched lu_panel: the panel does not fit", site);
  if (a.empty()) return;
  run(queue, {"batched lu panel", site, {writes(a), writes(pivots), writes(info)}},
      LuPanel<T>{a, pivots, origin, info});
}

template <Scalar T>
struct SwapRows {
  BatchView<T> a;
  BatchView<const Index> pivots;
  Index origin;
  Direction direction;
  Unless unless;

  void launch(const Launch& on) const;
  void reference() const {
    unless.for_each(a.count, [&](Index member) {
      for (Index step = 0; step < pivots.rows(); ++step) {
        const Index k = direction == Direction::forward ? step : pivots.rows() - 1 - step;
        const Index other = sim::at(pivots[member], k) - origin - 1;
        for (Index j = 0; j < a.cols(); ++j)
          std::swap(sim::at(a[member], k, j), sim::at(a[member], other, j));
      }
    });
  }
};

/// Interchanges each row k with row pivots(k) - origin - 1.
template <Scalar T>
void swap_rows(Queue& queue, BatchView<T> a, In<Index> pivots, Index origin, Direction direction,
               Unless unless = {}, Site site = {}) {
  require(pivots.rows() <= a.rows() && a.rows() <= INT_MAX, "batched swap_rows: the rows do not fit", site);
  if (a.empty() || pivots.empty()) return;
  run(queue, {"batched swap rows", site, {reads(pivots), reads(unless.info), writes(a)}},
      SwapRows<T>{a, pivots, origin, direction, unless});
}

template <Scalar T>
struct InspectLu {
  BatchView<const Index> pivots;
  Index out_of_range;
  BatchView<const T> u;
  Infos info;

  void launch(const Launch& on) const;
  void reference() const {
    const Index n = pivots.rows();
    for (Index member = 0; member < info.rows(); ++member) {
      Index& found = sim::at(info, member) = 0;
      for (Index k = u.rows() - 1; k >= 0; --k) {
        if (sim::at(u[member], k, k) == T{}) found = k + 1;
      }
      for (Index k = 0; k < n; ++k) {
        if (const Index row = sim::at(pivots[member], k); row < 1 || row > n) found = out_of_range;
      }
    }
  }
};

/// Sets `info` to `out_of_range` < 0 if a pivot is, else to the position of the first zero on U's diagonal,
/// else to 0. U may be empty.
template <Scalar T>
void inspect_lu(Queue& queue, In<Index> pivots, Index out_of_range, In<T> u, Infos info, Site site = {}) {
  if (info.empty()) return;
  run(queue, {"batched inspect lu", site, {reads(pivots), reads(u), writes(info)}},
      InspectLu<T>{pivots, out_of_range, u, info});
}

}  // namespace tandem::gpu::batched
