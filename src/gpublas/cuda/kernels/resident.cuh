// For kernels that keep a matrix in registers: a block has a few whole columns, and a warp a run of their
// rows.
#pragma once

#include "gpublas/cuda/kernels/packet.cuh"
#include "gpublas/cuda/kernels/sums.cuh"

namespace tandem::gpu::cuda {

inline constexpr int resident_warps = 16;
inline constexpr int resident_threads = resident_warps * warp_size;

/// A thread's elements take a little over half of its registers.
template <class T>
struct Resident {
  static constexpr int rows = resident_rows<T> / resident_threads;
  static constexpr int cols = sizeof(T) == 4 ? 16 : (sizeof(T) == 8 ? 12 : 8);
  static constexpr int warp_rows = warp_size * rows;

  /// `sum_columns` takes a power of two.
  static constexpr int summed_cols = cols > 8 ? 16 : 8;

  static int threads_for(Index height) { return static_cast<int>(ceil_div(height, warp_rows)) * warp_size; }

  __device__ static int warps() { return static_cast<int>(blockDim.x) / warp_size; }
  __device__ static int row(int k) { return warp_id() * warp_rows + k * warp_size + lane_id(); }

  /// The warp's part of the length of `x` below row `top`.
  __device__ static Squares<math::RealOf<T>> squares_below(int top, const T (&x)[rows]) {
    Squares<math::RealOf<T>> parts[rows];
#pragma unroll
    for (int k = 0; k < rows; ++k) parts[k] = Squares<math::RealOf<T>>::of(choose(row(k) > top, x[k], T{}));
    return total(parts).over_warp();
  }

  /// The v of reflector `j`, which has its 1 in row `top`.
  __device__ static void make_reflector(const math::Reflection<T>& h, int j, int top, const T (&x)[rows],
                                        T (&v)[rows]) {
#pragma unroll
    for (int k = 0; k < rows; ++k)
      v[k] = choose(row(k) > top, h.element(x[k], row(k), j), from_real<T>(row(k) == top ? 1 : 0));
  }

  /// Gives lane c the warp's part of A(:, c)^H v.
  __device__ static T products(const T (&a)[rows][cols], const T (&v)[rows]) {
    T sums[summed_cols] = {};
#pragma unroll
    for (int k = 0; k < rows; ++k) {
#pragma unroll
      for (int c = 0; c < cols; ++c) sums[c] = minus_product(sums[c], -math::conj(a[k][c]), v[k]);
    }
    return sum_columns(sums);
  }
};

/// Columns of packets, which one block sends and many receive. A warp's loads take whole sectors, for which
/// the two parts of the widest numbers lie apart.
template <class T>
class PacketColumns {
  static constexpr bool split = sizeof(T) > sizeof(double);
  using Part = std::conditional_t<split, double, T>;
  using Shape = Resident<T>;

 public:
  PacketColumns(std::byte* memory, Index height)
      : packets_(reinterpret_cast<Packet<Part>*>(memory)), height_(static_cast<int>(height)) {}

  [[nodiscard]] std::size_t bytes(Index cols) const {
    return sizeof(Packet<Part>) * (split ? 2 : 1) * height_ * cols;
  }

  __device__ void send(int row, int col, T value, unsigned tag) const {
    if constexpr (split) {
      at(row, 2 * col).send(value.re, tag);
      at(row, 2 * col + 1).send(value.im, tag);
    } else {
      at(row, col).send(value, tag);
    }
  }

  /// Spins for the thread's rows from `top` on. The others become zeros.
  __device__ void receive(int top, int col, unsigned tag, T (&x)[Shape::rows]) const {
    // A row without a packet reads the nearest, so that no branch keeps the loads apart.
    for (bool fresh = false; !fresh;) {
      fresh = true;
#pragma unroll
      for (int k = 0; k < Shape::rows; ++k)
        fresh &= try_receive(min(max(Shape::row(k), top), height_ - 1), col, tag, x[k]);
    }
#pragma unroll
    for (int k = 0; k < Shape::rows; ++k)
      x[k] = choose(top <= Shape::row(k) && Shape::row(k) < height_, x[k], T{});
  }

 private:
  [[nodiscard]] __device__ Packet<Part>& at(int row, int col) const { return packets_[row + col * height_]; }

  [[nodiscard]] __device__ bool try_receive(int row, int col, unsigned tag, T& value) const {
    if constexpr (split) {
      const bool has_real_part = at(row, 2 * col).try_receive(value.re, tag);
      return at(row, 2 * col + 1).try_receive(value.im, tag) && has_real_part;
    } else {
      return at(row, col).try_receive(value, tag);
    }
  }

  Packet<Part>* packets_;
  int height_;
};

}  // namespace tandem::gpu::cuda
