// Messages from one block of a cluster straight into the shared memory of another, where an mbarrier counts
// the bytes that arrive. No load waits behind a block's traffic with global memory.
#pragma once

#include <cstdint>

#include "device/cuda/probe.hpp"
#include "gpublas/cuda/common.cuh"

namespace tandem::gpu::cuda {

/// Larger clusters must be asked for.
inline constexpr int portable_cluster_blocks = 8;

/// Whether the device code that is being compiled may use this file.
#ifdef __CUDA_ARCH__
inline constexpr bool compiling_for_clusters = __CUDA_ARCH__ / 10 >= cluster_architecture;
#else
inline constexpr bool compiling_for_clusters = false;
#endif

/// Of all threads of the cluster, whose writes it orders.
__device__ inline void cluster_barrier() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

/// Lies in shared memory. Steps count from 0, and no block may be more than one ahead of another. A block may
/// not exit while its messages are on their way.
class Arrivals {
 public:
  /// By all threads of the cluster.
  __device__ void open() {
    if (threadIdx.x < 2) {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(counter(threadIdx.x)) : "memory");
      asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    cluster_barrier();
  }

  /// Stores to the same `place` in that block of the cluster.
  template <class Value>
  __device__ void send(const Value& value, const Value& place, unsigned block, unsigned step) const {
    unsigned w[sizeof value / 4];
    memcpy(w, &value, sizeof value);
    const unsigned target = in_block(address(&place), block);
    const unsigned count = in_block(counter(step), block);
#define TANDEM_SEND "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes"
    if constexpr (sizeof value == 4) {
      asm volatile(TANDEM_SEND ".b32 [%0], %2, [%1];" ::"r"(target), "r"(count), "r"(w[0]) : "memory");
    } else if constexpr (sizeof value == 8) {
      asm volatile(TANDEM_SEND ".v2.b32 [%0], {%2, %3}, [%1];" ::"r"(target), "r"(count), "r"(w[0]), "r"(w[1])
                   : "memory");
    } else {
      asm volatile(TANDEM_SEND ".v4.b32 [%0], {%2, %3, %4, %5}, [%1];" ::"r"(target), "r"(count), "r"(w[0]),
                   "r"(w[1]), "r"(w[2]), "r"(w[3])
                   : "memory");
    }
#undef TANDEM_SEND
  }

  /// By one thread: all that this block is to receive in the step.
  __device__ void expect(unsigned bytes, unsigned step) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(counter(step)), "r"(bytes)
                 : "memory");
  }

  /// The senders release at the scope of the cluster, so this acquires at that scope. Where it can, it does
  /// so for shared memory alone, which leaves the L1 cache as it is.
  __device__ void await(unsigned step) const {
#if CUDART_VERSION >= 12080
#define TANDEM_WAIT "mbarrier.try_wait.parity.relaxed.cluster.shared::cta.b64"
#define TANDEM_FENCE "fence.acquire.sync_restrict::shared::cluster.cluster;"
#else
#define TANDEM_WAIT "mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64"
#define TANDEM_FENCE ""
#endif
    for (unsigned done = 0; done == 0;) {  // NOLINT(bugprone-infinite-loop): the instruction sets it
      asm volatile("{ .reg .pred p; " TANDEM_WAIT " p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                   : "=r"(done)
                   : "r"(counter(step)), "r"(step / 2 % 2)
                   : "memory");
    }
    asm volatile(TANDEM_FENCE ::: "memory");
#undef TANDEM_WAIT
#undef TANDEM_FENCE
  }

 private:
  static __device__ unsigned address(const void* shared) {
    return static_cast<unsigned>(__cvta_generic_to_shared(shared));
  }

  static __device__ unsigned in_block(unsigned local, unsigned block) {
    unsigned remote;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(local), "r"(block));
    return remote;
  }

  [[nodiscard]] __device__ unsigned counter(unsigned step) const { return address(&counters_[step % 2]); }

  std::uint64_t counters_[2];
};

}  // namespace tandem::gpu::cuda
