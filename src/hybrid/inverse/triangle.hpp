// The inverse of a triangular matrix.
#pragma once

#include <functional>

#include "device/context.hpp"

namespace tandem::hybrid {

/// Told of some block columns of X (from the left, block rows) that are final. By then the same ones of A
/// have been read for the last time.
using StripSolved = std::function<void(Range strip)>;

template <Scalar T>
class TriangleInverter {
 public:
  /// Reserves its memory.
  TriangleInverter(gpu::Context& ctx, Uplo uplo, Diag diag);

  /// Reports the first zero on the diagonal, looks for NaN and Inf, and waits for the queue.
  core::Info inspect(DeviceView<const T> a) const;

  /// Solves A X = I (Side::left) or X A = I (Side::right) by substitution, which makes that residual small
  /// however ill-conditioned A is. All of X is written, with zeros in the other triangle. A has been
  /// inspected.
  void invert(Side side, DeviceView<const T> a, DeviceView<T> x, const StripSolved& on_solved = {}) const;

 private:
  [[nodiscard]] HostView<Index> first_zero() const { return findings_.view().row_block({0, 1}); }
  [[nodiscard]] HostView<Index> not_finite() const { return findings_.view().row_block({1, 2}); }

  gpu::Context& ctx_;
  Uplo uplo_;
  Diag diag_;
  gpu::PinnedBuffer<Index> findings_;
};

}  // namespace tandem::hybrid
