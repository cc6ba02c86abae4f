// Cholesky of a small diagonal block in one thread block: left-looking, 8 columns at a time, with L in shared
// memory.
//
// There are two kinds of warp. A solving thread owns a row of the 8 columns. It factors the diagonal tile for
// itself, so that the chain of square roots waits for no other thread, and solves for its row on the way. An
// updating warp owns 16 rows, and meanwhile subtracts all earlier columns from the next 8. Each step has two
// barriers: before the first the updaters write `updated`, and before the second the solvers write one new
// slab of L and `squares`.
#include <cuda/std/limits>

#include "gpublas/cholesky/cholesky_panel.hpp"
#include "gpublas/cuda/quick_math.cuh"
#include "gpublas/cuda/tensor_core.cuh"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int tile = 8;

template <class T>
constexpr int threads = 3 * leaf_size<T>;

/// 8 columns of 16 rows.
template <class T>
using Slab = T[2 * tile][tile];

template <class T>
struct Shared {
  static constexpr int warps = leaf_size<T> / (2 * tile);

  alignas(16) Slab<T> packed[warps * (warps + 1)];  ///< warp w's rows of L have 2 w + 2 slabs
  alignas(16) T updated[leaf_size<T>][tile + 2];
  alignas(16) math::RealOf<T> squares[leaf_size<T>];  ///< of L's diagonal

  __device__ Slab<T>* slabs_of(int row) { return packed + row / (2 * tile) * (row / (2 * tile) + 1); }
};

/// sum -= rows across^H over `count` slabs, where `across` is the upper (`half` = 0) or lower half of its
/// slabs. Lane t of quad g has the rows g and g + 8 and the columns 2 t and 2 t + 1.
template <class T>
__device__ void subtract_slabs(T (&sum)[2][2], const Slab<T>* rows, const Slab<T>* across, int half,
                               int count) {
#pragma unroll 1
  for (int q = 0; q < count; ++q) {
#pragma unroll
    for (int k = 0; k < tile; ++k) {
#pragma unroll
      for (int e = 0; e < 2; ++e) {
        const T u = math::conj(across[q][tile * half + 2 * quad_lane() + e][k]);
#pragma unroll
        for (int s = 0; s < 2; ++s) sum[s][e] = minus_product(sum[s][e], rows[q][tile * s + quad_id()][k], u);
      }
    }
  }
}

__device__ void subtract_slabs(double (&sum)[2][2], const Slab<double>* rows, const Slab<double>* across,
                               int half, int count) {
  double products[2][2][2] = {};
#pragma unroll 2
  for (int q = 0; q < count; ++q) {
#pragma unroll
    for (int e = 0; e < 2; ++e) {
      const int k = 2 * quad_lane() + e;
      multiply_tiles(products[e][0], products[e][1], rows[q][quad_id()][k], rows[q][tile + quad_id()][k],
                     across[q][tile * half + quad_id()][k]);
    }
  }
#pragma unroll
  for (int s = 0; s < 2; ++s) {
#pragma unroll
    for (int e = 0; e < 2; ++e) sum[s][e] -= products[0][s][e] + products[1][s][e];
  }
}

/// Leaves in `x` the row of L for a row of `updated`, and in `d` the squares of L's diagonal. The diagonal
/// tile's own rows come out right up to their diagonal.
template <bool Quick, class T>
__device__ void factor_and_solve(const T (*diagonal)[tile + 2], const T* row, T (&x)[tile],
                                 math::RealOf<T> (&d)[tile]) {
  T l[tile][tile];
#pragma unroll
  for (int i = 0; i < tile; ++i) {
    x[i] = row[i];
#pragma unroll
    for (int k = 0; k <= i; ++k) l[i][k] = diagonal[i][k];
  }
#pragma unroll
  for (int k = 0; k < tile; ++k) {
    d[k] = math::real(l[k][k]);
    const auto inverse = Quick ? quick_inverse_root(d[k]) : 1 / sqrt(d[k]);
    x[k] = x[k] * inverse;
#pragma unroll
    for (int i = k + 1; i < tile; ++i) {
      l[i][k] = l[i][k] * inverse;
#pragma unroll
      for (int j = k + 1; j <= i; ++j) l[i][j] = minus_product(l[i][j], l[i][k], math::conj(l[j][k]));
      x[i] = minus_product(x[i], x[k], math::conj(l[i][k]));
    }
  }
}

/// The two kinds of warp meet from different lines, which __syncthreads does not allow.
__device__ void barrier() { __barrier_sync(0); }

template <class R>
__device__ bool all_positive_and_normal(const R (&d)[tile]) {
  const unsigned smallest = leading_bits(::cuda::std::numeric_limits<R>::min());
  unsigned furthest = 0;
#pragma unroll
  for (const R each : d) furthest = max(furthest, leading_bits(each) - smallest);
  return furthest < leading_bits(::cuda::std::numeric_limits<R>::infinity()) - smallest;
}

template <class T>
__device__ void solve_rows(Shared<T>& shared, int n) {
  const int row = static_cast<int>(threadIdx.x);
#pragma unroll 1
  for (int first = 0; first < n; first += tile) {
    barrier();
    if (first <= row) {
      T x[tile];
      math::RealOf<T> d[tile];
      factor_and_solve<true>(shared.updated + first, shared.updated[row], x, d);
      if (!all_positive_and_normal(d))
        factor_and_solve<false>(shared.updated + first, shared.updated[row], x, d);
#pragma unroll
      for (int k = 0; k < tile; ++k) {
        shared.slabs_of(row)[first / tile][row % (2 * tile)][k] = x[k];
        if (row == first) shared.squares[first + k] = d[k];
      }
    }
    barrier();
  }
}

template <class T>
__device__ void update_rows(Shared<T>& shared, Strided<T> a, int n) {
  const int top = 2 * tile * (warp_id() - leaf_size<T> / warp_size);
  const Slab<T>* const mine = shared.slabs_of(top);
  const auto for_each_of_mine = [&](T(&values)[2][2], auto visit) {
#pragma unroll
    for (int s = 0; s < 2; ++s) {
#pragma unroll
      for (int e = 0; e < 2; ++e) visit(values[s][e], top + tile * s + quad_id(), 2 * quad_lane() + e);
    }
  };
  // The block is padded with the identity, and nothing outside its triangle is read.
  const auto fetch = [&](T(&values)[2][2], int first) {
    for_each_of_mine(values, [&](T& value, int i, int k) {
      value = first + k <= i && i < n ? a(i, first + k) : from_real<T>(first + k == i ? 1 : 0);
    });
  };
  T sum[2][2];
  T fetched[2][2];
  const auto store = [&](int step) {
    for_each_of_mine(sum, [&](T, int i, int k) {
      if (tile * step + k < i && i < n) a(i, tile * step + k) = mine[step][i - top][k];
    });
  };
  fetch(sum, 0);
  fetch(fetched, tile);

#pragma unroll 1
  for (int step = 0; tile * step < n; ++step) {
    const int first = tile * step;
    if (first < top + 2 * tile) {
      if (step > 0) subtract_slabs(sum, mine + step - 1, shared.slabs_of(first) + step - 1, step % 2, 1);
      for_each_of_mine(sum, [&](T value, int i, int k) { shared.updated[i][k] = value; });
    }
    barrier();
    if (const int next = first + tile; next < top + 2 * tile) {
#pragma unroll
      for (int k = 0; k < 4; ++k) sum[k / 2][k % 2] = fetched[k / 2][k % 2];
      fetch(fetched, next + tile);
      subtract_slabs(sum, mine, shared.slabs_of(next), (step + 1) % 2, step);
    }
    if (step > 0) store(step - 1);
    barrier();
  }
  store((n - 1) / tile);
}

template <class T>
__global__ void __launch_bounds__(threads<T>)
    cholesky_leaf_kernel(Strided<T> a, int n, Index origin, Index* info) {
  auto& shared = dynamic_shared<Shared<T>>();
  if (*info != 0) return;
  // What is computed after a failure has no meaning, and never reaches the columns before it.
  if (threadIdx.x >= leaf_size<T>) return update_rows(shared, a, n);
  solve_rows(shared, n);

  const int row = static_cast<int>(threadIdx.x);
  if (row >= n) return;
  const auto d = shared.squares[row];
  a(row, row) = from_real<T>(d > 0 ? sqrt(d) : d);
  if (d > 0) return;
  for (int earlier = 0; earlier < row; ++earlier) {
    if (!(shared.squares[earlier] > 0)) return;
  }
  report(info, origin + row);
}

}  // namespace

template <Scalar T>
void CholeskyPanel<T>::launch_one_block(const Launch& on) const {
  // Read across, an upper triangle is the lower one of conj(A), whose factor is U^T.
  using N = Native<T>;
  const auto stored = native(a).strided();
  cuda::launch(on, cholesky_leaf_kernel<N>, {1, threads<N>, sizeof(Shared<N>)},
               uplo == Uplo::lower ? stored : stored.transposed(), static_cast<int>(a.rows()), origin,
               info.data());
}

TANDEM_INSTANTIATE_MEMBER(CholeskyPanel, launch_one_block(const Launch&))

}  // namespace tandem::gpu
