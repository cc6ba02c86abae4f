// Forward substitution by one warp, with the triangle in shared memory and a row for each lane.
#pragma once

#include "gpublas/cuda/kernels/common.cuh"

namespace tandem::gpu::cuda {

/// Any triangular solve, seen through strides as L X = B with L lower triangular.
template <class T>
struct LowerSystem {
  Strided<const T> l;
  Strided<T> x;
  Index order;
  Index sides;  ///< the columns of X
  bool conjugated;
  bool unit;

  __device__ T element(Index row, Index col) const { return conjugated ? math::conj(l(row, col)) : l(row, col); }
};

template <class T>
LowerSystem<Native<T>> as_lower_system(Side side, Triangular form, DeviceView<const T> a, DeviceView<T> b) {
  const bool left = side == Side::left;
  const Index n = a.rows();
  auto l = native(a).strided();
  auto x = native(b).strided();
  if ((form.op == Op::none) != left) l = l.transposed();
  if (!left) x = x.transposed();
  if (form.acts_as_lower() != left) {
    l = l.rows_reversed(n).cols_reversed(n);
    x = x.rows_reversed(n);
  }
  return {l, x, n, left ? b.cols() : b.rows(), form.op == Op::adjoint, form.diag == Diag::unit};
}

/// A diagonal block of L, of up to 32 `Tiles` rows.
template <class T, int Tiles>
class SharedTriangle {
 public:
  /// Loads `order` rows and columns from `first` on, and nothing outside the triangle. By all `Threads` threads
  /// of the block, which must then meet at a barrier.
  template <int Threads>
  __device__ void load(const LowerSystem<T>& system, Index first, int order) {
    constexpr int passes = warp_size * warp_size / Threads;
    const bool by_columns = system.l.row_stride == 1 || system.l.row_stride == -1;
#pragma unroll
    for (int pass = 0; pass < passes; ++pass) {
      const int across = pass * (Threads / warp_size) + warp_id();
      const int i = by_columns ? lane_id() : across;
      const int j = by_columns ? across : lane_id();
      T values[count];
#pragma unroll
      for (int p = 0; p < Tiles; ++p) {
#pragma unroll
        for (int q = 0; q <= p; ++q) {
          const int row = warp_size * p + i;
          const int col = warp_size * q + j;
          const bool stored = row < order && (col < row || (col == row && !system.unit));
          values[at(p, q)] = stored ? system.element(first + row, first + col) : from_real<T>(row == col ? 1 : 0);
        }
      }
#pragma unroll
      for (int tile = 0; tile < count; ++tile) tiles_[tile][j][i] = values[tile];
    }
  }

  /// Solves for `Sides` columns, of which each lane holds the rows lane, lane + 32, and so on.
  template <int Sides>
  __device__ void solve(T (&x)[Tiles][Sides], int order, bool unit) const {
    if (unit) {
      substitute<true>(x, order);
    } else {
      substitute<false>(x, order);
    }
  }

 private:
  static constexpr int count = Tiles * (Tiles + 1) / 2;
  static constexpr __device__ int at(int p, int q) { return p * (p + 1) / 2 + q; }

  template <bool Unit, int Sides>
  __device__ void substitute(T (&x)[Tiles][Sides], int order) const {
    const int lane = lane_id();
#pragma unroll
    for (int q = 0; q < Tiles; ++q) {
      const math::Divisor<T> diagonal(tiles_[at(q, q)][lane][lane]);
      const auto solved = [&](int c) { return Unit ? x[q][c] : diagonal.divide(x[q][c]); };
      const int steps = min(order - warp_size * q, warp_size);
#pragma unroll 4
      for (int j = 0; j < steps; ++j) {
        T l[Tiles];
#pragma unroll
        for (int p = q; p < Tiles; ++p) l[p] = tiles_[at(p, q)][j][lane];
#pragma unroll
        for (int c = 0; c < Sides; ++c) {
          const T known = from_lane(solved(c), j);
          // Not a product with zero for the finished rows, which an infinite `known` would turn to NaN.
          if (lane > j) x[q][c] = minus_product(x[q][c], l[q], known);
#pragma unroll
          for (int p = q + 1; p < Tiles; ++p) x[p][c] = minus_product(x[p][c], l[p], known);
        }
      }
#pragma unroll
      for (int c = 0; c < Sides; ++c) x[q][c] = solved(c);
    }
  }

  T tiles_[count][warp_size][warp_size + 1];  ///< each by columns
};

template <class Layout>
__device__ Layout& dynamic_shared() {
  extern __shared__ uint4 storage[];
  return *reinterpret_cast<Layout*>(storage);
}

}  // namespace tandem::gpu::cuda
