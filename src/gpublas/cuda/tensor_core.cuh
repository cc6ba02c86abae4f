// Products of small tiles on the FP64 tensor cores. Lane 4 g + t of a warp is lane t of quad g.
#pragma once

#include "gpublas/cuda/common.cuh"

namespace tandem::gpu::cuda {

__device__ inline int quad_id() { return lane_id() / 4; }
__device__ inline int quad_lane() { return lane_id() % 4; }

/// Two 8 x 8 tiles, one above the other, plus their 8 x 4 tiles of A times one 4 x 8 tile of B. Lane 4 g + t
/// has A(g, t), B(t, g), C(g, 2 t) and C(g, 2 t + 1).
__device__ inline void multiply_tiles(double (&top)[2], double (&bottom)[2], double a_top, double a_bottom,
                                      double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(top[0]), "+d"(top[1]), "+d"(bottom[0]), "+d"(bottom[1])
      : "d"(a_top), "d"(a_bottom), "d"(b));
#else
  const auto multiply = [b](double (&c)[2], double a) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(c[0]), "+d"(c[1])
        : "d"(a), "d"(b));
  };
  multiply(top, a_top);
  multiply(bottom, a_bottom);
#endif
}

/// The sum of two such products, which Hopper takes as one.
__device__ inline void multiply_tiles(double (&top)[2], double (&bottom)[2], const double (&a_top)[2],
                                      const double (&a_bottom)[2], double2 b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+d"(top[0]), "+d"(top[1]), "+d"(bottom[0]), "+d"(bottom[1])
      : "d"(a_top[0]), "d"(a_bottom[0]), "d"(a_top[1]), "d"(a_bottom[1]), "d"(b.x), "d"(b.y));
#else
  multiply_tiles(top, bottom, a_top[0], a_bottom[0], b.x);
  multiply_tiles(top, bottom, a_top[1], a_bottom[1], b.y);
#endif
}

}  // namespace tandem::gpu::cuda
