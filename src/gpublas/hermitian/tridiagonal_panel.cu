// A panel of the reduction to tridiagonal form, in one cooperative launch with two barriers for each column.
//
// Column j of A holds its updated values x when its step begins. After the first barrier every block finds
// the same reflector from all blocks' parts of the norm, and makes v from x as it reads it. Then most blocks
// own a tile of the trailing matrix (tile_product.cuh), and the others a slice of the rows of [v w ...],
// whose products with v they take in the same way. The tiles also give v^H A v, so that w needs no sum of its
// own.
//
// After the second barrier a block owns a run of rows, and a warp 16 columns of [v w ...]. It finds w and the
// next x there. That takes w's first element, which every block works out for itself.
//
// A tile's first loads pass the first barrier, since no one writes right of column j before the second. The
// rows' first loads pass the second, since they are the block's own. All else that one phase reads was
// written in the other, with a barrier on either side.
#include "gpublas/cuda/grid_barrier.cuh"
#include "gpublas/hermitian/hermitian.hpp"
#include "gpublas/hermitian/tile_product.cuh"

namespace tandem::gpu {

using namespace cuda;

namespace {

using math::RealOf;

constexpr int most_slices = 16;
constexpr int warp_slots = Tiling::most_slots / tile_warps;
constexpr int paired_cols = 2 * tridiagonal_panel_cols;
static_assert(paired_cols == tile_warps * patch_cols);
static_assert(Tiling::most_slots * (Tiling::most_slots - 1) / 2 + most_slices <= most_blocks);

/// What the blocks tell each other, at the start of the scratch memory. The tiles' slots follow.
template <class T>
struct alignas(256) Exchange {
  unsigned arrivals;
  alignas(256) Squares<RealOf<T>> squares[most_blocks];
  RealOf<T> forms[most_blocks];
  T dots[most_slices][paired_cols];

  TANDEM_SHARED T* slots() { return reinterpret_cast<T*>(this + 1); }
};

template <class T>
struct Panel {
  Matrix<T> a;
  Matrix<T> vw;
  RealOf<T>* d;
  RealOf<T>* e;
  T* tau;
  int width;
  int reflectors;
  Tiling tiling;
  int slice_rows;
  int own_rows;
  Exchange<T>* exchange;
};

/// How much of a column of [v w ...] is taken from A v, and from the next column of A.
template <class T>
struct alignas(2 * sizeof(T) < 16 ? 8 : 16) Weights {
  T in_product;
  T in_next;
};

template <class T>
struct Shared {
  RowSums<T> rows[2];
  math::Reflection<T> reflection;
  Weights<T> weights[tile_warps][patch_cols];
  T heads[tile_warps];
  RealOf<T> forms[tile_warps];
  Squares<RealOf<T>> squares[lane_rows<T>];
};

/// The v of column j, made from its x.
template <class T>
struct Reflector {
  const Panel<T>& panel;
  const math::Reflection<T>& h;
  int j;

  [[nodiscard]] __device__ T load(int i) const {
    return j + 1 < i && i < panel.tiling.order ? load_shared_by_blocks(&panel.a(i, j)) : T{};
  }
  [[nodiscard]] __device__ T decode(T x, int i) const {
    return i == j + 1 ? from_real<T>(1) : h.element(x, i, j);
  }
};

template <class T>
class Reducer {
  using R = RealOf<T>;

 public:
  __device__ Reducer(const Panel<T>& panel, Shared<T>& shared)
      : panel_(panel), shared_(shared), barrier_(&panel.exchange->arrivals) {}

  __device__ void run() {
    Squares<R> squares = Squares<R>::none();
    for (int i = static_cast<int>(threadIdx.x); owns_rows() && i < own_rows(); i += band_rows<T>)
      squares = squares + take(own_top() + i, 0, panel_.a(own_top() + i, 0));

    for (int j = 0; j < panel_.reflectors; ++j) {
      multiply(j, squares);
      squares = update(j);
    }
  }

 private:
  [[nodiscard]] __device__ bool owns_rows() const { return warp_ < lane_rows<T>; }
  [[nodiscard]] __device__ int own_top() const { return static_cast<int>(blockIdx.x) * panel_.own_rows; }
  [[nodiscard]] __device__ int own_rows() const {
    return min(panel_.own_rows, panel_.tiling.order - own_top());
  }

  /// The first j pairs of [v w ...] in some rows, which may lie beyond the last.
  [[nodiscard]] __device__ Tile<T> earlier_pairs(int top, int rows, int j, int at_once) const {
    return {{&panel_.vw(top, 0), afresh(panel_.vw.ld)},
            min(rows, panel_.tiling.order - top),
            2 * j,
            {at_once, patch_cols},
            CacheShare(1)};
  }

  /// Makes `x` the element (i, j), and returns its part of the norm.
  __device__ Squares<R> take(int i, int j, T x) const {
    if (i == j) panel_.d[j] = math::real(x);
    if (i >= j) panel_.a(i, j) = i == j ? from_real<T>(math::real(x)) : x;
    return i > j + 1 ? Squares<R>::of(x) : Squares<R>::none();
  }

  /// By one warp.
  __device__ void find_reflection(int j) const {
    const T alpha = load_shared_by_blocks(&panel_.a(j + 1, j));
    Squares<R> parts[most_blocks / warp_size];
#pragma unroll
    for (int k = 0; k < most_blocks / warp_size; ++k) {
      const unsigned block = k * warp_size + lane_id();
      parts[k] = block < gridDim.x ? Squares<R>::load(panel_.exchange->squares[block]) : Squares<R>::none();
    }
    const Squares<R> all = total(parts).over_warp();
    const math::Reflection<T> h(alpha, all.sum, all.exponent);
    if (lane_id() == 0) shared_.reflection = h;
  }

  [[nodiscard]] __device__ TileWork<T> product_work(int j) const {
    const int slice = static_cast<int>(blockIdx.x) - panel_.tiling.tiles();
    if (slice >= 0) {
      const int top = slice * panel_.slice_rows;
      return {earlier_pairs(top, panel_.slice_rows, j, band_rows<T>), top, 0, nullptr,
              panel_.exchange->dots[slice]};
    }
    auto work = TileWork<T>::of(panel_.tiling, static_cast<int>(blockIdx.x),
                                {panel_.a.data, afresh(panel_.a.ld)}, true, panel_.exchange->slots());
    work.tile.first_col = j + 1 - work.left;
    return work;
  }

  /// The first phase. It ends on arriving at the second barrier.
  __device__ void multiply(int j, Squares<R> squares) {
    if (owns_rows()) {
      squares = squares.over_warp();
      if (lane_id() == 0) shared_.squares[warp_] = squares;
    }
    barrier_.arrive([&] {
      const auto all =
          (lane_id() < lane_rows<T> ? shared_.squares[lane_id()] : Squares<R>::none()).over_warp();
      if (lane_id() == 0) panel_.exchange->squares[blockIdx.x] = all;
    });

    const TileWork<T> work = product_work(j);
    const bool has_tile = work.row_sums != nullptr;
    TileProduct<T> product(work, j % 2 != 0);
    if (has_tile) product.start();
    barrier_.wait([&] { find_reflection(j); });
    if (!has_tile) product.start();
    const R form = sum_over_warp(product.finish(Reflector<T>{panel_, shared_.reflection, j}, shared_.rows));

    if (lane_id() == 0) shared_.forms[warp_] = form;
    barrier_.arrive([&] {
      const R all = sum_over_warp<tile_warps>(shared_.forms[lane_id() % tile_warps]);
      if (lane_id() == 0) panel_.exchange->forms[blockIdx.x] = has_tile ? all : 0;
    });
  }

  /// This warp's share of the slots of a row, or zeros if it is not `wanted`.
  __device__ void load_slots(int i, bool wanted, T (&parts)[warp_slots]) const {
#pragma unroll
    for (int k = 0; k < warp_slots; ++k) {
      const int slot = k * tile_warps + warp_;
      const T* const address = panel_.exchange->slots() + slot * panel_.tiling.pitch + i;
      parts[k] = wanted && slot < panel_.tiling.slots() ? load_shared_by_blocks(address) : T{};
    }
  }

  /// Leaves in shared memory the weights of the warp's columns, and its parts of v^H A v and of the first
  /// element of A v, both for the A that the earlier reflectors have updated.
  __device__ void gather_scalars(int j, int partner, T partner_head) const {
    const Exchange<T>& exchange = *panel_.exchange;
    const int slices = static_cast<int>(gridDim.x) - panel_.tiling.tiles();
    R form = threadIdx.x < gridDim.x ? __ldcg(&exchange.forms[threadIdx.x]) : 0;
    T head_parts[warp_slots];
    load_slots(j + 1, lane_id() == 0, head_parts);
    constexpr int groups = warp_size / patch_cols;
    T parts[most_slices / groups];
#pragma unroll
    for (int k = 0; k < most_slices / groups; ++k) {
      const int slice = groups * k + lane_id() / patch_cols;
      parts[k] =
          slice < slices && partner < 2 * j ? load_shared_by_blocks(&exchange.dots[slice][partner]) : T{};
    }
    const T dot = sum_over_groups<patch_cols>(total(parts));

    const R taken = math::real(math::conj(from_lane(dot, lane_id() ^ 1)) * dot);
    form = sum_over_warp(lane_id() < patch_cols ? form - taken : form);
    const T head = sum_over_warp<patch_cols>(
        minus_product(total(head_parts), from_lane(partner_head, lane_id() ^ 1), dot));
    if (lane_id() == 0) {
      shared_.forms[warp_] = form;
      shared_.heads[warp_] = head;
    }
    if (lane_id() < patch_cols) shared_.weights[warp_][lane_id()] = {dot, math::conj(partner_head)};
    __syncwarp();
  }

  /// Ends the step for row i, given its `x` in column j, its element `y` of A v, and its `next` x but for
  /// this reflector.
  __device__ Squares<R> finish_row(int i, int j, T x, T y, T next) const {
    const math::Reflection<T>& h = shared_.reflection;
    const R shift = math::squared_modulus(h.tau()) * total(shared_.forms) * R{-0.5};
    const T w_head = h.tau() * total(shared_.heads) + from_real<T>(shift);
    const T v = Reflector<T>{panel_, h, j}.decode(x, i);
    T w = i == j + 1 ? w_head : h.tau() * y + v * shift;
    if (i <= j) w = T{};

    panel_.vw(i, 2 * j) = v;
    panel_.vw(i, 2 * j + 1) = w;
    if (i > j) panel_.a(i, j) = i == j + 1 ? from_real<T>(h.beta()) : v;
    if (i == j + 1) {
      panel_.e[j] = h.beta();
      panel_.tau[j] = h.tau();
    }
    if (j + 1 == panel_.width) return Squares<R>::none();
    return take(i, j + 1, minus_product(next, v, math::conj(w_head)) + -w);
  }

  /// The second phase, for a row in each lane at a time. Returns this thread's part of the next norm.
  __device__ Squares<R> update(int j) {
    const Tile<T> own = earlier_pairs(own_top(), panel_.own_rows, j, warp_size);
    const int partner = (warp_ * patch_cols + lane_id() % patch_cols) ^ 1;
    const T partner_head = partner < 2 * j ? load_shared_by_blocks(&panel_.vw(j + 1, partner)) : T{};
    Patch<T, 1> patch;
    patch.load(own, 0, warp_);
    barrier_.wait([] {});

    T slots[warp_slots];
    const auto load_own_slots = [&](int top) {
      const int row = top + lane_id();
      load_slots(own_top() + row, row < own.rows && own_top() + row > j, slots);
    };
    load_own_slots(0);

    Squares<R> squares = Squares<R>::none();
    for (int band = 0; band < own.rows; band += band_rows<T>) {
      const int i = own_top() + band + static_cast<int>(threadIdx.x);
      const bool mine = owns_rows() && i - own_top() < own.rows;
      const T x = mine ? Reflector<T>{panel_, shared_.reflection, j}.load(i) : T{};
      const T old = mine && i > j ? load_shared_by_blocks(&panel_.a(i, j + 1)) : T{};
      if (band == 0) {
        gather_scalars(j, partner, partner_head);
      } else {
        __syncthreads();
      }

      for (int top = band; top < min(own.rows, band + band_rows<T>); top += warp_size) {
        T product = total(slots);
        T next{};
#pragma unroll
        for (int c = 0; c < patch_cols; ++c) {
          const Weights<T> weights = shared_.weights[warp_][c];
          product = minus_product(product, patch.at[0][c], weights.in_product);
          next = minus_product(next, patch.at[0][c], weights.in_next);
        }
        shared_.rows[0].of_warp[warp_][top - band + lane_id()] = product;
        shared_.rows[1].of_warp[warp_][top - band + lane_id()] = next;
        if (top + warp_size >= own.rows) break;
        patch.load(own, top / warp_size + 1, warp_);
        load_own_slots(top + warp_size);
      }
      __syncthreads();
      if (mine)
        squares = squares + finish_row(i, j, x, shared_.rows[0].total(), old + shared_.rows[1].total());
    }
    return squares;
  }

  const Panel<T>& panel_;
  Shared<T>& shared_;
  GridBarrier barrier_;
  int warp_ = uniform_warp();
};

template <class T>
__global__ void __launch_bounds__(tile_threads, 1)
    tridiagonal_panel_kernel(const __grid_constant__ Panel<T> panel) {
  Reducer<T>(panel, dynamic_shared<Shared<T>>()).run();
}

}  // namespace

template <Scalar T, Space S>
void TridiagonalPanel<T, S>::launch(const Launch& on) const {
  using N = Native<T>;
  const Index n = a.rows();
  const int blocks = on.hardware.multiprocessors;
  const auto room = static_cast<Index>((Launch::scratch_bytes - sizeof(Exchange<N>)) / sizeof(N));
  const auto tiling = Tiling::cut<N>(on.hardware, n, blocks - std::max(1, blocks / 16), room);
  const Index slice_rows =
      core::round_up(ceil_div(n, std::min(blocks - tiling.tiles(), most_slices)), warp_size);

  const Shape shape{.blocks = tiling.tiles() + block_count(n, slice_rows),
                    .threads = tile_threads,
                    .shared_bytes = sizeof(Shared<N>),
                    .cooperative = true};
  auto* const exchange = reinterpret_cast<Exchange<N>*>(on.scratch);
  check(cudaMemsetAsync(exchange, 0, sizeof exchange->arrivals, on.stream), "clear memory");
  cuda::launch(on, tridiagonal_panel_kernel<N>, shape,
               {native(a), native(vw), d.data(), e.data(), native(tau).data, static_cast<int>(d.rows()),
                static_cast<int>(tau.rows()), tiling, static_cast<int>(slice_rows),
                static_cast<int>(core::round_up(ceil_div(n, shape.blocks.x), warp_size)), exchange});
}

TANDEM_INSTANTIATE_LAUNCH(TridiagonalPanel)

}  // namespace tandem::gpu
