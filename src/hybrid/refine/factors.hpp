// The factors of a system, which give approximate solutions of it.
//
// They are those of the equilibrated matrix, except in FP64 for a square one. That has no need of the range,
// and scaled rows would change LU's pivots, at times for the worse.
#pragma once

#include <memory>

#include "gpublas/mixed/update_policy.hpp"
#include "hybrid/refine/system.hpp"

namespace tandem::hybrid {

/// Where the factors lie. Each part has the size that it would have in LAPACK.
template <Scalar F>
struct FactorStorage {
  DeviceView<F> matrix;
  DeviceView<Index> pivots;  ///< LU's. For QR, none or the columns Survey::row_pivots and col_pivots.
  DeviceView<F> tau;         ///< for QR alone
};

/// The policy's workspace is in proportion to the matrix, less the share that QR's reflectors take for
/// theirs.
template <Scalar F>
gpu::UpdatePolicy reserve_policy(gpu::Context& ctx, core::Precision precision, const Layout& layout) {
  const Index bytes = layout.rows * layout.cols * static_cast<Index>(sizeof(F));
  return {ctx, precision, layout.augmented() ? bytes / 2 : bytes};
}

/// It lasts for one call, and the storage may last longer. All its work ends on the panel queue.
template <Scalar T>
class Factors {
 public:
  /// Reserves what it takes to factor, and to solve for up to `sides` columns. F is T or Single<T>.
  template <Scalar F>
  static std::unique_ptr<Factors> make(gpu::Context& ctx, const System<T>& system, FactorStorage<F> storage,
                                       Index sides);

  virtual ~Factors() = default;

  /// Runs the plain driver on a copy of A, under `policy` if there is one, and waits for it.
  virtual core::Info factor(const gpu::UpdatePolicy* policy) = 0;

  /// Whether a pivot of a square system may be rounding error in the place of a zero, after a factorization
  /// in that precision. Waits for the queue.
  virtual bool may_be_singular(core::Precision precision) = 0;

  /// core::look_exact, for the low-precision factors of a square system. Waits for the queue.
  virtual bool may_be_exact() = 0;

  /// W = K^-1 W, as well as the factors can. For those of the equilibrated matrix, W is scaled by R and by
  /// the columns and the common exponent of `into_range`, which must bring it into their range.
  virtual void solve(DeviceView<T> w, gpu::Scaling into_range) = 0;
};

}  // namespace tandem::hybrid
