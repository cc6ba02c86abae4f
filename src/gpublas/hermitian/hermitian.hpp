// Hermitian matrices: their product with a vector, and their reduction to tridiagonal form. Nothing here
// reads the other triangle, or the imaginary part of the diagonal.
#pragma once

#include "gpublas/kernel.hpp"

namespace tandem::gpu {

template <Scalar T>
struct Hemv {
  Uplo uplo;
  T alpha;
  DeviceView<const T> a;
  DeviceView<const T> x;
  T beta;
  DeviceView<T> y;

  void launch(const Launch& on) const;
  void reference() const;
};

/// y = alpha A x + beta y, for columns x and y. What a factor of 0 would multiply is not read.
template <Scalar T>
void hemv(Queue& queue, Uplo uplo, Given<T> alpha, In<T> a, In<T> x, Given<T> beta, DeviceView<T> y,
          Site site = {}) {
  const Index n = a.rows();
  require(a.cols() == n && has_shape(x, n, 1) && has_shape(y, n, 1), "hemv: the shapes do not agree", site);
  if (y.empty()) return;
  run(queue, {"hemv", site, {reads(a), reads(x), writes(y)}}, Hemv<T>{uplo, alpha, a, x, beta, y});
}

/// The first columns of a lower triangle on their way to tridiagonal form, as in LAPACK's latrd. There is one
/// for each row of `d`, and each has a reflector unless it is the last of the matrix.
///
/// The columns end as hetrd leaves them. The rest of the triangle is only read, and still lacks the update
/// A -= V W^H + W V^H, which is A -= vw wv^H.
template <Scalar T, Space S = Space::device>
struct TridiagonalPanel {
  View<T, S> a;
  View<Real<T>, S> d;
  View<Real<T>, S> e;
  View<T, S> tau;
  View<T, S> vw;  ///< v and w of each reflector, side by side, with as many rows as A

  void launch(const Launch& on) const;
  void reference() const;
};

/// The panel kernel has a warp for every eight columns.
inline constexpr int tridiagonal_panel_cols = 64;

inline Index tridiagonal_width(const Hardware& hardware) {
  return hardware.cooperative && hardware.multiprocessors > 1 ? tridiagonal_panel_cols : 0;
}

/// The most columns for such a panel, or 0 if the device cannot run it.
inline Index tridiagonal_width(const Queue& queue) {
  const Hardware* hardware = hardware_of(queue);
  return hardware != nullptr ? tridiagonal_width(*hardware) : 19;
}

template <Scalar T>
void reduce_panel(Queue& queue, const TridiagonalPanel<T>& panel, Site site = {}) {
  const Index n = panel.a.rows();
  const Index width = panel.d.rows();
  const Index reflectors = std::min(width, n - 1);
  require(0 < width && width <= std::min(n, tridiagonal_width(queue)) && panel.a.cols() == n &&
              panel.e.rows() == reflectors && panel.tau.rows() == reflectors &&
              has_shape(panel.vw, n, 2 * reflectors),
          "reduce_panel: the panel does not fit", site);
  run(queue,
      {"reduce panel",
       site,
       {writes(panel.a), writes(panel.d), writes(panel.e), writes(panel.tau), writes(panel.vw)}},
      panel);
}

/// A whole lower triangle on its way there, which ends as hetrd leaves it.
template <Scalar T>
struct Tridiagonalization {
  DeviceView<T> a;
  DeviceView<Real<T>> d;
  DeviceView<Real<T>> e;
  DeviceView<T> tau;

  /// The largest that fits the registers.
  static Index most_rows(const Hardware& hardware);
  void launch(const Launch& on) const;
  void reference() const;
};

/// The largest matrix for `tridiagonalize`, or 0 if the device cannot run it.
template <Scalar T>
Index tridiagonalize_order(const Queue& queue) {
  if constexpr (with_cuda) {
    if (const Hardware* hardware = hardware_of(queue)) return Tridiagonalization<T>::most_rows(*hardware);
  }
  return 23;
}

template <Scalar T>
void tridiagonalize(Queue& queue, const Tridiagonalization<T>& whole, Site site = {}) {
  const Index n = whole.a.rows();
  if (n == 0) return;
  require(n <= tridiagonalize_order<T>(queue) && whole.a.cols() == n && whole.d.rows() == n &&
              whole.e.rows() == n - 1 && whole.tau.rows() == n - 1,
          "tridiagonalize: the matrix does not fit", site);
  run(queue, {"tridiagonalize", site, {writes(whole.a), writes(whole.d), writes(whole.e), writes(whole.tau)}},
      whole);
}

}  // namespace tandem::gpu
