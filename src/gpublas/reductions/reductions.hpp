// The reductions of general matrices to Hessenberg and to bidiagonal form.
#pragma once

#include <cstdint>

#include "gpublas/kernel.hpp"

namespace tandem::gpu {

/// The first columns of a square matrix on their way to Hessenberg form. There is one for each row of `tau`,
/// and the last column of the matrix is not among them. Their reflectors make Q = I - Z V^H.
///
/// The columns end as gehrd leaves them. The others are only read, and still lack Q^H A Q.
template <Scalar T, Space S = Space::device>
struct HessenbergPanel {
  View<T, S> a;
  View<T, S> tau;
  View<T, S> v;  ///< with its ones and zeros
  View<T, S> z;
  View<T, S> y;  ///< A Z

  static Index most_cols(const Hardware& hardware, Index rows);
  void launch(const Launch& on) const;
  void reference() const;
};

/// The first columns and rows of a matrix that is no wider than it is tall, on their way to bidiagonal form,
/// as in LAPACK's labrd. There is one for each row of `d`, `tauq` and `taup`.
///
/// They end as gebrd leaves them. The rest is only read, and still lacks the update A -= V Y^H + X U^H, which
/// is A -= vx yu^H. Those two are defined only as far as that needs them.
template <Scalar T, Space S = Space::device>
struct BidiagonalPanel {
  View<T, S> a;
  View<Real<T>, S> d;
  View<Real<T>, S> e;  ///< lacks a row if the panel has the last column
  View<T, S> tauq;
  View<T, S> taup;
  View<T, S> vx;  ///< v and x of each step, side by side
  View<T, S> yu;  ///< y and u likewise

  static Index most_cols(const Hardware& hardware, Index rows);
  void launch(const Launch& on) const;
  void reference() const;
};

/// Whole matrices, which end as gehrd and gebrd leave them. The shapes are those of a panel with all columns.
template <Scalar T>
struct WholeHessenberg {
  DeviceView<T> a;
  DeviceView<T> tau;

  void launch(const Launch& on) const;
  void reference() const;
};

template <Scalar T>
struct WholeBidiagonal {
  DeviceView<T> a;
  DeviceView<Real<T>> d;
  DeviceView<Real<T>> e;
  DeviceView<T> tauq;
  DeviceView<T> taup;

  void launch(const Launch& on) const;
  void reference() const;
};

/// The panel kernels move A in fragments of this size.
inline constexpr int fragment_bytes = 16;

/// The columns of a panel's A must start at multiples of so many elements, and a bidiagonal one's end there
/// too. On the simulated device it is above 1 for some types, so that both odd widths and the padding are
/// tested.
template <Scalar T>
Index panel_alignment(const Queue& queue) {
  if (hardware_of(queue) != nullptr) return fragment_bytes / sizeof(T);
  return sizeof(Real<T>) == sizeof(float) ? 2 : 1;
}

template <Scalar T>
bool is_aligned(const Queue& queue, DeviceView<T> a) {
  const Index alignment = panel_alignment<T>(queue);
  const auto first = static_cast<Index>(reinterpret_cast<std::uintptr_t>(a.data()) / sizeof(T));
  return first % alignment == 0 && a.ld() % alignment == 0;
}

/// The most columns for a panel with so many rows, or 0 if the device cannot run it.
template <Scalar T>
Index hessenberg_width(const Queue& queue, Index rows) {
  if constexpr (with_cuda) {
    if (const Hardware* hardware = hardware_of(queue)) return HessenbergPanel<T>::most_cols(*hardware, rows);
  }
  return 18;
}

template <Scalar T>
Index bidiagonal_width(const Queue& queue, Index rows) {
  if constexpr (with_cuda) {
    if (const Hardware* hardware = hardware_of(queue)) return BidiagonalPanel<T>::most_cols(*hardware, rows);
  }
  return 14;
}

/// What one block of `reduce_whole` keeps of A, and again of A^H. 128 blocks make a square.
template <class T>
inline constexpr int whole_cols = sizeof(T) == 4 ? 12 : (sizeof(T) == 8 ? 8 : 4);
template <class T>
inline constexpr int whole_rows = 128 * whole_cols<T>;

template <Scalar T>
Index reduce_whole_order(const Hardware& hardware) {
  return hardware.cooperative ? std::min(whole_rows<T>, hardware.multiprocessors * whole_cols<T>) : 0;
}

/// The most rows of a whole matrix, which need not be aligned, or 0 if the device cannot run it.
template <Scalar T>
Index reduce_whole_order(const Queue& queue) {
  const Hardware* hardware = hardware_of(queue);
  return hardware != nullptr ? reduce_whole_order<T>(*hardware) : 11;
}

template <Scalar T>
void reduce_panel(Queue& queue, const HessenbergPanel<T>& panel, Site site = {}) {
  const Index n = panel.a.rows();
  const Index width = panel.tau.rows();
  require(0 < width && width <= std::min(n - 1, hessenberg_width<T>(queue, n)) && panel.a.cols() == n &&
              is_aligned(queue, panel.a) && has_shape(panel.v, n, width) && has_shape(panel.z, n, width) &&
              has_shape(panel.y, n, width),
          "reduce_panel: the panel does not fit", site);
  run(queue,
      {"reduce panel",
       site,
       {writes(panel.a), writes(panel.tau), writes(panel.v), writes(panel.z), writes(panel.y)}},
      panel);
}

template <Scalar T>
void reduce_panel(Queue& queue, const BidiagonalPanel<T>& panel, Site site = {}) {
  const Index m = panel.a.rows();
  const Index n = panel.a.cols();
  const Index width = panel.d.rows();
  require(0 < width && width <= std::min(n, bidiagonal_width<T>(queue, m)) && n <= m &&
              is_aligned(queue, panel.a) && m % panel_alignment<T>(queue) == 0 &&
              panel.e.rows() == std::min(width, n - 1) && panel.tauq.rows() == width &&
              panel.taup.rows() == width && has_shape(panel.vx, m, 2 * width) &&
              has_shape(panel.yu, n, 2 * width),
          "reduce_panel: the panel does not fit", site);
  run(queue,
      {"reduce panel",
       site,
       {writes(panel.a), writes(panel.d), writes(panel.e), writes(panel.tauq), writes(panel.taup),
        writes(panel.vx), writes(panel.yu)}},
      panel);
}

template <Scalar T>
void reduce_whole(Queue& queue, const WholeHessenberg<T>& whole, Site site = {}) {
  const Index n = whole.a.rows();
  require(1 < n && n <= reduce_whole_order<T>(queue) && whole.a.cols() == n && whole.tau.rows() == n - 1,
          "reduce_whole: the matrix does not fit", site);
  run(queue, {"reduce whole", site, {writes(whole.a), writes(whole.tau)}}, whole);
}

template <Scalar T>
void reduce_whole(Queue& queue, const WholeBidiagonal<T>& whole, Site site = {}) {
  const Index m = whole.a.rows();
  const Index n = whole.a.cols();
  require(0 < n && n <= m && m <= reduce_whole_order<T>(queue) && whole.d.rows() == n &&
              whole.e.rows() == n - 1 && whole.tauq.rows() == n && whole.taup.rows() == n,
          "reduce_whole: the matrix does not fit", site);
  run(queue,
      {"reduce whole",
       site,
       {writes(whole.a), writes(whole.d), writes(whole.e), writes(whole.tauq), writes(whole.taup)}},
      whole);
}

}  // namespace tandem::gpu
