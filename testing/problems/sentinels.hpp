// What the arrays of a problem hold wherever there is no input.
#pragma once

#include <limits>

#include "support/matrix.hpp"

namespace tandem::testing {

// They differ, so that taking one leading dimension for the other shows.
inline constexpr Index padding_of_a = 3;
inline constexpr Index padding_of_b = 2;
inline constexpr Index padding_of_z = 4;
inline constexpr Index padding_of_u = 5;
inline constexpr Index padding_of_column = 1;

/// A signalling NaN: reading it spoils a result, and any arithmetic on it changes its bits.
template <class T>
T sentinel() {
  if constexpr (Scalar<T>) {
    // Volatile, because GCC quiets a NaN that it can fold.
    const volatile Real<T> nan = std::numeric_limits<Real<T>>::signaling_NaN();
    if constexpr (is_complex<T>) {
      return {nan, nan};
    } else {
      return nan;
    }
  } else {
    return poison<T>();
  }
}

/// Room for a result.
template <class T>
Matrix<T> sentinels(Index rows, Index cols, Index padding) {
  Matrix<T> room(rows, cols, padding);
  fill(room.padded(), sentinel<T>());
  return room;
}

/// A copy among sentinels.
template <class T>
Matrix<T> embedded(const Matrix<T>& entries, Index padding) {
  Matrix<T> result = sentinels<T>(entries.rows(), entries.cols(), padding);
  copy(entries, result.view());
  return result;
}

}  // namespace tandem::testing
