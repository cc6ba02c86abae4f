// The update inside the LU strip kernel: A(rows, rest) -= L(rows, leaf) U(leaf, rest), for the rows of one warp
// that are not yet pivot rows. L and A are in global memory, and U is in shared memory.
#pragma once

#include "gpublas/cuda/kernels/common.cuh"

namespace tandem::gpu::cuda {

/// `a` starts at the warp's first row and the leaf's first column. The rows of `u` may be read, to no effect, up
/// to the next multiple of 8 columns.
template <class T, int Leaf, int Pitch>
__device__ void update_rest(Matrix<T> a, bool live, const T (&u)[Leaf][Pitch], int rest) {
  constexpr int group = sizeof(T) > sizeof(double) ? 2 : 4;
  if (!live) return;
  const int row = lane_id();
  T l[Leaf];
#pragma unroll
  for (int k = 0; k < Leaf; ++k) l[k] = a(row, k);

  T next[group];
  const auto load = [&](int first) {
#pragma unroll
    for (int c = 0; c < group; ++c) next[c] = first + c < rest ? a(row, Leaf + first + c) : T{};
  };
  load(0);
#pragma unroll 1
  for (int first = 0; first < rest; first += group) {
    T sum[group];
#pragma unroll
    for (int c = 0; c < group; ++c) sum[c] = next[c];
    load(first + group);
#pragma unroll
    for (int k = 0; k < Leaf; ++k) {
#pragma unroll
      for (int c = 0; c < group; ++c) sum[c] = minus_product(sum[c], l[k], u[k][first + c]);
    }
#pragma unroll
    for (int c = 0; c < group; ++c) {
      if (first + c < rest) a(row, Leaf + first + c) = sum[c];
    }
  }
}

/// Two 8 x 8 tiles, one above the other, plus their 8 x 4 tiles of A times one 4 x 8 tile of B. Lane 4 g + t has
/// A(g, t), B(t, g), C(g, 2 t) and C(g, 2 t + 1).
__device__ inline void multiply_tiles(double (&top)[2], double (&bottom)[2], double a_top, double a_bottom, double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(top[0]), "+d"(top[1]), "+d"(bottom[0]), "+d"(bottom[1])
      : "d"(a_top), "d"(a_bottom), "d"(b));
#else
  const auto multiply = [b](double(&c)[2], double a) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(c[0]), "+d"(c[1])
        : "d"(a), "d"(b));
  };
  multiply(top, a_top);
  multiply(bottom, a_bottom);
#endif
}

/// In double precision, reading U for every row would bound the update; tensor cores read it once for a warp.
template <int Leaf, int Pitch>
__device__ void update_rest(Matrix<double> a, bool live, const double (&u)[Leaf][Pitch], int rest) {
  constexpr int tiles = warp_size / 8;
  const int g = lane_id() / 4;
  const int t = lane_id() % 4;
  const unsigned live_rows = __ballot_sync(all_lanes, live) >> g;
  const auto is_live = [&](int tile) { return (live_rows >> (8 * tile) & 1U) != 0; };

  double l[tiles][Leaf / 4];
#pragma unroll
  for (int k = 0; k < Leaf / 4; ++k) {
#pragma unroll
    for (int r = 0; r < tiles; ++r) l[r][k] = is_live(r) ? a(8 * r + g, 4 * k + t) : 0;
  }

  const auto for_each_of_mine = [&](int first, auto visit) {
#pragma unroll
    for (int c = 0; c < 2; ++c) {
      const int col = first + 2 * t + c;
      double* const column = &a(g, Leaf + col);
#pragma unroll
      for (int r = 0; r < tiles; ++r) {
        if (col < rest && is_live(r)) visit(r, c, column[8 * r]);
      }
    }
  };
  double next[tiles][2] = {};
  const auto load = [&](int r, int c, double element) { next[r][c] = element; };
  for_each_of_mine(0, load);
#pragma unroll 1
  for (int first = 0; first < rest; first += 8) {
    double sum[tiles][2];
    memcpy(sum, next, sizeof sum);
    for_each_of_mine(first + 8, load);
#pragma unroll
    for (int k = 0; k < Leaf / 4; ++k) {
      const double minus_u = -u[4 * k + t][first + g];
#pragma unroll
      for (int r = 0; r < tiles; r += 2) multiply_tiles(sum[r], sum[r + 1], l[r][k], l[r + 1][k], minus_u);
    }
    for_each_of_mine(first, [&](int r, int c, double& element) { element = sum[r][c]; });
  }
}

}  // namespace tandem::gpu::cuda
