// Judges a Cholesky-QR, and recovers LAPACK's reflectors from a good one, in one thread block.
//
// If Q = A R^-1 is orthonormal, the LU factors of A_top + S R, with each sign in S chosen to make its pivot
// large, are the top of V and the triangle that turns the rest of A into the rest of V. Otherwise the same
// sweep inverts R, to learn whether it will do as a preconditioner.
//
// R lies in shared memory and the swept matrix in registers, dealt out by rows to the lanes and by columns to
// the warps. A step's row so reaches each warp by a shuffle, and only its column goes through shared memory.
// That alternates between two places, so one barrier for each step is enough.
#include "gpublas/cuda/kernels/oriented.cuh"
#include "gpublas/cuda/reflector_launch.hpp"
#include "gpublas/householder.hpp"

namespace tandem::gpu::cuda {
namespace {

constexpr int warps = 16;

template <class T>
using Bounds = math::CholeskyQrBounds<math::RealOf<T>>;

template <class T>
struct Panel {
  int n;
  Matrix<const T> r;
  Index* info;
  OrientedMatrix<T> top;
  T* tau;
  Matrix<T> u;
  Verdict* verdict;
};

template <class T>
struct Shared {
  using R = math::RealOf<T>;

  T packed[leaf_size<T> * (leaf_size<T> + 1) / 2];
  T multipliers[2][leaf_size<T>];
  R squares[leaf_size<T>];  ///< of the lengths of R's columns
  R signs[leaf_size<T>];
  R sums[warps];

  __device__ T& r(int row, int col) { return packed[col * (col + 1) / 2 + row]; }
};

/// A thread's share of the swept matrix.
template <class T>
struct Share {
  static constexpr int rows = leaf_size<T> / warp_size;
  static constexpr int cols = leaf_size<T> / warps;

  T x[rows][cols];

  template <class Visit>
  __device__ void for_each(int n, Visit visit) {
#pragma unroll
    for (int c = 0; c < cols; ++c) {
#pragma unroll
      for (int s = 0; s < rows; ++s) {
        const int i = lane_id() + warp_size * s;
        const int k = warp_id() + warps * c;
        visit(x[s][c], i, k, i < n && k < n);
      }
    }
  }
};

enum class Sweep : bool { factor, divide };

/// Factors X + S R, or divides an upper triangular X by R. Returns whether this thread met a reduced column.
template <Sweep Kind, class T>
__device__ bool sweep(Shared<T>& shared, Share<T>& mine, int n) {
  constexpr bool factors = Kind == Sweep::factor;
  auto& x = mine.x;
  bool reduced = false;
#pragma unroll
  for (int p = 0; p < Share<T>::cols; ++p) {
    const int q = p * warps / warp_size;  // x[q][p] holds the diagonal in these steps
    const auto reached = [q](int s) { return factors ? s >= q : s <= q; };
#pragma unroll 1
    for (int j = p * warps; j < min(n, (p + 1) * warps); ++j) {
      const int lane = j % warp_size;
      T* const multipliers = shared.multipliers[j % 2];
      if (warp_id() == j % warps) {
        const auto length = math::real(shared.r(j, j));
        T pivot = from_real<T>(length);
        if constexpr (factors) {
          const T diagonal = from_lane(x[q][p], lane);
          const auto sign = copysign(math::RealOf<T>{1}, math::real(diagonal));
          reduced |= Bounds<T>::reduced_already(diagonal, length);
          pivot = diagonal + from_real<T>(sign * length);
          if (lane_id() == lane) {
            shared.signs[j] = sign;
            x[q][p] = pivot;
          }
        }
        const T inverse = math::reciprocal(pivot);
#pragma unroll
        for (int s = 0; s < Share<T>::rows; ++s) {
          if (!reached(s)) continue;
          const int i = lane_id() + warp_size * s;
          const bool divided = !factors || i > j;
          if (divided) x[s][p] = x[s][p] * inverse;
          multipliers[i] = divided ? x[s][p] : T{};
        }
      }
      __syncthreads();

      T column[Share<T>::rows];
#pragma unroll
      for (int s = 0; s < Share<T>::rows; ++s) {
        if (reached(s)) column[s] = multipliers[lane_id() + warp_size * s];
      }
#pragma unroll
      for (int c = p; c < Share<T>::cols; ++c) {
        const int k = warp_id() + warps * c;
        if (c == p && k <= j) continue;
        T row = shared.r(j, k);
        if constexpr (factors) {
          row = from_lane(x[q][c], lane) + row * shared.signs[j];
          if (lane_id() == lane) x[q][c] = row;
        }
#pragma unroll
        for (int s = 0; s < Share<T>::rows; ++s) {
          if (reached(s)) x[s][c] = minus_product(x[s][c], column[s], row);
        }
      }
    }
  }
  return reduced;
}

template <class T>
__device__ Verdict recover_reflectors(const Panel<T>& panel, Shared<T>& shared, Share<T>& mine) {
  mine.for_each(panel.n, [&](T& x, int i, int k, bool exists) { x = exists ? panel.top.load(i, k) : T{}; });
  if (__syncthreads_or(sweep<Sweep::factor>(shared, mine, panel.n)) != 0) return Verdict::unfit;
  mine.for_each(panel.n, [&](T x, int i, int k, bool exists) {
    if (!exists) return;
    panel.top.store(i, k, i > k ? x : shared.r(i, k) * -shared.signs[i]);
    if (i <= k) panel.u(i, k) = x;
    if (i == k) panel.tau[k] = x * (shared.signs[k] / math::real(shared.r(k, k)));
  });
  return Verdict::reconstructed;
}

template <class T>
__device__ Verdict weigh_inverse(int n, Shared<T>& shared, Share<T>& mine) {
  mine.for_each(n, [&](T& x, int i, int k, bool exists) {
    x = exists && i == k ? from_real<T>(sqrt(shared.squares[k])) : T{};
  });
  sweep<Sweep::divide>(shared, mine, n);
  math::RealOf<T> sum = 0;
  mine.for_each(n, [&](T x, int, int, bool) { sum += math::squared_modulus(x); });
  sum = sum_over_warp(sum);
  if (lane_id() == 0) shared.sums[warp_id()] = sum;
  __syncthreads();
  sum = sum_over_warp(lane_id() < warps ? shared.sums[lane_id()] : 0);
  return Bounds<T>::preconditions(sum) ? Verdict::precondition : Verdict::unfit;
}

template <class T>
__device__ Verdict judge(const Panel<T>& panel, Shared<T>& shared) {
  using R = math::RealOf<T>;
  const int n = panel.n;
  bool unfit = *panel.info != 0;
  Share<T> mine;
  mine.for_each(n, [&](T& x, int i, int k, bool exists) { x = exists && i <= k ? panel.r(i, k) : T{}; });
  mine.for_each(n, [&](T x, int i, int k, bool) {
    if (i <= k) shared.r(i, k) = x;
  });
#pragma unroll
  for (int c = 0; c < Share<T>::cols; ++c) {
    const int k = warp_id() + warps * c;
    R squares = 0;
#pragma unroll
    for (int s = 0; s < Share<T>::rows; ++s) squares += math::squared_modulus(mine.x[s][c]);
    squares = sum_over_warp(squares);
    if (lane_id() == 0) shared.squares[k] = squares;
    unfit |= k < n && !Bounds<T>::in_range(squares);
  }
  if (__syncthreads_or(unfit) != 0) return Verdict::unfit;

  // Single precision is enough for a bound. Its overflow says the same as a large sum.
  float log_defect = 0;
  for (int k = lane_id(); k < n; k += warp_size)
    log_defect += logf(static_cast<float>(shared.squares[k] / math::squared_modulus(shared.r(k, k))));
  return Bounds<T>::orthonormal(sum_over_warp(log_defect), n) ? recover_reflectors(panel, shared, mine)
                                                              : weigh_inverse(n, shared, mine);
}

template <class T>
__global__ void __launch_bounds__(warps* warp_size) reconstruct_kernel(const Panel<T> panel) {
  const Verdict verdict = judge(panel, dynamic_shared<Shared<T>>());
  if (threadIdx.x != 0) return;
  *panel.info = 0;
  *panel.verdict = verdict;
}

}  // namespace

template <class T>
void reconstruct(const Launch& on, const Reconstruction<T>& panel) {
  using N = Native<T>;
  launch(on, reconstruct_kernel<N>, {1, warps * warp_size, sizeof(Shared<N>)},
         {static_cast<int>(panel.r.rows()), native(panel.r), panel.info.data(), native(panel.top),
          native(panel.tau).data, native(panel.u), panel.verdict.data()});
}

#define TANDEM_INSTANTIATE(T) template void reconstruct<T>(const Launch&, const Reconstruction<T>&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu::cuda
