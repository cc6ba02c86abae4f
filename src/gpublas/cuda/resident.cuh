// For kernels that keep a matrix in registers: a block has a few whole columns, and a warp a run of their
// rows.
#pragma once

#include "gpublas/cuda/packet.cuh"
#include "gpublas/cuda/sums.cuh"

namespace tandem::gpu::cuda {

inline constexpr int resident_warps = 16;
inline constexpr int resident_threads = resident_warps * warp_size;

/// The tallest columns that one block keeps, and how many of them.
template <class T>
inline constexpr int resident_rows = sizeof(T) == 4 ? 2048 : (sizeof(T) == 8 ? 1536 : 1024);
template <class T>
inline constexpr int resident_cols = sizeof(T) == 4 ? 16 : (sizeof(T) == 8 ? 12 : 8);

/// By default a thread's elements take a little over half of its registers.
template <class T, int Rows = resident_rows<T> / resident_threads, int Cols = resident_cols<T>>
struct Resident {
  static constexpr int rows = Rows;
  static constexpr int cols = Cols;
  static constexpr int warp_rows = warp_size * rows;

  /// `sum_columns` takes a power of two.
  static constexpr int summed_cols = cols > 8 ? 16 : (cols > 4 ? 8 : 4);

  static int threads_for(Index height) { return static_cast<int>(ceil_div(height, warp_rows)) * warp_size; }

  /// For a square matrix whose blocks all run at once, and have its columns in their own order.
  static Shape side_by_side(Index order) {
    return {.blocks = block_count(order, cols), .threads = threads_for(order), .cooperative = true};
  }
  __device__ static int first_col() { return static_cast<int>(blockIdx.x) * cols; }
  __device__ static bool is_own(int col) { return first_col() <= col && col < first_col() + cols; }

  __device__ static int warps() { return static_cast<int>(blockDim.x) / warp_size; }
  __device__ static int row(int k) { return warp_id() * warp_rows + k * warp_size + lane_id(); }

  /// Whether there is such a warp, with rows from `top` on.
  __device__ static bool reaches(int warp, int top) { return top < (warp + 1) * warp_rows && warp < warps(); }

  /// Writes the elements of some vectors that match the block's columns to shared memory, side by side.
  template <class... Vectors>
  __device__ static void share_own(T (&own)[cols][sizeof...(Vectors)], const Vectors&... xs) {
#pragma unroll
    for (int k = 0; k < rows; ++k) {
      if (const int c = row(k) - first_col(); 0 <= c && c < cols) {
        int place = 0;
        ((own[c][place++] = xs[k]), ...);
      }
    }
  }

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

  /// Likewise into shared memory.
  __device__ static void put_products(const T (&a)[rows][cols], const T (&v)[rows], T (&of_warp)[cols]) {
    const T own = products(a, v);
    if (lane_id() < cols) of_warp[lane_id()] = own;
  }
};

template <class Worker, class Shared, class Arguments>
__global__ void __launch_bounds__(resident_threads, 1)
    resident_kernel(const __grid_constant__ Arguments arguments) {
  __shared__ Shared shared;
  Worker(arguments, shared).run();
}

/// The columns of packets for a reduction that sends some products and the next column in each step, with the
/// tag step + 1. Two sets take turns.
template <int Products>
struct StepPackets {
  static constexpr int columns = 2 * (Products + 1);

  __device__ static int products(int step) { return Products * (step % 2); }
  __device__ static int next_column(int step) { return 2 * Products + step % 2; }
};

/// What a reflector needs of a column from row `top` on, in shared memory. A barrier follows `put`.
template <class T, class Layout = Resident<T>>
struct SharedColumn {
  using Sum = Squares<math::RealOf<T>>;

  __device__ void put(int warp, int top, const T (&x)[Layout::rows]) {
#pragma unroll
    for (int k = 0; k < Layout::rows; ++k) {
      if (Layout::row(k) == top) alpha = x[k];
    }
    const Sum of_warp = Layout::squares_below(top, x);
    if (lane_id() == 0) by_warp[warp] = of_warp;
  }

  [[nodiscard]] __device__ Sum squares(int top) const {
    return (Layout::reaches(lane_id(), top) ? by_warp[lane_id()] : Sum::none()).over_warp();
  }

  Sum by_warp[resident_warps];
  T alpha;
};

/// Columns of packets, which one block sends and many receive. A warp's loads take whole sectors, for which
/// the two parts of the widest numbers lie apart.
template <class T, class Layout = Resident<T>>
class PacketColumns {
  static constexpr bool split = sizeof(T) > sizeof(double);
  using Part = std::conditional_t<split, double, T>;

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

  /// Sends column `index` of the matrix, if this block has it.
  __device__ void send_column(const T (&a)[Layout::rows][Layout::cols], int index, int col,
                              unsigned tag) const {
    const int own = index - Layout::first_col();
    if (own < 0 || own >= Layout::cols) return;
#pragma unroll
    for (int k = 0; k < Layout::rows; ++k) {
      T value = a[k][0];
#pragma unroll
      for (int c = 1; c < Layout::cols; ++c) value = choose(c == own, a[k][c], value);
      if (Layout::row(k) < height_) send(Layout::row(k), col, value, tag);
    }
  }

  /// One warp sends the block's products, summed over the warps that reach row `top`.
  __device__ void send_sums(const T (&by_warp)[resident_warps][Layout::cols], int top, int col,
                            unsigned tag) const {
    const int c = lane_id();
    if (c >= Layout::cols || Layout::first_col() + c >= height_) return;
    T parts[resident_warps];
#pragma unroll
    for (int warp = 0; warp < resident_warps; ++warp)
      parts[warp] = Layout::reaches(warp, top) ? by_warp[warp][c] : T{};
    send(Layout::first_col() + c, col, total(parts), tag);
  }

  /// Spins for the thread's rows from `top` on, in a column for each of `xs`. The other rows become zeros.
  template <class... Columns>
  __device__ void receive(int top, int first_col, unsigned tag, Columns&... xs) const {
    // A row without a packet reads the nearest, so that no branch keeps the loads apart.
    for (bool fresh = false; !fresh;) {
      fresh = true;
#pragma unroll
      for (int k = 0; k < Layout::rows; ++k) {
        int col = first_col;
        ((fresh &= try_receive(min(max(Layout::row(k), top), height_ - 1), col++, tag, xs[k])), ...);
      }
    }
#pragma unroll
    for (int k = 0; k < Layout::rows; ++k)
      ((xs[k] = choose(top <= Layout::row(k) && Layout::row(k) < height_, xs[k], T{})), ...);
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
