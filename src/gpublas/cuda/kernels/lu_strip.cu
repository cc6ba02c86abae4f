// LU with partial pivoting of a strip of up to 128 columns, in one kernel, which keeps its multiprocessors for
// the whole strip instead of competing with GEMM for them at every leaf.
//
// A thread owns one row from start to end, and no row moves. The strip is factored leaf by leaf, with the
// thread's part of the leaf in registers and one exchange between the blocks for each column. After a leaf its
// pivot rows are gathered in global memory; behind a barrier of all blocks, each solves for the same block row of
// U and updates its own rows. Other blocks write to a row only when it has become a pivot row, which its owner
// then neither reads nor writes. Blocks wait for each other, so they are one cluster or one cooperative grid.
#include <cstdlib>

#include "gpublas/cuda/kernels/pivot_exchange.cuh"
#include "gpublas/cuda/kernels/strip_update.cuh"

namespace tandem::gpu::cuda {
namespace {

constexpr int most_threads = 512;
constexpr int strip_cols = lu_strip_cols;

/// As many columns as fit half of a thread's registers.
template <class T>
constexpr int leaf_cols = sizeof(T) > sizeof(double) ? 16 : 32;

template <class T>
struct StripArguments {
  Matrix<T> a;
  int rows;
  int cols;
  Index* pivots;
  Index origin;
  Index* info;
  T* gathered;  ///< leaf_cols rows of strip_cols
  uint4* mailbox;
};

template <class T, template <class> class Exchanger>
class Strip {
  static constexpr int leaf = leaf_cols<T>;
  using Post = Message<T, leaf>;
  using Exchange = Exchanger<Post>;

 public:
  struct Shared {
    typename Exchange::Shared exchange;
    Post outbox;
    Bid warp_bids[2][most_threads / warp_size];
    int2 pivots[strip_cols];  ///< the winning position and row
    alignas(16) T l[leaf][leaf + 2];  ///< by columns
    alignas(16) T u[leaf][strip_cols - leaf + 4];
  };

  __device__ Strip(const StripArguments<T>& arguments, Shared& shared)
      : in_(arguments),
        shared_(shared),
        exchange_(shared.exchange, arguments.mailbox),
        row_(static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x)),
        position_(row_),
        live_(row_ < arguments.rows) {}

  __device__ void factor() {
    for (int first = 0; first < in_.cols; first += leaf) {
      T x[leaf];
      const Matrix<T> mine = in_.a.from(row_, first);
#pragma unroll
      for (int c = 0; c < leaf; ++c) x[c] = live_ && first + c < in_.cols ? mine(0, c) : T{};
      eliminate<leaf>(x, first);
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
  /// Eliminates the last `Active` columns of a leaf, from column `first` of the strip. Each step moves the row
  /// one register down, so that the steps are a loop that stays in the instruction cache.
  template <int Active>
  __device__ void eliminate(T (&x)[leaf], int first) {
    constexpr int stage = 8;
    const int end = min(first + Active, in_.cols);
#pragma unroll 1
    for (int j = first; j < min(first + stage, end); ++j) {
      const Post& pivot = choose_pivot<Active>(x, j);
      const Bid bid = pivot.bid;
      const bool singular = pivot.row[0] == T{};
      const T multiplier = math::Divisor<T>(singular ? from_real<T>(1) : pivot.row[0]).divide(x[0]);
#pragma unroll
      for (int c = 1; c < Active; ++c) x[c - 1] = minus_product(x[c], multiplier, pivot.row[c]);

      live_ &= row_ != bid.row;
      if (live_) in_.a(row_, j) = multiplier;
      if (position_ == j) position_ = bid.position;
      if (singular) first_zero_ = min(first_zero_, j);
      if (threadIdx.x == 0) shared_.pivots[j] = {bid.position, bid.row};
      // The last block has the fewest rows.
      if (blockIdx.x == gridDim.x - 1 && threadIdx.x < end - j) in_.a(bid.row, j + threadIdx.x) = pivot.row[threadIdx.x];
    }
    if constexpr (Active > stage) eliminate<Active - stage>(x, first + stage);
  }

  template <int Active>
  __device__ const Post& choose_pivot(const T (&x)[leaf], int step) {
    const int lane = lane_id();
    const Bid bid{live_ ? pivot_key(x[0]) : 0, position_, row_};
    const bool leads_warp = lane == best_lane(bid);
    Bid* const warp_bids = shared_.warp_bids[step % 2];
    if (leads_warp) warp_bids[warp_id()] = bid;
    __syncthreads();

    if (warp_id() == best_lane(lane < blockDim.x / warp_size ? warp_bids[lane] : Bid::none())) {
      if (leads_warp) {
        shared_.outbox.bid = bid;
#pragma unroll
        for (int c = 0; c < Active; ++c) shared_.outbox.row[c] = x[c];
      }
      __syncwarp();
      exchange_.post(shared_.outbox, Post::bytes(Active), step);
      __syncwarp();
    }
    return exchange_.collect(shared_.outbox, Post::bytes(Active), step);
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
      for (int i = 0; i < strip_cols / warp_size; ++i) in_.gathered[k * strip_cols + i * warp_size + lane_id()] = values[i];
    }
    exchange_.barrier();
  }

  /// A thread for each column.
  __device__ void solve_for_u(int first, int rest) {
    const int c = static_cast<int>(threadIdx.x) - leaf;
    T x[leaf] = {};
    if (c < rest) {
#pragma unroll
      for (int k = 0; k < leaf; ++k) x[k] = load_shared_by_blocks(&in_.gathered[k * strip_cols + threadIdx.x]);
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
      for (int col = lane_id(); col < rest; col += warp_size) in_.a(row, first + leaf + col) = shared_.u[k][col];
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

template <class T, template <class> class Exchange>
__device__ void factor_strip(const StripArguments<T>& arguments) {
  __shared__ typename Strip<T, Exchange>::Shared shared;
  Strip<T, Exchange>(arguments, shared).factor();
}

template <class T>
__global__ void __launch_bounds__(most_threads, 1) lu_strip_in_grid(const StripArguments<T> arguments) {
  factor_strip<T, GridExchange>(arguments);
}

template <class T>
__global__ void __launch_bounds__(most_threads, 1) lu_strip_in_cluster(const StripArguments<T> arguments) {
#ifdef TANDEM_HAS_CLUSTERS
  factor_strip<T, ClusterExchange>(arguments);
#endif
}

/// 0 if the kernel that the current device has was built without clusters.
template <class T>
int largest_cluster() {
  const auto kernel = lu_strip_in_cluster<T>;
  cudaFuncAttributes built{};
  check(cudaFuncGetAttributes(&built, kernel), "describe a kernel");
  if (built.sharedSizeBytes < sizeof(Message<T, leaf_cols<T>>) * most_cluster_blocks) return 0;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1), "allow large clusters");
  cudaLaunchConfig_t config{};
  config.gridDim = most_cluster_blocks;
  config.blockDim = most_threads;
  int blocks = 0;
  check(cudaOccupancyMaxPotentialClusterSize(&blocks, kernel, &config), "size a cluster");
  return std::min(blocks, most_cluster_blocks);
}

int knob(const char* name, int fallback) {
  const char* value = std::getenv(name);
  return value ? std::atoi(value) : fallback;
}

}  // namespace

bool kernels_fit_device() {
  cudaFuncAttributes built{};
  return cudaFuncGetAttributes(&built, lu_strip_in_grid<double>) == cudaSuccess;
}

int largest_lu_cluster() {
  return std::min({largest_cluster<float>(), largest_cluster<double>(), largest_cluster<Complex<float>>(),
                   largest_cluster<Complex<double>>()});
}

Index lu_strip_rows(const Hardware& hardware) {
  const int blocks = hardware.cooperative ? hardware.multiprocessors : std::max(hardware.cluster_blocks, 1);
  return Index{blocks} * most_threads;
}

template <class T>
void lu_strip(const Launch& on, DeviceView<T> a, Pivots pivots, InfoView info) {
  using N = Native<T>;
  auto* const gathered = reinterpret_cast<N*>(on.scratch);
  const StripArguments<N> arguments{
      native(a),     static_cast<int>(a.rows()), static_cast<int>(a.cols()), pivots.rows.data(),
      pivots.origin, info.data(),                gathered,                   reinterpret_cast<uint4*>(gathered + leaf_cols<N> * strip_cols)};

  // A cluster spreads the rows thin, for quick steps. A grid packs them, to leave the most to the update.
  const Index cluster = std::min(on.hardware.cluster_blocks, knob("K_CLUSTER", 16));
  const bool in_cluster = a.rows() > knob("K_SINGLE", 256) && a.rows() <= cluster * most_threads;
  const Index per_block = in_cluster ? std::max<Index>(ceil_div(a.rows(), cluster), knob("K_ROWS", 128)) : std::min<Index>(a.rows(), most_threads);
  const auto threads = static_cast<int>(core::round_up(std::max<Index>(per_block, strip_cols), warp_size));

  Shape shape{block_count(a.rows(), threads), threads};
  if (in_cluster && shape.blocks.x > 1) {
    shape.attribute.id = cudaLaunchAttributeClusterDimension;
    shape.attribute.val.clusterDim = {shape.blocks.x, 1, 1};
    return launch(on, lu_strip_in_cluster<N>, shape, arguments);
  }
  if (shape.blocks.x > 1) {
    shape.attribute.id = cudaLaunchAttributeCooperative;
    shape.attribute.val.cooperative = 1;
  }
  launch(on, lu_strip_in_grid<N>, shape, arguments);
}

#define TANDEM_INSTANTIATE(T) template void lu_strip<T>(const Launch&, DeviceView<T>, Pivots, InfoView);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu::cuda
