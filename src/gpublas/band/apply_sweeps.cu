// Z = Q Z for the reflectors of a bulge chase, on the FP64 tensor cores in every precision.
//
// The reflectors of 8 sweeps at one step cover 72 rows, and make a block I - U V^H. A pass takes 128 sweeps:
// step by step, the last block first. A warp owns 16 real columns of Z, or 8 complex ones. It keeps the 192
// rows of a step in registers, transposed, so that each product's result is laid out as the next one's
// operand, and slides them down by 64 rows for each step. Lane t of a quad has the rows t and t + 4 of a
// tile.
//
// A first kernel writes V and U to the scratch memory as the tensor cores take them. They reach the warps
// through two buffers in shared memory, with a barrier for each turn. A thread fetches its own next rows.
#include <cuda_pipeline_primitives.h>

#include "core/blocks.hpp"
#include "gpublas/band/band.hpp"
#include "gpublas/cuda/tensor_core.cuh"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int tile_rows = 8;  ///< and the sweeps of a block
constexpr int step_tiles = widest_band / tile_rows;
constexpr int block_tiles = step_tiles + 1;
constexpr int block_rows = block_tiles * tile_rows;
constexpr int pass_blocks = 16;
constexpr int pass_sweeps = pass_blocks * tile_rows;
constexpr int window_tiles = pass_blocks + step_tiles;
constexpr int most_warps = 8;

template <class T>
constexpr int parts = math::is_real<T> ? 1 : 2;
template <class T>
constexpr int warp_cols = 16 / parts<T>;
template <class T>
using Wide = std::conditional_t<math::is_real<T>, double, Complex<double>>;

template <class To, class From>
__device__ To convert(From x) {
  using R = math::RealOf<To>;
  if constexpr (math::is_real<From>) {
    return static_cast<R>(x);
  } else {
    return {static_cast<R>(x.re), static_cast<R>(x.im)};
  }
}

/// Each lane's two operands for each tile, with the real and the imaginary parts apart.
template <class T>
using Operands = double2[block_tiles][parts<T>][warp_size];

template <class T>
struct Block {
  Operands<T> v;  ///< conjugated
  Operands<T> u;  ///< negated
};

/// As many blocks as make 144 products for each warp.
template <class T>
struct Turn {
  static constexpr int size = 4 / parts<T>;
  static constexpr int per_step = pass_blocks / size;

  Block<T> blocks[size];
};

/// Some steps of a pass. Its first sweep is one before a multiple of 8, perhaps -1, which aligns the tiles.
struct Leg {
  Sweeps sweeps;
  Index first_sweep;
  Index first_step;
  int steps;
};

/// A thread block for each block, in the order of their use, and a thread for each row.
template <class T>
__global__ void __launch_bounds__(block_rows) pack_kernel(Leg leg, Matrix<const T> a, Block<T>* blocks) {
  __shared__ Wide<T> v[block_rows][tile_rows + 1];
  __shared__ Wide<T> gram[tile_rows][tile_rows];
  __shared__ Wide<T> tau[tile_rows];
  const auto row = static_cast<int>(threadIdx.x);
  const Index step = leg.first_step + blockIdx.x / pass_blocks;
  const Index first_sweep = leg.first_sweep + (pass_blocks - 1 - blockIdx.x % pass_blocks) * Index{tile_rows};

#pragma unroll
  for (int k = 0; k < tile_rows; ++k) {
    const Index sweep = first_sweep + k;
    const bool inside = sweep >= 0 && k <= row && row - k < leg.sweeps.length(sweep, step);
    const auto stored = convert<Wide<T>>(inside ? leg.sweeps.reflector(a, sweep, step)[row - k] : T{});
    if (row == k) tau[k] = stored;
    v[row][k] = row == k ? from_real<Wide<T>>(1) : stored;
  }
  __syncthreads();
  if (const int i = row / tile_rows, k = row % tile_rows; i < k) {
    Wide<T> sum{};
    for (int r = k; r < i + widest_band; ++r) sum = sum + math::conj(v[r][i]) * v[r][k];
    gram[i][k] = sum;
  }
  __syncthreads();

  const auto put = [tile = row / tile_rows](Operands<T>& to, int lane, int half, Wide<T> x) {
    (&to[tile][0][lane].x)[half] = math::real(x);
    if constexpr (parts<T> == 2) (&to[tile][1][lane].x)[half] = x.im;
  };
  const int t = row % 4;
  const int half = row % tile_rows / 4;
  Wide<T> u[tile_rows];
#pragma unroll
  for (int k = 0; k < tile_rows; ++k) {
    u[k] = v[row][k];
#pragma unroll
    for (int i = 0; i < k; ++i) u[k] = minus_product(u[k], u[i], gram[i][k]);
    u[k] = u[k] * tau[k];
    put(blocks[blockIdx.x].v, 4 * k + t, half, math::conj(v[row][k]));
    put(blocks[blockIdx.x].u, 4 * (2 * t + half) + k / 2, k % 2, -u[k]);
  }
}

/// A thread's part of 16 x 8 numbers: two columns of Z, or the real and the imaginary part of one.
struct Tile {
  double top[2];
  double bottom[2];

  __device__ void add_product(const Tile& a, double2 b) { multiply_tiles(top, bottom, a.top, a.bottom, b); }

  [[nodiscard]] __device__ Tile times_i() const { return {{-bottom[0], -bottom[1]}, {top[0], top[1]}}; }

  friend __device__ Tile operator+(const Tile& a, const Tile& b) {
    return {{a.top[0] + b.top[0], a.top[1] + b.top[1]},
            {a.bottom[0] + b.bottom[0], a.bottom[1] + b.bottom[1]}};
  }
};

/// Applies a block to nine tiles.
template <class T>
__device__ void apply(const Block<T>& block, Tile* z) {
  Tile sums[2] = {};
#pragma unroll
  for (int k = 0; k < block_tiles; ++k) {
#pragma unroll
    for (int part = 0; part < parts<T>; ++part)
      sums[parts<T> == 2 ? part : k % 2].add_product(z[k], block.v[k][part][lane_id()]);
  }
  const Tile w = sums[0] + (parts<T> == 2 ? sums[1].times_i() : sums[1]);
#pragma unroll
  for (int part = 0; part < parts<T>; ++part) {
    const Tile factor = part == 0 ? w : w.times_i();
#pragma unroll
    for (int k = 0; k < block_tiles; ++k) z[k].add_product(factor, block.u[k][part][lane_id()]);
  }
}

/// A warp's rows for its next step.
template <class T>
struct Arrivals {
  static constexpr int per_tile = 4 / parts<T>;

  T elements[step_tiles][per_tile][warp_size];
};

/// A thread's view of Z from the first row of a step on. Outside Z it reads zeros, and writes nothing.
template <class T>
class Strip {
 public:
  __device__ Strip(Matrix<T> z, Index rows, Index cols, Index first_row) {
    const Index warp = Index{blockIdx.x} * (blockDim.x / warp_size) + warp_id();
    const Index col = warp * warp_cols<T> + quad_id();
    const Index row = first_row + quad_lane();
#pragma unroll
    for (int c = 0; c < columns; ++c) {
      const Index own = col + Index{8} * c;
      const bool inside = own < cols;
      first_[c] = &z(row, inside ? own : 0);
      rows_[c] = inside ? static_cast<int>(rows - row) : 0;
    }
  }

  __device__ void move_down(int rows) {
#pragma unroll
    for (int c = 0; c < columns; ++c) {
      first_[c] += rows;
      rows_[c] -= rows;
    }
  }

  [[nodiscard]] __device__ Tile load(int tile) const {
    return make_tile([&](int k) { return inside(tile, k) ? *address(tile, k) : T{}; });
  }

  __device__ void store(int tile, const Tile& from) const {
#pragma unroll
    for (int k = 0; k < Arrivals<T>::per_tile; ++k) {
      if (!inside(tile, k)) continue;
      if constexpr (math::is_real<T>) {
        *address(tile, k) = static_cast<T>(k < 2 ? from.top[k] : from.bottom[k - 2]);
      } else {
        *address(tile, k) = convert<T>(Wide<T>{from.top[k], from.bottom[k]});
      }
    }
  }

  /// Starts to copy a tile from below the window.
  __device__ void fetch(int tile, Arrivals<T>& to) const {
#pragma unroll
    for (int k = 0; k < Arrivals<T>::per_tile; ++k) {
      T& place = to.elements[tile][k][lane_id()];
      if (inside(window_tiles + tile, k)) {
        __pipeline_memcpy_async(&place, address(window_tiles + tile, k), sizeof(T));
      } else {
        place = T{};
      }
    }
  }

  [[nodiscard]] __device__ static Tile take(int tile, const Arrivals<T>& from) {
    return make_tile([&](int k) { return from.elements[tile][k][lane_id()]; });
  }

 private:
  static constexpr int columns = 2 / parts<T>;

  [[nodiscard]] __device__ static int row(int tile, int k) { return tile * tile_rows + k % 2 * 4; }
  [[nodiscard]] __device__ bool inside(int tile, int k) const { return row(tile, k) < rows_[k / 2]; }
  [[nodiscard]] __device__ T* address(int tile, int k) const { return first_[k / 2] + row(tile, k); }

  template <class Element>
  __device__ static Tile make_tile(Element element) {
    if constexpr (math::is_real<T>) {
      return {{element(0), element(1)}, {element(2), element(3)}};
    } else {
      const T first = element(0);
      const T second = element(1);
      return {{first.re, second.re}, {first.im, second.im}};
    }
  }

  T* first_[columns];
  int rows_[columns];
};

/// A launch has only as many arrivals as warps.
template <class T>
struct Shared {
  Turn<T> turns[2];
  Arrivals<T> arrivals[most_warps];
};

template <class T>
__device__ void fetch_turn(const Turn<T>& from, Turn<T>& to) {
  constexpr unsigned copies = sizeof from / sizeof(double2);
  for (unsigned k = threadIdx.x; k < copies; k += blockDim.x) {
    __pipeline_memcpy_async(reinterpret_cast<double2*>(&to) + k, reinterpret_cast<const double2*>(&from) + k,
                            sizeof(double2));
  }
}

template <class T>
__global__ void __launch_bounds__(most_warps* warp_size)
    apply_kernel(Leg leg, const Turn<T>* turns, Matrix<T> z, Index cols) {
  constexpr int turn_tiles = step_tiles / Turn<T>::per_step;
  auto& shared = dynamic_shared<Shared<T>>();
  Arrivals<T>& arrivals = shared.arrivals[warp_id()];
  Strip<T> strip(z, leg.sweeps.n, cols, leg.sweeps.first_row(leg.first_sweep, leg.first_step));
  fetch_turn(*turns, shared.turns[0]);
  __pipeline_commit();

  // Only the widest band moves the window by whole registers. Narrower ones go through memory.
  for (int left = leg.steps; left > 0;) {
    Tile window[window_tiles];
#pragma unroll
    for (int k = 0; k < window_tiles; ++k) window[k] = strip.load(k);

    while (true) {
      --left;
      const bool slides = left > 0 && leg.sweeps.width == widest_band;
#pragma unroll
      for (int turn = 0; turn < Turn<T>::per_step; ++turn) {
        __pipeline_wait_prior(0);
        __syncthreads();
        ++turns;
        if (left > 0 || turn + 1 < Turn<T>::per_step) fetch_turn(*turns, shared.turns[(turn + 1) % 2]);
#pragma unroll
        for (int k = 0; k < turn_tiles; ++k) {
          if (slides) strip.fetch(turn * turn_tiles + k, arrivals);
        }
        __pipeline_commit();
#pragma unroll
        for (int k = 0; k < Turn<T>::size; ++k)
          apply(shared.turns[turn % 2].blocks[k], &window[pass_blocks - 1 - turn * Turn<T>::size - k]);
      }
      if (!slides) break;

#pragma unroll
      for (int k = 0; k < step_tiles; ++k) strip.store(k, window[k]);
      strip.move_down(widest_band);
      __pipeline_wait_prior(0);
#pragma unroll
      for (int k = 0; k < window_tiles; ++k)
        window[k] = k < pass_blocks ? window[k + step_tiles] : Strip<T>::take(k - pass_blocks, arrivals);
    }

#pragma unroll
    for (int k = 0; k < window_tiles; ++k) strip.store(k, window[k]);
    strip.move_down(static_cast<int>(leg.sweeps.width));
    __syncwarp();
  }
}

template <class T>
void apply_leg(const Launch& on, const Leg& leg, DeviceView<T> z) {
  using N = Native<T>;
  constexpr std::size_t turn_bytes = sizeof Shared<N>::turns;
  const Index blocks = on.hardware.multiprocessors;
  const auto room = static_cast<Index>((on.hardware.shared_bytes - turn_bytes) / sizeof(Arrivals<N>));
  for (const Range cols : core::Blocks(z.cols(), blocks * std::min<Index>(room, most_warps) * warp_cols<N>)) {
    const Index warps = ceil_div(cols.size(), blocks * warp_cols<N>);
    launch(on, apply_kernel<N>,
           {block_count(cols.size(), warps * warp_cols<N>), static_cast<int>(warps) * warp_size,
            turn_bytes + static_cast<std::size_t>(warps) * sizeof(Arrivals<N>)},
           leg, reinterpret_cast<const Turn<N>*>(on.scratch), native(z.col_block(cols)), cols.size());
  }
}

}  // namespace

template <Scalar T>
void ApplySweeps<T>::launch(const Launch& on) const {
  using N = Native<T>;
  constexpr Index room = Launch::scratch_bytes / static_cast<Index>(pass_blocks * sizeof(Block<N>));
  const Sweeps sweeps{a.rows(), width};
  for (Index first = sweeps.count() / pass_sweeps * pass_sweeps - 1; first >= -1; first -= pass_sweeps) {
    for (const Range steps : core::Blocks(sweeps.steps(first), room)) {
      const Leg leg{sweeps, first, steps.begin, static_cast<int>(steps.size())};
      cuda::launch(on, pack_kernel<N>, {block_count(steps.size() * pass_blocks, 1), block_rows}, leg,
                   native(a), reinterpret_cast<Block<N>*>(on.scratch));
      apply_leg(on, leg, z);
    }
  }
}

TANDEM_INSTANTIATE_LAUNCH(ApplySweeps)

}  // namespace tandem::gpu
