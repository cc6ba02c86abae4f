// LU with partial pivoting of a strip of up to 128 columns, in one kernel, which keeps its multiprocessors
// for the whole strip instead of competing with GEMM for them at every leaf.
//
// A thread owns one row from start to end, and no row moves. The strip is factored leaf by leaf, with the
// thread's part of the leaf in registers and one exchange between the blocks for each column. After a leaf
// its pivot rows are gathered in global memory; behind a barrier of all blocks, each solves for the same
// block row of U and updates its own rows. Other blocks write to a row only when it has become a pivot row,
// which its owner then neither reads nor writes. Blocks wait for each other, so they are one cluster or one
// cooperative grid.
#include "gpublas/lu/lu_strip.hpp"
#include "gpublas/lu/pivot_exchange.cuh"
#include "gpublas/lu/strip_update.cuh"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int most_threads = lu_strip_threads;
/// More blocks with fewer rows than this spend longer on the exchange than they save.
constexpr int fewest_rows = 256;

template <class T>
struct StripArguments {
  Matrix<T> a;
  int rows;
  int cols;
  Index* pivots;
  Index origin;
  Index* info;
  T* gathered;  ///< a leaf's pivot rows, across the strip
  void* mailbox;
};

template <class T, template <class, int> class Exchanger>
class Strip {
  static constexpr int leaf = lu_leaf_cols<T>;
  static constexpr int strip_cols = lu_strip_cols<T>;
  using Exchange = Exchanger<T, leaf>;

 public:
  struct Shared {
    typename Exchange::Shared exchange;
    alignas(16) T zeros[leaf + 2];
    alignas(16) T offer[leaf + 2];  ///< the block's best row: multiplier, head and tail
    Bid warp_bids[most_threads / warp_size];
    int2 pivots[strip_cols];          ///< the winning position and row
    alignas(16) T l[leaf][leaf + 2];  ///< by columns
    alignas(16) T u[leaf][strip_cols - leaf + 4];
  };

  __device__ Strip(const StripArguments<T>& arguments, Shared& shared)
      : in_(arguments),
        shared_(shared),
        exchange_(shared.exchange, arguments.mailbox),
        row_(static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x)),
        position_(row_),
        live_(row_ < arguments.rows) {
    if (threadIdx.x < leaf + 2) shared.zeros[threadIdx.x] = T{};
  }

  __device__ void factor() {
#pragma unroll 1
    for (int first = 0; first < in_.cols; first += leaf) {
      factor_leaf(first);
      if (const int rest = in_.cols - first - leaf; rest > 0) {
        gather_pivot_rows(first);
        solve_for_u(first, rest);
        update_rest(in_.a.from(row_ - lane_id(), first), live_, shared_.u, rest);
        __syncwarp();
      }
    }
    exchange_.leave();
    if (blockIdx.x != 0) return;
    if (threadIdx.x < in_.cols) in_.pivots[threadIdx.x] = in_.origin + shared_.pivots[threadIdx.x].x + 1;
    if (threadIdx.x == 0 && first_zero_ < strip_cols) report(in_.info, in_.origin + first_zero_);
  }

 private:
  /// A thread's part of a leaf, before step j. Only column j is needed to choose that step's pivot, so the
  /// others still owe the previous step's update, and pay it while the messages travel.
  struct Row {
    T head;            ///< column j
    T tail[leaf - 1];  ///< tail[c] - multiplier * pivot_row[c + 2] is column j + 1 + c
    T multiplier;
    const T* pivot_row;
    int pivot;  ///< where that row is in memory
  };

  __device__ void factor_leaf(int first) {
    const Matrix<T> mine = in_.a.from(row_, first);
    const auto load = [&](int c) { return live_ && first + c < in_.cols ? mine(0, c) : T{}; };
    Row x{load(0), {}, {}, shared_.zeros, 0};
#pragma unroll
    for (int c = 1; c < leaf; ++c) x.tail[c - 1] = load(c);

    const int end = min(first + leaf, in_.cols);
    eliminate<leaf>(x, first, first, end);
    store_column(x, end - 1, end);
  }

  /// The steps of the leaf [first, end) from `begin` on, where `Active` columns are left. Each step moves the
  /// row one register down, so that the steps are a loop that stays in the instruction cache.
  template <int Active>
  __device__ void eliminate(Row& x, int begin, int first, int end) {
    constexpr int stage = 8;
#pragma unroll 1
    for (int j = begin; j < min(begin + stage, end); ++j) {
      post_best_row<Active>(x, j);

      const T second = minus_product(x.tail[0], x.multiplier, x.pivot_row[2]);
#pragma unroll
      for (int c = 1; c < Active - 1; ++c)
        x.tail[c - 1] = minus_product(x.tail[c], x.multiplier, x.pivot_row[c + 2]);
      if (j > first) store_column(x, j - 1, end);

      const auto& pivot = exchange_.collect(j);
      const Bid bid = pivot.bid;
      x.pivot_row = pivot.row;
      x.pivot = bid.row;
      x.multiplier = multiplier(x.head, pivot.row[0], j);
      x.head = minus_product(second, x.multiplier, pivot.row[1]);
      live_ &= row_ != bid.row;
      if (position_ == j) position_ = bid.position;
      if (threadIdx.x == 0) shared_.pivots[j] = {bid.position, bid.row};
    }
    if constexpr (Active > stage) eliminate<Active - stage>(x, begin + stage, first, end);
  }

  /// Posts the block's best row. Its owner lays it out as it is, and the lanes each pay one column's update.
  template <int Active>
  __device__ void post_best_row(const Row& x, int step) {
    const int lane = lane_id();
    const Bid bid{live_ ? pivot_key(x.head) : 0, position_, row_};
    const bool leads_warp = lane == best_lane(bid);
    if (leads_warp) shared_.warp_bids[warp_id()] = bid;
    __syncthreads();

    const int best_warp = best_lane(lane < blockDim.x / warp_size ? shared_.warp_bids[lane] : Bid::none());
    const Bid best = shared_.warp_bids[best_warp];
    const int c = min(lane, Active - 1) + 1;
    const T u = x.pivot_row[c];
    if (leads_warp && warp_id() == best_warp) {
      shared_.offer[0] = x.multiplier;
      shared_.offer[1] = x.head;
#pragma unroll
      for (int k = 0; k < Active - 1; ++k) shared_.offer[k + 2] = x.tail[k];
    }
    __syncthreads();

    const T owing = shared_.offer[c];
    const T paid = minus_product(owing, shared_.offer[0], u);
    exchange_.post(best, lane == 0 ? owing : paid, step);
  }

  __device__ T multiplier(T element, T pivot, int step) {
    if (math::has_reciprocal(pivot)) return element * math::reciprocal(pivot);
    if (!(pivot == T{})) return math::Divisor<T>(pivot).divide(element);
    first_zero_ = min(first_zero_, step);
    return element;
  }

  /// Stores what step j has finished: a column of L and, from the block with the fewest rows, a row of U.
  __device__ void store_column(const Row& x, int j, int end) {
    if (live_) in_.a(row_, j) = x.multiplier;
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x < end - j)
      in_.a(x.pivot, j + threadIdx.x) = x.pivot_row[threadIdx.x];
  }

  [[nodiscard]] __device__ bool owns(int row) const {
    return static_cast<unsigned>(row - static_cast<int>(blockIdx.x * blockDim.x)) < blockDim.x;
  }

  /// Their multipliers in the leaf, and all that lies to the right of it.
  __device__ void gather_pivot_rows(int first) {
    __syncthreads();
    for (int k = warp_id(); k < leaf; k += static_cast<int>(blockDim.x) / warp_size) {
      const int row = shared_.pivots[first + k].y;
      if (!owns(row)) continue;
      T values[strip_cols / warp_size];
#pragma unroll
      for (int i = 0; i < strip_cols / warp_size; ++i) {
        const int c = i * warp_size + lane_id();
        values[i] = (c < k || c >= leaf) && first + c < in_.cols ? in_.a(row, first + c) : T{};
      }
#pragma unroll
      for (int i = 0; i < strip_cols / warp_size; ++i)
        in_.gathered[k * strip_cols + i * warp_size + lane_id()] = values[i];
    }
    exchange_.barrier();
  }

  /// A thread for each column.
  __device__ void solve_for_u(int first, int rest) {
    const int c = static_cast<int>(threadIdx.x) - leaf;
    T x[leaf] = {};
    if (c < rest) {
#pragma unroll
      for (int k = 0; k < leaf; ++k)
        x[k] = load_shared_by_blocks(&in_.gathered[k * strip_cols + threadIdx.x]);
    }
    if (c < 0) {
#pragma unroll
      for (int k = 0; k < leaf; ++k) shared_.l[threadIdx.x][k] = x[k];
    }
    __syncthreads();
    if (0 <= c && c < rest) {
#pragma unroll
      for (int k = 0; k < leaf; ++k) {
        shared_.u[k][c] = x[k];
#pragma unroll
        for (int i = k + 1; i < leaf; ++i) x[i] = minus_product(x[i], shared_.l[k][i], x[k]);
      }
    }
    __syncthreads();
    for (int k = warp_id(); k < leaf; k += static_cast<int>(blockDim.x) / warp_size) {
      const int row = shared_.pivots[first + k].y;
      if (!owns(row)) continue;
      for (int col = lane_id(); col < rest; col += warp_size)
        in_.a(row, first + leaf + col) = shared_.u[k][col];
    }
  }

  const StripArguments<T>& in_;
  Shared& shared_;
  Exchange exchange_;
  int row_;
  int position_;
  bool live_;  ///< a row of the matrix that is not yet a pivot row
  int first_zero_ = strip_cols;
};

template <class T>
using InGrid = Strip<T, GridExchange>;
template <class T>
using InCluster = Strip<T, ClusterExchange>;

template <class T>
__global__ void __launch_bounds__(most_threads, 1) lu_strip_in_grid(const StripArguments<T> arguments) {
  InGrid<T>(arguments, dynamic_shared<typename InGrid<T>::Shared>()).factor();
}

template <class T>
__global__ void __launch_bounds__(most_threads, 1) lu_strip_in_cluster(const StripArguments<T> arguments) {
  if constexpr (compiling_for_clusters) {
    InCluster<T>(arguments, dynamic_shared<typename InCluster<T>::Shared>()).factor();
  }
}

}  // namespace

template <Scalar T>
void LuStrip<T>::launch_in_registers(const Launch& on) const {
  using N = Native<T>;
  const DeviceView<T> a = panel.col_block(strip);
  auto* const gathered = reinterpret_cast<N*>(on.scratch);
  const StripArguments<N> arguments{native(a),
                                    static_cast<int>(a.rows()),
                                    static_cast<int>(a.cols()),
                                    pivots.rows.data(),
                                    pivots.origin,
                                    info.data(),
                                    gathered,
                                    gathered + lu_leaf_cols<N> * lu_strip_cols<N>};

  // A cluster spreads the rows thin, for quick steps. A grid packs them, to leave the most to the update.
  const Index cluster = on.hardware.cluster_blocks;
  const bool in_cluster = fewest_rows < a.rows() && a.rows() <= cluster * most_threads;
  const Index per_block = in_cluster ? std::max<Index>(ceil_div(a.rows(), cluster), fewest_rows)
                                     : std::clamp<Index>(a.rows(), lu_strip_cols<N>, most_threads);
  const auto threads = static_cast<int>(core::round_up(per_block, warp_size));

  Shape shape{block_count(a.rows(), threads), threads};
  if (in_cluster) {
    shape.cluster_blocks = shape.blocks.x;
    shape.shared_bytes = sizeof(typename InCluster<N>::Shared);
    if (shape.cluster_blocks > portable_cluster_blocks) {
      check(cudaFuncSetAttribute(lu_strip_in_cluster<N>, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
            "allow large clusters");
    }
    return cuda::launch(on, lu_strip_in_cluster<N>, shape, arguments);
  }
  shape.cooperative = shape.blocks.x > 1;
  shape.shared_bytes = sizeof(typename InGrid<N>::Shared);
  cuda::launch(on, lu_strip_in_grid<N>, shape, arguments);
}

TANDEM_INSTANTIATE_MEMBER(LuStrip, launch_in_registers(const Launch&))

}  // namespace tandem::gpu
