// The kernels for products on tensor cores, on which rounded_products.hpp builds. They know only real
// matrices: a complex product is a real one of twice the height and depth. The references round operands as a
// GPU does, but add as the host does.
#pragma once

#include "device/product.hpp"
#include "gpublas/kernel.hpp"
#include "gpublas/math/householder.hpp"

namespace tandem::gpu {

/// A complex x is the real block [re -im; im re], or just its first column or row. A real x is a block of 1
/// x 1.
struct RealForm {
  const float* data;
  Index ld;  ///< in floats
  Index rows;
  Index cols;
  unsigned tall;  ///< 1 if a block has two rows
  unsigned wide;  ///< 1 if it has two columns

  /// Zero outside the matrix.
  TANDEM_SHARED float operator()(Index i, Index j) const {
    if (i >= rows || j >= cols) return 0;
    const Index in_row = i & tall;
    const Index in_col = j & wide;
    const float part = data[(i >> tall << (tall | wide)) + (in_row ^ in_col) + (j >> wide) * ld];
    return in_col > in_row ? -part : part;
  }
};

/// What a product's kernels pass each other, in device memory.
struct ProductScalars {
  float largest[2];  ///< in the left and the right operand
  float alpha;       ///< which undoes the scaling of both
  float beta;

  /// The power of two that brings an operand just below FP16's largest number, so that tails are not lost.
  [[nodiscard]] TANDEM_SHARED int shift(int operand) const {
    const int e = math::exponent(largest[operand]);
    return 14 - (e < -100 ? -100 : e);
  }

  TANDEM_SHARED void set_factors(float product, float kept) {
    alpha = product * math::power_of_two<float>(-shift(0)) * math::power_of_two<float>(-shift(1));
    beta = kept;
  }
};

/// Scales one operand for the tensor cores, and rounds it to nearest.
template <class Low>
struct RoundOperand {
  RealForm from;
  int side;            ///< 0 for the left operand, 1 for the right
  DeviceView<Low> to;  ///< the first part: `from` and zeros, in multiples of 8 rows
  /// With 3, the product is tail head + head tail + head head, where a tail is what rounding left over. Part
  /// `side` is this operand's tail.
  int parts;
  Index distance;  ///< between the parts, in elements
  float alpha;
  float beta;
  ProductScalars* scalars;  ///< has both `largest`, and gets the factors for `alpha` and `beta`

  void launch(const Launch& on) const;
  void reference() const;
};

template <class Low>
struct RoundedGemm {
  RoundedProduct<Low> first;
  Batch batch;

  void launch(const Launch& on) const;
  void reference() const;
};

}  // namespace tandem::gpu
