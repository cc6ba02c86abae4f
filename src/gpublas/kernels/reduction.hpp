// The kernels for the reductions of general matrices that each back end provides. operations/reduction.hpp
// checks their arguments.
#pragma once

#include "gpublas/kernels/dense.hpp"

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
};

/// Whole matrices, which end as gehrd and gebrd leave them. The shapes are those of a panel with all columns.
template <Scalar T>
struct WholeHessenberg {
  DeviceView<T> a;
  DeviceView<T> tau;
};

template <Scalar T>
struct WholeBidiagonal {
  DeviceView<T> a;
  DeviceView<Real<T>> d;
  DeviceView<Real<T>> e;
  DeviceView<T> tauq;
  DeviceView<T> taup;
};

template <Scalar T>
class ReductionKernels {
 public:
  virtual ~ReductionKernels() = default;

  /// The columns of a panel's A must start at multiples of so many elements, and a bidiagonal one's end there
  /// too.
  [[nodiscard]] virtual Index alignment() const = 0;

  /// The most columns for a panel with so many rows, or 0 if the device cannot run it.
  [[nodiscard]] virtual Index hessenberg_width(Index rows) const = 0;
  [[nodiscard]] virtual Index bidiagonal_width(Index rows) const = 0;

  virtual void reduce_panel(const HessenbergPanel<T>& panel) = 0;
  virtual void reduce_panel(const BidiagonalPanel<T>& panel) = 0;

  /// The most rows of a whole matrix, which need not be aligned, or 0 if the device cannot run it.
  [[nodiscard]] virtual Index resident_order() const = 0;

  virtual void reduce_whole(const WholeHessenberg<T>& whole) = 0;
  virtual void reduce_whole(const WholeBidiagonal<T>& whole) = 0;

  /// y = A x or A^H x, for columns x and y. A is not empty.
  virtual void gemv(Op op, DeviceView<const T> a, DeviceView<const T> x, DeviceView<T> y) = 0;

  virtual void copy_adjoint(DeviceView<const T> from, DeviceView<T> to) = 0;
};

}  // namespace tandem::gpu
