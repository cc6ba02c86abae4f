// Substitution with a large triangle and a few right-hand sides, in one kernel that reads the triangle once.
//
// A block owns 64 rows of one right-hand side, and four threads share a row. The block walks along its rows,
// multiplying each tile by that part of the solution as soon as the counter says that it is there, then solves
// with its diagonal tile and advances the counter. Blocks take their rows by ticket, so each waits only for blocks
// that are running already. The order of every sum is fixed.
#include <cuda/atomic>

#include "gpublas/cuda/kernels/substitution.cuh"

namespace tandem::gpu::cuda {
namespace {

constexpr int tile = 64;
constexpr int sharers = 4;
constexpr int threads = tile * sharers;

using Counter = unsigned long long;

template <class T>
struct TrsvShared {
  SharedTriangle<T, tile / warp_size> diagonal;
  T remainder[tile];
  Counter ticket;
};

/// `counters` holds the next ticket, and then for each right-hand side how many tiles of it are solved.
template <class T>
__global__ void __launch_bounds__(threads) trsv_kernel(const LowerSystem<T> system, Counter* counters) {
  auto& shared = dynamic_shared<TrsvShared<T>>();
  if (threadIdx.x == 0) shared.ticket = atomicAdd(counters, Counter{1});
  __syncthreads();
  const Index side = static_cast<Index>(shared.ticket) % system.sides;
  const Index mine = static_cast<Index>(shared.ticket) / system.sides;
  const ::cuda::atomic_ref<Counter, ::cuda::thread_scope_device> solved(counters[1 + side]);

  const Index first = mine * tile;
  const int order = static_cast<int>(min(system.order - first, Index{tile}));
  shared.diagonal.template load<threads>(system, first, order);

  // A warp reads 8 rows by 4 columns at a time, which is whole sectors whichever way the matrix is stored.
  const int row = static_cast<int>(threadIdx.x) / sharers;
  const int share = static_cast<int>(threadIdx.x) % sharers;
  T sum = row < order && share == 0 ? system.x(first + row, side) : T{};
  Counter seen = 0;
  for (Index done = 0; done < mine; ++done) {
    const Index col = done * tile + share;
    T l[tile / sharers];
#pragma unroll
    for (int k = 0; k < tile / sharers; ++k) l[k] = row < order ? system.element(first + row, col + sharers * k) : T{};
    if (threadIdx.x == 0) {
      while (seen <= static_cast<Counter>(done)) seen = solved.load(::cuda::memory_order_acquire);
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < tile / sharers; ++k) {
      sum = minus_product(sum, l[k], load_shared_by_blocks(&system.x(col + sharers * k, side)));
    }
  }
  sum = sum + from_lane(sum, lane_id() ^ 1);
  sum = sum + from_lane(sum, lane_id() ^ 2);
  if (share == 0) shared.remainder[row] = sum;
  __syncthreads();
  if (warp_id() != 0) return;

  const int lane = lane_id();
  T x[2][1] = {{shared.remainder[lane]}, {shared.remainder[warp_size + lane]}};
  shared.diagonal.solve(x, order, system.unit);
  if (lane < order) system.x(first + lane, side) = x[0][0];
  if (warp_size + lane < order) system.x(first + warp_size + lane, side) = x[1][0];
  __syncwarp();
  if (lane == 0) solved.store(mine + 1, ::cuda::memory_order_release);
}

}  // namespace

template <class T>
void trsv(const Launch& on, Triangular form, DeviceView<const T> a, DeviceView<T> b) {
  auto* const counters = reinterpret_cast<Counter*>(on.scratch);
  check(cudaMemsetAsync(counters, 0, (1 + b.cols()) * sizeof(Counter), on.stream), "clear memory");
  const auto blocks = static_cast<unsigned>(ceil_div(a.rows(), tile) * b.cols());
  launch(on, trsv_kernel<Native<T>>, {blocks, threads, sizeof(TrsvShared<Native<T>>)},
         as_lower_system(Side::left, form, a, b), counters);
}

#define TANDEM_INSTANTIATE(T) template void trsv<T>(const Launch&, Triangular, DeviceView<const T>, DeviceView<T>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu::cuda
