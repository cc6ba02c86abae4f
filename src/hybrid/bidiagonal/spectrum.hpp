// How an upper bidiagonal matrix is torn apart, and what joins its blocks again.
//
// Every block but the last lacks its last row, which reaches into the next block. So it has a right null
// vector, which is paired with the unit vector of that row. A merge puts the first half's row back. In the
// bases of the halves that row is z, and all others are those of diag(d), which is 0 for the null vectors.
// One rotation of those leaves the merge's own null vector, and a pole at 0.
//
// The secular equation has the poles d^2 and the weights z^2. Rounding a square only moves d by less than its
// last digit. After that, a root as a pole plus an offset gives each (s - d)(s + d) to full relative
// accuracy, however small s is, and the equation is that of the tridiagonal problem.
#pragma once

#include "hybrid/merge/spectrum.hpp"

namespace tandem::hybrid {

/// The singular values end descending.
class BidiagonalSpectrum final : public Spectrum {
 public:
  using Spectrum::Spectrum;

  /// The vectors are those of B times this, whose last element is not negative.
  [[nodiscard]] double sign() const { return sign_; }

 private:
  void make_leaves() override;
  void deflate_merge(gpu::Merge merge, const gpu::MergeTables& tables) override;
  [[nodiscard]] double value_of(gpu::Merge merge, Index column, double root) const override;
  void arrange() override;

  void only_sort(gpu::Merge merge, Joint row, Deflation& deflation);
  void make_poles(gpu::Merge merge, Joint row, Deflation& deflation);

  double sign_ = 1;
  /// At the start of each merge's range: the true y of its pole at 0, over the one in the secular equation.
  std::vector<double> lowering_ = std::vector<double>(pairs_.size());
};

}  // namespace tandem::hybrid
