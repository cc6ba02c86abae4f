// The simulated device's kernels for Householder reflectors.
#pragma once

#include "device/sim/deferred.hpp"
#include "gpublas/kernels/reflector.hpp"

namespace tandem::gpu::sim {

template <class T>
class SimReflectorKernels final : public ReflectorKernels<T> {
 public:
  SimReflectorKernels(Deferred& stream, Kernels<T>& basic) : stream_(stream), basic_(basic) {}

  [[nodiscard]] ReflectorLimits limits() const override {
    return {.strip_cols = 4, .strip_rows = 40, .panel_cols = 8, .panel_rows = 10};
  }

  void long_gemm(const Product<T>& product) override;
  void unpack(Oriented<const T> v, Index first_row, DeviceView<T> to) override;
  void weigh_gram(DeviceView<const T> tau, DeviceView<T> gram, DeviceView<T> t) override;
  void householder_strip(Oriented<T> a, DeviceView<T> tau) override;
  void householder_panel(Oriented<T> a, DeviceView<T> tau) override { householder_strip(a, tau); }
  void reconstruct(const Reconstruction<T>& panel) override;
  void multiply_upper(Oriented<T> a, DeviceView<const T> r) override;

 private:
  Deferred& stream_;
  Kernels<T>& basic_;
};

}  // namespace tandem::gpu::sim
