// The update inside the LU strip kernel: A(rows, rest) -= L(rows, leaf) U(leaf, rest), for the rows of one
// warp that are not yet pivot rows. L and A are in global memory, and U is in shared memory.
#pragma once

#include "gpublas/cuda/tensor_core.cuh"

namespace tandem::gpu::cuda {

/// `a` starts at the warp's first row and the leaf's first column. The rows of `u` may be read, to no effect,
/// up to the next multiple of `Leaf` columns.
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

/// In double precision, reading U for every row would bound the update; tensor cores read it once for a warp.
template <int Leaf, int Pitch>
__device__ void update_rest(Matrix<double> a, bool live, const double (&u)[Leaf][Pitch], int rest) {
  constexpr int tiles = Leaf / 8;
  const int g = quad_id();
  const int t = quad_lane();
  const unsigned live_rows = __ballot_sync(all_lanes, live);

  // 16 rows by `Leaf` columns at a time, so that many loads are under way at once.
#pragma unroll 1
  for (int top = 0; top < warp_size; top += 16) {
    const bool is_live[2] = {(live_rows >> (top + g) & 1U) != 0, (live_rows >> (top + g + 8) & 1U) != 0};
    const Matrix<double> multipliers = a.from(top + g, t);
    double l[Leaf / 4][2];
#pragma unroll
    for (int k = 0; k < Leaf / 4; ++k) {
#pragma unroll
      for (int r = 0; r < 2; ++r) l[k][r] = is_live[r] ? -multipliers(Index{8} * r, Index{4} * k) : 0;
    }

#pragma unroll 1
    for (int first = 0; first < rest; first += Leaf) {
      double sum[tiles][2][2];
      const auto for_each_of_mine = [&](auto visit) {
        const Matrix<double> mine = a.from(top + g, Leaf + first + 2 * t);
#pragma unroll
        for (int c = 0; c < 2 * tiles; ++c) {
          const int col = c / 2 * 8 + c % 2;
#pragma unroll
          for (int r = 0; r < 2; ++r)
            visit(sum[c / 2][r][c % 2], mine(Index{8} * r, col), is_live[r] && first + 2 * t + col < rest);
        }
      };
      for_each_of_mine([](double& held, const double& stored, bool exists) { held = exists ? stored : 0; });
#pragma unroll
      for (int k = 0; k < Leaf / 4; ++k) {
#pragma unroll
        for (int q = 0; q < tiles; ++q)
          multiply_tiles(sum[q][0], sum[q][1], l[k][0], l[k][1], u[4 * k + t][first + 8 * q + g]);
      }
      for_each_of_mine([](double held, double& stored, bool exists) {
        if (exists) stored = held;
      });
    }
  }
}

}  // namespace tandem::gpu::cuda
