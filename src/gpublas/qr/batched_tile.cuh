// A thread's part of some columns, in registers, and what a reflector does to it.
#pragma once

#include <utility>

#include "gpublas/cuda/batch.cuh"
#include "gpublas/cuda/sums.cuh"
#include "gpublas/qr/batched.hpp"

namespace tandem::gpu::cuda {

/// Calls `launch_tiled` with the first of the tilings that holds an m x n matrix, as template arguments.
template <const auto& Tilings, std::size_t I = 0, class Launcher>
void with_tiling(Index m, Index n, Launcher launch_tiled) {
  constexpr batched::Tiling tiling = Tilings[I];
  if (tiling.holds(m, n))
    return launch_tiled.template operator()<tiling.lanes, tiling.groups, tiling.own_rows, tiling.own_cols>();
  if constexpr (I + 1 < Tilings.size()) return with_tiling<Tilings, I + 1>(m, n, launch_tiled);
  require(false, "no tiling holds the matrix");
}

/// c + conj(a) b
template <class T>
__device__ T plus_inner_product(T c, T a, T b) {
  return minus_product(c, -math::conj(a), b);
}

/// Gives each group of lanes its sums of all the terms, with the same bits in every lane. While a lane has an
/// even number, it hands half of them to a partner, and later gets their sums back.
template <int Lanes, class T, int N>
__device__ void sum_each_over_lanes(T (&terms)[N]) {
  if constexpr (Lanes >= 8 && N % 2 == 0) {
    constexpr int half = N / 2;
    const bool keeps_second = (lane_id() & Lanes / 2) != 0;
    const int partner = lane_id() ^ Lanes / 2;
    T kept[half];
#pragma unroll
    for (int k = 0; k < half; ++k) {
      kept[k] = choose(keeps_second, terms[k + half], terms[k]) +
                from_lane(choose(keeps_second, terms[k], terms[k + half]), partner);
    }
    sum_each_over_lanes<Lanes / 2>(kept);
#pragma unroll
    for (int k = 0; k < half; ++k) {
      const T other = from_lane(kept[k], partner);
      terms[k] = choose(keeps_second, other, kept[k]);
      terms[k + half] = choose(keeps_second, kept[k], other);
    }
  } else {
#pragma unroll
    for (int k = 0; k < N; ++k) terms[k] = sum_over_warp<Lanes>(terms[k]);
  }
}

/// `at[c][r]` lies in row `row(r)` of the thread's column c. Entries beyond the matrix are 0.
template <class T, int Lanes, int Rows, int Cols>
struct Columns {
  T at[Cols][Rows];

  __device__ static int row(int r) { return lane_id() % Lanes + r * Lanes; }

  /// The thread's columns are those of the m x n matrix from `first` on, `step` apart.
  __device__ void load(Matrix<T> a, int m, int n, int first, int step) {
    for_each(a, m, n, first, step, [](T& own, const T* place, bool inside) { own = inside ? *place : T{}; });
  }
  __device__ void store(Matrix<T> a, int m, int n, int first, int step) {
    for_each(a.from(0, 0), m, n, first, step, [](T own, T* place, bool inside) {
      if (inside) *place = own;
    });
  }

  /// C -= tau v v^H C, from the thread's row `Top` and column `Left` on. Column `Left` itself changes only if
  /// `with_left`. The whole warp calls it.
  template <int Top, int Left>
  __device__ void reflect(const T (&v)[Rows], T tau, bool with_left) {
    T dots[Cols - Left] = {};
#pragma unroll
    for (int r = Top; r < Rows; ++r) {
#pragma unroll
      for (int c = Left; c < Cols; ++c) dots[c - Left] = plus_inner_product(dots[c - Left], v[r], at[c][r]);
    }
    sum_each_over_lanes<Lanes>(dots);
    if (tau == T{}) return;
#pragma unroll
    for (int c = Left; c < Cols; ++c) {
      if (c == Left && !with_left) continue;
      const T weight = tau * dots[c - Left];
#pragma unroll
      for (int r = Top; r < Rows; ++r) at[c][r] = minus_product(at[c][r], weight, v[r]);
    }
  }

 private:
  template <class Visit>
  __device__ void for_each(Matrix<T> a, int m, int n, int first, int step, Visit visit) {
#pragma unroll
    for (int c = 0; c < Cols; ++c) {
      const int col = first + c * step;
      const int left = col < n ? m - row(0) : 0;
      T* const top = &a(row(0), col);
#pragma unroll
      for (int r = 0; r < Rows; ++r) visit(at[c][r], top + Index{r} * Lanes, r * Lanes < left);
    }
  }
};

}  // namespace tandem::gpu::cuda
