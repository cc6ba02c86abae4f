// Substitution with the triangles of a batch.
//
// With a small triangle, a group of N lanes owns N right-hand sides of one member, and each lane keeps one of
// them in registers. The group has its own copy of the triangle in shared memory, so only the lanes of a warp
// ever synchronize.
//
// With a larger one, a block owns a few right-hand sides, and a thread one row of them. A few unknowns at a
// time are solved within their warp, and go to their own place in shared memory before the step's one
// barrier.
#include "gpublas/blas/batched.hpp"
#include "gpublas/blas/lower_system.cuh"
#include "gpublas/cuda/batch_tile.cuh"

namespace tandem::gpu::batched {

using namespace cuda;

namespace {

constexpr int threads = 2 * warp_size;

template <class T>
struct LowerSystems {
  LowerSystem<T> first;
  Index l_stride;
  Index x_stride;
  Index count;
  T alpha;
  LeftOut left_out;
};

template <class T, int N>
__global__ void __launch_bounds__(threads, 8)
    batched_trsm_kernel(const LowerSystems<T> all, unsigned groups_per_member) {
  auto& [tile, divisors] = dynamic_shared<TriangleTile<T, N>[threads / N]>()[threadIdx.x / N];
  const LowerSystem<T>& system = all.first;
  const unsigned group = blockIdx.x * (threads / N) + threadIdx.x / N;
  const Index member = group / groups_per_member;
  const Index first_side = Index{group % groups_per_member} * N;
  const int lane = lane_id() % N;
  const int n = static_cast<int>(system.order);
  const int unknowns = member < all.count && !all.left_out(member) ? n : 0;

  // A lane's row is a column of X.
  const Strided<T> sides{&system.x(0, first_side) + member * all.x_stride, system.x.col_stride,
                         system.x.row_stride};
  const TileAccess<T, N> b(sides, stored_by_rows(sides), at_most(N, system.sides - first_side), unknowns,
                           false);
  T x[N];
  b.load(x, tile);

  // A unit diagonal is read like any other, and not used.
  const Strided<const T> l = StridedBatch<const T>{system.l, all.l_stride}[member];
  TileAccess<const T, N>(l, stored_by_rows(l), unknowns, unknowns, true).load_columns(tile);
  if (!system.unit && lane < unknowns) divisors[lane] = math::Divisor<T>(tile.lines[lane][lane]);
  __syncwarp();

  // conj(L) X = B is L conj(X) = conj(B).
  const auto conjugate_as_needed = [&] {
#pragma unroll
    for (T& each : x) each = system.as_used(each);
  };
  if (!(all.alpha == from_real<T>(1))) {
#pragma unroll
    for (T& each : x) each = each * all.alpha;
  }
  conjugate_as_needed();
#pragma unroll
  for (int k = 0; k < N; ++k) {
    if (k >= n) break;
    if (!system.unit) x[k] = divisors[k].divide(x[k]);
    tile.lines[k].for_each(k + 1, N, [&](int i, T element) { x[i] = minus_product(x[i], element, x[k]); });
  }
  conjugate_as_needed();
  b.store(x, tile);
}

template <class T, int Sides>
__global__ void __launch_bounds__(narrow_trsm_order)
    batched_narrow_trsm_kernel(const LowerSystems<T> all, unsigned blocks_per_member) {
  constexpr int at_once = (Sides == 1 ? 128 : 64) / sizeof(T);
  auto& solved = dynamic_shared<T[narrow_trsm_order][Sides]>();
  const LowerSystem<T>& system = all.first;
  const Index member = blockIdx.x / blocks_per_member;
  if (all.left_out(member)) return;
  const Index first_side = Index{blockIdx.x % blocks_per_member} * Sides;
  const int n = static_cast<int>(system.order);
  const int row = static_cast<int>(threadIdx.x);
  const int sides = row < n ? at_most(Sides, system.sides - first_side) : 0;
  const int warp = uniform_warp();
  const Strided<const T> l = StridedBatch<const T>{system.l, all.l_stride}[member];
  T* const unknowns = &StridedBatch<T>{system.x, all.x_stride}[member](row, first_side);

  const math::Divisor<T> diagonal(row < n && !system.unit ? system.as_used(l(row, row)) : from_real<T>(1));
  T x[Sides];
#pragma unroll
  for (int s = 0; s < Sides; ++s) {
    x[s] = s < sides ? unknowns[s * system.x.col_stride] : T{};
    if (!(all.alpha == from_real<T>(1))) x[s] = x[s] * all.alpha;
  }
  const T* next = &l(row, 0);
#pragma unroll 1
  for (int first = 0; first < n; first += at_once) {
    const unsigned inside = first_bits(row < n ? row - first : 0);
    T factors[at_once];
#pragma unroll
    for (int k = 0; k < at_once; ++k, next += l.col_stride) factors[k] = has_bit(inside, k) ? *next : T{};
    if (warp == first / warp_size) {
#pragma unroll
      for (int k = 0; k < at_once; ++k) {
#pragma unroll
        for (T& each : x) {
          if (row == first + k && !system.unit) each = diagonal.divide(each);
          const T known = from_lane(each, first % warp_size + k);
          if (has_bit(inside, k)) each = minus_product(each, system.as_used(factors[k]), known);
        }
      }
#pragma unroll
      for (int s = 0; s < Sides; ++s) {
        if (first <= row && row < first + at_once) solved[row][s] = x[s];
      }
    }
    __syncthreads();
    if (warp <= first / warp_size) continue;
#pragma unroll
    for (int k = 0; k < at_once; ++k) {
#pragma unroll
      for (int s = 0; s < Sides; ++s)
        x[s] = minus_product(x[s], system.as_used(factors[k]), solved[first + k][s]);
    }
  }
#pragma unroll
  for (int s = 0; s < Sides; ++s) {
    if (s < sides) unknowns[s * system.x.col_stride] = x[s];
  }
}

template <int Sides, class T>
void launch_narrow(const Launch& on, const LowerSystems<T>& all) {
  const auto unknowns = static_cast<int>(core::round_up(all.first.order, warp_size));
  const unsigned blocks = block_count(all.first.sides, Sides);
  cuda::launch(on, batched_narrow_trsm_kernel<T, Sides>,
               {block_count(all.count * blocks, 1), unknowns, unknowns * sizeof(T[Sides])}, all, blocks);
}

}  // namespace

template <Scalar T>
void Substitution<T>::launch(const Launch& on) const {
  const LowerSystems<Native<T>> all{as_lower_system<T>(side, form, a.first, b.first),
                                    a.stride,
                                    b.stride,
                                    b.count,
                                    native_scalar(alpha),
                                    native(unless)};
  if (a.rows() > tile_size<T>)
    return all.first.sides == 1 ? launch_narrow<1>(on, all) : launch_narrow<narrow_block_sides<T>>(on, all);
  with_tile_size<T>(a.rows(), [&]<int N>(std::integral_constant<int, N>) {
    const unsigned groups = block_count(all.first.sides, N);
    cuda::launch(on, batched_trsm_kernel<Native<T>, N>,
                 {block_count(b.count * groups, threads / N), threads,
                  sizeof(TriangleTile<Native<T>, N>[threads / N])},
                 all, groups);
  });
}

TANDEM_INSTANTIATE_LAUNCH(Substitution)

}  // namespace tandem::gpu::batched
