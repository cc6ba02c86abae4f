// Rounding an operand for the tensor cores.
//
// A thread owns runs of four rows, in all parts. It reads only what earlier launches have written.
#include <cuda_fp16.h>

#include "device/cuda/cublas.hpp"
#include "gpublas/cuda/grid_stride.cuh"
#include "gpublas/mixed/rounding.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int run_length = 4;

template <class Low>
struct alignas(run_length * sizeof(Low)) Run {
  Low at[run_length];
};

/// Returns what is left over.
__device__ float store(float x, float& to) {
  unsigned bits = 0;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  to = __uint_as_float(bits);
  return x - to;
}

__device__ float store(float x, Half& to) {
  const __half rounded = __float2half_rn(x);
  to = static_cast<Half>(__half_as_ushort(rounded));
  return x - __half2float(rounded);
}

template <class Low>
__global__ void __launch_bounds__(GridStride::threads)
    round_kernel(GridStride loop, RealForm from, int side, Matrix<Low> to, int parts, Index distance,
                 float alpha, float beta, ProductScalars* scalars) {
  if (blockIdx.x == 0 && threadIdx.x == 0) scalars->set_factors(alpha, beta);
  const auto scale = math::power_of_two<float>(scalars->shift(side));
  loop.for_each(
      [&](Index i, Index j) {
        Run<float> x;
#pragma unroll
        for (int k = 0; k < run_length; ++k) x.at[k] = from(run_length * i + k, j);
        return x;
      },
      [&](Index i, Index j, Run<float> x) {
        Run<Low> head;
        Run<Low> tail;
#pragma unroll
        for (int k = 0; k < run_length; ++k) store(store(x.at[k] * scale, head.at[k]), tail.at[k]);
        const auto part = [&](int k) -> auto& {
          return *reinterpret_cast<Run<Low>*>(&to(run_length * i, j) + k * distance);
        };
        part(parts - 1) = head;
        if (parts == 1) return;
        part(side) = tail;
        part(1 - side) = head;
      });
}

}  // namespace

template <class Low>
void RoundOperand<Low>::launch(const Launch& on) const {
  const GridStride loop(on, to.rows() / run_length, to.cols());
  cuda::launch(on, round_kernel<Low>, loop.shape(), loop, from, side, native(to), parts, distance, alpha,
               beta, scalars);
}

template <class Low>
void RoundedGemm<Low>::launch(const Launch& on) const {
  on.cublas->gemm(first, batch);
}

template void RoundOperand<Half>::launch(const Launch&) const;
template void RoundOperand<float>::launch(const Launch&) const;
template void RoundedGemm<Half>::launch(const Launch&) const;
template void RoundedGemm<float>::launch(const Launch&) const;

}  // namespace tandem::gpu
