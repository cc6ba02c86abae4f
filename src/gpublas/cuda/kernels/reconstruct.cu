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

  /// Valid from the diagonal on.
  __device__ T* row_of_r(int row) { return packed + row * leaf_size<T> - row * (row + 1) / 2; }
};

template <class T>
constexpr int row_slots = leaf_size<T> / warp_size;
template <class T>
constexpr int col_slots = leaf_size<T> / warps;

/// A thread's share of the swept matrix.
template <class T>
using Share = T[row_slots<T>][col_slots<T>];

__device__ int row_in(int slot) { return lane_id() + warp_size * slot; }
__device__ int col_in(int slot) { return warp_id() + warps * slot; }

enum class Sweep : bool { factor, divide };

/// Factors X + S R, or divides an upper triangular X by R. In the first case the triangle that is left in X
/// is U without S R. A thread calls `finish(element, row, col)` with each of its elements once that is final.
template <Sweep Kind, class T, class Finish>
__device__ void sweep(Shared<T>& shared, Share<T>& x, int n, Finish finish) {
  constexpr bool factors = Kind == Sweep::factor;
#pragma unroll
  for (int p = 0; p < col_slots<T>; ++p) {
    const int q = p * warps / warp_size;  // x[q][p] holds the diagonal in these steps
    const auto reached = [q](int s) { return factors ? s >= q : s <= q; };
#pragma unroll 1
    for (int j = p * warps; j < min(n, (p + 1) * warps); ++j) {
      const T* const r = shared.row_of_r(j);
      T* const multipliers = shared.multipliers[j % 2] + lane_id();
      T row[col_slots<T>];
#pragma unroll
      for (int c = p; c < col_slots<T>; ++c) row[c] = factors ? from_lane(x[q][c], j % warp_size) : T{};

      if (j == col_in(p)) {
        const auto sign = copysign(math::RealOf<T>{1}, math::real(row[p]));
        const T inverse = math::reciprocal(row[p] + r[j] * sign);
        if (lane_id() == 0) shared.signs[j] = sign;
#pragma unroll
        for (int s = 0; s < row_slots<T>; ++s) {
          if (!reached(s)) continue;
          const bool divided = !factors || s > q || row_in(s) > j;
          if (divided) x[s][p] = x[s][p] * inverse;
          multipliers[warp_size * s] = divided ? x[s][p] : T{};
        }
      }
      __syncthreads();

      const auto sign = shared.signs[j];
#pragma unroll
      for (int c = p; c < col_slots<T>; ++c) {
        const bool later = c > p || col_in(c) > j;
        row[c] = later ? row[c] + r[col_in(c)] * sign : T{};
      }
#pragma unroll
      for (int s = 0; s < row_slots<T>; ++s) {
        if (!reached(s)) continue;
        const T multiplier = multipliers[warp_size * s];
#pragma unroll
        for (int c = p; c < col_slots<T>; ++c) x[s][c] = minus_product(x[s][c], multiplier, row[c]);
      }
    }
#pragma unroll
    for (int s = 0; s < row_slots<T>; ++s) finish(x[s][p], row_in(s), col_in(p));
  }
}

template <class T>
__device__ Verdict recover_reflectors(const Panel<T>& panel, Shared<T>& shared) {
  const int n = panel.n;
  Share<T> x;
#pragma unroll
  for (int c = 0; c < col_slots<T>; ++c) {
#pragma unroll
    for (int s = 0; s < row_slots<T>; ++s)
      x[s][c] = row_in(s) < n && col_in(c) < n ? panel.top.load(row_in(s), afresh(col_in(c))) : T{};
  }
  sweep<Sweep::factor>(shared, x, n, [&](T value, int i, int k) {
    if (i < n && k < n) panel.u(i, afresh(k)) = value;
  });
  __syncthreads();

  const int own = static_cast<int>(threadIdx.x);
  const T diagonal = own < n ? panel.u(own, own) : T{};
  const math::RealOf<T> length = own < n ? math::real(shared.row_of_r(own)[own]) : 1;
  if (__syncthreads_or(Bounds<T>::reduced_already(diagonal, length)) != 0) return Verdict::unfit;
  if (own < n) panel.tau[own] = from_real<T>(1) + diagonal * (shared.signs[own] / length);

  const int i = own % leaf_size<T>;
  if (i >= n) return Verdict::reconstructed;
  constexpr int stride = warps * warp_size / leaf_size<T>;
  constexpr int batch = 8;
#pragma unroll 1
  for (int first = own / leaf_size<T>; first < n; first += batch * stride) {
    T swept[batch];
#pragma unroll
    for (int b = 0; b < batch; ++b) swept[b] = first + b * stride < n ? panel.u(i, first + b * stride) : T{};
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      const int k = first + b * stride;
      if (k >= n) break;
      const T signed_r = i <= k ? shared.row_of_r(i)[k] * shared.signs[i] : T{};
      panel.top.store(i, k, i <= k ? -signed_r : swept[b]);
      panel.u(i, k) = swept[b] + signed_r;
    }
  }
  return Verdict::reconstructed;
}

template <class T>
__device__ Verdict weigh_inverse(int n, Shared<T>& shared) {
  Share<T> x;
#pragma unroll
  for (int c = 0; c < col_slots<T>; ++c) {
#pragma unroll
    for (int s = 0; s < row_slots<T>; ++s)
      x[s][c] = from_real<T>(row_in(s) == col_in(c) && col_in(c) < n ? 1 : 0);
  }
  math::RealOf<T> sum = 0;
  sweep<Sweep::divide>(shared, x, n,
                       [&](T value, int i, int) { sum += shared.squares[i] * math::squared_modulus(value); });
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
#pragma unroll 2
  for (int k = warp_id(); k < leaf_size<T>; k += warps) {
    T column[row_slots<T>];
#pragma unroll
    for (int s = 0; s < row_slots<T>; ++s) column[s] = row_in(s) <= k && k < n ? panel.r(row_in(s), k) : T{};
    R squares = 0;
#pragma unroll
    for (int s = 0; s < row_slots<T>; ++s) {
      if (row_in(s) <= k) shared.row_of_r(row_in(s))[k] = column[s];
      squares += math::squared_modulus(column[s]);
    }
    squares = sum_over_warp(squares);
    if (lane_id() == 0) shared.squares[k] = squares;
    unfit |= k < n && !Bounds<T>::in_range(squares);
  }
  if (__syncthreads_or(unfit) != 0) return Verdict::unfit;

  // Single precision is enough for a bound. Its overflow says the same as a large sum.
  float log_defect = 0;
  for (int k = lane_id(); k < n; k += warp_size)
    log_defect += logf(static_cast<float>(shared.squares[k] / math::squared_modulus(shared.row_of_r(k)[k])));
  return Bounds<T>::orthonormal(sum_over_warp(log_defect), n) ? recover_reflectors(panel, shared)
                                                              : weigh_inverse(n, shared);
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
