// Householder QR of each member. A team of threads holds one in registers, as batched_tiling.hpp describes,
// and reads and writes it once. A team is a part of a warp, or a block.
//
// The lanes that own a column make its reflector, and pass it to their team through shared memory, with one
// barrier. Two buffers alternate, so one is written again only after the barrier that follows its reading.
// A team without a member factors zeros, and so all lanes reach every shuffle.
//
// A member that is too tall stays in memory, and has a block.
#include "gpublas/cuda/groups.cuh"
#include "gpublas/qr/batched_tile.cuh"

namespace tandem::gpu::cuda {
namespace {

template <class T>
struct Panels {
  MatrixBatch<T> a;
  MatrixBatch<T> tau;
  int rows;
  int cols;
  Index count;
  LeftOut left_out;
};

template <class T>
__device__ math::RealOf<T> plus_square(math::RealOf<T> sum, T x) {
  return math::real(plus_inner_product(from_real<T>(sum), x, x));
}

/// The scalars of LAPACK's larfg, for a column whose squared length is far from both ends of the range.
template <class T>
struct Larfg {
  using R = math::RealOf<T>;

  __device__ Larfg(T alpha, R squared_length) {
    const R inverse_length = rsqrt(squared_length);
    const R rough = squared_length * inverse_length;
    const R length = fma(fma(-rough, rough, squared_length), inverse_length / 2, rough);
    beta = -copysign(length, math::real(alpha));

    const R over_beta = copysign(inverse_length, beta);
    const T quotient = alpha * over_beta;
    const T remainder = minus_product(alpha, quotient, from_real<T>(beta));
    tau = from_real<T>(1) + -(quotient + remainder * over_beta);

    const T head = alpha + from_real<T>(-beta);
    if constexpr (math::is_real<T>) {
      inverse = 1 / head;
    } else {
      inverse = math::conj(head) * (1 / plus_square<T>(0, head));
    }
  }

  R beta;
  T tau;
  T inverse;  ///< of the first element of the unscaled v
};

template <class T, int Lanes, int Groups, int Rows, int Cols>
class Team {
  using R = math::RealOf<T>;
  using Own = Columns<T, Lanes, Rows, Cols>;
  static constexpr int size = Lanes * Groups;

 public:
  static constexpr int block_threads = size > warp_size ? size : 2 * warp_size;
  static constexpr int per_block = block_threads / size;

  __device__ void factor(const Panels<T>& panels) {
    const Index member = Index{blockIdx.x} * per_block + threadIdx.x / size;
    const bool wanted = member < panels.count && !panels.left_out(member);
    if (!__any_sync(all_lanes, wanted)) return;
    const Matrix<T> a = panels.a[wanted ? member : 0];
    const int cols = wanted ? panels.cols : 0;

    own_.load(a, panels.rows, cols, group(), Groups);
    factor_from<0>(min(panels.rows, panels.cols), wanted ? &panels.tau[member](0, 0) : nullptr);
    own_.store(a, panels.rows, cols, group(), Groups);
  }

 private:
  struct Buffer {
    static constexpr int per_pack = Packed<T>::count;
    static constexpr int packs = (Rows + per_pack - 1) / per_pack;

    Packed<T> v[packs][per_block * Lanes];
    T tau[per_block];
  };

  __device__ static int group() { return static_cast<int>(threadIdx.x % size / Lanes); }

  /// Factors the column `Left` of each group in turn, and then those that follow. The threads' rows before
  /// `top` are finished by then, and those from `tail` on lie below the diagonal.
  template <int Left>
  __device__ void factor_from(int reflectors, T* taus) {
    constexpr int first = Left * Groups;
    constexpr int top = first / Lanes;
    constexpr int tail = (first + Groups - 1) / Lanes + 1;
#pragma unroll 1
    for (int j = first; j < first + Groups; ++j) {
      if (j == reflectors) return;
      const bool owner = group() == j - first;
      T v[Rows];
      T tau{};
      if (size <= warp_size || __any_sync(all_lanes, owner)) {
        tau = make_reflector<top, tail>(j, owner, own_.at[Left], v);
        if (owner && taus != nullptr && Own::row(0) == 0) taus[j] = tau;
      }
      if constexpr (Groups > 1) {
        share<top>(j, owner, v, tau);
        own_.template reflect<top, Left>(v, math::conj(tau), group() > j - first);
      } else if constexpr (Left + 1 < Cols) {
        own_.template reflect<top, Left + 1>(v, math::conj(tau), true);
      }
    }
    if constexpr (Left + 1 < Cols) factor_from<Left + 1>(reflectors, taus);
  }

  /// The owners' column `x` becomes beta and the tail of v. Returns tau. The whole warp calls it.
  template <int Top, int Tail>
  __device__ static T make_reflector(int j, bool owner, T (&x)[Rows], T (&v)[Rows]) {
    const auto is_below = [j](int r) { return r >= Tail || Own::row(r) > j; };
    const auto is_diagonal = [j](int r) { return r < Tail && Own::row(r) == j; };
    T diagonal{};
#pragma unroll
    for (int r = Top; r < Rows; ++r) {
      v[r] = choose(is_below(r), x[r], T{});
      diagonal = choose(is_diagonal(r), x[r], diagonal);
    }
    diagonal = from_lane(diagonal, lane_id() / Lanes * Lanes + j % Lanes);

    T alpha = diagonal;
    R squares = sum_squares<Top>(v);
    R up = 1;
    bool identity = false;
    constexpr R least = math::Format<R>::smallest / math::Format<R>::epsilon / math::Format<R>::epsilon;
    const bool in_range = squares >= least && plus_square(squares, alpha) <= 1 / least;
    if (__any_sync(all_lanes, owner && !in_range)) {
      // The columns of other members in this warp are scaled by 1, and keep their bits.
      const int largest = largest_exponent<Top>(v);
      identity = largest < math::least_exponent<R> && alpha == math::conj(alpha);
      const int e = in_range ? 0 : max(largest, math::exponent(alpha));
      const R down = math::power_of_two<R>(-e);
      up = math::power_of_two<R>(e);
      alpha = alpha * down;
#pragma unroll
      for (int r = Top; r < Rows; ++r) v[r] = v[r] * down;
      squares = sum_squares<Top>(v);
    }

    // What the other lanes hold could send the warp down the slow path of a division.
    const bool reflects = owner && !identity;
    const Larfg<T> h(choose(reflects, alpha, T{}), reflects ? plus_square(squares, alpha) : 1);
    const T beta = choose(reflects, from_real<T>(h.beta * up), diagonal);
#pragma unroll
    for (int r = Top; r < Rows; ++r) {
      v[r] = choose(is_diagonal(r), from_real<T>(1), v[r] * h.inverse);
      if (owner && is_below(r)) x[r] = v[r];
      if (owner && is_diagonal(r)) x[r] = beta;
    }
    return choose(reflects, h.tau, T{});
  }

  template <int Top>
  __device__ static R sum_squares(const T (&x)[Rows]) {
    R sums[Rows - Top > 4 ? 2 : 1] = {};
#pragma unroll
    for (int r = Top; r < Rows; ++r) {
      R& sum = sums[r % (sizeof sums / sizeof(R))];
      sum = plus_square(sum, x[r]);
    }
    return sum_over_warp<Lanes>(total(sums));
  }

  /// Less than any number's if all are 0.
  template <int Top>
  __device__ static int largest_exponent(const T (&x)[Rows]) {
    int largest = math::least_exponent<R> - 1;
#pragma unroll
    for (int r = Top; r < Rows; ++r) {
      if (!(x[r] == T{})) largest = max(largest, math::exponent(x[r]));
    }
#pragma unroll
    for (int distance = Lanes / 2; distance > 0; distance /= 2)
      largest = max(largest, __shfl_xor_sync(all_lanes, largest, distance));
    return largest;
  }

  template <int Top>
  __device__ static void share(int j, bool owner, T (&v)[Rows], T& tau) {
    Buffer& buffer = buffers()[j % 2];
    const int team = static_cast<int>(threadIdx.x / size);
    const int place = team * Lanes + Own::row(0);
    if (owner) {
#pragma unroll
      for (int k = Top / Buffer::per_pack; k < Buffer::packs; ++k) {
        Packed<T> some{};
#pragma unroll
        for (int r = k * Buffer::per_pack; r < (k + 1) * Buffer::per_pack; ++r) {
          if (r >= Top && r < Rows) some.elements[r % Buffer::per_pack] = v[r];
        }
        buffer.v[k][place] = some;
      }
      if (Own::row(0) == 0) buffer.tau[team] = tau;
    }
    size > warp_size ? __syncthreads() : __syncwarp();
#pragma unroll
    for (int k = Top / Buffer::per_pack; k < Buffer::packs; ++k) {
      const Packed<T> some = buffer.v[k][place];
#pragma unroll
      for (int r = k * Buffer::per_pack; r < (k + 1) * Buffer::per_pack; ++r) {
        if (r < Rows) v[r] = some.elements[r % Buffer::per_pack];
      }
    }
    tau = buffer.tau[team];
  }

  __device__ static Buffer* buffers() {
    __shared__ Buffer both[2];
    return both;
  }

  Own own_;
};

template <class T, int Lanes, int Groups, int Rows, int Cols>
__global__ void __launch_bounds__(Team<T, Lanes, Groups, Rows, Cols>::block_threads)
    resident_qr_kernel(Panels<T> panels) {
  Team<T, Lanes, Groups, Rows, Cols> team;
  team.factor(panels);
}

template <class T>
struct ResidentQr {
  const Launch& on;
  Panels<T> panels;

  template <int Lanes, int Groups, int Rows, int Cols>
  void operator()() const {
    using Teams = Team<T, Lanes, Groups, Rows, Cols>;
    launch(on, resident_qr_kernel<T, Lanes, Groups, Rows, Cols>,
           {block_count(panels.count, Teams::per_block), Teams::block_threads}, panels);
  }
};

using TallBlock = ThreadBlock<256>;

template <class T>
__global__ void __launch_bounds__(TallBlock::size) tall_qr_kernel(Panels<T> panels) {
  const Index member = blockIdx.x;
  if (panels.left_out(member)) return;
  const math::ReflectorSteps<T, TallBlock> steps({}, panels.rows);
  steps.factor(panels.a[member], panels.cols, &panels.tau[member](0, 0));
}

}  // namespace
}  // namespace tandem::gpu::cuda

namespace tandem::gpu::batched {

template <Scalar T>
void QrPanel<T>::launch(const Launch& on) const {
  using namespace cuda;
  const Panels<Native<T>> panels{
      native(a), native(tau),   static_cast<int>(a.rows()), static_cast<int>(a.cols()),
      a.count,   native(unless)};
  if (a.rows() <= resident_rows<T>)
    return with_tiling<factor_tilings<T>>(a.rows(), a.cols(), ResidentQr<Native<T>>{on, panels});
  cuda::launch(on, tall_qr_kernel<Native<T>>, {block_count(a.count, 1), TallBlock::size}, panels);
}

TANDEM_INSTANTIATE_LAUNCH(QrPanel)

}  // namespace tandem::gpu::batched
