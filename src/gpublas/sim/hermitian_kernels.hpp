// The simulated device's kernels for Hermitian matrices.
#pragma once

#include "device/sim/deferred.hpp"
#include "gpublas/kernels/hermitian.hpp"

namespace tandem::gpu::sim {

template <class T>
class SimHermitianKernels final : public HermitianKernels<T> {
 public:
  explicit SimHermitianKernels(Deferred& stream) : stream_(stream) {}

  [[nodiscard]] Index panel_width() const override { return 19; }
  [[nodiscard]] Index resident_order() const override { return 23; }

  void hemv(Uplo uplo, T alpha, DeviceView<const T> a, DeviceView<const T> x, T beta,
            DeviceView<T> y) override;
  void reduce_panel(const TridiagonalPanel<T>& panel) override;
  void tridiagonalize(const Tridiagonalization<T>& whole) override;
  void expand(std::optional<Uplo> uplo, DeviceView<const T> from, DeviceView<T> to) override;
  void swap_pairs(DeviceView<const T> from, DeviceView<T> to) override;
  void reverse_rows(Oriented<T> a) override;

 private:
  Deferred& stream_;
};

}  // namespace tandem::gpu::sim
