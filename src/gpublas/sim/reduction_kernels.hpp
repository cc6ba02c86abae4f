// The simulated device's kernels for the reductions of general matrices.
#pragma once

#include "device/sim/deferred.hpp"
#include "gpublas/kernels/reduction.hpp"

namespace tandem::gpu::sim {

template <class T>
class SimReductionKernels final : public ReductionKernels<T> {
 public:
  explicit SimReductionKernels(Deferred& stream) : stream_(stream) {}

  /// Above 1 for some types, so that both odd widths and the padding are tested.
  [[nodiscard]] Index alignment() const override { return sizeof(Real<T>) == sizeof(float) ? 2 : 1; }
  [[nodiscard]] Index hessenberg_width(Index /*rows*/) const override { return 18; }
  [[nodiscard]] Index bidiagonal_width(Index /*rows*/) const override { return 14; }
  [[nodiscard]] Index resident_order() const override { return 11; }

  void reduce_panel(const HessenbergPanel<T>& panel) override;
  void reduce_panel(const BidiagonalPanel<T>& panel) override;
  void reduce_whole(const WholeHessenberg<T>& whole) override;
  void reduce_whole(const WholeBidiagonal<T>& whole) override;
  void gemv(Op op, DeviceView<const T> a, DeviceView<const T> x, DeviceView<T> y) override;
  void copy_adjoint(DeviceView<const T> from, DeviceView<T> to) override;

 private:
  Deferred& stream_;
};

}  // namespace tandem::gpu::sim
