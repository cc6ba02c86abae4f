// The host's view of the kernel that rounds. gpublas/kernels/rounding.hpp says what it computes.
#pragma once

#include "gpublas/cuda/launch.hpp"
#include "gpublas/kernels/rounding.hpp"

namespace tandem::gpu::cuda {

template <class Low>
void round_operand(const Launch& on, const RoundedOperand<Low>& operand, float alpha, float beta,
                   ProductScalars* scalars);

}  // namespace tandem::gpu::cuda
