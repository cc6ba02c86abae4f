// B = U S V^T for a real upper bidiagonal B, by divide and conquer.
#pragma once

#include "hybrid/bidiagonal/spectrum.hpp"
#include "hybrid/merge/tree.hpp"

namespace tandem::hybrid {

/// All its work goes to ctx.panel. The singular values come first, in double precision and without any
/// vector, so they have the same bits whichever vectors are wanted, and so has each side's vectors.
template <Scalar T>
class BidiagonalSolver {
 public:
  using R = Real<T>;

  /// Reserves all memory, for an order `n` > 0. With `vectors` that is about n^2 real numbers, which the two
  /// sides use in turn.
  BidiagonalSolver(gpu::Context& ctx, Index n, bool vectors)
      : chosen_{0, vectors ? n : 0}, spectrum_(n), tree_(ctx, n, chosen_.size()) {}

  /// Descending, or empty if an element is NaN or infinite. `e` has n - 1 rows. Waits.
  [[nodiscard]] std::span<const double> singular_values(DeviceView<const R> d, DeviceView<const R> e) {
    const std::span<const double> values = tree_.find_values(d, e, spectrum_);
    if (!values.empty() && !chosen_.empty()) tree_.choose(chosen_, spectrum_);
    return values;
  }

  /// Queues U for Side::left, or V. `z` is n x n, and only written.
  void singular_vectors(Side side, gpu::Oriented<T> z) {
    tree_.form_vectors(side, side == Side::right ? static_cast<R>(spectrum_.sign()) : 1, z);
  }

 private:
  Range chosen_;
  BidiagonalSpectrum spectrum_;
  MergeTree<T> tree_;
};

}  // namespace tandem::hybrid
