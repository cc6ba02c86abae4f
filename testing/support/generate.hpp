// Test matrices. A random entry depends on the seed and its position alone, not on threads or padding.
#pragma once

#include <cstdint>

#include "support/matrix.hpp"

namespace tandem::testing {

enum class Kind : std::uint8_t {
  random,        ///< real and imaginary parts uniform in (-1, 1), as far as the form allows
  dominant,      ///< random, with a diagonal that outweighs each row and column
  min_ij,        ///< M(n): min(i, j), counted from 1; its LU and Cholesky factors are all ones
  ones,          ///< J
  shifted_ones,  ///< G(n) = J + n I
  scaled,  ///< random, with rows and columns scaled over 12 orders of magnitude (60 in double precision)
  // For the general form only:
  positive,   ///< real and imaginary parts uniform in (0, 1), so that long sums do not cancel
  half_rank,  ///< min(m, n) / 2 random columns, then exact combinations of three of them
  repeated,   ///< random columns in equal pairs: every panel is rank-deficient
  graded,     ///< each eight columns are parallel up to 1 / cond: every panel is ill-conditioned
  // Random singular vectors, at O(n^3) cost, and singular values from 1 down to 1 / cond:
  arithmetic,  ///< evenly spaced
  geometric,   ///< in a constant ratio
  clustered,   ///< all but the first equal to 1 / cond
};

constexpr bool has_prescribed_condition(Kind kind) {
  return kind == Kind::graded || kind == Kind::arithmetic || kind == Kind::geometric ||
         kind == Kind::clustered;
}

constexpr bool is_general_only(Kind kind) {
  return kind == Kind::positive || kind == Kind::half_rank || kind == Kind::repeated || kind == Kind::graded;
}

/// What the routine needs of the matrix. Both triangles are always filled. M, J and G ignore the form.
enum class Form : std::uint8_t {
  general,
  positive_definite,  ///< Hermitian; when random, shifted just enough to be well conditioned
  triangular,         ///< either triangle serves; when random, well conditioned with a unit diagonal too
};

struct Recipe {
  Kind kind = Kind::random;
  Form form = Form::general;
  std::uint64_t seed = 1;
  double cond = 1000;
};

/// Throws std::invalid_argument if the form is not general, and the shape or the kind needs it to be.
template <Scalar T>
void generate(HostView<T> a, const Recipe& recipe = {});

template <Scalar T>
Matrix<T> generate(Index rows, Index cols, const Recipe& recipe = {}, Index padding = 0) {
  Matrix<T> a(rows, cols, padding);
  generate(a.view(), recipe);
  return a;
}

}  // namespace tandem::testing
