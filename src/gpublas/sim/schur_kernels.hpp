// The simulated device's kernels for the eigenvectors of a Schur form.
#pragma once

#include "gpublas/schur_kernels.hpp"
#include "gpublas/sim/deferred.hpp"

namespace tandem::gpu::sim {

template <class T>
class SimSchurKernels final : public SchurKernels<T> {
 public:
  explicit SimSchurKernels(Deferred& stream) : stream_(stream) {}

 private:
  Deferred& stream_;
};

}  // namespace tandem::gpu::sim
