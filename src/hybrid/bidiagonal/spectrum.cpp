#include "hybrid/bidiagonal/spectrum.hpp"

#include <cmath>

namespace tandem::hybrid {
namespace {

using gpu::Merge;

/// Marks a null vector, and keeps it ahead of all singular values of its block.
constexpr double null_value = -HUGE_VAL;

/// The pole at 0 cannot be deflated, so its y is raised to this. That keeps the least root in the range of
/// the secular equation. It is far below all other poles, so the least singular value is proportional to it.
constexpr double least_y = 0x1p-64;

}  // namespace

void BidiagonalSpectrum::make_leaves() {
  sign_ = diagonal_.back() < 0 ? -1 : 1;
  for (double& x : diagonal_) x *= sign_;
  for (double& x : off_diagonal_) x *= sign_;
  for (Index i = 0; i < std::ssize(pairs_); ++i) pairs_[i] = {null_value, i, {1, 1}};
  pairs_.back().value = std::abs(diagonal_.back());
}

void BidiagonalSpectrum::deflate_merge(Merge merge, const gpu::MergeTables& tables) {
  const auto [begin, middle, end] = merge;
  const Joint row = middle == end ? Joint{0, 0} : Joint{diagonal_[middle - 1], off_diagonal_[middle]};

  // The tolerance must cover the rounding of subnormal numbers too.
  double norm = std::max({std::abs(row.first), std::abs(row.second), DBL_MIN});
  double largest_z = 0;
  for (Index i = begin + 1; i < end; ++i) {
    const double z = std::abs(z_of(merge, row, i));
    if (z != 0) norm = std::max(norm, pairs_[i].value);
    largest_z = std::max(largest_z, z);
  }

  Deflation deflation = start_deflation(merge, tables, norm);
  if (largest_z * deflation.scale() <= deflation.tolerance()) {
    only_sort(merge, row, deflation);
  } else {
    make_poles(merge, row, deflation);
  }
  deflation.finish();
  for (gpu::math::Pole& pole : std::span(tables.poles + begin, tables.pole_count[begin]))
    pole.value *= pole.value;
}

/// The row, if there is one, meets only the first null vector. Those two are singular vectors as they stand.
void BidiagonalSpectrum::only_sort(Merge merge, Joint row, Deflation& deflation) {
  const auto first = pairs_.begin() + merge.begin;
  const Index column = first->column;
  const double z = z_of(merge, row, merge.begin);
  if (merge.middle < merge.end) {
    first->value = std::abs(z);
    const auto others = std::span(first + 1, pairs_.begin() + merge.middle);
    const auto smaller = std::ranges::upper_bound(others, first->value, {}, &Pair::value) - others.begin();
    std::rotate(first, first + 1, first + 1 + smaller);
  }
  by_ascending_value(merge, row, [&](const Pair& pair, double /*z*/) {
    deflation.keep(pair, pair.column == column && z < 0 ? -1 : 1);
  });
}

void BidiagonalSpectrum::make_poles(Merge merge, Joint row, Deflation& deflation) {
  const Index first_null = pairs_[merge.begin].column;
  by_ascending_value(merge, row, [&](const Pair& pair, double z) {
    const double y = z * deflation.scale();
    if (pair.column == first_null) {
      lowering_[merge.begin] = std::min(std::abs(y) / least_y, 1.0);
      deflation.add_at_zero(pair, std::copysign(std::max(std::abs(y), least_y), y));
    } else if (std::abs(y) <= deflation.tolerance()) {
      deflation.keep(pair);
    } else if (pair.value * deflation.scale() <= deflation.tolerance()) {
      lowering_[merge.begin] = 1;
      deflation.add_at_zero(pair, y);
    } else {
      deflation.add(pair, y);
    }
  });
}

double BidiagonalSpectrum::value_of(Merge merge, Index column, double root) const {
  return std::sqrt(root) * (column == merge.begin ? lowering_[column] : 1);
}

// Equal values keep their order, so that the vectors of 0 and of I are I.
void BidiagonalSpectrum::arrange() { std::ranges::stable_sort(pairs_, std::greater{}, &Pair::value); }

}  // namespace tandem::hybrid
