// How the blocks of the LU strip kernel agree on a pivot. In each step one warp of every block posts the
// block's best row, and every thread collects the best of all.
//
// Messages alternate between two slots. A block posts step s + 2 only after it has seen everyone's step s + 1,
// and they posted that after all their threads had finished with step s, so no slot is overwritten in use.
#pragma once

#include <cooperative_groups.h>

#include <climits>
#include <cstdint>

#include "gpublas/cuda/kernels/common.cuh"

namespace tandem::gpu::cuda {

/// A row's claim to be the pivot. A kernel whose blocks all run at once has few enough rows for an int.
struct alignas(16) Bid {
  std::uint64_t key;  ///< ordered like the magnitude; 0 for a row that is out of the running
  int position;       ///< where LAPACK would have the row by now; the lowest wins a tie
  int row;            ///< where it is in memory

  static __device__ Bid none() { return {0, INT_MAX, 0}; }

  [[nodiscard]] __device__ bool beats(const Bid& other) const {
    return key > other.key || (key == other.key && position < other.position);
  }
};

/// NaN comes out largest, so a column always has a pivot.
template <class T>
__device__ std::uint64_t pivot_key(T x) {
  constexpr std::uint64_t running = std::uint64_t{1} << 63U;
  if constexpr (sizeof(math::RealOf<T>) == sizeof(float)) {
    return running | std::uint64_t{__float_as_uint(math::magnitude(x))} << 32U;
  } else {
    return running | static_cast<std::uint64_t>(__double_as_longlong(math::magnitude(x)));
  }
}

/// The lane with the best bid. The keys' upper halves nearly always decide.
__device__ inline int best_lane(const Bid& bid) {
  const auto high = static_cast<unsigned>(bid.key >> 32U);
  bool leads = high == __reduce_max_sync(all_lanes, high);
  unsigned leaders = __ballot_sync(all_lanes, leads);
  if ((leaders & (leaders - 1)) != 0) {
    const unsigned low = leads ? static_cast<unsigned>(bid.key) : 0;
    leads &= low == __reduce_max_sync(all_lanes, low);
    const unsigned position = leads ? bid.position : UINT_MAX;
    leaders = __ballot_sync(all_lanes, position == __reduce_min_sync(all_lanes, position));
  }
  return __ffs(static_cast<int>(leaders)) - 1;
}

template <class T, int Width>
struct Message {
  Bid bid;
  T row[Width];

  /// With only the first `count` elements of the row.
  static constexpr __host__ __device__ int bytes(int count) { return sizeof(Bid) + count * sizeof(T); }
};

/// Through the L2 cache, for any blocks that run at once. Every 8 bytes carry the step's number beside 4 bytes
/// of the message, so a reader knows each word to be fresh and needs no fence.
template <class Message>
class GridExchange {
 public:
  static constexpr int packets = sizeof(Message) / 8;

  struct Shared {
    Message inbox;
  };

  __device__ GridExchange(Shared& shared, uint4* mailbox) : shared_(shared), mailbox_(mailbox) {
    if (gridDim.x == 1) return;
    if (threadIdx.x < 2 * packets) store(slot(blockIdx.x, threadIdx.x / packets) + threadIdx.x % packets, {}, 0);
    barrier();
  }

  /// By the whole warp that has written `outbox`.
  __device__ void post(const Message& outbox, int bytes, int step) {
    if (gridDim.x == 1) return;
    const int lane = lane_id();
    for (int k = lane; k < bytes / 8; k += warp_size) {
      store(slot(blockIdx.x, step) + k, reinterpret_cast<const uint2*>(&outbox)[k], step + 1);
    }

    Bid best = Bid::none();
    unsigned from = 0;
    for (unsigned block = lane; block < gridDim.x; block += warp_size) {
      const Bid bid = await_bid(slot(block, step), step + 1);
      if (bid.beats(best)) {
        best = bid;
        from = block;
      }
    }
    const int winner = best_lane(best);
    const uint4* const row = slot(__shfl_sync(all_lanes, from, winner), step) + sizeof(Bid) / 8;
    if (lane == winner) shared_.inbox.bid = best;
    if (lane < (bytes - static_cast<int>(sizeof(Bid))) / 8) {
      uint4 packet;
      do {
        packet = load(row + lane);
      } while (!fresh(packet, step + 1));
      reinterpret_cast<uint2*>(shared_.inbox.row)[lane] = {packet.x, packet.z};
    }
  }

  __device__ const Message& collect(const Message& outbox, int /*bytes*/, int /*step*/) {
    __syncthreads();
    return gridDim.x == 1 ? outbox : shared_.inbox;
  }

  /// Of all threads of all blocks, whose writes to global memory it orders.
  __device__ void barrier() {
    if (gridDim.x == 1) return __syncthreads();
    cooperative_groups::this_grid().sync();
  }

  __device__ void leave() { __syncthreads(); }

 private:
  static_assert(packets - sizeof(Bid) / 8 <= warp_size);

  __device__ uint4* slot(unsigned block, unsigned step) const { return mailbox_ + (2 * block + step % 2) * packets; }

  static __device__ void store(uint4* address, uint2 data, unsigned tag) {
    const std::uint64_t high = std::uint64_t{tag} << 32U;
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(address), "l"(high | data.x), "l"(high | data.y)
                 : "memory");
  }

  static __device__ uint4 load(const uint4* address) {
    std::uint64_t a;
    std::uint64_t b;
    asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];" : "=l"(a), "=l"(b) : "l"(address) : "memory");
    return make_uint4(a, a >> 32U, b, b >> 32U);
  }

  static __device__ bool fresh(uint4 packet, unsigned tag) { return packet.y == tag && packet.w == tag; }

  static __device__ Bid await_bid(const uint4* address, unsigned tag) {
    uint4 key;
    uint4 place;
    do {
      key = load(address);
      place = load(address + 1);
    } while (!fresh(key, tag) || !fresh(place, tag));
    return {std::uint64_t{key.z} << 32U | key.x, static_cast<int>(place.x), static_cast<int>(place.z)};
  }

  Shared& shared_;
  uint4* mailbox_;
};

inline constexpr int most_cluster_blocks = 16;

// st.async came with CUDA 12.1.
#if CUDART_VERSION >= 12010 && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900)
#define TANDEM_HAS_CLUSTERS 1

/// Straight into the shared memory of every block of one cluster, where an mbarrier counts the bytes that arrive.
template <class Message>
class ClusterExchange {
 public:
  struct Shared {
    Message inbox[2][most_cluster_blocks];
    std::uint64_t arrived[2];
  };

  __device__ ClusterExchange(Shared& shared, uint4* /*mailbox*/) : shared_(shared) {
    if (threadIdx.x < 2) {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(address(&shared.arrived[threadIdx.x])) : "memory");
      asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    barrier();
  }

  __device__ void post(const Message& outbox, int bytes, int step) {
    const int lane = lane_id();
    if (lane >= bytes / 16) return;
    const uint4 packet = reinterpret_cast<const uint4*>(&outbox)[lane];
    const unsigned slot = address(&shared_.inbox[step % 2][blockIdx.x]) + 16 * lane;
    const unsigned counter = address(&shared_.arrived[step % 2]);
#pragma unroll 4
    for (unsigned block = 0; block < gridDim.x; ++block) {
      asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%1, %2, %3, %4}, [%5];"
                   :
                   : "r"(in_block(slot, block)), "r"(packet.x), "r"(packet.y), "r"(packet.z), "r"(packet.w),
                     "r"(in_block(counter, block))
                   : "memory");
    }
  }

  __device__ const Message& collect(const Message& /*outbox*/, int bytes, int step) {
    const unsigned counter = address(&shared_.arrived[step % 2]);
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(counter), "r"(bytes * gridDim.x)
                   : "memory");
    }
    // The messages are in this block's own shared memory, so no cache needs an acquire of wider scope.
    for (unsigned done = 0; done == 0;) {
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
          "  selp.u32 %0, 1, 0, p; }"
          : "=r"(done)
          : "r"(counter), "r"(step / 2 % 2)
          : "memory");
    }
    const Message* const inbox = shared_.inbox[step % 2];
    const unsigned lane = lane_id();
    return inbox[best_lane(lane < gridDim.x ? inbox[lane].bid : Bid::none())];
  }

  __device__ void barrier() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

  /// No block may exit while its messages are on their way.
  __device__ void leave() { barrier(); }

 private:
  static __device__ unsigned address(const void* shared) {
    return static_cast<unsigned>(__cvta_generic_to_shared(shared));
  }

  static __device__ unsigned in_block(unsigned local, unsigned block) {
    unsigned remote;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(local), "r"(block));
    return remote;
  }

  Shared& shared_;
};
#endif

}  // namespace tandem::gpu::cuda
