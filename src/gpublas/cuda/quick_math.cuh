// Shortcuts for the scalar steps on which a factorization waits.
#pragma once

#include "gpublas/cuda/common.cuh"

namespace tandem::gpu::cuda {

/// 1 / sqrt(x) for a normal x > 0, to within an ulp or so and without a branch.
__device__ inline float quick_inverse_root(float x) {
  const float y = rsqrtf(x);
  return fmaf(0.5F * y, fmaf(-x * y, y, 1), y);
}

__device__ inline double quick_inverse_root(double x) {
  double y;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  const double error = fma(-x * y, y, 1.0);
  return fma(y * error, fma(0.375, error, 0.5), y);
}

/// The upper 32 bits, which order positive numbers. Negative ones come after infinity and NaN.
__device__ inline unsigned leading_bits(float x) { return __float_as_uint(x); }
__device__ inline unsigned leading_bits(double x) { return __double2hiint(x); }

}  // namespace tandem::gpu::cuda
