// The host's view of our kernels for a Hermitian band. gpublas/kernels/band.hpp says what they compute.
#pragma once

#include "gpublas/cuda/launch.hpp"
#include "gpublas/kernels/band.hpp"

namespace tandem::gpu::cuda {

template <class T>
void chase(const Launch& on, const Band<T>& band);

template <class T>
void apply_sweeps(const Launch& on, DeviceView<const T> a, Index width, DeviceView<T> z);

template <class T>
class CudaBandKernels final : public BandKernels<T> {
 public:
  explicit CudaBandKernels(const Launch& on) : on_(on) {}

  void chase(const Band<T>& band) override { cuda::chase(on_, band); }

  void apply_sweeps(DeviceView<const T> a, Index width, DeviceView<T> z) override {
    cuda::apply_sweeps(on_, a, width, z);
  }

 private:
  const Launch& on_;
};

}  // namespace tandem::gpu::cuda
