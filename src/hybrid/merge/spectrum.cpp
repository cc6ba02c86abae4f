#include "hybrid/merge/spectrum.hpp"

#include <cmath>

#include "gpublas/math/householder.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Merge;
using gpu::MergeLevel;
using gpu::MergeTables;
using gpu::math::power_of_two;

/// The largest element gets this exponent if it can. That leaves room for every sum, and loses least of the
/// small ones.
constexpr int top_exponent = DBL_MAX_EXP - 6;

template <class Visit>
void for_each_merge(MergeLevel level, Visit visit) {
  for (Index begin = 0; begin < level.n;) {
    const Merge merge = level.around(begin);
    visit(merge);
    begin = merge.end;
  }
}

}  // namespace

Spectrum::Spectrum(Index n)
    : diagonal_(n), off_diagonal_(n + 1), pairs_(n), deflated_(n), units_(n), values_(n) {}

bool Spectrum::scale_matrix() {
  double largest = 0;
  for (const auto* elements : {&diagonal_, &off_diagonal_}) {
    for (const double x : *elements) {
      if (!std::isfinite(x)) return false;
      largest = std::max(largest, std::abs(x));
    }
  }
  shift_ = top_exponent - std::max(gpu::math::exponent(largest), 0);
  const auto scale = power_of_two<double>(shift_);
  for (double& x : diagonal_) x *= scale;
  for (double& x : off_diagonal_) x *= scale;
  return true;
}

void Spectrum::deflate(MergeLevel level, const MergeTables& tables) {
  for_each_merge(level, [&](Merge merge) { deflate_merge(merge, tables); });
}

void Spectrum::absorb(MergeLevel level, const MergeTables& tables) {
  for_each_merge(level, [&](Merge merge) { absorb_merge(merge, tables); });
}

Deflation Spectrum::start_deflation(Merge merge, const MergeTables& tables, double norm) {
  const Deflation deflation(merge, tables, &deflated_[merge.begin], norm);
  units_[merge.begin] = deflation.unit();
  return deflation;
}

void Spectrum::absorb_merge(Merge merge, const MergeTables& tables) {
  const Index roots_end = merge.begin + tables.pole_count[merge.begin];
  const Pair* deflated = &deflated_[merge.begin];
  const Pair* const deflated_end = deflated + (merge.end - roots_end);
  Pair* next = &pairs_[merge.begin];
  for (Index column = merge.begin; column < roots_end; ++column) {
    const double value = value_of(merge, column, tables.columns[column].value) * units_[merge.begin];
    while (deflated != deflated_end && deflated->value < value) *next++ = *deflated++;
    *next++ = {value, column, tables.columns[column].ends};
  }
  std::copy(deflated, deflated_end, next);
}

std::span<const double> Spectrum::finish() {
  arrange();
  const auto unit = power_of_two<double>(-shift_);
  std::ranges::transform(pairs_, values_.begin(), [&](const Pair& pair) { return pair.value * unit; });
  return values_;
}

}  // namespace tandem::hybrid
