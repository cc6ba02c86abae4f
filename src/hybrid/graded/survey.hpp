// What the SVD and least squares ask about a matrix before they begin.
#pragma once

#include <optional>
#include <vector>

#include "device/context.hpp"
#include "device/oriented.hpp"

namespace tandem::hybrid {

struct Survey {
  double largest = 0;   ///< of the real and imaginary parts
  bool graded = false;  ///< its small singular values may have more digits than the norm shows
  bool square = false;  ///< all that is not 0 is known to lie in its first n rows

  /// Unless it has n large rows, QR keeps the digits of the small ones only if the rows and the columns
  /// descend in size. These interchanges then sort them, as LAPACK's pivots. Otherwise both are empty.
  std::vector<Index> row_pivots = {};
  std::vector<Index> col_pivots = {};
};

/// For an m x n matrix with m >= n > 0, unless it has a NaN or an infinity. Waits for the panel queue.
template <Scalar T>
std::optional<Survey> survey(gpu::Context& ctx, gpu::Oriented<const T> a);

}  // namespace tandem::hybrid
