// The system that is refined: the caller's matrix as it came, and the powers of two that equilibrate it.
#pragma once

#include <cmath>

#include "device/context.hpp"
#include "device/oriented.hpp"
#include "gpublas/mixed/convert.hpp"
#include "hybrid/refine/layout.hpp"

namespace tandem::hybrid {

/// The exponent that brings a modulus into [1, 2), or 0 if none does.
inline int normalizer(double modulus) {
  return modulus > 0 && std::isfinite(modulus) ? -std::ilogb(modulus) : 0;
}

/// What the tests for convergence need to know of A. The norms are largest row sums.
struct MatrixNorms {
  double original = 0;  ///< for least squares, of the adjoint
  double scaled = 0;
  int most_raised = 0;        ///< the greatest exponent of R, or for least squares of C
  bool even = true;           ///< whether the rows, and the columns, are within a factor of 16 of each other
  double scaled_adjoint = 0;  ///< for least squares alone, like the next
  double underflow = 0;       ///< the most that it takes from an element of the scaled A^H r
  int headroom = 0;           ///< by how many bits b must stay below 1, or x may overflow for a tiny column
};

/// It owns nothing. The equilibrated matrix is R K C, and no element of it has a modulus of 2 or more.
template <Scalar T>
class System {
 public:
  /// `exponents` is room for R and C: two columns of the order of K.
  System(const Layout& layout, DeviceView<const T> stored, DeviceView<int> exponents)
      : layout_(layout), a_{stored, layout.stored_as}, exponents_(exponents) {}

  /// Finds R, C and the norms, on the panel queue, and waits for it. False if A has a NaN or an infinity.
  bool equilibrate(gpu::Context& ctx);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const MatrixNorms& norms() const { return norms_; }

  /// R and C
  [[nodiscard]] gpu::Exponents equations() const { return {exponents_.col_block({0, 1})}; }
  [[nodiscard]] gpu::Exponents unknowns() const { return {exponents_.col_block({1, 2})}; }

  [[nodiscard]] gpu::Oriented<const T> matrix() const { return a_; }

  /// The equilibrated A, as it is stored.
  [[nodiscard]] gpu::Scaled<T> scaled() const;

  /// The order of the square that `add_product` needs as its workspace, for up to that many columns.
  [[nodiscard]] Index workspace_order(const gpu::Tuning& tuning, Index sides) const;

  /// Y += alpha K Z
  void add_product(gpu::Queue& queue, double alpha, gpu::In<T> z, DeviceView<T> y,
                   DeviceView<T> workspace) const;

 private:
  class Survey;

  Layout layout_;
  gpu::Oriented<const T> a_;
  DeviceView<int> exponents_;
  MatrixNorms norms_;
};

}  // namespace tandem::hybrid
