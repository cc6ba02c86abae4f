// How the blocks of the LU strip kernel agree on a pivot. In each step, after a barrier of the block, its
// threads post the block's best row; then they collect the best of all, and may use it until they next
// collect.
//
// A block posts step s + 1 only after it has seen everyone's step s, so no block is more than one step ahead
// of another. That bounds how many slots the messages need.
#pragma once

#include <cooperative_groups.h>

#include "gpublas/cuda/cluster.cuh"
#include "gpublas/cuda/packet.cuh"
#include "gpublas/lu/pivot_search.cuh"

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

/// Straight into the shared memory of every block of one cluster.
template <class T, int Width>
class ClusterExchange {
 public:
  struct Shared {
    Message<T, Width> inbox[4][most_cluster_blocks];
    Arrivals arrivals;
  };

  __device__ ClusterExchange(Shared& shared, void* /*mailbox*/) : shared_(shared) { shared.arrivals.open(); }

  __device__ void post(const Bid& bid, T element, int step) {
    const unsigned lane = lane_id();
    const Message<T, Width>& mine = shared_.inbox[step & 3][blockIdx.x];
#pragma unroll 1
    for (unsigned block = warp_id(); block < gridDim.x; block += blockDim.x / warp_size) {
      if (lane < Width) shared_.arrivals.send(element, mine.row[lane], block, step);
    }
    if (threadIdx.x < gridDim.x) shared_.arrivals.send(bid, mine.bid, lane, step);
    if (threadIdx.x == warp_size)
      shared_.arrivals.expect((sizeof mine.bid + sizeof mine.row) * gridDim.x, step);
  }

  __device__ const Message<T, Width>& collect(int step) {
    shared_.arrivals.await(step);
    const Message<T, Width>* const inbox = shared_.inbox[step & 3];
    const unsigned lane = lane_id();
    return inbox[best_lane(lane < gridDim.x ? inbox[lane].bid : Bid::none())];
  }

  __device__ void barrier() { cluster_barrier(); }

  /// No block may exit while its messages are on their way.
  __device__ void leave() { barrier(); }

 private:
  Shared& shared_;
};

}  // namespace tandem::gpu::cuda
