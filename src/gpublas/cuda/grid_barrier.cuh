// A barrier for all blocks of a cooperative launch, in two halves, so that loads can be in flight meanwhile.
#pragma once

#include "gpublas/cuda/common.cuh"

namespace tandem::gpu::cuda {

/// A warp gathers one number from each block in five loads.
inline constexpr int most_blocks = 5 * warp_size;

inline int usable_blocks(const Hardware& hardware) { return std::min(hardware.multiprocessors, most_blocks); }

/// What any thread wrote before it arrived is visible to all once they have waited. Each half is a barrier
/// for the block too, and lets its first warp do a last or a first small job.
class GridBarrier {
 public:
  /// `arrivals` starts as 0.
  __device__ explicit GridBarrier(unsigned* arrivals) : arrivals_(arrivals) {}

  /// Only what the first lane writes in `last` is published.
  template <class Job>
  __device__ void arrive(Job last) {
    expected_ += gridDim.x;
    __syncthreads();
    if (uniform_warp() != 0) return;
    last();
    if (lane_id() == 0) asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(arrivals_) : "memory");
  }

  template <class Job>
  __device__ void wait(Job first) const {
    if (uniform_warp() == 0) {
      for (unsigned seen = 0; __any_sync(all_lanes, seen < expected_) != 0;) seen = load_acquire(arrivals_);
      first();
    }
    __syncthreads();
  }

 private:
  unsigned* arrivals_;
  unsigned expected_ = 0;
};

}  // namespace tandem::gpu::cuda
