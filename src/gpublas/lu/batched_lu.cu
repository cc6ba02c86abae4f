// LU with partial pivoting of a panel of each member of a batch.
//
// A thread keeps up to three rows in registers, and only notes where the interchanges would have put them, so
// the panel is read and written once. A few lanes own a small member, and a block owns a taller one. In each
// step, the best row of a group or warp goes to shared memory, and is read after one barrier. The steps take
// turns with two places for it: whoever writes to one has passed the barrier that follows the last reads of
// it.
//
// A panel with more rows than a block has threads stays in global memory, with barriers between the search,
// the interchange and the update.
#include <cuda/std/limits>

#include "gpublas/cuda/batch_tile.cuh"
#include "gpublas/cuda/quick_math.cuh"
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

/// A thread's elements of the pivot column, and where the interchanges so far would have put their rows.
template <class T, int Rows>
struct Claims {
  T elements[Rows];
  int positions[Rows];
};

/// The position of a group's pivot, by LAPACK's rule in full. Out of line, since it is rarely needed.
template <int Lanes, class T, int Rows>
__device__ __noinline__ int settle_pivot(Claims<T, Rows> claims, int step) {
  Bid best = Bid::none();
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    const Bid bid{claims.positions[r] >= step ? pivot_key(claims.elements[r]) : 0, claims.positions[r], 0};
    if (bid.beats(best)) best = bid;
  }
  const auto high = static_cast<unsigned>(best.key >> 32U);
  bool leads = high == largest_in_group<Lanes>(high);
  const unsigned low = leads ? static_cast<unsigned>(best.key) : 0;
  leads &= low == largest_in_group<Lanes>(low);
  return static_cast<int>(~largest_in_group<Lanes>(leads ? ~static_cast<unsigned>(best.position) : 0));
}

/// Ordered like the magnitudes, with NaN last.
template <class T>
__device__ unsigned leading_bits_of(T x) {
  if constexpr (math::is_real<T>) {
    return leading_bits(x) & INT_MAX;
  } else {
    return leading_bits_of(math::magnitude(x));
  }
}

/// Sets `wins` for one row of each group. The leading bits nearly always decide.
template <int Lanes, class T, int Rows>
__device__ void find_pivot(const Claims<T, Rows>& claims, int step, bool (&wins)[Rows]) {
  unsigned sizes[Rows];
  unsigned largest = 0;
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    sizes[r] = claims.positions[r] >= step ? leading_bits_of(claims.elements[r]) : 0;
    largest = max(largest, sizes[r]);
  }
  largest = largest_in_group<Lanes>(largest);
  const bool finite = largest < leading_bits(::cuda::std::numeric_limits<math::RealOf<T>>::infinity());
  int winners = 0;
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    wins[r] = sizes[r] == largest || !finite;
    winners += __popc(__ballot_sync(all_lanes, wins[r]));
  }
  if (winners == warp_size / Lanes) return;
  const int chosen = settle_pivot<Lanes>(claims, step);
#pragma unroll
  for (int r = 0; r < Rows; ++r) wins[r] = claims.positions[r] == chosen;
}

/// The best row of a group or a warp.
template <class T, int Width>
struct Candidate {
  Line<T, Width> row;
  int position;

  template <int Lanes, int Rows>
  __device__ void choose(int step, const T (&x)[Rows][Width], const int (&positions)[Rows]) {
    Claims<T, Rows> claims;
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      claims.elements[r] = x[r][step];
      claims.positions[r] = positions[r];
    }
    bool wins[Rows];
    find_pivot<Lanes>(claims, step, wins);
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      if (!wins[r]) continue;
      row.assign_from(step, x[r]);
      position = positions[r];
    }
  }
};

/// A few lanes own a panel.
template <class T, int Lanes, int Rows, int Width>
struct GroupPanel {
  static constexpr int rows = Rows;
  static constexpr int width = Width;
  static constexpr int most_rows = Lanes * Rows;
  static constexpr int threads = small_threads;
  static constexpr int resident_blocks = sizeof(T) * Rows * Width <= 256 ? 8 : 4;

  struct Place {
    Candidate<T, Width> by_turns[2];
    Packed<T> padding;  ///< puts neighbouring groups in different banks
  };
  using Shared = Place[threads / Lanes];

  static Shape shape(const Panels<T>& p) {
    return {block_count(p.count, threads / Lanes), threads, sizeof(Shared)};
  }
  static __device__ Index member() { return Index{blockIdx.x} * (threads / Lanes) + threadIdx.x / Lanes; }
  static __device__ int row(int r) { return lane_id() % Lanes + r * Lanes; }

  static __device__ Candidate<T, Width>& pivot_row(int step, const T (&x)[Rows][Width],
                                                   const int (&positions)[Rows]) {
    auto& best = dynamic_shared<Shared>()[threadIdx.x / Lanes].by_turns[step % 2];
    best.template choose<Lanes>(step, x, positions);
    __syncwarp();
    return best;
  }
};

/// A block of up to `Threads` owns a panel.
template <class T, int Threads, int Width>
struct BlockPanel {
  static constexpr int rows = 1;
  static constexpr int width = Width;
  static constexpr int most_rows = Threads;
  static constexpr int threads = Threads;
  static constexpr int resident_blocks = 1;

  using Shared = Candidate<T, Width>[Threads / warp_size][2];

  static Shape shape(const Panels<T>& p) {
    const auto warps = static_cast<int>(ceil_div(p.rows, warp_size));
    return {block_count(p.count, 1), warps * warp_size, warps * sizeof(Candidate<T, Width>[2])};
  }
  static __device__ Index member() { return blockIdx.x; }
  static __device__ int row(int /*r*/) { return static_cast<int>(threadIdx.x); }

  static __device__ Candidate<T, Width>& pivot_row(int step, const T (&x)[1][Width],
                                                   const int (&positions)[1]) {
    auto& candidates = dynamic_shared<Shared>();
    candidates[warp_id()][step % 2].template choose<warp_size>(step, x, positions);
    __syncthreads();
    Claims<T, 1> claim{{}, {-1}};
    if (lane_id() < static_cast<int>(blockDim.x) / warp_size)
      claim = {{candidates[lane_id()][step % 2].row[step]}, {candidates[lane_id()][step % 2].position}};
    bool wins[1];
    find_pivot<warp_size>(claim, step, wins);
    return candidates[warp_size - 1 - __clz(static_cast<int>(__ballot_sync(all_lanes, wins[0])))][step % 2];
  }
};

/// Rows of zeros fill the threads beyond the panel, and lose every tie.
template <class T, class Owner>
__global__ void __launch_bounds__(Owner::threads, Owner::resident_blocks)
    batched_lu_kernel(const Panels<T> p) {
  constexpr int rows = Owner::rows;
  constexpr int width = Owner::width;
  const Index member = Owner::member();
  const int height = member < p.count ? static_cast<int>(p.rows) : 0;

  T x[rows][width];
  int positions[rows];
  int interchanges[rows];  // a pivot row's position when it was chosen
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    positions[r] = interchanges[r] = Owner::row(r);
    const unsigned inside = first_bits(positions[r] < height ? p.cols : 0);
    const T* from = &p.a[member](positions[r], 0);
#pragma unroll
    for (int j = 0; j < width; ++j, from += p.a.first.ld) x[r][j] = has_bit(inside, j) ? *from : T{};
  }

  int failure = 0;
#pragma unroll
  for (int k = 0; k < width; ++k) {
    if (k >= p.cols) break;
    auto& best = Owner::pivot_row(k, x, positions);
    const int chosen = best.position;
    T pivot = best.row[k];
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const bool won = positions[r] == chosen;
      if (won) interchanges[r] = chosen;
      positions[r] = won ? k : positions[r] == k ? chosen : positions[r];
    }
    // As in LAPACK, nothing is divided by a zero pivot. A tiny one is scaled up, and its column with it.
    if (!math::has_reciprocal(pivot)) [[unlikely]] {
      if (pivot == T{} && failure == 0) failure = k + 1;
      const auto scale = static_cast<math::RealOf<T>>(pivot == T{} ? 1 : 0x1p60);
      pivot = pivot == T{} ? from_real<T>(1) : pivot * scale;
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        if (positions[r] > k) x[r][k] = x[r][k] * scale;
      }
    }
    const T inverse = math::reciprocal(pivot);
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (positions[r] > k) x[r][k] = x[r][k] * inverse;
    }
    best.row.for_each(k + 1, width, [&](int j, T u) {
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        if (positions[r] > k) x[r][j] = minus_product(x[r][j], x[r][k], u);
      }
    });
  }

  const Index ld = afresh(p.a.first.ld);
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    if (positions[r] >= height) continue;
    T* to = &p.a[member](positions[r], 0);
#pragma unroll
    for (int j = 0; j < width; ++j, to += ld) {
      if (has_bit(first_bits(p.cols), j)) *to = x[r][j];
    }
    if (positions[r] < p.cols) p.pivots[member](positions[r], 0) = p.origin + interchanges[r] + 1;
  }
  if (Owner::row(0) == 0 && height > 0) report_step(p.info[member], p.origin, failure);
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
    const math::Divisor<T> pivot(pivot_row[k] == T{} ? from_real<T>(1) : pivot_row[k]);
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

/// With the first of these owners that holds the panel, if any does.
template <class... Owners, class T>
bool launch_first_that_fits(const Launch& on, const Panels<T>& p) {
  const auto launch_if_fits = [&]<class Owner>(Owner) {
    const bool fits = p.rows <= Owner::most_rows && p.cols <= Owner::width;
    if (fits) cuda::launch(on, batched_lu_kernel<T, Owner>, Owner::shape(p), p);
    return fits;
  };
  return (launch_if_fits(Owners{}) || ...);
}

/// One row for each lane is the quickest, unless it leaves many lanes idle or takes a second warp.
template <class T>
bool launch_groups(const Launch& on, const Panels<T>& p) {
  if constexpr (math::is_real<T>) {
    return launch_first_that_fits<GroupPanel<T, 4, 1, 4>, GroupPanel<T, 8, 1, 8>, GroupPanel<T, 4, 3, 12>,
                                  GroupPanel<T, 16, 1, 16>, GroupPanel<T, 8, 3, 24>, GroupPanel<T, 32, 1, 32>,
                                  GroupPanel<T, 32, 2, 32>>(on, p);
  } else {
    return launch_first_that_fits<GroupPanel<T, 4, 1, 4>, GroupPanel<T, 8, 1, 8>, GroupPanel<T, 16, 1, 16>,
                                  GroupPanel<T, 32, 1, 16>>(on, p);
  }
}

}  // namespace

template <Scalar T>
void LuPanel<T>::launch(const Launch& on) const {
  using N = Native<T>;
  require(a.rows() <= INT_MAX, "batched lu_panel: too many rows");
  const Panels<N> p{native(a), native(pivots), a.rows(),   static_cast<int>(a.cols()),
                    a.count,   origin,         info.data()};
  using Narrow = BlockPanel<N, most_threads, tile_size<T> / 2>;
  using Wide = BlockPanel<N, lu_panel_threads, tile_size<T>>;
  if (launch_groups(on, p) || launch_first_that_fits<Narrow, Wide>(on, p)) return;
  cuda::launch(on, batched_tall_lu_kernel<N>, {block_count(p.count, 1), most_threads, sizeof(TallShared<N>)},
               p);
}

TANDEM_INSTANTIATE_LAUNCH(LuPanel)

}  // namespace tandem::gpu::batched
