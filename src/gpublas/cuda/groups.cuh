// A warp, a part of one and a block as the `Group` of math/group.hpp.
#pragma once

#include "gpublas/cuda/common.cuh"

namespace tandem::gpu::cuda {

struct Warp {
  static constexpr int size = warp_size;

  __device__ static Index rank() { return lane_id(); }
  __device__ static void sync() { __syncwarp(); }
  /// The first lane's, since the compiler may fuse a lane's own last product into its sum.
  __device__ static double sum(double x) { return from_lane(sum_over_warp(x), 0); }
  __device__ static double product(double x) {
#pragma unroll
    for (int distance = size / 2; distance > 0; distance /= 2) x *= from_lane(x, lane_id() ^ distance);
    return x;
  }
  __device__ static double max(double x) {
#pragma unroll
    for (int distance = size / 2; distance > 0; distance /= 2)
      x = fmax(x, from_lane(x, lane_id() ^ distance));
    return x;
  }
};

/// Neighbouring lanes, which need not take the same branches as the rest of their warp.
template <int Lanes>
struct LaneGroup {
  static constexpr int size = Lanes;

  __device__ static Index rank() { return lane_id() % Lanes; }
  __device__ static void sync() { __syncwarp(mask()); }
  __device__ static double sum(double x) {
#pragma unroll
    for (int distance = size / 2; distance > 0; distance /= 2) x += __shfl_xor_sync(mask(), x, distance);
    return __shfl_sync(mask(), x, 0, size);
  }
  __device__ static double max(double x) {
#pragma unroll
    for (int distance = size / 2; distance > 0; distance /= 2)
      x = fmax(x, __shfl_xor_sync(mask(), x, distance));
    return x;
  }

 private:
  __device__ static unsigned mask() {
    return all_lanes >> (warp_size - Lanes) << (lane_id() / Lanes * Lanes);
  }
};

template <int Threads>
struct ThreadBlock {
  static constexpr int size = Threads;

  __device__ Index rank() const { return threadIdx.x; }
  __device__ void sync() const { __syncthreads(); }

  __device__ double sum(double x) const {
    return reduce(x, [](double a, double b) { return a + b; });
  }
  __device__ double max(double x) const {
    return reduce(x, [](double a, double b) { return fmax(a, b); });
  }

 private:
  /// `join` commutes, so all lanes end with the same bits.
  template <class Join>
  __device__ static double reduce(double x, Join join) {
    constexpr int warps = Threads / warp_size;
    __shared__ double parts[warps];
#pragma unroll
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
      x = join(x, from_lane(x, lane_id() ^ distance));
    if (lane_id() == 0) parts[warp_id()] = x;
    __syncthreads();
    x = parts[lane_id() % warps];
    __syncthreads();
#pragma unroll
    for (int distance = warps / 2; distance > 0; distance /= 2)
      x = join(x, from_lane(x, lane_id() ^ distance));
    return x;
  }
};

}  // namespace tandem::gpu::cuda
