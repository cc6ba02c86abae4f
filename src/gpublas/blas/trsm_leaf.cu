// The leaves of trsm: substitution with a small triangle and any number of right-hand sides.
//
// A warp owns 8 unknowns, and keeps its rows of the triangle in registers. For a group of 32 right-hand sides
// it eliminates the earlier warps' unknowns as they appear in shared memory, solves for its own, and signals
// a barrier that is used only this once. Then it takes the block's next group, so the groups flow through the
// warps as through a pipeline. Each group has its own shared memory, where only the owner writes, and only
// before its signal.
#include <cuda/barrier>

#include "gpublas/blas/lower_system.cuh"
#include "gpublas/blas/trsm.hpp"
#include "gpublas/cuda/tensor_core.cuh"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int tile = 8;
constexpr int most_groups = 4;

template <class T>
constexpr int warps = leaf_size<T> / tile;

using Signal = ::cuda::barrier<::cuda::thread_scope_block>;

/// 8 unknowns of a group. The padding avoids bank conflicts.
template <class T>
using Slab = T[tile][warp_size + 4];

template <class T>
struct Shared {
  Signal solved[most_groups][warps<T>];
  math::Divisor<T> divisors[warps<T>][tile];
  alignas(16) T diagonal[warps<T>][tile][tile];  ///< by columns
  alignas(16) T current[warps<T>][tile][tile];   ///< likewise: the tile that the warp is applying
  Slab<T> x[most_groups][warps<T>];              ///< a launch leaves out the groups that it does not use
};

/// The elements (g, t) and (g, t + 4) of a tile, in lane t of quad g.
template <class T>
struct TileShare {
  T elements[2];

  __device__ void store(T (&by_columns)[tile][tile]) const {
#pragma unroll
    for (int e = 0; e < 2; ++e) by_columns[quad_lane() + 4 * e][quad_id()] = elements[e];
  }
};

/// The unknowns 2 t and 2 t + 1 of the sides g, g + 8, g + 16 and g + 24. A warp reads and writes whole
/// sectors with these, whichever way the matrix is stored.
template <class T>
struct SlabShare {
  T elements[4][2];

  /// Calls visit(element, unknown, side), with the last two counted from this lane's first.
  template <class Visit>
  __device__ void for_each(Visit visit) {
#pragma unroll
    for (int s = 0; s < 4; ++s) {
#pragma unroll
      for (int e = 0; e < 2; ++e) visit(elements[s][e], e, 8 * s);
    }
  }

  __device__ void store(Slab<T>& slab) {
    for_each([&](T element, int i, int j) { slab[2 * quad_lane() + i][quad_id() + j] = element; });
    __syncwarp();
  }
};

/// Leaves in `x` what remains of side `lane` after the first `count` slabs. `await(q)` gives each once it is
/// solved.
template <class T, class Await>
__device__ void eliminate(T (&x)[tile], SlabShare<T> b, const TileShare<T> (&l)[warps<T> - 1], int count,
                          Slab<T>& own, T (&current)[tile][tile], Await await) {
  const auto to_lanes = [&] {
    b.store(own);
#pragma unroll
    for (int i = 0; i < tile; ++i) x[i] = own[i][lane_id()];
  };

  if constexpr (std::is_same_v<T, double>) {
#pragma unroll
    for (int q = 0; q < warps<T> - 1; ++q) {
      if (q >= count) break;
      const Slab<T>& known = await(q);
#pragma unroll
      for (int e = 0; e < 2; ++e) {
        const T* const sides = known[quad_lane() + 4 * e] + quad_id();
        multiply_tiles(b.elements[0], b.elements[1], sides[0], sides[8], -l[q].elements[e]);
        multiply_tiles(b.elements[2], b.elements[3], sides[16], sides[24], -l[q].elements[e]);
      }
    }
    to_lanes();
  } else {
    to_lanes();
#pragma unroll 1
    for (int q = 0; q < count; ++q) {
#pragma unroll
      for (int k = 0; k < warps<T> - 1; ++k) {
        if (k == q) l[k].store(current);
      }
      __syncwarp();
      const Slab<T>& known = await(q);
#pragma unroll
      for (int j = 0; j < tile; ++j) {
#pragma unroll
        for (int i = 0; i < tile; ++i) x[i] = minus_product(x[i], current[j][i], known[j][lane_id()]);
      }
      __syncwarp();
    }
  }
}

template <class T>
__global__ void __launch_bounds__(warps<T>* warp_size)
    trsm_leaf_kernel(const LowerSystem<T> system, int groups) {
  auto& shared = dynamic_shared<Shared<T>>();
  const int mine = warp_id();
  const int lane = lane_id();
  const int unknowns = static_cast<int>(system.order) - tile * mine;

  // Nothing outside the triangle is read.
  const bool has_row = quad_id() < unknowns;
  const Strided<const T> row{&system.l(tile * mine + quad_id(), quad_lane()), 0, 4 * system.l.col_stride};
  TileShare<T> l[warps<T> - 1];
  TileShare<T> diagonal;
#pragma unroll
  for (int e = 0; e < 2; ++e) {
    diagonal.elements[e] =
        has_row && quad_lane() + 4 * e < quad_id() ? system.as_used(row(0, 2 * mine + e)) : T{};
#pragma unroll
    for (int q = 0; q < warps<T> - 1; ++q)
      l[q].elements[e] = has_row && q < mine ? system.as_used(row(0, 2 * q + e)) : T{};
  }
  const bool has_pivot = lane < min(unknowns, tile) && !system.unit;
  const T pivot = has_pivot ? system.element(tile * mine + lane, tile * mine + lane) : from_real<T>(1);

  const auto for_each_stored = [&](SlabShare<T>& share, int group, auto visit) {
    const Index first = (Index{blockIdx.x} * groups + group) * warp_size + quad_id();
    const int sides = static_cast<int>(min(system.sides - first, Index{warp_size}));
    const Strided<T> corner{&system.x(tile * mine + 2 * quad_lane(), first), system.x.row_stride,
                            system.x.col_stride};
    share.for_each([&](T& held, int i, int j) {
      visit(held, corner(i, j), i, j, 2 * quad_lane() + i < unknowns && j < sides);
    });
  };
  SlabShare<T> b;
  const auto load = [&](int group) {
    for_each_stored(b, group,
                    [](T& held, const T& stored, int, int, bool exists) { held = exists ? stored : T{}; });
  };
  load(0);

  if (lane < most_groups) init(&shared.solved[lane][mine], warp_size);
  diagonal.store(shared.diagonal[mine]);
  if (lane < tile) shared.divisors[mine][lane] = math::Divisor<T>(pivot);
  __syncthreads();

#pragma unroll 1
  for (int group = 0; group < groups; ++group) {
    Slab<T>& own = shared.x[group][mine];
    T x[tile];
    eliminate(x, b, l, mine, own, shared.current[mine], [&](int q) -> const Slab<T>& {
      shared.solved[group][q].wait_parity(false);
      return shared.x[group][q];
    });

    const auto substitute = [&](auto divide) {
#pragma unroll
      for (int j = 0; j < tile; ++j) {
        x[j] = divide(j);
#pragma unroll
        for (int i = j + 1; i < tile; ++i) x[i] = minus_product(x[i], shared.diagonal[mine][j][i], x[j]);
      }
    };
    if (system.unit) {
      substitute([&](int j) { return x[j]; });
    } else {
      substitute([&](int j) { return shared.divisors[mine][j].divide(x[j]); });
    }
#pragma unroll
    for (int i = 0; i < tile; ++i) own[i][lane] = x[i];
    static_cast<void>(shared.solved[group][mine].arrive());

    if (group + 1 < groups) load(group + 1);
    __syncwarp();
    for_each_stored(b, group, [&](T&, T& stored, int i, int j, bool exists) {
      if (exists) stored = own[2 * quad_lane() + i][quad_id() + j];
    });
  }
}

}  // namespace

template <Scalar T>
void TrsmLeaf<T>::launch(const Launch& on) const {
  using N = Native<T>;
  const LowerSystem<N> system = as_lower_system(side, form, a, b);
  const auto shared_bytes = [](Index groups) {
    return sizeof(Shared<N>) - (most_groups - groups) * sizeof(Shared<N>::x[0]);
  };

  Index groups =
      std::min<Index>(ceil_div(system.sides, warp_size * on.hardware.multiprocessors), most_groups);
  while (shared_bytes(groups) > on.hardware.shared_bytes) --groups;
  const auto threads = static_cast<int>(ceil_div(system.order, tile) * warp_size);
  cuda::launch(on, trsm_leaf_kernel<N>,
               {block_count(system.sides, groups * warp_size), threads, shared_bytes(groups)}, system,
               static_cast<int>(groups));
}

TANDEM_INSTANTIATE_LAUNCH(TrsmLeaf)

}  // namespace tandem::gpu
