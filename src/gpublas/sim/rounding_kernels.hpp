// The simulated device's tensor cores. They round operands as a GPU's do, but add as the host does.
#pragma once

#include "device/sim/deferred.hpp"
#include "gpublas/kernels/rounding.hpp"

namespace tandem::gpu::sim {

template <class Low>
class SimRoundingKernels final : public RoundingKernels<Low> {
 public:
  explicit SimRoundingKernels(Deferred& stream) : stream_(stream) {}

  void round(const RoundedOperand<Low>& operand, float alpha, float beta, ProductScalars* scalars) override;
  void gemm(const RoundedProduct<Low>& first, Batch batch) override;

 private:
  Deferred& stream_;
};

}  // namespace tandem::gpu::sim
