// What gels does to one member of a batch besides QR and the triangular solve, by a `Group` of
// math/group.hpp.
#pragma once

#include <cstdint>

#include "gpublas/math/householder.hpp"
#include "tandem/view.hpp"

namespace tandem::gpu::math {

/// LAPACK's factor for a matrix with that largest entry: 1, unless that is within 1 / eps of leaving the
/// range.
template <class R>
TANDEM_SHARED R scale_into_range(R largest) {
  constexpr R small = Format<R>::smallest / Format<R>::epsilon;
  if (largest > 0 && largest < small) return small / largest;
  return largest > 1 / small ? 1 / small / largest : 1;
}

enum class GelsStep : std::uint8_t {
  prepare_a,  ///< before QR: makes `tall`, scales it, and makes a sorted copy if its rows are graded
  prepare_b,  ///< after QR: writes `info`, chooses the factors to solve with, and brings B into their order
  finish,     ///< after the solve: undoes the order and the scaling
};

/// The same for all members.
struct GelsShape {
  Index rows;  ///< of the tall one of A and A^H
  Index cols;
  Index sides;
  bool wide;            ///< A is
  bool overdetermined;  ///< op(A) is the tall one
  double graded_spread;
};

template <class T, class Matrix, class Group>
struct GelsMember {
  using R = RealOf<T>;

  Group group;
  GelsShape shape;
  Matrix a;
  Matrix b;
  Matrix tall;           ///< A itself, or room for A^H
  Matrix sorted;         ///< room for a copy, if there are several columns
  std::int32_t* pivots;  ///< its interchanges from 0, of rows and then of columns
  R& scale;              ///< of A, or 0 if A is 0; after `prepare_b`, of X
  Index& info;
  Index& skip_plain;   ///< B is not to be solved with the factors in `tall`
  Index& skip_sorted;  ///< likewise

  TANDEM_SHARED void take(GelsStep step) const {
    if (step == GelsStep::prepare_a) prepare_a();
    if (step == GelsStep::prepare_b) prepare_b();
    if (step == GelsStep::finish) finish();
  }

 private:
  TANDEM_SHARED void prepare_a() const {
    if (shape.wide) for_each(shape.rows, shape.cols, [&](Index i, Index j) { tall(i, j) = conj(a(j, i)); });
    R least_row = 0;
    const R largest = largest_part(tall, shape.rows, shape.cols, least_row);
    const bool graded = is_graded(largest, least_row);
    const R factor = range_factor(tall, shape.rows, shape.cols, largest);
    rescale(tall, shape.rows, shape.cols, factor);
    if (graded) sort_copy();
    if (group.rank() != 0) return;
    scale = largest == 0 ? 0 : factor;
    skip_sorted = graded ? 0 : 1;
  }

  TANDEM_SHARED void prepare_b() const {
    if (shape.wide) for_each(shape.rows, shape.cols, [&](Index i, Index j) { a(j, i) = conj(tall(i, j)); });
    const R a_scale = scale;
    const Index failure = a_scale == 0 ? 0 : first_zero_on_diagonal(tall);
    const bool solves = a_scale != 0 && failure == 0;
    const bool use_sorted = solves && skip_sorted == 0 && first_zero_on_diagonal(sorted) == 0;
    const Index given = a_scale == 0 ? 0 : shape.overdetermined ? shape.rows : shape.cols;

    R b_scale = 1;
    if (solves) {
      R least_row = 0;
      b_scale = range_factor(b, given, shape.sides, largest_part(b, given, shape.sides, least_row));
      rescale(b, given, shape.sides, b_scale);
    }
    if (failure == 0)
      for_each(shape.rows - given, shape.sides, [&](Index i, Index j) { b(given + i, j) = T{}; });
    group.sync();
    if (use_sorted) interchange(b, shape.sides, shape.overdetermined ? row_pivots() : col_pivots(), true);
    if (group.rank() != 0) return;
    scale = solves ? a_scale / b_scale : 1;
    info = failure;
    skip_plain = solves && !use_sorted ? 0 : 1;
    skip_sorted = use_sorted ? 0 : 1;
  }

  // As in LAPACK, the residual stays scaled.
  TANDEM_SHARED void finish() const {
    rescale(b, shape.overdetermined ? shape.cols : shape.rows, shape.sides, scale);
    if (skip_sorted != 0) return;
    group.sync();
    interchange(b, shape.sides, shape.overdetermined ? col_pivots() : row_pivots(), false);
  }

  [[nodiscard]] TANDEM_SHARED std::int32_t* row_pivots() const { return pivots; }
  [[nodiscard]] TANDEM_SHARED std::int32_t* col_pivots() const { return pivots + shape.cols; }

  /// A thread always gets the same rows.
  template <class Visit>
  TANDEM_SHARED void for_each(Index rows, Index cols, Visit visit) const {
    for (Index i = group.rank(); i < rows; i += Group::size) {
      for (Index j = 0; j < cols; ++j) visit(i, j);
    }
  }

  /// The larger part, since a finite number's modulus may overflow. Infinite for NaN.
  TANDEM_SHARED static R size_of(T x) {
    if (!is_finite(x)) return static_cast<R>(HUGE_VALF);
    if constexpr (is_real<T>) {
      return std::fabs(x);
    } else {
      return std::fmax(std::fabs(x.real()), std::fabs(x.imag()));
    }
  }

  [[nodiscard]] TANDEM_SHARED static R row_size(Matrix x, Index row, Index cols) {
    R size = 0;
    for (Index j = 0; j < cols; ++j) size = std::fmax(size, size_of(x(row, j)));
    return size;
  }

  /// Also finds the size of the least row that is not 0.
  TANDEM_SHARED R largest_part(Matrix x, Index rows, Index cols, R& least_row) const {
    R largest = 0;
    auto least = static_cast<R>(HUGE_VALF);
    for (Index i = group.rank(); i < rows; i += Group::size) {
      const R size = row_size(x, i, cols);
      largest = std::fmax(largest, size);
      if (size > 0) least = std::fmin(least, size);
    }
    least_row = static_cast<R>(-group.max(-least));
    return static_cast<R>(group.max(largest));
  }

  [[nodiscard]] TANDEM_SHARED R range_factor(Matrix x, Index rows, Index cols, R largest) const {
    if (!is_finite(largest)) return 1;
    if (is_real<T> || (scale_into_range(largest) == 1 && scale_into_range(2 * largest) == 1))
      return scale_into_range(largest);
    R own = 0;
    for_each(rows, cols, [&](Index i, Index j) { own = std::fmax(own, modulus(x(i, j))); });
    const auto largest_modulus = static_cast<R>(group.max(own));
    return scale_into_range(is_finite(largest_modulus) ? largest_modulus : largest);
  }

  TANDEM_SHARED void rescale(Matrix x, Index rows, Index cols, R factor) const {
    if (factor != 1) for_each(rows, cols, [&](Index i, Index j) { x(i, j) = x(i, j) * factor; });
  }

  /// Whether small rows matter, since there are not enough large ones. QR leaves a triangle as it is.
  [[nodiscard]] TANDEM_SHARED bool is_graded(R largest, R least_row) const {
    const double large = largest / shape.graded_spread;
    if (shape.cols == 1 || !is_finite(largest) || least_row >= large) return false;
    double large_rows = 0;
    R below_diagonal = 0;
    for (Index i = group.rank(); i < shape.rows; i += Group::size) {
      large_rows += row_size(tall, i, shape.cols) >= large ? 1 : 0;
      below_diagonal = std::fmax(below_diagonal, row_size(tall, i, i < shape.cols ? i : shape.cols));
    }
    return group.sum(large_rows) < static_cast<double>(shape.cols) && group.max(below_diagonal) > 0;
  }

  /// Sorts the columns, and brings the largest rows to the top. The copy's room holds their sizes meanwhile.
  TANDEM_SHARED void sort_copy() const {
    group.sync();
    for (Index i = group.rank(); i < shape.rows; i += Group::size)
      sorted(i, 0) = from_real<T>(row_size(tall, i, shape.cols));
    for (Index j = group.rank(); j < shape.cols; j += Group::size) {
      R size = 0;
      for (Index i = 0; i < shape.rows; ++i) size = std::fmax(size, size_of(tall(i, j)));
      sorted(j, 1) = from_real<T>(size);
    }
    find_pivots(&sorted(0, 0), shape.rows, row_pivots());
    find_pivots(&sorted(0, 1), shape.cols, col_pivots());

    for (Index i = group.rank(); i < shape.rows; i += Group::size) {
      for (Index j = 0; j < shape.cols; ++j) sorted(i, j) = tall(i, j);
      for (Index j = 0; j < shape.cols; ++j) exchange(sorted(i, j), sorted(i, col_pivots()[j]));
    }
    group.sync();
    interchange(sorted, shape.cols, row_pivots(), true);
  }

  /// A selection sort, which takes the first line of the largest binary exponent.
  TANDEM_SHARED void find_pivots(T* sizes, Index lines, std::int32_t* found) const {
    const auto rank = [&](Index i) {
      const R size = real(sizes[i]);
      return (size == 0 ? 0 : exponent(size) - least_exponent<R> + 1) * lines + (lines - 1 - i);
    };
    group.sync();
    for (Index k = 0; k < shape.cols; ++k) {
      Index best = 0;
      for (Index i = k + group.rank(); i < lines; i += Group::size) best = rank(i) > best ? rank(i) : best;
      const Index pivot = lines - 1 - static_cast<Index>(group.max(static_cast<double>(best))) % lines;
      group.sync();
      if (group.rank() == 0) {
        found[k] = static_cast<std::int32_t>(pivot);
        sizes[pivot] = sizes[k];
      }
      group.sync();
    }
  }

  TANDEM_SHARED static void exchange(T& x, T& y) {
    const T kept = x;
    x = y;
    y = kept;
  }

  /// Of rows. A thread takes a column.
  TANDEM_SHARED void interchange(Matrix x, Index cols, const std::int32_t* partners, bool forward) const {
    for (Index j = group.rank(); j < cols; j += Group::size) {
      for (Index step = 0; step < shape.cols; ++step) {
        const Index i = forward ? step : shape.cols - 1 - step;
        exchange(x(i, j), x(partners[i], j));
      }
    }
  }

  /// Counted from 1, or 0.
  [[nodiscard]] TANDEM_SHARED Index first_zero_on_diagonal(Matrix r) const {
    Index from_end = 0;
    for (Index j = group.rank(); j < shape.cols; j += Group::size) {
      if (r(j, j) == T{} && from_end == 0) from_end = shape.cols - j;
    }
    from_end = static_cast<Index>(group.max(static_cast<double>(from_end)));
    return from_end == 0 ? 0 : shape.cols - from_end + 1;
  }
};

}  // namespace tandem::gpu::math
