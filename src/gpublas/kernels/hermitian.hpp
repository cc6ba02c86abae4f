// The kernels for Hermitian matrices that each back end provides. operations/hermitian.hpp checks their
// arguments. None of them reads the other triangle, or the imaginary part of the diagonal.
#pragma once

#include "device/oriented.hpp"
#include "gpublas/kernels/dense.hpp"

namespace tandem::gpu {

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
};

/// A whole lower triangle on its way there, which ends as hetrd leaves it.
template <Scalar T>
struct Tridiagonalization {
  DeviceView<T> a;
  DeviceView<Real<T>> d;
  DeviceView<Real<T>> e;
  DeviceView<T> tau;
};

template <Scalar T>
class HermitianKernels {
 public:
  virtual ~HermitianKernels() = default;

  /// The most columns for `reduce_panel`, or 0 if the device cannot run it.
  [[nodiscard]] virtual Index panel_width() const = 0;

  /// The largest matrix for `tridiagonalize`, likewise.
  [[nodiscard]] virtual Index resident_order() const = 0;

  /// y = alpha A x + beta y, for columns x and y. What a factor of 0 would multiply is not read.
  virtual void hemv(Uplo uplo, T alpha, DeviceView<const T> a, DeviceView<const T> x, T beta,
                    DeviceView<T> y) = 0;

  virtual void reduce_panel(const TridiagonalPanel<T>& panel) = 0;
  virtual void tridiagonalize(const Tridiagonalization<T>& whole) = 0;

  /// Writes the whole Hermitian matrix of which `from` has a triangle, or without one the mean of `from` and
  /// its adjoint. They may be the same.
  virtual void expand(std::optional<Uplo> uplo, DeviceView<const T> from, DeviceView<T> to) = 0;

  /// Copies the columns in the order 1, 0, 3, 2, ...
  virtual void swap_pairs(DeviceView<const T> from, DeviceView<T> to) = 0;

  virtual void reverse_rows(Oriented<T> a) = 0;
};

}  // namespace tandem::gpu
