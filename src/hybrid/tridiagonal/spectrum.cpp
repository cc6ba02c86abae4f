#include "hybrid/tridiagonal/spectrum.hpp"

#include <cmath>

namespace tandem::hybrid {

void TridiagonalSpectrum::make_leaves() {
  const Index n = std::ssize(diagonal_);
  const std::vector<double>& d = diagonal_;
  std::vector<double>& e = off_diagonal_;
  for (Index i = 1; i < n; ++i) {
    if (std::abs(e[i]) <= DBL_EPSILON / 2 * std::sqrt(std::abs(d[i - 1])) * std::sqrt(std::abs(d[i])))
      e[i] = 0;
  }
  for (Index i = 0; i < n; ++i) pairs_[i] = {d[i] - (std::abs(e[i]) + std::abs(e[i + 1])), i, {1, 1}};
}

void TridiagonalSpectrum::deflate_merge(gpu::Merge merge, const gpu::MergeTables& tables) {
  const double e = merge.middle == merge.end ? 0 : off_diagonal_[merge.middle];
  const Joint joint{1, std::copysign(1.0, e)};

  double norm = 2 * std::abs(e);
  for (Index i = merge.begin; i < merge.end; ++i) {
    if (z_of(merge, joint, i) != 0) norm = std::max(norm, std::abs(pairs_[i].value));
  }

  Deflation deflation = start_deflation(merge, tables, norm);
  const double coupling = std::abs(e) * deflation.scale();
  const double y_over_z = std::sqrt(coupling);
  by_ascending_value(merge, joint, [&](const Pair& pair, double z) {
    if (coupling * std::abs(z) <= deflation.tolerance()) return deflation.keep(pair);
    deflation.add(pair, y_over_z * z);
  });
  deflation.finish();
}

}  // namespace tandem::hybrid
