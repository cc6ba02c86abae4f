// LU with partial pivoting of a few columns.
#pragma once

#include "gpublas/lu/swap_rows.hpp"

namespace tandem::gpu {

/// The strip kernel keeps as many columns as fit half of a thread's registers, and beyond four such leaves
/// its own updates take longer than GEMM's.
template <class T>
inline constexpr int lu_leaf_cols = sizeof(T) > sizeof(double) ? 16 : 32;
template <class T>
inline constexpr int lu_strip_cols = 4 * lu_leaf_cols<T>;

inline constexpr int lu_strip_threads = 512;

/// Its blocks keep a row in each thread, and must all run at once. Taller strips are narrower.
inline Index lu_strip_rows(const Hardware& hardware) {
  const int blocks = hardware.cooperative ? hardware.multiprocessors : std::max(hardware.cluster_blocks, 1);
  return Index{blocks} * lu_strip_threads;
}
inline constexpr Index lu_tall_cols = 16;

/// The most columns of that height that `lu_strip` takes.
template <Scalar T>
Index lu_strip_width(const Queue& queue, Index rows) {
  const Hardware* hardware = hardware_of(queue);
  if (hardware == nullptr) return 5;
  return rows <= lu_strip_rows(*hardware) ? lu_strip_cols<T> : lu_tall_cols;
}

template <Scalar T>
struct LuStrip {
  DeviceView<T> panel;
  Range strip;
  Pivots pivots;
  InfoView info;

  void launch(const Launch& on) const {
    const bool in_registers = panel.rows() <= lu_strip_rows(on.hardware);
    in_registers ? launch_in_registers(on) : launch_tall(on);
    SwapRows<T>{panel, pivots, Direction::forward, in_registers ? Range{} : strip}.launch(on);
  }

  /// Factors the strip and finds the pivots, but leaves every row in its place.
  void launch_in_registers(const Launch& on) const;

  /// Factors the strip, and interchanges its own rows.
  void launch_tall(const Launch& on) const;

  void reference() const {
    const auto a = sim::open(panel).col_block(strip);
    for (Index j = 0; j < a.cols(); ++j) {
      // As in the CUDA kernels, NaN counts as a zero.
      const auto size = [&](Index i) { return std::fmax(math::magnitude(a(i, j)), Real<T>{0}); };
      Index best = j;
      for (Index i = j + 1; i < a.rows(); ++i) {
        if (size(i) > size(best)) best = i;
      }
      sim::at(pivots.rows, j) = pivots.origin + best + 1;
      for (Index k = 0; k < panel.cols(); ++k) std::swap(sim::at(panel, j, k), sim::at(panel, best, k));

      if (a(j, j) == T{}) sim::report(info, pivots.origin + j);
      const math::Divisor<T> pivot(a(j, j) == T{} ? T{1} : a(j, j));
      for (Index i = j + 1; i < a.rows(); ++i) a(i, j) = pivot.divide(a(i, j));
      for (Index k = j + 1; k < a.cols(); ++k) {
        for (Index i = j + 1; i < a.rows(); ++i) a(i, k) -= a(i, j) * a(j, k);
      }
    }
  }
};

/// Factors the columns `strip` of `panel` with partial pivoting, and interchanges whole rows of the panel.
/// The strip is no wider than it is tall, nor than `lu_strip_width`.
template <Scalar T>
void lu_strip(Queue& queue, DeviceView<T> panel, Range strip, Pivots pivots, InfoView info, Site site = {}) {
  require(strip.end <= panel.cols() && pivots.size() == strip.size() &&
              strip.size() <= std::min(panel.rows(), lu_strip_width<T>(queue, panel.rows())),
          "lu_strip: the strip does not fit", site);
  if (strip.empty()) return;
  run(queue, {"lu strip", site, {writes(panel), writes(pivots.rows), writes(info)}},
      LuStrip<T>{panel, strip, pivots, info});
}

}  // namespace tandem::gpu
