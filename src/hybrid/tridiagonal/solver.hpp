// The eigenvalues and eigenvectors of a real symmetric tridiagonal matrix, by divide and conquer.
#pragma once

#include "hybrid/merge/tree.hpp"
#include "hybrid/tridiagonal/spectrum.hpp"

namespace tandem::hybrid {

/// All its work goes to ctx.panel. The eigenvalues come first, in double precision and without any vector, so
/// they have the same bits whichever vectors are wanted.
template <Scalar T>
class TridiagonalSolver {
 public:
  using R = Real<T>;

  /// Reserves all memory, for an order `n` > 0. `most_vectors` is 0 for eigenvalues alone.
  TridiagonalSolver(gpu::Context& ctx, Index n, Index most_vectors)
      : spectrum_(n), tree_(ctx, n, most_vectors) {}

  /// Ascending, or empty if an element is NaN or infinite. Reads the first n - 1 rows of `e`, and waits.
  [[nodiscard]] std::span<const double> eigenvalues(DeviceView<const R> d, DeviceView<const R> e) {
    return tree_.find_values(d, e, spectrum_);
  }

  /// Queues the vectors of those eigenvalues, once. `z` is only written.
  void eigenvectors(Range which, DeviceView<T> z) {
    if (which.empty()) return;
    tree_.choose(which, spectrum_);
    tree_.form_vectors(Side::right, 1, {z});
  }

 private:
  TridiagonalSpectrum spectrum_;
  MergeTree<T> tree_;
};

}  // namespace tandem::hybrid
