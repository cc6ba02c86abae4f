// Whole solves with the small factors of a batch, which are read once. A group of N lanes owns a member.
//
// For a few right-hand sides, a lane keeps a row of both triangles in registers, and the unknowns pass
// between the lanes by shuffles. For the inverse, a lane keeps one of its columns, and the factors are in the
// group's shared memory. Either way, the warp synchronizes between reading an array and overwriting it.
#include "gpublas/cuda/batch_tile.cuh"
#include "gpublas/lu/batched_solve.hpp"

namespace tandem::gpu::batched {

using namespace cuda;

namespace {

constexpr int threads = 2 * warp_size;

/// Where the interchanges take this lane's row, or, backwards, where they bring it from.
template <int N>
__device__ int follow_interchanges(const Index* pivots, int n, bool active, bool backwards) {
  const int row = lane_id() % N;
  const int mine = active ? static_cast<int>(pivots[row]) - 1 : row;
  int place = row;
#pragma unroll 4
  for (int step = 0; step < n; ++step) {
    const int k = backwards ? n - 1 - step : step;
    const int other = __shfl_sync(all_lanes, mine, k, N);
    place = place == other ? k : place == k ? other : place;
  }
  return place;
}

template <class T>
struct Triangles {
  StridedBatch<const T> members;
  bool conjugated;
  bool unit;

  [[nodiscard]] __device__ T as_used(T stored) const { return conjugated ? math::conj(stored) : stored; }
};

template <class T>
struct SmallSystems {
  Triangles<T> lower;
  Triangles<T> upper;
  MatrixBatch<const Index> pivots;
  bool pivoted;
  bool interchanges_first;
  MatrixBatch<T> b;
  int order;
  int sides;
  Index count;
  LeftOut left_out;
};

template <class T, int N>
__global__ void __launch_bounds__(threads, 8) batched_small_solve_kernel(const SmallSystems<T> p) {
  const Index member = Index{blockIdx.x} * (threads / N) + threadIdx.x / N;
  const int n = p.order;
  const int row = lane_id() % N;
  const int first_lane = lane_id() - row;
  const bool active = row < n && member < p.count && !p.left_out(member);

  T factors[N];
  const T* left = &p.lower.members[member](row, 0);
  const T* right = &p.upper.members[member](row, 0);
  const unsigned inside = first_bits(active ? n : 0);
#pragma unroll
  for (int k = 0; k < N; ++k) {
    factors[k] = has_bit(inside, k) ? *(k < row ? left : right) : T{};
    left += p.lower.members.first.col_stride;
    right += p.upper.members.first.col_stride;
  }
  const T diagonal = active ? p.lower.members[member](row, row) : from_real<T>(1);
  const int source = p.pivoted ? follow_interchanges<N>(p.pivots[member].data, n, active, true) : row;
  const math::Divisor<T> by_lower(p.lower.as_used(diagonal));
  const math::Divisor<T> by_upper(p.upper.as_used(diagonal));

  const Matrix<T> b = p.b[member];
  const auto load = [&](int side) {
    return active && side < p.sides ? b(p.interchanges_first ? source : row, side) : T{};
  };
  T next = load(0);
#pragma unroll 1
  for (int side = 0; side < p.sides; ++side) {
    T x = next;
    next = load(side + 1);
    const auto after_lower = [&] { return p.lower.unit ? x : by_lower.divide(x); };
    const auto after_upper = [&] { return p.upper.unit ? x : by_upper.divide(x); };
#pragma unroll
    for (int k = 0; k < N - 1; ++k) {
      if (k >= n - 1) break;
      const T known = from_lane(after_lower(), first_lane + k);
      if (row > k) x = minus_product(x, p.lower.as_used(factors[k]), known);
    }
    x = after_lower();
#pragma unroll
    for (int k = N - 1; k > 0; --k) {
      if (k >= n) continue;
      const T known = from_lane(after_upper(), first_lane + k);
      if (row < k) x = minus_product(x, p.upper.as_used(factors[k]), known);
    }
    __syncwarp();
    if (active) b(p.interchanges_first ? row : source, side) = after_upper();
  }
}

template <class T, int N>
__global__ void __launch_bounds__(threads, 8)
    batched_invert_kernel(StridedBatch<T> a, MatrixBatch<const Index> pivots, int n, Index count,
                          LeftOut left_out) {
  auto& [tile, divisors] = dynamic_shared<TriangleTile<T, N>[threads / N]>()[threadIdx.x / N];
  const Index member = Index{blockIdx.x} * (threads / N) + threadIdx.x / N;
  const int col = lane_id() % N;
  const int order = member < count && !left_out(member) ? n : 0;

  const int one = follow_interchanges<N>(pivots[member].data, n, col < order, false);
  TileAccess<T, N>(a[member], false, order, order, false).load_columns(tile);
  divisors[col] = math::Divisor<T>(col < order ? tile.lines[col][col] : from_real<T>(1));
  __syncwarp();

  T x[N];
#pragma unroll
  for (int i = 0; i < N; ++i) x[i] = from_real<T>(i == one ? 1 : 0);
#pragma unroll
  for (int k = 0; k < N - 1; ++k) {
    if (k >= n - 1) break;
    tile.lines[k].for_each(k + 1, N, [&](int i, T l) { x[i] = minus_product(x[i], l, x[k]); });
  }
#pragma unroll
  for (int k = N - 1; k >= 0; --k) {
    if (k >= n) continue;
    x[k] = divisors[k].divide(x[k]);
    tile.lines[k].for_each(0, k, [&](int i, T u) { x[i] = minus_product(x[i], u, x[k]); });
  }
  TileAccess<T, N>(a[member].transposed(), true, order, order, false).store(x, tile);
}

}  // namespace

template <Scalar T>
void SmallSolve<T>::launch(const Launch& on) const {
  const auto triangles = [&](Triangular form) {
    const auto stored = native(factors.a).strided();
    return Triangles<Native<T>>{form.op == Op::none ? stored : stored.transposed(), form.op == Op::adjoint,
                                form.diag == Diag::unit};
  };
  const SmallSystems<Native<T>> p{triangles(factors.lower),
                                  triangles(factors.upper),
                                  native(factors.pivots),
                                  !factors.pivots.empty(),
                                  factors.interchanges_first(),
                                  native(b),
                                  static_cast<int>(b.rows()),
                                  static_cast<int>(b.cols()),
                                  b.count,
                                  native(unless)};
  with_tile_size<T>(b.rows(), [&]<int N>(std::integral_constant<int, N>) {
    cuda::launch(on, batched_small_solve_kernel<Native<T>, N>, {block_count(b.count, threads / N), threads},
                 p);
  });
}

template <Scalar T>
void InvertTile<T>::launch(const Launch& on) const {
  with_tile_size<T>(a.rows(), [&]<int N>(std::integral_constant<int, N>) {
    cuda::launch(
        on, batched_invert_kernel<Native<T>, N>,
        {block_count(a.count, threads / N), threads, sizeof(TriangleTile<Native<T>, N>[threads / N])},
        native(a).strided(), native(pivots), static_cast<int>(a.rows()), a.count, native(unless));
  });
}

TANDEM_INSTANTIATE_LAUNCH(SmallSolve)
TANDEM_INSTANTIATE_LAUNCH(InvertTile)

}  // namespace tandem::gpu::batched
