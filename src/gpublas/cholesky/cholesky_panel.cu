// Cholesky of a block column in one launch: left-looking, in tiles of 32 x 32, and in double precision
// whatever the matrix is.
//
// A block takes one tile at a time. It subtracts the products of the tiles to the left as they become ready,
// and solves with the diagonal tile above. Who has the tile just below the diagonal also updates and factors
// the next diagonal tile, so that the critical path changes blocks only once for each column of tiles.
//
// Each row of tiles counts how many of them are finished, which happens from left to right. Tiles are handed
// out by ticket, column after column, so a block waits only for blocks that are running already. The order
// of every sum is fixed. What is computed after a failure has no meaning, and never reaches earlier columns.
#include "gpublas/cholesky/cholesky_panel.hpp"
#include "gpublas/cuda/sums.cuh"
#include "gpublas/cuda/tensor_core.cuh"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int tile = 32;
constexpr int warps = 4;
constexpr int threads = warps * warp_size;
constexpr int share_size = tile * tile / threads;

template <class T>
using Wide = std::conditional_t<math::is_real<T>, double, Complex<double>>;

template <class To, class From>
__device__ To convert(From x) {
  if constexpr (math::is_real<To>) {
    return static_cast<To>(x);
  } else {
    return {static_cast<math::RealOf<To>>(x.re), static_cast<math::RealOf<To>>(x.im)};
  }
}

/// By columns. The padding avoids bank conflicts.
template <class W>
using Tile = W[tile][tile + 32 / sizeof(W)];

/// Each in a cache line of its own, since many blocks spin on them.
struct alignas(128) Counter {
  unsigned value;
};

template <class T>
struct Panel {
  Strided<T> a;  ///< seen as a lower trapezoid
  int rows;
  int cols;
  int tile_rows;  ///< those below the square start afresh at its end
  int tile_cols;
  Index origin;
  Index* info;
  Counter* tickets;
  Counter* finished;  ///< for each row of tiles
};

template <class W>
struct Shared {
  alignas(16) Tile<W> left;
  alignas(16) Tile<W> right;
  double pivots[tile];  ///< the inverses of a finished diagonal, or the squares of a new one
  unsigned broadcast[2];
};

/// A warp's 16 x 16 part of a tile, as the tensor cores hold it.
template <class W>
class Sums {
 public:
  /// Takes element(row, col).
  template <class Element>
  __device__ void fill(Element element) {
    for_each([&](int i, int j, int across, int down, int e) {
      const W value = element(i, j);
      re_[across][down][e] = math::real(value);
      if constexpr (!math::is_real<W>) im_[across][down][e] = value.im;
    });
  }

  __device__ void store(Tile<W>& to) const {
    for_each([&](int i, int j, int across, int down, int e) {
      if constexpr (math::is_real<W>) {
        to[j][i] = re_[across][down][e];
      } else {
        to[j][i] = {re_[across][down][e], im_[across][down][e]};
      }
    });
  }

  /// sums -= a b^H
  __device__ void subtract(const Tile<W>& a, const Tile<W>& b) {
#pragma unroll 4
    for (int first = 0; first < tile; first += 4) {
      const int k = first + quad_lane();
      const W up = -a[k][top() + quad_id()];
      const W low = -a[k][top() + 8 + quad_id()];
#pragma unroll
      for (int across = 0; across < 2; ++across) {
        const W factor = b[k][left() + 8 * across + quad_id()];
        multiply_tiles(re_[across][0], re_[across][1], math::real(up), math::real(low), math::real(factor));
        if constexpr (!math::is_real<W>) {
          multiply_tiles(im_[across][0], im_[across][1], up.im, low.im, factor.re);
          multiply_tiles(re_[across][0], re_[across][1], up.im, low.im, factor.im);
          multiply_tiles(im_[across][0], im_[across][1], up.re, low.re, -factor.im);
        }
      }
    }
  }

 private:
  __device__ static int top() { return 16 * (warp_id() % 2); }
  __device__ static int left() { return 16 * (warp_id() / 2); }

  template <class Visit>
  __device__ static void for_each(Visit visit) {
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      const int across = k / 4;
      const int down = k / 2 % 2;
      visit(top() + 8 * down + quad_id(), left() + 8 * across + 2 * quad_lane() + k % 2, across, down, k % 2);
    }
  }

  double re_[2][2][2];
  double im_[2][2][2];
};

/// Eliminates in a tile, of which a lane has a row and a warp 8 columns. The warps take turns to call
/// `finish(x, first_column)` on theirs, and the later ones subtract those times the adjoint of `triangle`.
template <class W, class Finish>
__device__ void eliminate(Tile<W>& b, const Tile<W>& triangle, Finish finish) {
  const int mine = uniform_warp() * share_size;
  W x[share_size];
#pragma unroll
  for (int c = 0; c < share_size; ++c) x[c] = b[mine + c][lane_id()];
#pragma unroll 1
  for (int first = 0; first < tile; first += share_size) {
    if (first == mine) {
      finish(x, first);
#pragma unroll
      for (int c = 0; c < share_size; ++c) b[first + c][lane_id()] = x[c];
    }
    __syncthreads();
    if (first >= mine) continue;
#pragma unroll
    for (int k = 0; k < share_size; ++k) {
      const W known = b[first + k][lane_id()];
#pragma unroll
      for (int c = 0; c < share_size; ++c)
        x[c] = minus_product(x[c], known, math::conj(triangle[first + k][mine + c]));
    }
  }
}

/// B = B L^-H
template <class W>
__device__ void solve(Tile<W>& b, const Tile<W>& l, const double (&inverses)[tile]) {
  eliminate(b, l, [&](W(&x)[share_size], int first) {
#pragma unroll
    for (int k = 0; k < share_size; ++k) {
      x[k] = x[k] * inverses[first + k];
#pragma unroll
      for (int c = k + 1; c < share_size; ++c)
        x[c] = minus_product(x[c], x[k], math::conj(l[first + k][first + c]));
    }
  });
}

/// Leaves L below the diagonal, and the squares of its diagonal apart.
template <class W>
__device__ void factor(Tile<W>& a, double (&squares)[tile]) {
  eliminate(a, a, [&](W(&x)[share_size], int first) {
#pragma unroll
    for (int k = 0; k < share_size; ++k) {
      const W unscaled = x[k];
      const double square = from_lane(math::real(unscaled), first + k);
      W across[share_size];
#pragma unroll
      for (int c = k + 1; c < share_size; ++c) across[c] = from_lane(unscaled, first + c);
      const double inverse = rsqrt(square);
      if (lane_id() == 0) squares[first + k] = square;
      x[k] = unscaled * inverse;
#pragma unroll
      for (int c = k + 1; c < share_size; ++c)
        x[c] = minus_product(x[c], x[k], math::conj(across[c] * inverse));
    }
  });
}

template <class T>
class Worker {
  using W = Wide<T>;

 public:
  __device__ Worker(const Panel<T>& panel, Shared<W>& shared) : panel_(panel), shared_(shared) {}

  /// Ticket 0 is for the first diagonal tile, as if it had a column of tiles to its left.
  __device__ void run() {
    int j = -1;
    int first_ticket = 0;
    for (;;) {
      const auto ticket =
          static_cast<int>(from_first_thread([&] { return atomicAdd(&panel_.tickets->value, 1); }));
      for (; j < panel_.tile_cols && ticket - first_ticket >= tiles_in(j); ++j) first_ticket += tiles_in(j);
      if (j == panel_.tile_cols) return;
      work_on(j + 1 + ticket - first_ticket, j);
    }
  }

 private:
  /// A tile of the matrix, with zeros beyond its edges and above the diagonal.
  struct Stored {
    Strided<T> corner;
    int rows;
    int cols;
    bool diagonal;

    [[nodiscard]] __device__ bool has(int i, int j) const {
      return i < rows && j < cols && (i >= j || !diagonal);
    }
    __device__ W operator()(int i, int j) const { return convert<W>(has(i, j) ? corner(i, j) : T{}); }
  };

  [[nodiscard]] __device__ int tiles_in(int j) const { return j < 0 ? 1 : panel_.tile_rows - j - 1; }

  [[nodiscard]] __device__ Stored stored(int i, int j) const {
    const bool in_square = i < panel_.tile_cols;
    const int top = in_square ? i * tile : panel_.cols + (i - panel_.tile_cols) * tile;
    return {{&panel_.a(top, j * tile), panel_.a.row_stride, panel_.a.col_stride},
            (in_square ? panel_.cols : panel_.rows) - top,
            panel_.cols - j * tile,
            i == j};
  }

  /// Calls visit(k, row, col) for this thread's elements. A warp takes whole sectors either way.
  template <class Visit>
  __device__ void for_each_of_share(Visit visit) const {
    const bool by_columns = panel_.a.row_stride == 1;
    const int row = by_columns ? lane_id() : 8 * warp_id() + quad_id();
    const int col = by_columns ? warp_id() : quad_lane();
#pragma unroll
    for (int k = 0; k < share_size; ++k) visit(k, row, col + warps * k);
  }

  /// A barrier too. Two words take turns, so that no second one is needed.
  template <class Job>
  __device__ unsigned from_first_thread(Job job) {
    turn_ ^= 1;
    if (threadIdx.x == 0) shared_.broadcast[turn_] = job();
    __syncthreads();
    return shared_.broadcast[turn_];
  }

  /// Waits until the rows i and j both have more than k finished tiles, and returns how many they have.
  __device__ int await(int i, int j, int k) {
    return static_cast<int>(from_first_thread([&] {
      const auto spin = [&](int row) {
        unsigned seen = 0;
        while (static_cast<int>(seen) <= k) seen = load_acquire(&panel_.finished[row].value);
        return seen;
      };
      const unsigned in_row = spin(i);
      return i == j ? in_row : min(in_row, spin(j));
    }));
  }

  /// After a barrier behind the stores. The last warp has the most time to wait for them.
  __device__ void publish(int i, int count) const {
    if (threadIdx.x + 1 != threads) return;
    asm volatile("red.release.gpu.global.max.u32 [%0], %1;" ::"l"(&panel_.finished[i].value), "r"(count)
                 : "memory");
  }

  __device__ void work_on(int i, int j) {
    const bool with_diagonal = i == j + 1 && i < panel_.tile_cols;
    Sums<W> sums;
    Sums<W> diagonal;
    if (j >= 0) sums.fill(stored(i, j));
    if (with_diagonal) diagonal.fill(stored(i, i));

    for (int k = 0, ready = 0; k < j; ++k) {
      if (k == ready) ready = await(i, j, k);
      const Stored own = stored(i, k);
      const Stored above = stored(j, k);
      W shares[2][share_size];
      for_each_of_share([&](int e, int row, int col) {
        shares[0][e] = own(row, col);
        shares[1][e] = above(row, col);
      });
      __syncthreads();
      for_each_of_share([&](int e, int row, int col) {
        shared_.left[col][row] = shares[0][e];
        shared_.right[col][row] = shares[1][e];
      });
      __syncthreads();
      sums.subtract(shared_.left, shared_.right);
      if (with_diagonal) diagonal.subtract(shared_.left, shared_.left);
    }

    if (j >= 0) {
      __syncthreads();
      sums.store(shared_.left);
      solve_and_store(i, j);
      if (with_diagonal) diagonal.subtract(shared_.left, shared_.left);
    }
    if (with_diagonal) diagonal.store(shared_.right);
    __syncthreads();
    publish(i, j + 1);
    if (with_diagonal) factor_and_store(i);
  }

  /// The tile (i, j), which is in `left`.
  __device__ void solve_and_store(int i, int j) {
    await(j, j, j);
    const Stored triangle = stored(j, j);
    W share[share_size];
    const int k = lane_id();
    const double pivot = k < triangle.cols ? math::real(triangle(k, k)) : 1;
    for_each_of_share([&](int e, int row, int col) { share[e] = triangle(row, col); });
    for_each_of_share([&](int e, int row, int col) { shared_.right[col][row] = share[e]; });
    if (warp_id() == 0) shared_.pivots[k] = 1 / pivot;
    __syncthreads();

    solve(shared_.left, shared_.right, shared_.pivots);
    const Stored result = stored(i, j);
    for_each_of_share([&](int, int row, int col) {
      if (result.has(row, col)) result.corner(row, col) = convert<T>(shared_.left[col][row]);
    });
  }

  /// The tile (i, i), which is in `right`.
  __device__ void factor_and_store(int i) {
    factor(shared_.right, shared_.pivots);
    const Stored result = stored(i, i);
    for_each_of_share([&](int, int row, int col) {
      if (row > col && result.has(row, col)) result.corner(row, col) = convert<T>(shared_.right[col][row]);
    });
    if (const int k = lane_id(); uniform_warp() == 0) {
      const double square = k < result.cols ? shared_.pivots[k] : 1;
      if (k < result.cols) result.corner(k, k) = convert<T>(from_real<W>(square > 0 ? sqrt(square) : square));
      const unsigned failed = __ballot_sync(all_lanes, !(square > 0));
      if (k + 1 == __ffs(static_cast<int>(failed))) report(panel_.info, panel_.origin + i * tile + k);
    }
    __syncthreads();
    publish(i, i + 1);
  }

  const Panel<T>& panel_;
  Shared<W>& shared_;
  int turn_ = 0;
};

template <class T>
constexpr int resident_blocks = math::is_real<T> ? 4 : 2;

template <class T>
__global__ void __launch_bounds__(threads, resident_blocks<T>)
    cholesky_panel_kernel(const __grid_constant__ Panel<T> panel) {
  __shared__ Shared<Wide<T>> shared;
  Worker<T>(panel, shared).run();
}

}  // namespace

template <Scalar T>
void CholeskyPanel<T>::launch_tiles(const Launch& on) const {
  // Read across, an upper triangle is the lower one of conj(A), whose factor is U^T.
  using N = Native<T>;
  const auto stored = native(a).strided();
  const auto rows = static_cast<int>(std::max(a.rows(), a.cols()));
  const auto cols = static_cast<int>(std::min(a.rows(), a.cols()));
  const auto tile_cols = static_cast<int>(ceil_div(cols, tile));
  const auto tile_rows = tile_cols + static_cast<int>(ceil_div(rows - cols, tile));

  auto* const counters = reinterpret_cast<Counter*>(on.scratch);
  check(cudaMemsetAsync(counters, 0, (1 + tile_rows) * sizeof(Counter), on.stream), "clear memory");
  // A tile's products take an eighth of the time in which the critical path passes their columns. Blocks
  // that were further ahead would only wait, in the way of the updates on other streams.
  const int blocks =
      std::min(tile_rows * (2 + tile_cols / 8), resident_blocks<N> * on.hardware.multiprocessors);
  cuda::launch(on, cholesky_panel_kernel<N>, {static_cast<unsigned>(blocks), threads},
               {uplo == Uplo::lower ? stored : stored.transposed(), rows, cols, tile_rows, tile_cols, origin,
                info.data(), counters, counters + 1});
}

TANDEM_INSTANTIATE_MEMBER(CholeskyPanel, launch_tiles(const Launch&))

}  // namespace tandem::gpu
