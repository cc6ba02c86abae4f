// Messages between blocks that run at once, through the L2 cache. Each 8-byte word, which the hardware moves
// whole, carries a tag beside 4 bytes of the message. A reader so knows every word to be fresh, and no one
// needs a fence.
#pragma once

#include <cstdint>
#include <cstring>

namespace tandem::gpu::cuda {

/// Room for a T in global memory. It starts as zeros, and no tag is 0.
template <class T>
class alignas(sizeof(T) == 4 ? 8 : 16) Packet {
 public:
  __device__ void send(const T& value, unsigned tag) {
    unsigned data[words];
    memcpy(data, &value, sizeof value);
    const std::uint64_t high = std::uint64_t{tag} << 32U;
    if constexpr (words == 1) {
      asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(words_), "l"(high | data[0]) : "memory");
    }
#pragma unroll
    for (int k = 0; k + 1 < words; k += 2) {
      asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(words_ + k), "l"(high | data[k]),
                   "l"(high | data[k + 1])
                   : "memory");
    }
  }

  /// Whether the value with that tag is there. If not, `value` gets no meaning.
  [[nodiscard]] __device__ bool try_receive(T& value, unsigned tag) const {
    std::uint64_t seen[words];
    if constexpr (words == 1) {
      asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(seen[0]) : "l"(words_) : "memory");
    }
#pragma unroll
    for (int k = 0; k + 1 < words; k += 2) {
      asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                   : "=l"(seen[k]), "=l"(seen[k + 1])
                   : "l"(words_ + k)
                   : "memory");
    }
    unsigned data[words];
    bool fresh = true;
#pragma unroll
    for (int k = 0; k < words; ++k) {
      fresh &= seen[k] >> 32U == tag;
      data[k] = static_cast<unsigned>(seen[k]);
    }
    memcpy(&value, data, sizeof value);
    return fresh;
  }

  /// Spins until it is.
  [[nodiscard]] __device__ T receive(unsigned tag) const {
    T value;
    while (!try_receive(value, tag)) {
    }
    return value;
  }

 private:
  static constexpr int words = sizeof(T) / 4;

  std::uint64_t words_[words];
};

}  // namespace tandem::gpu::cuda
