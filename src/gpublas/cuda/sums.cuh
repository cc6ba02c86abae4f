// Sums in a fixed order, over a thread's registers or a warp's.
#pragma once

#include "gpublas/cuda/common.cuh"
#include "gpublas/math/householder.hpp"

namespace tandem::gpu::cuda {

/// Adds by halves.
template <int Begin = 0, int End = -1, class T, int N>
__device__ T total(const T (&terms)[N]) {
  constexpr int end = End < 0 ? N : End;
  if constexpr (end - Begin == 1) {
    return terms[Begin];
  } else {
    return total<Begin, (Begin + end) / 2>(terms) + total<(Begin + end) / 2, end>(terms);
  }
}

/// By value: a choice between two elements of an array would move the array to memory.
template <class T>
__device__ T choose(bool first, T a, T b) {
  if constexpr (math::is_real<T>) {
    return first ? a : b;
  } else {
    return {choose(first, a.re, b.re), choose(first, a.im, b.im)};
  }
}

/// Gives each lane the warp's sum for column `lane_id() % Cols`. At each step a lane keeps half of its
/// columns and hands the others to its partner.
template <class T, int Cols, int All = Cols>
__device__ T sum_columns(const T (&sums)[Cols]) {
  if constexpr (Cols == 1) {
    return sum_over_groups<All>(sums[0]);
  } else {
    constexpr int half = Cols / 2;
    const bool keeps_second = (lane_id() & half) != 0;
    T kept[half];
#pragma unroll
    for (int c = 0; c < half; ++c) {
      const T first = sums[c];
      const T second = sums[c + half];
      kept[c] = choose(keeps_second, second, first) +
                from_lane(choose(keeps_second, first, second), lane_id() ^ half);
    }
    return sum_columns<T, half, All>(kept);
  }
}

/// y^H y, where y is part of a column divided by 2^exponent.
template <class R>
struct Squares {
  R sum;
  int exponent;

  __device__ static Squares none() { return {0, math::least_exponent<R>}; }

  /// What another block has written.
  __device__ static Squares load(const Squares& from) { return {__ldcg(&from.sum), __ldcg(&from.exponent)}; }

  template <class T>
  __device__ static Squares of(T x) {
    const int e = math::exponent(x);
    return {math::squared_modulus(x * math::power_of_two<R>(-e)), e};
  }

  [[nodiscard]] __device__ R under(int larger) const {
    const R factor = math::power_of_two<R>(exponent - larger);
    return sum * (factor * factor);
  }

  __device__ Squares operator+(Squares other) const {
    const int larger = max(exponent, other.exponent);
    return {under(larger) + other.under(larger), larger};
  }

  [[nodiscard]] __device__ Squares over_warp() const {
    const int largest = __reduce_max_sync(all_lanes, exponent);
    return {sum_over_warp(under(largest)), largest};
  }
};

}  // namespace tandem::gpu::cuda
