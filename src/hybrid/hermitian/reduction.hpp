// A = Q T Q^H with a real tridiagonal T, in one stage.
#pragma once

#include <optional>

#include "hybrid/hermitian/panel.hpp"
#include "hybrid/hermitian/working_copy.hpp"

namespace tandem::hybrid {

/// The eigensolver knows no more of a reduction than this, and nothing of how Q is stored.
template <Scalar T>
class Reduction {
 public:
  /// Reserves all memory, also for applying Q to that many `vectors`, a slab at a time.
  Reduction(gpu::Context& ctx, const WorkingCopy<T>& a, Index vectors);

  /// Reduces the lower triangle, in the order of the panel queue. It and `tau` end as from LAPACK's hetrd.
  void reduce();

  [[nodiscard]] DeviceView<Real<T>> d() const { return diagonals_.view().col_block({0, 1}); }
  [[nodiscard]] DeviceView<Real<T>> e() const { return diagonals_.view()({0, a_.order() - 1}, {1, 2}); }

  /// Z = Q Z, on `update` or `background`.
  void back_transform(gpu::Queue& queue, DeviceView<T> z) { q_.value().apply(queue, Op::none, {z}); }

 private:
  gpu::Context& ctx_;
  const WorkingCopy<T>& a_;
  std::unique_ptr<TridiagonalReducer<T>> panels_;
  gpu::DeviceBuffer<Real<T>> diagonals_;
  gpu::DeviceBuffer<T> vw_;
  gpu::DeviceBuffer<T> wv_;
  std::optional<Reflectors<T>> q_;
};

}  // namespace tandem::hybrid
