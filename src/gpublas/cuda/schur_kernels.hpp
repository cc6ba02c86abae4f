// The host's view of our kernels for the eigenvectors of a Schur form.
#pragma once

#include "gpublas/cuda/launch.hpp"
#include "gpublas/schur_kernels.hpp"

namespace tandem::gpu::cuda {

template <class T>
class CudaSchurKernels final : public SchurKernels<T> {
 public:
  explicit CudaSchurKernels(const Launch& on) : on_(on) {}

 private:
  const Launch& on_;
};

}  // namespace tandem::gpu::cuda
