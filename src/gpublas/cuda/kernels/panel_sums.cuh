// The products with a panel's own vectors, for the Hessenberg and the bidiagonal kernel.
//
// A block takes the elements of those vectors in runs. A warp owns four vectors, and a lane every
// thirty-second element of the run. Combinations of the vectors meet in shared memory. Their products with a
// new vector x stay within the warp, which posts them for the same warp of all other blocks.
//
// The length of x is not known at that time. So it counts as x / 2^e, where e is the largest exponent so far,
// and no sum leaves the range or loses digits to it, whatever the scales of x and of the matrix.
#pragma once

#include "gpublas/cuda/kernels/grid_barrier.cuh"
#include "gpublas/cuda/kernels/sums.cuh"
#include "gpublas/cuda/reduction_kernels.hpp"

namespace tandem::gpu::cuda {

inline constexpr int panel_warps = 16;
inline constexpr int panel_threads = panel_warps * warp_size;
inline constexpr int warp_vectors = 4;
inline constexpr int panel_vectors = panel_warps * warp_vectors;

template <class T>
inline constexpr int piece_length = piece_bytes / sizeof(T);
template <class T>
inline constexpr int run_length = piece_length<T> * warp_size;

/// A thread's few elements of one vector.
template <class T>
struct alignas(piece_bytes) Piece {
  T at[piece_length<T>];

  /// Element r is `element(r)`.
  template <class Element>
  __device__ static Piece of(Element element) {
    Piece piece;
#pragma unroll
    for (int r = 0; r < piece_length<T>; ++r) piece.at[r] = element(r);
    return piece;
  }

  /// A lane's part of a run, whose element i is `element(i)`.
  template <class Element>
  __device__ static Piece of_run(Element element) {
    return of([&](int r) { return element(r * warp_size + lane_id()); });
  }

  /// Calls use(i, element i of the run) for a lane's part.
  template <class Use>
  __device__ void for_run(Use use) const {
#pragma unroll
    for (int r = 0; r < piece_length<T>; ++r) use(r * warp_size + lane_id(), at[r]);
  }

  __device__ void add(const Piece& x, T factor) {
#pragma unroll
    for (int r = 0; r < piece_length<T>; ++r) at[r] = minus_product(at[r], -x.at[r], factor);
  }

  __device__ Piece operator*(math::RealOf<T> factor) const {
    return of([&](int r) { return at[r] * factor; });
  }
};

/// One number for each of a warp's vectors.
template <class T>
struct Weights {
  T at[warp_vectors];

  /// `weight(q)` for the panel's first `count` vectors, and 0 for the others.
  template <class Weight>
  __device__ static Weights of(int count, Weight weight) {
    Weights weights;
#pragma unroll
    for (int k = 0; k < warp_vectors; ++k) {
      const int q = warp_id() * warp_vectors + k;
      weights.at[k] = q < count ? weight(q) : T{};
    }
    return weights;
  }

  template <class Function>
  [[nodiscard]] __device__ Weights mapped(Function function) const {
    Weights weights;
#pragma unroll
    for (int k = 0; k < warp_vectors; ++k) weights.at[k] = function(at[k], k);
    return weights;
  }
};

/// A warp's vectors within a run.
template <class T>
struct Bundle {
  Piece<T> vectors[warp_vectors];

  __device__ static bool has(int q) { return q / warp_vectors == warp_id(); }

  /// Loads the elements `wanted` of the panel's first `count` vectors from address(i, q). The others are 0.
  template <class Address>
  __device__ void load(int first, int end, int count, Address address) {
#pragma unroll
    for (int k = 0; k < warp_vectors; ++k) {
      const int q = warp_id() * warp_vectors + k;
      vectors[k] = Piece<T>::of_run([&](int i) {
        return q < count && first <= i && i < end ? load_shared_by_blocks(address(i, q)) : T{};
      });
    }
  }

  /// Makes `x` the panel's vector q.
  __device__ void put(int q, const Piece<T>& x) {
#pragma unroll
    for (int k = 0; k < warp_vectors; ++k) {
      const bool here = warp_id() * warp_vectors + k == q;
      vectors[k] = Piece<T>::of([&](int r) { return choose(here, x.at[r], vectors[k].at[r]); });
    }
  }

  [[nodiscard]] __device__ Piece<T> subtracted_from(Piece<T> x, const Weights<T>& weights) const {
#pragma unroll
    for (int k = 0; k < warp_vectors; ++k) x.add(vectors[k], -weights.at[k]);
    return x;
  }
};

/// Where the warps' parts of a run meet, in shared memory.
template <class T>
struct RunSums {
  T of_warp[panel_warps][run_length<T>];

  __device__ void put(const Piece<T>& part) {
    part.for_run([&](int i, T x) { of_warp[warp_id()][i] = x; });
  }

  [[nodiscard]] __device__ T operator[](int i) const { return sum_of_warps(&of_warp[0][i], run_length<T>); }

  __device__ static T sum_of_warps(const T* first, int stride) {
    T parts[panel_warps];
#pragma unroll
    for (int warp = 0; warp < panel_warps; ++warp) parts[warp] = first[warp * stride];
    return total(parts);
  }
};

/// Divides by 2^exponent, and by so much more that a vector whose largest exponent that is gets a length of 2
/// at most. Products with it then overflow no sooner than those with a reflector.
template <class T>
struct Scale {
  using R = math::RealOf<T>;

  int exponent;
  int headroom;

  [[nodiscard]] __device__ T down(T x) const {
    return x * math::power_of_two<R>(-exponent) * math::power_of_two<R>(-headroom);
  }
  [[nodiscard]] __device__ T up(T x) const {
    return x * math::power_of_two<R>(headroom) * math::power_of_two<R>(exponent);
  }

  /// Makes room for the warp's elements with that exponent. Returns the factor for what has been summed.
  __device__ R widen(int own) {
    const int old = exponent;
    exponent = max(old, __reduce_max_sync(all_lanes, own));
    return math::power_of_two<R>(old - exponent);
  }
};

/// A reflector for [alpha; x], and its products with vectors b = [top; tail].
template <class T>
struct ScaledReflection {
  math::Reflection<T> h;
  Scale<T> scale;

  /// conj(tau) v^H b, given down(x)^H tail.
  [[nodiscard]] __device__ T from_left(T top, T dot) const {
    return h.weight(top, dot, scale.exponent + scale.headroom);
  }

  /// tau b^T v, given tail^T down(x).
  [[nodiscard]] __device__ T from_right(T top, T sum) const {
    return math::conj(from_left(math::conj(top), math::conj(sum)));
  }
};

/// Where the blocks post their tallies, in global memory.
template <class T>
struct Board {
  Squares<math::RealOf<T>> squares[most_blocks];
  T dots[panel_vectors][most_blocks];
};

/// A warp's sums over some runs of x: its squares, and down(x)^H times each of the warp's vectors.
template <class T>
class Tally {
  using R = math::RealOf<T>;

 public:
  __device__ explicit Tally(int headroom) : scale_{math::least_exponent<R>, headroom} {}

  __device__ void add(const Piece<T>& x, const Bundle<T>& bundle) {
    int own = math::least_exponent<R>;
    x.for_run([&](int, T each) { own = max(own, math::exponent(each)); });
    const R factor = scale_.widen(own);
    squares_ *= factor * factor;
    dots_ = dots_.mapped([&](T dot, int) { return dot * factor; });
#pragma unroll
    for (int r = 0; r < piece_length<T>; ++r) {
      squares_ += math::squared_modulus(x.at[r] * math::power_of_two<R>(-scale_.exponent));
      const T y = -math::conj(scale_.down(x.at[r]));
      dots_ = dots_.mapped([&](T dot, int k) { return minus_product(dot, y, bundle.vectors[k].at[r]); });
    }
  }

  /// For the panel's first `count` vectors.
  __device__ void post(Board<T>& board, int place, int count) const {
    const int first = uniform_warp() * warp_vectors;
    if (first < count) {
      const T dot = sum_columns(dots_.at);
      if (lane_id() < warp_vectors) board.dots[first + lane_id()][place] = dot;
    }
    if (first + warp_vectors == panel_vectors) {
      const R squares = sum_over_warp(squares_);
      if (lane_id() == 0) board.squares[place] = {squares, scale_.exponent};
    }
  }

 private:
  Scale<T> scale_;
  R squares_ = 0;
  Weights<T> dots_{};
};

/// The sums of the tallies in the first `places` of a board, as one warp finds them.
template <class T>
class Totals {
  using R = math::RealOf<T>;
  static constexpr int lane_places = most_blocks / warp_size;

 public:
  __device__ Totals(const Board<T>& board, int places, int count, int headroom)
      : scale{math::least_exponent<R>, headroom} {
    const int first = uniform_warp() * warp_vectors;
    Squares<R> squares[lane_places];
    Weights<T> parts[lane_places];
    int own = math::least_exponent<R>;
#pragma unroll
    for (int k = 0; k < lane_places; ++k) {
      const int place = k * warp_size + lane_id();
      squares[k] = place < places ? Squares<R>::load(board.squares[place]) : Squares<R>::none();
      parts[k] = Weights<T>::of(place < places ? count : 0,
                                [&](int q) { return load_shared_by_blocks(&board.dots[q][place]); });
      own = max(own, squares[k].exponent);
    }
    scale.widen(own);
#pragma unroll
    for (int k = 0; k < lane_places; ++k) {
      factors_[k] = math::power_of_two<R>(squares[k].exponent - scale.exponent);
      squares_ += squares[k].under(scale.exponent);
      dots = dots.mapped([&](T dot, int q) { return dot + parts[k].at[q] * factors_[k]; });
    }
    if (first >= count) return;
    const T dot = sum_columns(dots.at);
    dots = dots.mapped([&](T, int q) { return from_lane(dot, q); });
  }

  /// All lanes take part.
  [[nodiscard]] __device__ ScaledReflection<T> reflection(T alpha) const {
    return {{alpha, sum_over_warp(squares_), scale.exponent}, scale};
  }

  /// What brings a sum from the scale of that place to the common one. The place / 32 is a constant.
  [[nodiscard]] __device__ R factor(int group, int lane) const { return from_lane(factors_[group], lane); }

  Scale<T> scale;
  Weights<T> dots{};

 private:
  R squares_ = 0;
  R factors_[lane_places];
};

}  // namespace tandem::gpu::cuda
