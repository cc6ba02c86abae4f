// Small square tiles, of which each of N neighbouring lanes keeps a row in registers. A warp has 32 / N such
// groups, and all its lanes make the same calls.
#pragma once

#include "gpublas/cuda/batch.cuh"

namespace tandem::gpu::cuda {

/// Calls launch(std::integral_constant<int, N>) with the least of the compiled sizes that holds that order.
template <class T, int N = 4, class Launcher>
void with_tile_size(Index order, Launcher launch) {
  if constexpr (N < batched::tile_size<T>) {
    if (order > N) return with_tile_size<T, 2 * N>(order, launch);
  }
  launch(std::integral_constant<int, N>{});
}

/// N elements in shared memory. With the padding, the lanes can each read another line without conflicts.
template <class T, int N>
struct Line {
  static constexpr int per_pack = Packed<T>::count;

  Packed<T> packs[(N / per_pack) | 1];

  __device__ T& operator[](int j) { return reinterpret_cast<T*>(packs)[j]; }

  /// Calls visit(j, element) for j = first, ..., end - 1.
  template <class Visit>
  __device__ void for_each(int first, int end, Visit visit) const {
#pragma unroll
    for (int p = 0; p < N / per_pack; ++p) {
      if (per_pack * (p + 1) <= first || per_pack * p >= end) continue;
      const Packed<T> pack = packs[p];
#pragma unroll
      for (int e = 0; e < per_pack; ++e) {
        if (const int j = per_pack * p + e; first <= j && j < end) visit(j, pack.elements[e]);
      }
    }
  }

  /// Takes x[first], ..., x[N - 1], and perhaps a few before them.
  __device__ void assign_from(int first, const T (&x)[N]) {
#pragma unroll
    for (int p = 0; p < N / per_pack; ++p) {
      if (per_pack * (p + 1) <= first) continue;
      Packed<T> pack;
#pragma unroll
      for (int e = 0; e < per_pack; ++e) pack.elements[e] = x[per_pack * p + e];
      packs[p] = pack;
    }
  }
};

/// A group's shared memory.
template <class T, int N>
struct Tile {
  Line<T, N> lines[N];
  Packed<T> padding;  ///< puts neighbouring groups in different banks

  /// Lane i's x[j] becomes lane j's x[i]. Overwrites the lines.
  __device__ void transpose(T (&x)[N]) {
    const int lane = lane_id() % N;
    __syncwarp();
#pragma unroll
    for (int j = 0; j < N; ++j) lines[j][lane] = x[j];
    __syncwarp();
    lines[lane].for_each(0, N, [&](int j, T element) { x[j] = element; });
    __syncwarp();
  }
};

/// For substitution: the lines are the columns of a triangle.
template <class T, int N>
struct TriangleTile {
  Tile<T, N> tile;
  math::Divisor<T> divisors[N];
};

/// The part of a matrix that a group reads or writes. Neighbouring lanes always take neighbouring addresses,
/// so a matrix that is stored by rows is transposed on the way.
template <class T, int N>
class TileAccess {
 public:
  using Value = std::remove_const_t<T>;

  /// The leading rows x cols of `a`, or only their lower triangle. `by_rows` is the same in all lanes.
  __device__ TileAccess(Strided<T> a, bool by_rows, int rows, int cols, bool lower) : by_rows_(by_rows) {
    const int lane = lane_id() % N;
    first_ = by_rows ? &a(0, lane) : &a(lane, 0);
    stride_ = by_rows ? a.row_stride : a.col_stride;
    const int begin = lower && by_rows ? lane : 0;
    const int end = by_rows ? rows : lower ? min(cols, lane + 1) : cols;
    const bool takes_part = lane < (by_rows ? cols : rows);
    inside_ = takes_part ? first_bits(end) & ~first_bits(begin) : 0;
  }

  /// Gives each lane its row, with zeros outside the part.
  __device__ void load(Value (&x)[N], Tile<Value, N>& tile) const {
    const T* next = first_;
#pragma unroll
    for (int j = 0; j < N; ++j, next += stride_) x[j] = has(j) ? *next : Value{};
    if (by_rows_) tile.transpose(x);
  }

  /// Makes line j of the tile the part's column j.
  __device__ void load_columns(Tile<Value, N>& tile) const {
    constexpr int at_once = N < 16 ? N : 16;
    const int lane = lane_id() % N;
    const int step = by_rows_ ? 1 : sizeof(Line<Value, N>) / sizeof(T);
    Value* const to = by_rows_ ? &tile.lines[lane][0] : &tile.lines[0][lane];
#pragma unroll 1
    for (int first = 0; first < N; first += at_once) {
      Value x[at_once];
      const T* next = first_ + first * stride_;
#pragma unroll
      for (int j = 0; j < at_once; ++j, next += stride_) x[j] = has(first + j) ? *next : Value{};
#pragma unroll
      for (int j = 0; j < at_once; ++j) {
        const int place = (first + j) * step;
        to[place] = x[j];
      }
    }
    __syncwarp();
  }

  __device__ void store(Value (&x)[N], Tile<Value, N>& tile) const {
    if (by_rows_) tile.transpose(x);
    const Index stride = afresh(stride_);
    T* next = first_;
#pragma unroll
    for (int j = 0; j < N; ++j, next += stride) {
      if (has(j)) *next = x[j];
    }
  }

 private:
  [[nodiscard]] __device__ bool has(int j) const { return has_bit(inside_, j); }

  bool by_rows_;
  T* first_;
  Index stride_;
  unsigned inside_;  ///< bit j: this lane's element j belongs to the part
};

template <class T>
TANDEM_SHARED bool stored_by_rows(Strided<T> a) {
  return a.row_stride != 1 && a.row_stride != -1;
}

}  // namespace tandem::gpu::cuda
