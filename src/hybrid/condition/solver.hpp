// Solves with triangular factors on the device, for vectors on the host.
#pragma once

#include <span>
#include <vector>

#include "device/context.hpp"
#include "gpublas/kernel.hpp"

namespace tandem::hybrid {

/// For A = F1 F2 ..., whose factors share one matrix. Each is applied with Op::none or Op::adjoint.
template <Scalar T>
class VectorSolver {
 public:
  static constexpr Index most_vectors = 2;

  /// Reserves its memory. A solution with an element beyond `limit` counts as an overflow.
  VectorSolver(gpu::Context& ctx, gpu::Queue& queue, DeviceView<const T> a,
               std::vector<gpu::Triangular> factors, Real<T> limit);

  [[nodiscard]] Index order() const { return a_.rows(); }

  /// Chooses `unit` for an A of about that norm, which is positive and finite, so that the solutions of a
  /// well-conditioned A and all steps towards them are far from both ends of the range.
  void expect_norm(Real<T> norm);

  /// A power of two.
  [[nodiscard]] Real<T> unit() const { return unit_; }

  /// Replaces the vectors, which follow each other in `x`, by op(A / unit)^-1 x, and waits for the queue.
  /// False if that overflows or is NaN, as after a zero pivot.
  [[nodiscard]] bool solve(Op op, std::span<T> x) const;

 private:
  [[nodiscard]] bool solve_scaled(Op op, Real<T> scale, std::span<T> x) const;

  gpu::Host& host_;
  gpu::Queue& queue_;
  DeviceView<const T> a_;
  std::vector<gpu::Triangular> factors_;
  Real<T> limit_;
  Real<T> root_ = 1;  ///< a power of two near the square root of the norm
  Real<T> unit_ = 1;
  gpu::PinnedBuffer<T> pinned_;
  gpu::DeviceBuffer<T> device_;
};

}  // namespace tandem::hybrid
