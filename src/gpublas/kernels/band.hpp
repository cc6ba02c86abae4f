// The kernels that each back end provides to take a Hermitian band to tridiagonal form, and vectors back.
// operations/band.hpp checks their arguments.
#pragma once

#include "gpublas/kernels/dense.hpp"
#include "gpublas/math/arithmetic.hpp"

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

/// The arguments of `chase`.
template <Scalar T>
struct Band {
  DeviceView<T> a;  ///< has the band in its lower triangle, and gets the reflectors above the diagonal
  Index width;
  DeviceView<T> work;  ///< 2 width x n
  DeviceView<Real<T>> d;
  DeviceView<Real<T>> e;
};

template <Scalar T>
class BandKernels {
 public:
  virtual ~BandKernels() = default;

  /// Reads neither the rest of the lower triangle, nor the imaginary part of the diagonal.
  virtual void chase(const Band<T>& band) = 0;

  /// Z = Q Z, with the reflectors that `chase` has left in `a`.
  virtual void apply_sweeps(DeviceView<const T> a, Index width, DeviceView<T> z) = 0;
};

}  // namespace tandem::gpu
