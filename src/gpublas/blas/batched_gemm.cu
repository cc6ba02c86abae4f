// The products of a batch.
//
// A block owns a square tile of one member's C, and each of its four warps keeps a quarter in registers. The
// operands pass through shared memory in slabs, with a barrier before and after each is used, while the next
// is on its way to registers. Double precision runs on the tensor cores, and single precision in fused
// multiply-adds. In a tiny product, a thread owns an element and shares nothing.
#include "gpublas/blas/batched.hpp"
#include "gpublas/cuda/batch.cuh"
#include "gpublas/cuda/tensor_core.cuh"

namespace tandem::gpu::batched {

using namespace cuda;

namespace {

constexpr int threads = 4 * warp_size;

/// op(A), or the transpose of op(B): a column for each term of the sums.
template <class T>
struct Factor {
  StridedBatch<const T> members;
  bool conjugated;

  [[nodiscard]] __device__ T as_used(T stored) const { return conjugated ? math::conj(stored) : stored; }
};

template <class T>
struct Products {
  Index rows;
  Index cols;
  Index depth;
  Index count;
  T alpha;
  Factor<T> a;
  Factor<T> b;
  T beta;
  MatrixBatch<T> c;
  bool lower_only;
  bool upper_only;
  LeftOut left_out;

  /// Whether the elements at that distance below the diagonal are wanted.
  template <class Integer>
  [[nodiscard]] __device__ bool wants(Integer below) const {
    return !(lower_only && below < 0) && !(upper_only && below > 0);
  }
  [[nodiscard]] __device__ bool reads_c() const { return !(beta == T{}); }
  [[nodiscard]] __device__ T result(T sum, T old) const { return minus_product(beta * old, -alpha, sum); }
};

template <class T>
constexpr bool on_tensor_cores = std::is_same_v<math::RealOf<T>, double>;

/// A few columns of `Size` rows of a factor. The padding, and for the tensor cores a skew, avoid bank
/// conflicts.
template <class T, int Size>
struct Slab {
  static constexpr int depth = sizeof(T) > sizeof(double) ? 8 : 16;
  static constexpr int pitch = Size + (sizeof(T) > sizeof(double) ? 2 : 4);

  alignas(16) T elements[depth * pitch];

  __device__ T& operator()(int i, int k) {
    return elements[k * pitch + (on_tensor_cores<T> ? k / 4 : 0) + i];
  }
};

/// A thread's share of each slab in turn. Neighbouring threads read neighbouring addresses.
template <class T, int Size>
class SlabLoader {
 public:
  __device__ SlabLoader(Strided<const T> factor, Index first_row, int rows)
      : down_(factor.row_stride == 1),
        row_(static_cast<int>(threadIdx.x) % Size),
        col_(static_cast<int>(threadIdx.x) / Size * share) {
    if (!down_) {
      row_ = static_cast<int>(threadIdx.x) / depth;
      col_ = static_cast<int>(threadIdx.x) % depth;
    }
    rows_left_ = rows - row_;
    next_ = &factor(first_row + row_, col_);
    stride_ = down_ ? factor.col_stride : row_step * factor.row_stride;
  }

  /// What lies outside the factor is zero.
  __device__ void fetch(Index cols_left) {
    const int cols = at_most(depth, cols_left) - col_;
    const int inside = cols <= 0 || rows_left_ <= 0 ? 0
                       : down_                      ? cols
                                                    : (rows_left_ + row_step - 1) / row_step;
    const T* from = next_;
#pragma unroll
    for (int e = 0; e < share; ++e, from += stride_) values_[e] = e < inside ? *from : T{};
    next_ += down_ ? depth * stride_ : depth;
  }

  __device__ void store(const Factor<T>& factor, Slab<T, Size>& slab) const {
    if (down_) {
#pragma unroll
      for (int e = 0; e < share; ++e) slab(row_, col_ + e) = factor.as_used(values_[e]);
    } else {
#pragma unroll
      for (int e = 0; e < share; ++e) slab(row_ + e * row_step, col_) = factor.as_used(values_[e]);
    }
  }

 private:
  static constexpr int depth = Slab<T, Size>::depth;
  static constexpr int share = Size * depth / threads;
  static constexpr int row_step = threads / depth;

  bool down_;  ///< the columns are contiguous, and otherwise the rows are
  int row_;
  int col_;
  int rows_left_;
  const T* next_;
  Index stride_;
  T values_[share];
};

/// A warp's quarter of the tile. Lane t of quad g has the rows g, g + 8, ... and the columns `first_col() +
/// col(c)`.
template <class T, int Size>
struct ScalarSums {
  static constexpr int rows = Size / 16;
  static constexpr int cols = Size / 8;

  T sums[rows][cols] = {};

  static __device__ int first_col() { return cols * quad_lane(); }
  static __device__ int col(int c) { return c; }
  __device__ T operator()(int r, int c) const { return sums[r][c]; }

  __device__ void add(Slab<T, Size>& a, int top, Slab<T, Size>& b, int left) {
#pragma unroll(math::is_real<T> ? 16 : 4)
    for (int k = 0; k < Slab<T, Size>::depth; ++k) {
      const auto across = reinterpret_cast<const Packed<T, cols>&>(b(left + first_col(), k));
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        const T down = a(top + quad_id() + 8 * r, k);
#pragma unroll
        for (int c = 0; c < cols; ++c) sums[r][c] = minus_product(sums[r][c], -down, across.elements[c]);
      }
    }
  }
};

/// The same on the tensor cores, with real and imaginary parts apart.
template <class T, int Size>
struct TensorSums {
  static constexpr int rows = Size / 16;
  static constexpr int cols = Size / 8;

  double sums[math::is_real<T> ? 1 : 2][rows][cols / 2][2] = {};

  static __device__ int first_col() { return 2 * quad_lane(); }
  static __device__ int col(int c) { return 8 * (c / 2) + c % 2; }
  __device__ T operator()(int r, int c) const {
    if constexpr (math::is_real<T>) {
      return sums[0][r][c / 2][c % 2];
    } else {
      return {sums[0][r][c / 2][c % 2], sums[1][r][c / 2][c % 2]};
    }
  }

  __device__ void add(Slab<T, Size>& a, int top, Slab<T, Size>& b, int left) {
#pragma unroll
    for (int first = 0; first < Slab<T, Size>::depth; first += 4) {
      T down[rows];
#pragma unroll
      for (int r = 0; r < rows; ++r) down[r] = (&a(top + quad_id() + 8 * r, first))[quad_lane() * a.pitch];
#pragma unroll
      for (int c = 0; c < cols / 2; ++c) {
        const T across = (&b(left + quad_id() + 8 * c, first))[quad_lane() * b.pitch];
#pragma unroll
        for (int r = 0; r < rows; r += 2) add_tiles(r, c, down[r], down[r + 1], across);
      }
    }
  }

  __device__ void add_tiles(int r, int c, T top, T bottom, T across) {
    if constexpr (math::is_real<T>) {
      multiply_tiles(sums[0][r][c], sums[0][r + 1][c], top, bottom, across);
    } else {
      multiply_tiles(sums[0][r][c], sums[0][r + 1][c], top.re, bottom.re, across.re);
      multiply_tiles(sums[1][r][c], sums[1][r + 1][c], top.re, bottom.re, across.im);
      multiply_tiles(sums[0][r][c], sums[0][r + 1][c], top.im, bottom.im, -across.im);
      multiply_tiles(sums[1][r][c], sums[1][r + 1][c], top.im, bottom.im, across.re);
    }
  }
};

/// The blocks that share a multiprocessor, as far as registers allow.
template <class T, int Size>
constexpr int resident_blocks = sizeof(T) == sizeof(float)    ? 256 / Size
                                : sizeof(T) == sizeof(double) ? 192 / Size
                                                              : 128 / Size;

template <class T, int Size>
__global__ void __launch_bounds__(threads, resident_blocks<T, Size>)
    batched_gemm_kernel(const Products<T> p, unsigned tiles_down, unsigned tiles_across) {
  using Sums = std::conditional_t<on_tensor_cores<T>, TensorSums<T, Size>, ScalarSums<T, Size>>;
  constexpr int half = Size / 2;
  auto& [a, b] = dynamic_shared<Slab<T, Size>[2]>();

  const Index member = blockIdx.x / tiles_down / tiles_across;
  const Index first_row = Index{blockIdx.x % tiles_down} * Size;
  const Index first_col = Index{blockIdx.x / tiles_down % tiles_across} * Size;
  if (!p.wants(first_row - first_col) || p.left_out(member)) return;
  const int rows = at_most(Size, p.rows - first_row);
  const int cols = at_most(Size, p.cols - first_col);
  const int top = warp_id() % 2 * half;
  const int left = warp_id() / 2 * half;
  const bool on_diagonal = first_row == first_col;
  const bool has_work = top < rows && left < cols && (!on_diagonal || p.wants(top - left));

  Sums sums;
  SlabLoader<T, Size> from_a(p.a.members[member], first_row, rows);
  SlabLoader<T, Size> from_b(p.b.members[member], first_col, cols);
  from_a.fetch(p.depth);
  from_b.fetch(p.depth);
#pragma unroll 1
  for (Index remaining = p.depth; remaining > 0;) {
    from_a.store(p.a, a);
    from_b.store(p.b, b);
    __syncthreads();
    remaining -= Slab<T, Size>::depth;
    if (remaining > 0) {
      from_a.fetch(remaining);
      from_b.fetch(remaining);
    }
    if (has_work) sums.add(a, top, b, left);
    __syncthreads();
  }
  if (!has_work) return;

  const int my_top = top + quad_id();
  const int my_left = left + Sums::first_col();
  unsigned wanted[Sums::rows];
#pragma unroll
  for (int r = 0; r < Sums::rows; ++r) {
    const int diagonal = my_top + 8 * r - my_left;
    wanted[r] = my_top + 8 * r < rows ? first_bits(cols - my_left) : 0;
    if (on_diagonal && p.lower_only) wanted[r] &= first_bits(diagonal + 1);
    if (on_diagonal && p.upper_only) wanted[r] &= ~first_bits(diagonal);
  }

  // Several loads are in flight before the first store.
  constexpr int at_once = sizeof(T) > sizeof(double) ? 2 : 4;
  const Matrix<T> mine = p.c[member].from(first_row + my_top, first_col + my_left);
#pragma unroll
  for (int first = 0; first < Sums::cols; first += at_once) {
    const auto for_each_wanted = [&](auto visit) {
#pragma unroll
      for (int c = 0; c < at_once; ++c) {
        T* const column = &mine(0, Sums::col(first + c));
#pragma unroll
        for (int r = 0; r < Sums::rows; ++r) {
          if (has_bit(wanted[r], Sums::col(first + c))) visit(r, c, column[Index{8} * r]);
        }
      }
    };
    T results[at_once][Sums::rows] = {};
    if (p.reads_c()) for_each_wanted([&](int r, int c, T old) { results[c][r] = old; });
#pragma unroll
    for (int e = 0; e < at_once * Sums::rows; ++e) {
      T& result = results[e / Sums::rows][e % Sums::rows];
      result = p.result(sums(e % Sums::rows, first + e / Sums::rows), result);
    }
    for_each_wanted([&](int r, int c, T& element) { element = results[c][r]; });
  }
}

template <class T>
__global__ void __launch_bounds__(threads) batched_tiny_gemm_kernel(const Products<T> p) {
  const Index element = Index{blockIdx.x} * threads + threadIdx.x;
  const Index i = element % p.rows;
  const Index j = element / p.rows % p.cols;
  const Index member = element / p.rows / p.cols;
  if (member >= p.count || !p.wants(i - j) || p.left_out(member)) return;

  const Strided<const T> a = p.a.members[member];
  const Strided<const T> b = p.b.members[member];
  const T old = p.reads_c() ? p.c[member](i, j) : T{};
  T sum{};
#pragma unroll 8
  for (int k = 0; k < static_cast<int>(p.depth); ++k)
    sum = minus_product(sum, -p.a.as_used(a(i, k)), p.b.as_used(b(j, k)));
  p.c[member](i, j) = p.result(sum, old);
}

template <int Size, class T>
void launch_tiles(const Launch& on, const Products<T>& p) {
  const unsigned down = block_count(p.rows, Size);
  const unsigned across = block_count(p.cols, Size);
  cuda::launch(on, batched_gemm_kernel<T, Size>,
               {block_count(p.count * down * across, 1), threads, sizeof(Slab<T, Size>[2])}, p, down, across);
}

}  // namespace

template <Scalar T>
void Gemm<T>::launch(const Launch& on) const {
  using N = Native<T>;
  const auto factor = [](BatchView<const T> x, bool transposed, Op op) {
    const auto stored = native(x).strided();
    return Factor<N>{transposed ? stored.transposed() : stored, op == Op::adjoint};
  };
  const Index m = c.rows();
  const Index n = c.cols();
  const Products<N> p{m,
                      n,
                      depth,
                      c.count,
                      native_scalar(alpha),
                      factor(a, op_a != Op::none, op_a),
                      factor(b, op_b == Op::none, op_b),
                      native_scalar(beta),
                      native(c),
                      part == Uplo::lower,
                      part == Uplo::upper,
                      native(unless)};

  const bool tiny = m * n <= 144 || (n <= 2 && op_a == Op::none);
  const auto covered = [&](Index size) { return core::round_up(m, size) * core::round_up(n, size); };
  if (tiny && depth <= 64) {
    cuda::launch(on, batched_tiny_gemm_kernel<N>, {block_count(m * n * c.count, threads), threads}, p);
  } else if (depth > 32 && 3 * covered(64) <= 4 * covered(32)) {
    launch_tiles<64>(on, p);
  } else {
    launch_tiles<32>(on, p);
  }
}

TANDEM_INSTANTIATE_LAUNCH(Gemm)

}  // namespace tandem::gpu::batched
