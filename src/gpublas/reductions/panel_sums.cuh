// The products with a panel's own vectors, for the Hessenberg and the bidiagonal kernel.
//
// A block takes the elements of those vectors in runs. A warp owns eight vectors, and a lane every
// thirty-second element of the run. Combinations of the vectors meet in shared memory. Their products with a
// new vector x stay within the warp, which posts them for the same warp of all other blocks.
//
// The length of x is not known at that time. So it counts as x / 2^e, where e is the largest exponent so far,
// and no sum leaves the range or loses digits to it, whatever the scales of x and of the matrix.
#pragma once

#include "gpublas/cuda/grid_barrier.cuh"
#include "gpublas/cuda/sums.cuh"
#include "gpublas/reductions/reductions.hpp"

namespace tandem::gpu::cuda {

inline constexpr int panel_warps = 8;
inline constexpr int panel_threads = panel_warps * warp_size;
inline constexpr int panel_vectors = 64;
inline constexpr int warp_vectors = panel_vectors / panel_warps;

template <class T>
inline constexpr int fragment_length = fragment_bytes / sizeof(T);
template <class T>
inline constexpr int run_length = fragment_length<T> * warp_size;

/// The same address, computed here and now. Loads near it that depend on a condition then take one
/// instruction each, where the compiler would branch around a calculation for every one.
template <class T>
__device__ T* settled(T* address) {
  asm volatile("" : "+l"(address));
  return address;
}

/// A thread's few elements of one vector.
template <class T>
struct alignas(fragment_bytes) Fragment {
  T at[fragment_length<T>];

  /// Element r is `element(r)`.
  template <class Element>
  __device__ static Fragment of(Element element) {
    Fragment fragment;
#pragma unroll
    for (int r = 0; r < fragment_length<T>; ++r) fragment.at[r] = element(r);
    return fragment;
  }

  /// A lane's part of a run, whose element i is `element(i)`.
  template <class Element>
  __device__ static Fragment of_run(Element element) {
    return of([&](int r) { return element(r * warp_size + lane_id()); });
  }

  /// Like `load_shared_by_blocks`, in one instruction.
  __device__ static Fragment load(const Fragment* from) {
    const uint4 bits = __ldcg(reinterpret_cast<const uint4*>(from));
    Fragment fragment;
    memcpy(&fragment, &bits, sizeof fragment);
    return fragment;
  }

  /// Likewise to global memory.
  __device__ void store(Fragment* to) const {
    uint4 bits;
    memcpy(&bits, this, sizeof bits);
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(bits.x), "r"(bits.y), "r"(bits.z),
                 "r"(bits.w)
                 : "memory");
  }

  /// The elements `begin`, ..., `end` - 1 of the run that starts at `first`, with zeros for the others.
  __device__ static Fragment load_run(const T* first, int begin, int end) {
    const T* const own = settled(first + lane_id());
    return of([&](int r) {
      const int i = r * warp_size + lane_id();
      return begin <= i && i < end ? load_shared_by_blocks(own + r * warp_size) : T{};
    });
  }

  /// Calls use(i, element i of the run) for a lane's part.
  template <class Use>
  __device__ void for_run(Use use) const {
#pragma unroll
    for (int r = 0; r < fragment_length<T>; ++r) use(r * warp_size + lane_id(), at[r]);
  }

  [[nodiscard]] __device__ Fragment conj() const {
    return of([&](int r) { return math::conj(at[r]); });
  }

  __device__ void add(const Fragment& x, T factor) {
#pragma unroll
    for (int r = 0; r < fragment_length<T>; ++r) at[r] = minus_product(at[r], -x.at[r], factor);
  }

  __device__ Fragment operator*(math::RealOf<T> factor) const {
    return of([&](int r) { return at[r] * factor; });
  }
};

/// One number for each of a warp's vectors.
template <class T>
struct Dots {
  T at[warp_vectors];

  template <class Function>
  [[nodiscard]] __device__ Dots mapped(Function function) const {
    Dots dots;
#pragma unroll
    for (int k = 0; k < warp_vectors; ++k) dots.at[k] = function(at[k], k);
    return dots;
  }
};

/// The weight that this lane has, for the vector with its number within the warp: first[q * stride] for the
/// panel's first `count` vectors q, and 0 for the others.
template <class T>
__device__ T load_weight(const T* first, Index stride, int count) {
  const int q = warp_id() * warp_vectors + lane_id() % warp_vectors;
  return q < count ? load_shared_by_blocks(first + q * stride) : T{};
}

/// A warp's vectors within a run.
template <class T>
struct Bundle {
  Fragment<T> vectors[warp_vectors];

  __device__ static bool has(int q) { return q / warp_vectors == warp_id(); }

  /// Like Fragment::load_run, for the first `count` columns of `run`.
  __device__ void load(Matrix<T> run, int begin, int end, int count) {
    const T* first = &run(0, warp_id() * warp_vectors);
    count -= warp_id() * warp_vectors;
#pragma unroll
    for (int k = 0; k < warp_vectors; ++k, first += run.ld)
      vectors[k] = Fragment<T>::load_run(first, begin, k < count ? end : 0);
  }

  /// The panel's vector q, if it is among these.
  [[nodiscard]] __device__ Fragment<T> get(int q) const {
    Fragment<T> x{};
#pragma unroll
    for (int k = 0; k < warp_vectors; ++k)
      x = Fragment<T>::of([&](int r) { return choose(q % warp_vectors == k, vectors[k].at[r], x.at[r]); });
    return x;
  }

  /// Makes `x` the panel's vector q.
  __device__ void put(int q, const Fragment<T>& x) {
#pragma unroll
    for (int k = 0; k < warp_vectors; ++k) {
      const bool here = warp_id() * warp_vectors + k == q;
      vectors[k] = Fragment<T>::of([&](int r) { return choose(here, x.at[r], vectors[k].at[r]); });
    }
  }

  /// x minus a combination of the vectors, for each of which a lane has the weight.
  [[nodiscard]] __device__ Fragment<T> subtracted_from(Fragment<T> x, T own_weight) const {
#pragma unroll
    for (int k = 0; k < warp_vectors; ++k) x.add(vectors[k], -from_lane(own_weight, k));
    return x;
  }
};

/// Where the warps' parts of a run meet, in shared memory.
template <class T>
struct RunSums {
  T of_warp[panel_warps][run_length<T>];

  __device__ void put(const Fragment<T>& part) {
    part.for_run([&](int i, T x) { of_warp[warp_id()][i] = x; });
  }

  [[nodiscard]] __device__ T operator[](int i) const { return sum_of_warps(&of_warp[0][i], run_length<T>); }

  __device__ static T sum_of_warps(const T* first, Index stride) {
    T parts[panel_warps];
#pragma unroll
    for (int warp = 0; warp < panel_warps; ++warp) parts[warp] = first[warp * stride];
    return total(parts);
  }
};

/// Divides by 2^exponent, and by so much more that a vector whose largest exponent that is gets a length of 2
/// at most. Products with it then overflow no sooner than those with a reflector.
template <class T>
struct ExponentScale {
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
  ExponentScale<T> scale;

  /// conj(tau) v^H b, given down(x)^H tail.
  [[nodiscard]] __device__ T from_left(T top, T dot) const {
    return h.weight(top, dot, scale.exponent + scale.headroom);
  }

  /// tau b^T v, given tail^T down(x).
  [[nodiscard]] __device__ T from_right(T top, T sum) const {
    return math::conj(from_left(math::conj(top), math::conj(sum)));
  }
};

/// Where the blocks post their partial sums, in global memory.
template <class T>
struct Board {
  Squares<math::RealOf<T>> squares[most_blocks];
  T dots[panel_vectors][most_blocks];
};

/// A warp's sums over some runs of x: its squares, and down(x)^H times each of the warp's vectors.
template <class T>
class PartialSums {
  using R = math::RealOf<T>;

 public:
  __device__ explicit PartialSums(int headroom) : scale_{math::least_exponent<R>, headroom} {}

  /// Starts from what has been posted.
  __device__ void resume(const Board<T>& board, int place, int count) {
    const auto posted = Squares<R>::load(board.squares[place]);
    scale_.exponent = posted.exponent;
    if (lane_id() != 0) return;
    squares_ = posted.sum;
    const int first = warp_id() * warp_vectors;
    if (first < count)
      dots_ = dots_.mapped([&](T, int k) { return load_shared_by_blocks(&board.dots[first + k][place]); });
  }

  __device__ void add(const Fragment<T>& x, const Bundle<T>& bundle) {
    int own = math::least_exponent<R>;
    x.for_run([&](int, T each) { own = max(own, math::exponent(each)); });
    const R factor = scale_.widen(own);
    squares_ *= factor * factor;
    dots_ = dots_.mapped([&](T dot, int) { return dot * factor; });
#pragma unroll
    for (int r = 0; r < fragment_length<T>; ++r) {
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
  ExponentScale<T> scale_;
  R squares_ = 0;
  Dots<T> dots_{};
};

/// The totals of the partial sums in the first `places` of a board, as one warp finds them.
template <class T>
class Totals {
  using R = math::RealOf<T>;
  static constexpr int lane_places = most_blocks / warp_size;
  static constexpr int in_flight = sizeof(T) > sizeof(double) ? 2 : lane_places;  ///< as the registers allow

 public:
  __device__ Totals(const Board<T>& board, int places, int count, int headroom)
      : scale{math::least_exponent<R>, headroom} {
    const int first = uniform_warp() * warp_vectors;
    Squares<R> squares[lane_places];
    Dots<T> parts[lane_places];
    const auto* const posted_squares = settled(&board.squares[lane_id()]);
    const auto* const posted_dots = settled(&board.dots[first][lane_id()]);
    const auto is_posted = [&](int k) { return k * warp_size + lane_id() < places; };
    const auto load_dots = [&](int k) {
      const bool wanted = is_posted(k) && first < count;
      parts[k] = Dots<T>{}.mapped([&](T, int q) {
        return wanted ? load_shared_by_blocks(posted_dots + q * most_blocks + k * warp_size) : T{};
      });
    };

    int own = math::least_exponent<R>;
#pragma unroll
    for (int k = 0; k < lane_places; ++k) {
      squares[k] = is_posted(k) ? Squares<R>::load(posted_squares[Index{k} * warp_size]) : Squares<R>::none();
      if (k < in_flight) load_dots(k);
      own = max(own, squares[k].exponent);
    }
    scale.widen(own);
    Dots<T> sums{};
#pragma unroll
    for (int k = 0; k < lane_places; ++k) {
      factors_[k] = math::power_of_two<R>(squares[k].exponent - scale.exponent);
      squares_ += squares[k].under(scale.exponent);
      sums = sums.mapped([&](T sum, int q) { return sum + parts[k].at[q] * factors_[k]; });
      if (k + in_flight < lane_places) load_dots(k + in_flight);
    }
    if (first < count) dot = sum_columns(sums.at);
  }

  /// All lanes take part.
  [[nodiscard]] __device__ ScaledReflection<T> reflection(T alpha) const {
    return {{alpha, sum_over_warp(squares_), scale.exponent}, scale};
  }

  /// What brings a sum from the scale of that place to the common one. The place / 32 is a constant.
  [[nodiscard]] __device__ R factor(int group, int lane) const { return from_lane(factors_[group], lane); }

  ExponentScale<T> scale;
  T dot{};  ///< with the vector whose weight this lane has

 private:
  R squares_ = 0;
  R factors_[lane_places];
};

}  // namespace tandem::gpu::cuda
