// Test matrices. A random entry depends on the seed and its position alone, not on threads or padding.
#pragma once

#include <cstdint>
#include <vector>

#include "support/matrix.hpp"
#include "support/scalar.hpp"

namespace tandem::testing {

enum class Kind : std::uint8_t {
  random,        ///< real and imaginary parts uniform in (-1, 1), as far as the form allows
  dominant,      ///< random, with a diagonal that outweighs each row and column
  min_ij,        ///< M(n): min(i, j), counted from 1; its LU and Cholesky factors are all ones
  ones,          ///< J
  shifted_ones,  ///< G(n) = J + n I
  scaled,      ///< random, with rows and columns scaled over 12 orders of magnitude (60 in double precision)
  unbalanced,  ///< random, with rows and columns each scaled over 30 orders of magnitude (6 in single)
  // Neither positive definite nor triangular:
  positive,   ///< real and imaginary parts uniform in (0, 1), so that long sums do not cancel
  half_rank,  ///< min(m, n) / 2 random columns, then exact combinations of three of them
  repeated,   ///< random columns in equal pairs: every panel is rank-deficient
  graded,     ///< each eight columns are parallel up to 1 / cond: every panel is ill-conditioned
  // Random singular vectors, and singular values from 1 down to 1 / cond:
  arithmetic,  ///< evenly spaced
  geometric,   ///< in a constant ratio
  clustered,   ///< all but the first equal to 1 / cond
  // Random singular vectors too:
  staircase,  ///< sqrt(n) evenly spaced clusters of singular values, each 1 / cond of their distance wide
  low_rank,   ///< all singular values but five are zero; neither positive definite nor triangular
  // Hard for the QR iteration; square and general only:
  non_normal,     ///< unitarily similar to a random triangle, whose eigenvalues are very sensitive
  defective,      ///< unitarily similar to sqrt(n) Jordan blocks with random eigenvalues
  cyclic,         ///< the cyclic shift, which the usual shifts leave as it is
  nearly_cyclic,  ///< that, and random entries over cond
  // For the Hermitian form only:
  diagonal,         ///< random
  tridiagonal,      ///< random
  laplacian,        ///< 2 on the diagonal and -1 beside it: eigenvectors that are nowhere small
  wilkinson,        ///< |i - (n + 1) / 2| on the diagonal and 1 beside it: eigenvalues in close pairs
  glued_wilkinson,  ///< those of order 21, joined by entries of 1 / cond: tight clusters
};

constexpr bool has_prescribed_condition(Kind kind) {
  return kind == Kind::graded || kind == Kind::arithmetic || kind == Kind::geometric ||
         kind == Kind::clustered || kind == Kind::staircase || kind == Kind::glued_wilkinson ||
         kind == Kind::nearly_cyclic;
}

/// In every form but the Hermitian one, whose eigenvalues are in hermitian_matrices.hpp.
constexpr bool has_prescribed_singular_values(Kind kind) {
  return kind >= Kind::arithmetic && kind <= Kind::low_rank;
}

constexpr bool is_for_schur_step(Kind kind) {
  return kind >= Kind::non_normal && kind <= Kind::nearly_cyclic;
}

constexpr bool is_hermitian_only(Kind kind) { return kind >= Kind::diagonal; }

constexpr bool is_never_definite_or_triangular(Kind kind) {
  return kind == Kind::positive || kind == Kind::half_rank || kind == Kind::repeated ||
         kind == Kind::graded || kind == Kind::low_rank;
}

/// What the routine needs of the matrix. Both triangles are always filled. M, J and G ignore the form.
enum class Form : std::uint8_t {
  general,
  positive_definite,  ///< Hermitian; when random, shifted just enough to be well conditioned
  triangular,         ///< either triangle serves; when random, well conditioned with a unit diagonal too
  /// Indefinite, and O(n^2) to make. `half_rank` has n / 2 zero eigenvalues, and `repeated` has each sqrt(n)
  /// times. The entries of `graded` fall from 1 to 1 / cond along the diagonal. Singular values get random
  /// signs.
  hermitian,
};

struct Recipe {
  Kind kind = Kind::random;
  Form form = Form::general;
  std::uint64_t seed = 1;
  double cond = 1000;
};

/// Singular value `index` of `count`, for the kinds that prescribe them. They descend.
double singular_value(const Recipe& recipe, Index index, Index count);

/// All of them.
std::vector<double> prescribed_singular_values(const Recipe& recipe, Index count);

/// The powers of two by which the rows and the columns of a random matrix were multiplied.
struct Scales {
  std::vector<double> rows;
  std::vector<double> cols;
};

/// Empty unless the kind is `scaled` or `unbalanced`.
template <Scalar T>
Scales scales_of(Index rows, Index cols, const Recipe& recipe);

/// Sets the lower triangle to entry(i, j), with a real diagonal, and the upper one to match.
template <Scalar T>
void fill_hermitian(HostView<T> a, auto entry) {
  fill_with(a, [&](Index i, Index j) {
    const T below = entry(std::max(i, j), std::min(i, j));
    if (i == j) return T(std::real(below));
    return i > j ? below : conjugate(below);
  });
}

/// Sets to zero what lies below the diagonal outside the rows and columns `active`, as gehrd takes it to be.
template <Scalar T>
void make_triangular_outside(Range active, HostView<T> a) {
  fill_with(
      a, [&](Index i, Index j) { return i > j && (j < active.begin || i >= active.end) ? T(0) : a(i, j); });
}

/// Throws std::invalid_argument if the shape or the kind does not go with the form.
template <Scalar T>
void generate(HostView<T> a, const Recipe& recipe = {});

template <Scalar T>
Matrix<T> generate(Index rows, Index cols, const Recipe& recipe = {}, Index padding = 0) {
  Matrix<T> a(rows, cols, padding);
  generate(a.view(), recipe);
  return a;
}

}  // namespace tandem::testing
