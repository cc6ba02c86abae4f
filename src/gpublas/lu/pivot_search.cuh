// LAPACK's choice of pivot, as a comparison of integers.
#pragma once

#include <climits>
#include <cstdint>

#include "gpublas/cuda/common.cuh"

namespace tandem::gpu::cuda {

/// Ordered like the magnitude, and never 0. NaN counts as a zero, so that it stays in its row, as in LAPACK.
template <class T>
__device__ std::uint64_t pivot_key(T x) {
  constexpr std::uint64_t running = std::uint64_t{1} << 63U;
  if constexpr (std::is_same_v<T, double>) {
    return running | static_cast<std::uint64_t>(__double_as_longlong(fmax(fabs(x), 0.0)));
  } else if constexpr (std::is_same_v<math::RealOf<T>, double>) {
    return pivot_key(math::magnitude(x));
  } else {
    return running | std::uint64_t{__float_as_uint(fmaxf(math::magnitude(x), 0.0F))} << 32U;
  }
}

/// A row's claim to be the pivot. A kernel whose blocks all run at once has few enough rows for an int.
struct alignas(16) Bid {
  std::uint64_t key;  ///< 0 for a row that is out of the running
  int position;       ///< where LAPACK would have the row by now; the lowest wins a tie
  int row;            ///< where it is in memory

  static __device__ Bid none() { return {0, INT_MAX, 0}; }

  [[nodiscard]] __device__ bool beats(const Bid& other) const {
    return key > other.key || (key == other.key && position < other.position);
  }
};

/// The lane with the best bid.
__device__ inline int best_lane(const Bid& bid) {
  // The leading 27 bits nearly always decide. Two reductions side by side find the first and the last lane
  // that has the largest of those.
  constexpr unsigned lane_bits = warp_size - 1;
  const auto high = static_cast<unsigned>(bid.key >> 32U);
  const unsigned tagged = (high & ~lane_bits) | lane_id();
  const unsigned last = __reduce_max_sync(all_lanes, tagged);
  const unsigned first = __reduce_max_sync(all_lanes, tagged ^ lane_bits) ^ lane_bits;
  if (first == last) return static_cast<int>(last & lane_bits);

  bool leads = high == __reduce_max_sync(all_lanes, high);
  const unsigned low = leads ? static_cast<unsigned>(bid.key) : 0;
  leads &= low == __reduce_max_sync(all_lanes, low);
  const unsigned position = leads ? bid.position : UINT_MAX;
  return __ffs(
             static_cast<int>(__ballot_sync(all_lanes, position == __reduce_min_sync(all_lanes, position)))) -
         1;
}

}  // namespace tandem::gpu::cuda
