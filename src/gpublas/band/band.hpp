// A Hermitian band to tridiagonal form, and vectors back.
#pragma once

#include "gpublas/kernel.hpp"

namespace tandem::gpu {

inline constexpr int widest_band = 64;

/// Sweep s clears column s below the subdiagonal, and chases the bulge that this makes down the band. Each of
/// its steps has a reflector for the next `width` rows, from row s + 1 on. B = Q T Q^H, where Q is the
/// product of the sweeps in their order.
struct Sweeps {
  Index n;
  Index width;

  [[nodiscard]] TANDEM_SHARED Index count() const { return n - 1; }
  [[nodiscard]] TANDEM_SHARED Index steps(Index sweep) const { return (n - 2 - sweep) / width + 1; }
  [[nodiscard]] TANDEM_SHARED Index first_row(Index sweep, Index step) const {
    return sweep + 1 + step * width;
  }

  /// The rows of that reflector, or less than 1 if there is no such step.
  [[nodiscard]] TANDEM_SHARED Index length(Index sweep, Index step) const {
    const Index left = n - first_row(sweep, step);
    return left < width ? left : width;
  }

  /// Where its v lies, with tau in place of the leading 1. A sweep fills a column above the diagonal.
  template <class Matrix>
  [[nodiscard]] TANDEM_SHARED auto* reflector(const Matrix& a, Index sweep, Index step) const {
    return &a(step * width, n - 1 - sweep);
  }
};

template <Scalar T>
struct Band {
  DeviceView<T> a;  ///< has the band in its lower triangle, and gets the reflectors above the diagonal
  Index width;
  DeviceView<T> work;  ///< 2 width x n
  DeviceView<Real<T>> d;
  DeviceView<Real<T>> e;

  void launch(const Launch& on) const;
  void reference() const;
};

/// Reads neither the rest of the lower triangle, nor the imaginary part of the diagonal.
template <Scalar T>
void chase(Queue& queue, const Band<T>& band, Site site = {}) {
  const Index n = band.a.rows();
  require(0 < band.width && band.width <= widest_band && band.a.cols() == n &&
              has_shape(band.work, 2 * band.width, n) && band.d.rows() == n && band.e.rows() == n - 1,
          "chase: the band does not fit", site);
  run(queue, {"chase", site, {writes(band.a), writes(band.work), writes(band.d), writes(band.e)}}, band);
}

template <Scalar T>
struct ApplySweeps {
  DeviceView<const T> a;
  Index width;
  DeviceView<T> z;

  void launch(const Launch& on) const;
  void reference() const;
};

/// Z = Q Z, with the reflectors that `chase` has left in `a`.
template <Scalar T>
void apply_sweeps(Queue& queue, In<T> a, Index width, DeviceView<T> z, Site site = {}) {
  require(0 < width && width <= widest_band && has_shape(a, z.rows(), z.rows()),
          "apply_sweeps: the band does not fit", site);
  if (z.empty() || z.rows() == 1) return;
  run(queue, {"apply sweeps", site, {reads(a), writes(z)}}, ApplySweeps<T>{a, width, z});
}

}  // namespace tandem::gpu
