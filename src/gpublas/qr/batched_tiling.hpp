// The shapes in which the batched QR kernels hold a matrix in registers.
#pragma once

#include <algorithm>
#include <array>

#include "core/scalar.hpp"

namespace tandem::gpu::batched {

/// Rows and columns are dealt in turn to a grid of threads, so that all keep some work as the factorization
/// advances. The threads of one column are neighbouring lanes.
struct Tiling {
  int lanes;     ///< that share a column
  int groups;    ///< of such lanes
  int own_rows;  ///< of a thread
  int own_cols;  ///< likewise

  [[nodiscard]] constexpr int rows() const { return lanes * own_rows; }
  [[nodiscard]] constexpr int cols() const { return groups * own_cols; }
  [[nodiscard]] constexpr bool holds(Index m, Index n) const { return m <= rows() && n <= cols(); }
};

// clang-format off
/// A matrix is factored in the first that holds it.
template <Scalar T>
inline constexpr auto factor_tilings = [] {
  if constexpr (!is_complex<T>) {
    return std::to_array<Tiling>({
        {4, 1, 1, 4}, {4, 1, 2, 8}, {4, 1, 8, 4}, {4, 1, 3, 12}, {4, 2, 4, 8},
        {4, 2, 5, 10}, {8, 1, 8, 8}, {16, 1, 8, 4}, {4, 4, 6, 6}, {4, 4, 8, 8},
        {8, 4, 5, 10}, {32, 1, 16, 4}, {8, 4, 16, 4}, {4, 8, 12, 6}, {32, 2, 8, 8},
        {8, 8, 8, 8}, {8, 8, 10, 9}, {16, 8, 16, 4}, {8, 16, 12, 6},
        {16, 16, 8, 8}, {32, 8, 16, 4}, {32, 8, 32, 2},
    });
  } else if constexpr (sizeof(T) == sizeof(double)) {
    return std::to_array<Tiling>({
        {4, 1, 1, 4}, {4, 1, 2, 8}, {4, 2, 4, 8}, {16, 1, 8, 4}, {4, 8, 8, 4},
        {4, 16, 16, 4}, {16, 8, 16, 4}, {8, 32, 16, 4}, {32, 8, 16, 4},
    });
  } else {
    return std::to_array<Tiling>({
        {2, 1, 2, 4}, {4, 2, 2, 4}, {4, 4, 4, 4}, {16, 1, 8, 4}, {4, 8, 8, 4},
        {8, 16, 8, 4}, {16, 8, 8, 4}, {32, 8, 8, 4}, {32, 8, 16, 2},
    });
  }
}();

/// Reflectors are applied to columns in the first that is as tall. One group takes a few columns alone.
template <Scalar T>
inline constexpr auto apply_tilings = [] {
  if constexpr (!is_complex<T>) {
    constexpr int cols = 32 / sizeof(T);
    return std::to_array<Tiling>({
        {2, 1, 2, 4}, {4, 1, 2, 4}, {4, 1, 4, 4}, {4, 1, 8, 4}, {4, 1, 16, 4},
        {8, 1, 16, cols}, {16, 1, 12, cols}, {16, 1, 16, cols},
        {32, 1, 12, cols}, {32, 1, 16, cols}, {32, 1, 32, cols / 2},
    });
  } else if constexpr (sizeof(T) == sizeof(double)) {
    return std::to_array<Tiling>({
        {4, 1, 2, 4}, {4, 1, 4, 4}, {4, 1, 8, 4}, {8, 1, 8, 4},
        {8, 1, 16, 4}, {16, 1, 16, 4}, {32, 1, 16, 4},
    });
  } else {
    return std::to_array<Tiling>({
        {4, 1, 2, 4}, {4, 1, 4, 4}, {4, 1, 8, 4}, {8, 1, 8, 4},
        {16, 1, 8, 4}, {32, 1, 8, 4}, {32, 1, 16, 2},
    });
  }
}();
// clang-format on

/// Taller columns stay in memory.
template <Scalar T>
inline constexpr int resident_rows = apply_tilings<T>.back().rows();

/// The most columns of that height that registers hold.
template <Scalar T>
constexpr int resident_cols(Index rows) {
  int most = 0;
  for (const Tiling& tiling : factor_tilings<T>) {
    if (rows <= tiling.rows()) most = std::max(most, tiling.cols());
  }
  return most;
}

}  // namespace tandem::gpu::batched
