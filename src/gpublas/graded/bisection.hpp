// One eigenvalue of a tridiagonal matrix, to all the digits that its entries determine, as the kernels and
// the simulated device share it. math/group.hpp says what a `Group` is.
#pragma once

#include "gpublas/math/householder.hpp"
#include "tandem/view.hpp"

namespace tandem::gpu::math {

/// A symmetric tridiagonal matrix times `scale`, which brings its eigenvalues within (-4, 4).
///
/// An upper bidiagonal matrix stands for the one of order 2 n that has d(0), e(0), d(1), ... beside a
/// diagonal of zeros. The last n eigenvalues of that are its singular values.
template <class R>
struct SturmMatrix {
  const R* d;
  const R* e;
  Index n;
  bool bidiagonal;
  double scale;

  /// Eigenvalue k, counted from 0 in ascending order. Each member tries one point of the bracket. That is cut
  /// by the count of the numbers in it, so it closes as soon on a tiny value as on a large one.
  template <class Group>
  [[nodiscard]] TANDEM_SHARED double eigenvalue(Group group, Index k) const {
    Index high = place_of(4);
    Index low = -high;
    while (low + 1 < high) {
      const auto width = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
      const auto stride = static_cast<Index>(width / (Group::size + 1));
      const Index step = stride > 0 ? stride : 1;
      const bool is_below = count_below(number_at(low + (group.rank() + 1) * step)) <= k;
      const auto passed = static_cast<Index>(group.sum(is_below ? 1 : 0));
      low += passed * step;
      if (passed < Group::size) high = low + step;
    }
    return number_at(low) / scale;
  }

 private:
  /// Positive numbers are ordered as their bits are.
  TANDEM_SHARED static Index place_of(double positive) {
    Index place = 0;
    memcpy(&place, &positive, sizeof place);
    return place;
  }

  TANDEM_SHARED static double number_at(Index place) {
    const Index bits = place < 0 ? -place : place;
    double size = 0;
    memcpy(&size, &bits, sizeof size);
    return place < 0 ? -size : size;
  }

  [[nodiscard]] TANDEM_SHARED double on_diagonal(Index i) const { return bidiagonal ? 0 : d[i] * scale; }

  [[nodiscard]] TANDEM_SHARED double beside(Index i) const {
    return (bidiagonal ? (i % 2 == 0 ? d : e)[i / 2] : e[i]) * scale;
  }

  /// The negative pivots of T - x I. No entry is squared, and a pivot of 0 leads to an infinite one, after
  /// which the recurrence starts afresh.
  [[nodiscard]] TANDEM_SHARED Index count_below(double x) const {
    double pivot = on_diagonal(0) - x;
    Index count = std::signbit(pivot) ? 1 : 0;
    for (Index i = 1; i < (bidiagonal ? 2 * n : n); ++i) {
      const double coupling = beside(i - 1);
      pivot = (on_diagonal(i) - x) - (coupling == 0 ? 0 : coupling / pivot * coupling);
      if (std::signbit(pivot)) ++count;
    }
    return count;
  }
};

}  // namespace tandem::gpu::math
