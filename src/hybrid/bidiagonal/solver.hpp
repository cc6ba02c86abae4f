// B = U S V^T for a real upper bidiagonal B, by divide and conquer.
#pragma once

#include <span>

#include "gpublas/context.hpp"
#include "gpublas/oriented.hpp"

namespace tandem::hybrid {

/// All its work goes to ctx.panel. The singular values come first, in double precision and without any
/// vector, so they have the same bits whichever vectors are wanted, and so has each side's vectors.
template <Scalar T>
class BidiagonalSolver {
 public:
  using R = Real<T>;

  /// Reserves all memory, for an order `n` > 0. With `vectors` that is about n^2 real numbers, which the two
  /// sides use in turn.
  BidiagonalSolver(gpu::Context& ctx, Index n, bool vectors);

  /// Descending, or empty if an element is NaN or infinite. `e` has n - 1 rows. Waits.
  [[nodiscard]] std::span<const double> singular_values(DeviceView<const R> d, DeviceView<const R> e);

  /// Queues U for Side::left, or V. `z` is n x n, and only written.
  void singular_vectors(Side side, gpu::Oriented<T> z);
};

}  // namespace tandem::hybrid
