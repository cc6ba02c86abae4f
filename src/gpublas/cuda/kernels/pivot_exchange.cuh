// How the blocks of the LU strip kernel agree on a pivot. In each step, after a barrier of the block, its
// threads post the block's best row; then they collect the best of all, and may use it until they next
// collect.
//
// A block posts step s + 1 only after it has seen everyone's step s, so no block is more than one step ahead
// of another. That bounds how many slots the messages need.
#pragma once

#include <cooperative_groups.h>

#include "gpublas/cuda/kernels/packet.cuh"
#include "gpublas/cuda/kernels/pivot_search.cuh"

namespace tandem::gpu::cuda {

template <class T, int Width>
struct Message {
  Bid bid;
  T row[Width];
  T overrun[16 / sizeof(T)];  ///< not sent; the kernel reads one element past the row, to no effect
};

/// Through the L2 cache, for any blocks that run at once.
template <class T, int Width>
class GridExchange {
 public:
  struct Shared {
    Message<T, Width> inbox[2];
  };

  __device__ GridExchange(Shared& shared, void* mailbox)
      : shared_(shared), slots_(static_cast<Slot*>(mailbox)) {
    if (gridDim.x == 1) return;
    if (warp_id() < 2) send(slot(blockIdx.x, warp_id()), {}, {}, 0);
    barrier();
  }

  /// All threads have the same bid, and in each warp lane k has element k of the row.
  __device__ void post(const Bid& bid, T element, int step) {
    if (warp_id() != 0) return;
    if (gridDim.x > 1) return send(slot(blockIdx.x, step), bid, element, step + 1);
    if (lane_id() == 0) shared_.inbox[step & 1].bid = bid;
    if (lane_id() < Width) shared_.inbox[step & 1].row[lane_id()] = element;
  }

  __device__ const Message<T, Width>& collect(int step) {
    if (warp_id() == 0 && gridDim.x > 1) {
      Bid best = Bid::none();
      unsigned from = 0;
      for (unsigned block = lane_id(); block < gridDim.x; block += warp_size) {
        const Bid bid = slot(block, step).bid.receive(step + 1);
        if (bid.beats(best)) {
          best = bid;
          from = block;
        }
      }
      const int winner = best_lane(best);
      const Slot& won = slot(__shfl_sync(all_lanes, from, winner), step);
      if (lane_id() == winner) shared_.inbox[step & 1].bid = best;
      if (lane_id() < Width) shared_.inbox[step & 1].row[lane_id()] = won.row[lane_id()].receive(step + 1);
    }
    __syncthreads();
    return shared_.inbox[step & 1];
  }

  /// Of all threads of all blocks, whose writes to global memory it orders.
  __device__ void barrier() {
    if (gridDim.x == 1) return __syncthreads();
    cooperative_groups::this_grid().sync();
  }

  __device__ void leave() { __syncthreads(); }

 private:
  struct alignas(32) Slot {
    Packet<Bid> bid;
    Packet<T> row[Width];
  };

  __device__ Slot& slot(unsigned block, int step) const { return slots_[2 * block + (step & 1)]; }

  static __device__ void send(Slot& slot, const Bid& bid, T element, unsigned tag) {
    if (lane_id() == 0) slot.bid.send(bid, tag);
    if (lane_id() < Width) slot.row[lane_id()].send(element, tag);
  }

  Shared& shared_;
  Slot* slots_;
};

inline constexpr int most_cluster_blocks = 16;

/// Straight into the shared memory of every block of one cluster, where an mbarrier counts the bytes that
/// arrive.
template <class T, int Width>
class ClusterExchange {
 public:
  struct Shared {
    Message<T, Width> inbox[4][most_cluster_blocks];
    std::uint64_t arrived[2];
  };

  __device__ ClusterExchange(Shared& shared, void* /*mailbox*/) : shared_(shared) {
    if (threadIdx.x < 2) {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(address(&shared.arrived[threadIdx.x]))
                   : "memory");
      asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    barrier();
  }

  __device__ void post(const Bid& bid, T element, int step) {
    const unsigned lane = lane_id();
    const Message<T, Width>& mine = shared_.inbox[step & 3][blockIdx.x];
    const unsigned counter = address(&shared_.arrived[step & 1]);
#pragma unroll 1
    for (unsigned block = warp_id(); block < gridDim.x; block += blockDim.x / warp_size) {
      if (lane < Width) send(element, address(&mine.row[lane]), counter, block);
    }
    if (threadIdx.x < gridDim.x) send(bid, address(&mine.bid), counter, lane);
    if (threadIdx.x == warp_size) {
      const unsigned bytes = (sizeof mine.bid + sizeof mine.row) * gridDim.x;
      asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(counter), "r"(bytes)
                   : "memory");
    }
  }

  __device__ const Message<T, Width>& collect(int step) {
    // The messages are in this block's own shared memory, so no cache needs an acquire of wider scope.
    for (unsigned done = 0; done == 0;) {  // NOLINT(bugprone-infinite-loop): the instruction sets it
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
          : "=r"(done)
          : "r"(address(&shared_.arrived[step & 1])), "r"(step >> 1 & 1)
          : "memory");
    }
    const Message<T, Width>* const inbox = shared_.inbox[step & 3];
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

  template <class Value>
  static __device__ void send(const Value& value, unsigned target, unsigned counter, unsigned block) {
    unsigned w[sizeof value / 4];
    memcpy(w, &value, sizeof value);
    target = in_block(target, block);
    counter = in_block(counter, block);
#define TANDEM_SEND "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes"
    if constexpr (sizeof value == 4) {
      asm volatile(TANDEM_SEND ".b32 [%0], %2, [%1];" ::"r"(target), "r"(counter), "r"(w[0]) : "memory");
    } else if constexpr (sizeof value == 8) {
      asm volatile(TANDEM_SEND ".v2.b32 [%0], {%2, %3}, [%1];" ::"r"(target), "r"(counter), "r"(w[0]),
                   "r"(w[1])
                   : "memory");
    } else {
      asm volatile(TANDEM_SEND ".v4.b32 [%0], {%2, %3, %4, %5}, [%1];" ::"r"(target), "r"(counter), "r"(w[0]),
                   "r"(w[1]), "r"(w[2]), "r"(w[3])
                   : "memory");
    }
#undef TANDEM_SEND
  }

  Shared& shared_;
};

}  // namespace tandem::gpu::cuda
