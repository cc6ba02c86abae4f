// The arrays of a problem, with a signalling NaN wherever there is no input.
#pragma once

#include <limits>

#include "problem.hpp"

namespace tandem::suite {

// They differ, so that taking one leading dimension for the other shows.
inline constexpr Index padding_of_a = 3;
inline constexpr Index padding_of_b = 2;
inline constexpr Index padding_of_z = 4;
inline constexpr Index padding_of_u = 5;
inline constexpr Index padding_of_column = 1;

template <Scalar T>
T sentinel() {
  // Volatile, because GCC quiets a NaN that it can fold.
  const volatile Real<T> nan = std::numeric_limits<Real<T>>::signaling_NaN();
  if constexpr (is_complex<T>) {
    return {nan, nan};
  } else {
    return nan;
  }
}

/// Room for a result.
template <Scalar T>
Matrix<T> sentinels(Index rows, Index cols, Index padding) {
  Matrix<T> room(rows, cols, padding);
  testing::fill(room.padded(), sentinel<T>());
  return room;
}

/// A copy among sentinels.
template <Scalar T>
Matrix<T> embedded(const Matrix<T>& entries, Index padding) {
  Matrix<T> result = sentinels<T>(entries.rows(), entries.cols(), padding);
  testing::copy(entries, result.view());
  return result;
}

}  // namespace tandem::suite
