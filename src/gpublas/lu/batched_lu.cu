// LU with partial pivoting of a panel of each member of a batch.
//
// A thread keeps a row in registers, and only notes where the interchanges would have put it, so the panel is
// read and written once. A few lanes own a small member, and a block owns a taller one. In each step, the
// best row of a group or warp goes to shared memory, and is read after one barrier. The steps take turns with
// two places for it: whoever writes to one has passed the barrier that follows the last reads of it.
//
// A panel with more rows than a block has threads stays in global memory, with barriers between the search,
// the interchange and the update.
#include "gpublas/cuda/batch_tile.cuh"
#include "gpublas/lu/batched.hpp"
#include "gpublas/lu/pivot_search.cuh"

namespace tandem::gpu::batched {

using namespace cuda;

namespace {

constexpr int small_threads = 2 * warp_size;
constexpr int most_threads = 2 * lu_panel_threads;

template <class T>
struct Panels {
  MatrixBatch<T> a;
  MatrixBatch<Index> pivots;
  Index rows;
  int cols;
  Index count;
  Index origin;
  Index* info;
};

template <int Lanes>
__device__ unsigned largest_in_group(unsigned x) {
  if constexpr (Lanes == warp_size) {
    return __reduce_max_sync(all_lanes, x);
  } else {
#pragma unroll
    for (int distance = Lanes / 2; distance > 0; distance /= 2)
      x = max(x, __shfl_xor_sync(all_lanes, x, distance));
    return x;
  }
}

/// Among the lanes that lead by the upper half of their keys. Out of line, since it is rarely needed.
template <int Lanes>
__device__ __noinline__ bool wins_tie(bool leads, unsigned low, int position) {
  leads &= low == largest_in_group<Lanes>(leads ? low : 0);
  const unsigned earliness = leads ? ~static_cast<unsigned>(position) : 0;
  return earliness == largest_in_group<Lanes>(earliness);
}

/// True in one lane of each group, if the positions differ.
template <int Lanes>
__device__ bool wins(std::uint64_t key, int position) {
  const auto high = static_cast<unsigned>(key >> 32U);
  const bool leads = high == largest_in_group<Lanes>(high);
  if (__popc(__ballot_sync(all_lanes, leads)) == warp_size / Lanes) return leads;
  return wins_tie<Lanes>(leads, static_cast<unsigned>(key), position);
}

template <class T, int Width>
struct Candidate {
  Line<T, Width> row;
  Bid bid;
};

/// Chooses the pivot row among a few lanes.
template <class T, int N>
struct GroupSearch {
  static constexpr int width = N;
  static constexpr int threads = small_threads;
  static constexpr int resident_blocks = 8;

  struct Place {
    Candidate<T, N> by_turns[2];
    Packed<T> padding;  ///< puts neighbouring groups in different banks
  };
  using Shared = Place[threads / N];

  static __device__ Index member() { return Index{blockIdx.x} * (threads / N) + threadIdx.x / N; }
  static __device__ int row() { return lane_id() % N; }

  static __device__ Candidate<T, N>& choose(int step, const T (&x)[N], std::uint64_t key, int position) {
    auto& best = dynamic_shared<Shared>()[threadIdx.x / N].by_turns[step % 2];
    if (wins<N>(key, position)) {
      best.row.assign_from(step, x);
      best.bid.position = position;
    }
    __syncwarp();
    return best;
  }
};

/// Chooses the pivot row in a block of up to `Threads`.
template <class T, int Width, int Threads>
struct BlockSearch {
  static constexpr int width = Width;
  static constexpr int threads = Threads;
  static constexpr int resident_blocks = 1;

  using Shared = Candidate<T, Width>[Threads / warp_size][2];

  static __device__ Index member() { return blockIdx.x; }
  static __device__ int row() { return static_cast<int>(threadIdx.x); }

  static __device__ Candidate<T, Width>& choose(int step, const T (&x)[Width], std::uint64_t key,
                                                int position) {
    auto& candidates = dynamic_shared<Shared>();
    if (wins<warp_size>(key, position)) {
      candidates[warp_id()][step % 2].row.assign_from(step, x);
      candidates[warp_id()][step % 2].bid = {key, position, 0};
    }
    __syncthreads();
    const bool has_bid = lane_id() < static_cast<int>(blockDim.x) / warp_size;
    const Bid bid = has_bid ? candidates[lane_id()][step % 2].bid : Bid::none();
    const unsigned winner = __ballot_sync(all_lanes, wins<warp_size>(bid.key, bid.position));
    return candidates[__ffs(static_cast<int>(winner)) - 1][step % 2];
  }
};

/// As in LAPACK, nothing is divided by a zero pivot.
template <class T>
__device__ math::Divisor<T> divisor_for(T pivot) {
  return math::Divisor<T>(pivot == T{} ? from_real<T>(1) : pivot);
}

template <class T, class Search>
__global__ void __launch_bounds__(Search::threads, Search::resident_blocks)
    batched_lu_kernel(const Panels<T> p) {
  constexpr int width = Search::width;
  const Index member = Search::member();
  const int row = Search::row();
  const int cols = member < p.count && row < p.rows ? p.cols : 0;

  T x[width];
  const T* from = &p.a[member](row, 0);
#pragma unroll
  for (int j = 0; j < width; ++j, from += p.a.first.ld) x[j] = j < cols ? *from : T{};

  bool live = cols > 0;
  int position = row;
  int interchange = 0;
  int failure = 0;
#pragma unroll
  for (int k = 0; k < width; ++k) {
    if (k >= p.cols) break;
    auto& best = Search::choose(k, x, live ? pivot_key(x[k]) : 0, position);
    const T pivot = best.row[k];
    const int chosen = best.bid.position;
    if (pivot == T{} && failure == 0) failure = k + 1;
    if (row == k) interchange = chosen;
    live &= position != chosen;
    position = position == chosen ? k : position == k ? chosen : position;
    if (live) {
      x[k] = divisor_for(pivot).divide(x[k]);
      best.row.for_each_from(k + 1, [&](int j, T u) { x[j] = minus_product(x[j], x[k], u); });
    }
  }

  const Index ld = afresh(p.a.first.ld);
  T* to = &p.a[member](position, 0);
#pragma unroll
  for (int j = 0; j < width; ++j, to += ld) {
    if (j < cols) *to = x[j];
  }
  if (row < cols) p.pivots[member](row, 0) = p.origin + interchange + 1;
  if (row == 0 && cols > 0) report_step(p.info[member], p.origin, failure);
}

template <class T>
struct TallShared {
  Bid bids[most_threads / warp_size];
  T pivot_row[lu_tall_panel_cols];
};

template <class T>
__global__ void __launch_bounds__(most_threads) batched_tall_lu_kernel(const Panels<T> p) {
  auto& [bids, pivot_row] = dynamic_shared<TallShared<T>>();
  const Matrix<T> a = p.a[blockIdx.x];
  const int thread = static_cast<int>(threadIdx.x);
  const auto keep_better = [](Bid& best, T element, Index row) {
    const Bid bid{pivot_key(element), static_cast<int>(row), 0};
    if (bid.beats(best)) best = bid;
  };

  Bid best = Bid::none();
  for (Index i = thread; i < p.rows; i += most_threads) keep_better(best, a(i, 0), i);
  int failure = 0;
  for (int k = 0; k < p.cols; ++k) {
    if (lane_id() == best_lane(best)) bids[warp_id()] = best;
    __syncthreads();
    const int chosen = bids[best_lane(bids[lane_id()])].position;
    if (thread < p.cols) {
      pivot_row[thread] = a(chosen, thread);
      a(chosen, thread) = a(k, thread);
      a(k, thread) = pivot_row[thread];
    }
    if (thread == 0) p.pivots[blockIdx.x](k, 0) = p.origin + chosen + 1;
    __syncthreads();

    if (pivot_row[k] == T{} && failure == 0) failure = k + 1;
    const math::Divisor<T> pivot = divisor_for(pivot_row[k]);
    best = Bid::none();
    for (Index i = k + 1 + thread; i < p.rows; i += most_threads) {
      T x[lu_tall_panel_cols];
#pragma unroll
      for (int j = 0; j < lu_tall_panel_cols; ++j) x[j] = k + j < p.cols ? a(i, k + j) : T{};
      a(i, k) = x[0] = pivot.divide(x[0]);
#pragma unroll
      for (int j = 1; j < lu_tall_panel_cols; ++j) {
        if (k + j < p.cols) a(i, k + j) = x[j] = minus_product(x[j], x[0], pivot_row[k + j]);
      }
      keep_better(best, x[1], i);
    }
  }
  if (thread == 0) report_step(p.info[blockIdx.x], p.origin, failure);
}

template <int Width, int Threads, class T>
void launch_blocks(const Launch& on, const Panels<T>& p) {
  const int warps = static_cast<int>(ceil_div(p.rows, warp_size));
  cuda::launch(on, batched_lu_kernel<T, BlockSearch<T, Width, Threads>>,
               {block_count(p.count, 1), warps * warp_size, warps * sizeof(Candidate<T, Width>[2])}, p);
}

}  // namespace

template <Scalar T>
void LuPanel<T>::launch(const Launch& on) const {
  using N = Native<T>;
  require(a.rows() <= INT_MAX, "batched lu_panel: too many rows");
  const Panels<N> p{native(a), native(pivots), a.rows(),   static_cast<int>(a.cols()),
                    a.count,   origin,         info.data()};
  if (p.rows <= tile_size<T>) {
    with_tile_size<T>(p.rows, [&]<int Size>(std::integral_constant<int, Size>) {
      using Search = GroupSearch<N, Size>;
      cuda::launch(
          on, batched_lu_kernel<N, Search>,
          {block_count(p.count, small_threads / Size), small_threads, sizeof(typename Search::Shared)}, p);
    });
  } else if (p.rows > most_threads) {
    cuda::launch(on, batched_tall_lu_kernel<N>,
                 {block_count(p.count, 1), most_threads, sizeof(TallShared<N>)}, p);
  } else if (p.cols <= tile_size<T> / 2) {
    launch_blocks<tile_size<T> / 2, most_threads>(on, p);
  } else {
    launch_blocks<tile_size<T>, lu_panel_threads>(on, p);
  }
}

TANDEM_INSTANTIATE_LAUNCH(LuPanel)

}  // namespace tandem::gpu::batched
