// A Hermitian matrix times a vector, in one pass over one triangle.
//
// The triangle is cut into about as many square tiles as there are multiprocessors, and a block owns one.
// Each element serves two sums, along its row and down its column. A tile leaves both in slots of its own,
// which others add in a fixed order.
//
// The block goes through its tile in bands of rows. A warp owns every eighth group of up to 16 columns, and a
// lane every thirty-second row. The warp has one such patch in registers, and asks for the next before it
// reduces. The sums down a column stay with one lane from band to band. The sums along a row meet in shared
// memory, at one barrier for each band: two buffers are enough, since a warp writes for band b + 2 only after
// the barrier of b + 1, which all reach after reading b.
#pragma once

#include <cstdint>

#include "gpublas/cuda/cache_share.cuh"
#include "gpublas/cuda/sums.cuh"

namespace tandem::gpu::cuda {

inline constexpr int tile_warps = 8;
inline constexpr int tile_threads = tile_warps * warp_size;
inline constexpr int patch_cols = 16;

/// The rows of a patch that one lane holds.
template <class T>
inline constexpr int lane_rows = 32 / sizeof(T);
template <class T>
inline constexpr int band_rows = lane_rows<T> * warp_size;

/// Which elements of a tile count. A tile on the diagonal has one side of it.
enum class Part : std::uint8_t { all, below, above };

/// How much of a patch is used. A tile is cut evenly, since a thin rest would take as long as a full patch.
struct Stride {
  int rows;
  int cols;
};

template <class T>
struct Tile {
  Matrix<const T> a;  ///< from the tile's corner
  int rows;
  int cols;
  Stride stride;
  CacheShare cache;
  Part part = Part::all;
  int first_col = 0;  ///< those before it count as zeros

  /// The tile's row for row k of a band, or -1. The band may be just outside the tile.
  [[nodiscard]] __device__ int row(int band, int k) const {
    const int i = band * stride.rows + k;
    return k < stride.rows && 0 <= i && i < rows ? i : -1;
  }

  /// Likewise for a column that counts.
  [[nodiscard]] __device__ int col(int group, int k) const {
    const int j = group * stride.cols + k;
    return k < stride.cols && first_col <= j && j < cols ? j : -1;
  }
};

/// A triangle's tiles. Every row of the product is the sum of `slots()` numbers.
struct Tiling {
  static constexpr int most_slots = 16;

  /// The tile in block row `low` and block column `high` of the lower triangle, or its image in the upper
  /// one.
  struct Place {
    int low;
    int high;
  };

  /// For at most `blocks` tiles, whose sums fit into `room` elements.
  template <class T>
  static Tiling cut(const Hardware& hardware, Index order, int blocks, Index room) {
    constexpr Index least_side = 32;
    constexpr Index alignment = 16;
    Index most = std::min<Index>(most_slots, room / core::round_up(order, alignment)) - 1;
    core::require(most > 0, "the matrix is too large for the scratch memory");
    while (most * (most + 1) / 2 > blocks) --most;
    const Index side = std::max(least_side, core::round_up(ceil_div(order, most), alignment));
    const auto even = [side](Index longest) { return ceil_div(side, ceil_div(side, longest)); };
    const Stride stride{static_cast<int>(core::round_up(even(band_rows<T>), alignment)),
                        static_cast<int>(ceil_div(even(Index{tile_warps} * patch_cols), tile_warps))};
    return {static_cast<int>(order),
            static_cast<int>(side),
            static_cast<int>(ceil_div(order, side)),
            stride,
            CacheShare::of(hardware, order * order * static_cast<Index>(sizeof(T)) / 2),
            core::round_up(order, alignment)};
  }

  [[nodiscard]] TANDEM_SHARED int tiles() const { return count * (count + 1) / 2; }
  [[nodiscard]] TANDEM_SHARED int slots() const { return count + 1; }
  [[nodiscard]] __device__ int extent(int k) const { return min(side, order - k * side); }

  [[nodiscard]] __device__ Place place(int tile) const {
    if (const int diagonal = tile - (tiles() - count); diagonal >= 0) return {diagonal, diagonal};
    int low = 1;
    for (; tile >= low; ++low) tile -= low;
    return {low, tile};
  }

  int order;
  int side;
  int count;  ///< along each edge
  Stride stride;
  float cached;  ///< the share of the triangle that the L2 cache can keep for the next product
  Index pitch;   ///< from one slot to the next
};

/// A tile with where it lies, and where its sums go.
template <class T>
struct TileWork {
  Tile<T> tile;
  int top;
  int left;
  T* row_sums;  ///< from the tile's first row; null if they are not wanted
  T* col_sums;

  /// The slots of a block row are its tiles left of the diagonal, both sides of it, and the tiles below.
  __device__ static TileWork of(const Tiling& tiling, int index, Matrix<const T> a, bool lower, T* sums) {
    const auto [low, high] = tiling.place(index);
    T* const low_sums = sums + high * tiling.pitch + Index{low} * tiling.side;
    T* const high_sums = sums + (low + 1) * tiling.pitch + Index{high} * tiling.side;
    const int i = lower ? low : high;
    const int j = lower ? high : low;
    const int top = i * tiling.side;
    const int left = j * tiling.side;
    const Part on_diagonal = lower ? Part::below : Part::above;
    return {{{&a(top, left), a.ld},
             tiling.extent(i),
             tiling.extent(j),
             tiling.stride,
             CacheShare(tiling.cached),
             i == j ? on_diagonal : Part::all},
            top,
            left,
            lower ? low_sums : high_sums,
            lower ? high_sums : low_sums};
  }
};

/// What one lane holds of a band and a group of columns, with zeros for all that does not count.
template <class T, int Rows = lane_rows<T>>
struct Patch {
  T at[Rows][patch_cols];

  __device__ void load(const Tile<T>& tile, int band, int group) {
    const int left = group * tile.stride.cols;
    const auto from = [&](int col) { return ~0U << min(max(col - left, 0), tile.stride.cols); };
    unsigned counted[Rows];  // a bit for each column
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const int row = tile.row(band, r * warp_size + lane_id());
      const int begin = max(tile.first_col, tile.part == Part::above ? row + 1 : 0);
      const int end = tile.part == Part::below ? row : tile.cols;
      counted[r] = row >= 0 ? from(begin) & ~from(end) : 0;
    }
    const T* column = &tile.a(band * tile.stride.rows + lane_id(), left);
#pragma unroll
    for (int c = 0; c < patch_cols; ++c, column += afresh(tile.a.ld)) {
#pragma unroll
      for (int r = 0; r < Rows; ++r)
        at[r][c] = (counted[r] >> c & 1U) != 0 ? tile.cache.load(column + r * warp_size) : T{};
    }
  }
};

/// Where the warps' sums along the rows of a band meet.
template <class T>
struct RowSums {
  T of_warp[tile_warps][band_rows<T>];

  __device__ void put(const T (&sums)[lane_rows<T>]) {
#pragma unroll
    for (int r = 0; r < lane_rows<T>; ++r) of_warp[warp_id()][r * warp_size + lane_id()] = sums[r];
  }

  /// For the row with this thread's number.
  [[nodiscard]] __device__ T total() const {
    T sums[tile_warps];
#pragma unroll
    for (int warp = 0; warp < tile_warps; ++warp) sums[warp] = of_warp[warp][threadIdx.x];
    return cuda::total(sums);
  }
};

/// The two products of one tile. All threads of the block take part.
template <class T>
class TileProduct {
 public:
  /// Going `backward` after going forward starts on what the L2 cache still has.
  __device__ TileProduct(const TileWork<T>& work, bool backward)
      : work_(work),
        bands_((work.tile.rows + work.tile.stride.rows - 1) / work.tile.stride.rows),
        first_band_(backward ? bands_ - 1 : 0),
        step_(backward ? -1 : 1) {}

  /// Asks for the first elements, for which the vector is not needed.
  __device__ void start() { patch_.load(work_.tile, first_band_, warp_); }

  /// Element i of the vector is `x.decode(x.load(i), i)`. Returns this thread's part of x^H A x, in which the
  /// tile counts with its image.
  template <class Vector>
  __device__ math::RealOf<T> finish(const Vector& x, RowSums<T> (&shared)[2]) {
    const Tile<T>& tile = work_.tile;
    const auto exists = [&](int group) { return group * tile.stride.cols < tile.cols; };
    math::RealOf<T> form = 0;
    Column column = load_column(x, warp_, true);

    for (int done = 0, band = first_band_; done < bands_; ++done, band += step_) {
      T x_rows[lane_rows<T>];
      T row_sums[lane_rows<T>] = {};
      load_rows(x, band, x_rows);

      for (int group = warp_; exists(group); group += tile_warps) {
        const int col = tile.col(group, lane_id());
        const T x_col = x.decode(column.x, work_.left + col);
        const T so_far = done == 0 ? x_col * math::real(column.sum) : column.sum;
        T col_sums[patch_cols];
        multiply(x_rows, x_col, row_sums, col_sums);

        const bool wraps = !exists(group + tile_warps);
        const int next = wraps ? warp_ : group + tile_warps;
        patch_.load(tile, wraps ? band + step_ : band, next);

        const T sum = sum_columns(col_sums);
        if (col >= 0) {
          work_.col_sums[col] = so_far + sum;
          form += math::real(math::conj(x_col) * (done == 0 ? so_far + sum + sum : sum + sum));
        }
        column = load_column(x, next, done == 0 && !wraps);
      }

      if (work_.row_sums == nullptr) continue;
      shared[done % 2].put(row_sums);
      __syncthreads();
      if (const int row = tile.row(band, static_cast<int>(threadIdx.x)); row >= 0)
        work_.row_sums[row] = shared[done % 2].total();
    }
    return form;
  }

 private:
  /// What the first lanes of a warp need of their columns.
  struct Column {
    T x;
    T sum;  ///< over the earlier bands; before the first, the element on the diagonal if the tile has it
  };

  template <class Vector>
  [[nodiscard]] __device__ Column load_column(const Vector& x, int group, bool first_band) const {
    const int col = work_.tile.col(group, lane_id());
    if (col < 0) return {};
    const T* const sum = first_band ? &work_.tile.a(col, col) : &work_.col_sums[col];
    const bool none = first_band && work_.tile.part == Part::all;
    return {x.load(work_.left + col), none ? T{} : load_shared_by_blocks(sum)};
  }

  template <class Vector>
  __device__ void load_rows(const Vector& x, int band, T (&x_rows)[lane_rows<T>]) const {
    const auto row = [&](int r) { return work_.tile.row(band, r * warp_size + lane_id()); };
#pragma unroll
    for (int r = 0; r < lane_rows<T>; ++r) x_rows[r] = row(r) < 0 ? T{} : x.load(work_.top + row(r));
#pragma unroll
    for (int r = 0; r < lane_rows<T>; ++r) x_rows[r] = x.decode(x_rows[r], work_.top + row(r));
  }

  __device__ void multiply(const T (&x_rows)[lane_rows<T>], T x_col, T (&row_sums)[lane_rows<T>],
                           T (&col_sums)[patch_cols]) const {
#pragma unroll
    for (int c = 0; c < patch_cols; ++c) {
      const T factor = from_lane(x_col, c);
      col_sums[c] = T{};
#pragma unroll
      for (int r = 0; r < lane_rows<T>; ++r) {
        row_sums[r] = minus_product(row_sums[r], -patch_.at[r][c], factor);
        col_sums[c] = minus_product(col_sums[c], -math::conj(patch_.at[r][c]), x_rows[r]);
      }
    }
  }

  const TileWork<T>& work_;
  int warp_ = uniform_warp();
  int bands_;
  int first_band_;
  int step_;
  Patch<T> patch_;
};

}  // namespace tandem::gpu::cuda
