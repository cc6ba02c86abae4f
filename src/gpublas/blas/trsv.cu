// Substitution with a large triangle and a few right-hand sides, in one kernel that reads the triangle once.
//
// A block owns 64 rows of one right-hand side, and four threads share a row. The block walks along its rows,
// multiplying each tile by that part of the solution as soon as its packets are there; then one warp solves
// with the diagonal tile and sends the result on. Blocks take their rows by ticket, so each waits only for
// blocks that are running already. The order of every sum is fixed.
#include "core/blocks.hpp"
#include "gpublas/blas/lower_system.cuh"
#include "gpublas/blas/trsm.hpp"
#include "gpublas/cuda/packet.cuh"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int tile = 64;
constexpr int sharers = 4;
constexpr int threads = tile * sharers;
constexpr int share_size = tile / sharers;
constexpr unsigned solved_tag = 1;

using Ticket = unsigned long long;

template <class T>
struct Shared {
  T diagonal[tile][tile + 1];  ///< by columns
  T known[2][tile];            ///< alternating, so that one barrier for each tile is enough
  T remainder[tile];
  Ticket ticket;
};

/// By one warp, whose lanes hold the rows lane and lane + 32.
template <bool Unit, class T>
__device__ void substitute(const Shared<T>& shared, const math::Divisor<T> (&divisors)[2], T (&x)[2]) {
  const int lane = lane_id();
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const auto solved = [&] { return Unit ? x[half] : divisors[half].divide(x[half]); };
#pragma unroll 8
    for (int j = 0; j < warp_size; ++j) {
      const T* const column = shared.diagonal[half * warp_size + j];
      const T l = column[half * warp_size + lane];
      const T known = from_lane(solved(), j);
      // Not a product with zero for the finished rows, which an infinite `known` would turn to NaN.
      x[half] = lane > j ? minus_product(x[half], l, known) : x[half];
      if (half == 0) x[1] = minus_product(x[1], column[warp_size + lane], known);
    }
    x[half] = solved();
  }
}

template <class T>
__global__ void __launch_bounds__(threads)
    trsv_kernel(const LowerSystem<T> system, Ticket* tickets, Packet<T>* packets) {
  auto& shared = dynamic_shared<Shared<T>>();
  if (threadIdx.x == 0) shared.ticket = atomicAdd(tickets, Ticket{1});
  __syncthreads();
  const Index side = static_cast<Index>(shared.ticket) % system.sides;
  const Index first = static_cast<Index>(shared.ticket) / system.sides * tile;
  const int order = static_cast<int>(min(system.order - first, Index{tile}));
  Packet<T>* const solution = packets + side * system.order;

  // A warp reads 8 rows by 4 columns at a time, which is whole sectors whichever way the matrix is stored.
  const int row = static_cast<int>(threadIdx.x) / sharers;
  const int share = static_cast<int>(threadIdx.x) % sharers;
#pragma unroll
  for (int k = 0; k < share_size; ++k) {
    const int col = share + sharers * k;
    shared.diagonal[col][row] = col < row && row < order ? system.element(first + row, first + col) : T{};
  }
  math::Divisor<T> divisors[2];
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const int k = half * warp_size + lane_id();
    const bool needed = warp_id() == 0 && k < order && !system.unit;
    divisors[half] = math::Divisor<T>(needed ? system.element(first + k, first + k) : from_real<T>(1));
  }

  T next[share_size];
  const auto prefetch = [&](Index col) {
#pragma unroll
    for (int k = 0; k < share_size; ++k) {
      next[k] =
          row < order && col < first ? system.element(first + row, col + share + Index{sharers} * k) : T{};
    }
  };
  prefetch(0);
  T sums[2] = {row < order && share == 0 ? system.x(first + row, side) : T{}, T{}};
  for (Index col = 0; col < first; col += tile) {
    T l[share_size];
#pragma unroll
    for (int k = 0; k < share_size; ++k) l[k] = next[k];
    prefetch(col + tile);
    T* const known = shared.known[col / tile % 2];
    if (threadIdx.x < tile) known[threadIdx.x] = solution[col + threadIdx.x].receive(solved_tag);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < share_size; ++k)
      sums[k % 2] = minus_product(sums[k % 2], l[k], known[share + sharers * k]);
  }
  T sum = sums[0] + sums[1];
  sum = sum + from_lane(sum, lane_id() ^ 1);
  sum = sum + from_lane(sum, lane_id() ^ 2);
  if (share == 0) shared.remainder[row] = sum;
  __syncthreads();
  if (warp_id() != 0) return;

  T x[2] = {shared.remainder[lane_id()], shared.remainder[warp_size + lane_id()]};
  if (system.unit) {
    substitute<true>(shared, divisors, x);
  } else {
    substitute<false>(shared, divisors, x);
  }
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const int k = half * warp_size + lane_id();
    if (k >= order) break;
    solution[first + k].send(x[half], solved_tag);
    system.x(first + k, side) = x[half];
  }
}

}  // namespace

template <Scalar T>
void Trsv<T>::launch(const Launch& on) const {
  using N = Native<T>;
  // The scratch holds the ticket counter in the place of one packet, and then the solution. One column of it
  // fits for every matrix of less than 4 TB.
  auto* const packets = reinterpret_cast<Packet<N>*>(on.scratch);
  const Index at_once = (Launch::scratch_bytes / static_cast<Index>(sizeof(Packet<N>)) - 1) / a.rows();
  core::require(at_once > 0, "trsv: the triangle is too large");
  for (const Range cols : core::Blocks(b.cols(), at_once)) {
    check(cudaMemsetAsync(packets, 0, (1 + a.rows() * cols.size()) * sizeof(Packet<N>), on.stream),
          "clear memory");
    const auto blocks = static_cast<unsigned>(ceil_div(a.rows(), tile) * cols.size());
    cuda::launch(on, trsv_kernel<N>, {blocks, threads, sizeof(Shared<N>)},
                 as_lower_system(Side::left, form, a, b.col_block(cols)), reinterpret_cast<Ticket*>(packets),
                 packets + 1);
  }
}

TANDEM_INSTANTIATE_LAUNCH(Trsv)

}  // namespace tandem::gpu
