// How a symmetric tridiagonal matrix is torn apart, and what joins its blocks again.
#pragma once

#include "hybrid/merge/spectrum.hpp"

namespace tandem::hybrid {

/// A merge is diag(d) + |e| z z^T, for the element e between its halves. The eigenvalues end ascending.
class TridiagonalSpectrum final : public Spectrum {
 public:
  using Spectrum::Spectrum;

 private:
  void make_leaves() override;
  void deflate_merge(gpu::Merge merge, const gpu::MergeTables& tables) override;
  [[nodiscard]] double value_of(gpu::Merge /*merge*/, Index /*column*/, double root) const override {
    return root;
  }
};

}  // namespace tandem::hybrid
