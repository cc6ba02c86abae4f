// Loads for passes over more data than the L2 cache holds.
#pragma once

#include <cstdint>

#include "gpublas/cuda/common.cuh"

namespace tandem::gpu::cuda {

/// Left alone, each pass would evict what the next needs first. So a share of the addresses is cached as
/// usual, and the others leave first. Like `load_shared_by_blocks`, the loads pass the multiprocessor's own
/// cache.
class CacheShare {
 public:
  /// The share of that many bytes that can stay. The cache has two halves, which may both hold a line.
  static float of(const Hardware& hardware, Index bytes) {
    return std::clamp(static_cast<float>(hardware.cache_bytes) / 2 / static_cast<float>(bytes), 1e-6F, 1.0F);
  }

  /// `share` is above 0, and at most 1.
  __device__ explicit CacheShare(float share) {
    asm("createpolicy.fractional.L2::evict_normal.L2::evict_first.b64 %0, %1;" : "=l"(policy_) : "f"(share));
  }

  template <class T>
  [[nodiscard]] __device__ T load(const T* address) const {
    T x;
    if constexpr (std::same_as<T, float>) {
      asm volatile("ld.global.cg.L2::cache_hint.f32 %0, [%1], %2;" : "=f"(x) : "l"(address), "l"(policy_));
    } else if constexpr (std::same_as<T, double>) {
      asm volatile("ld.global.cg.L2::cache_hint.f64 %0, [%1], %2;" : "=d"(x) : "l"(address), "l"(policy_));
    } else if constexpr (std::same_as<T, Complex<float>>) {
      asm volatile("ld.global.cg.L2::cache_hint.v2.f32 {%0, %1}, [%2], %3;"
                   : "=f"(x.re), "=f"(x.im)
                   : "l"(address), "l"(policy_));
    } else {
      asm volatile("ld.global.cg.L2::cache_hint.v2.f64 {%0, %1}, [%2], %3;"
                   : "=d"(x.re), "=d"(x.im)
                   : "l"(address), "l"(policy_));
    }
    return x;
  }

  /// Starts to copy 16 aligned bytes to shared memory.
  __device__ void copy(const void* from, void* to) const {
    const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
    asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
                 "l"(policy_)
                 : "memory");
  }

 private:
  std::uint64_t policy_;
};

}  // namespace tandem::gpu::cuda
