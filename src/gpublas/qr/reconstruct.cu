// Judges a Cholesky-QR, and recovers LAPACK's reflectors from a good one, in one thread block.
//
// If Q = A R^-1 is orthonormal, the LU factors of A_top + S R, with each sign in S chosen to make its pivot
// large, are the top of V and the triangle that turns the rest of A into the rest of V. Otherwise the same
// elimination inverts R, to learn whether it will do as a preconditioner.
//
// R lies in shared memory, and the eliminated matrix in registers, dealt out to a square of threads. In each
// step the owners of the pivot's row and column post them in shared memory. That alternates between two
// places, so one barrier for each step is enough.
#include "gpublas/cuda/oriented.cuh"
#include "gpublas/math/householder.hpp"
#include "gpublas/qr/reconstruct.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int side = 16;
constexpr int threads = side * side;
constexpr int warps = threads / warp_size;

template <class T>
constexpr int slots = leaf_size<T> / side;

/// A thread's share of a matrix.
template <class T>
using Share = T[slots<T>][slots<T>];

__device__ int row_in(int slot) { return static_cast<int>(threadIdx.x) % side + side * slot; }
__device__ int col_in(int slot) { return static_cast<int>(threadIdx.x) / side + side * slot; }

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
  T columns[2][leaf_size<T>];
  T rows[2][leaf_size<T>];
  T diagonals[leaf_size<T>];  ///< as each step found its own
  T inverses[leaf_size<T>];   ///< of the pivots
  R signs[leaf_size<T>];
  R squares[leaf_size<T>];  ///< of the lengths of R's columns
  R sums[warps];

  /// Valid from the diagonal on.
  __device__ T* row_of_r(int row) { return packed + row * leaf_size<T> - row * (row + 1) / 2; }
};

enum class Elimination : bool { factor, divide };

/// Factors X + S R, and leaves U without S R. Or divides an upper triangular X by R. Either way, the columns
/// of L or of the quotient are still to be multiplied by `inverses`.
template <Elimination Kind, class T>
__device__ void eliminate(Shared<T>& shared, Share<T>& x, int n) {
  constexpr bool factors = Kind == Elimination::factor;
#pragma unroll
  for (int p = 0; p < slots<T>; ++p) {
    const int first = factors ? p : 0;
    const int end = factors ? slots<T> : p + 1;
#pragma unroll 1
    for (int j = p * side; j < min(n, (p + 1) * side); ++j) {
      const T* const r = shared.row_of_r(j);
      T* const column = shared.columns[j % 2];
      T* const row = shared.rows[j % 2];
      if (j == row_in(p) && j == col_in(p)) {
        const T diagonal = factors ? x[p][p] : T{};
        const auto sign = copysign(math::RealOf<T>{1}, math::real(diagonal));
        shared.diagonals[j] = diagonal;
        shared.signs[j] = sign;
        shared.inverses[j] = math::reciprocal(diagonal + r[j] * sign);
      }
#pragma unroll
      for (int s = first; s < end; ++s) {
        if (j == col_in(p)) column[row_in(s)] = !factors || s > p || row_in(s) > j ? x[s][p] : T{};
        if (factors && j == row_in(p)) row[col_in(s)] = x[p][s];
      }
      __syncthreads();

      T multipliers[slots<T>];
#pragma unroll
      for (int s = first; s < end; ++s) multipliers[s] = column[row_in(s)] * shared.inverses[j];
#pragma unroll
      for (int c = p; c < slots<T>; ++c) {
        const int k = col_in(c);
        const T u = factors ? row[k] + r[k] * shared.signs[j] : r[k];
        const T used = c > p || k > j ? u : T{};
#pragma unroll
        for (int s = first; s < end; ++s) x[s][c] = minus_product(x[s][c], multipliers[s], used);
      }
    }
  }
}

/// Calls visit(element, row, col, above) for a thread's share, where `above` includes the diagonal.
template <class T, class Visit>
__device__ void for_each(Share<T>& x, Visit visit) {
#pragma unroll
  for (int c = 0; c < slots<T>; ++c) {
#pragma unroll
    for (int s = 0; s < slots<T>; ++s)
      visit(x[s][c], row_in(s), col_in(c), s == c ? row_in(s) <= col_in(c) : s < c);
  }
}

template <class T>
__device__ Verdict recover_reflectors(const Panel<T>& panel, Shared<T>& shared, Share<T>& x) {
  const int n = panel.n;
  for_each<T>(
      x, [&](T& held, int i, int k, bool) { held = i < n && k < n ? panel.top.load(i, afresh(k)) : T{}; });
  eliminate<Elimination::factor>(shared, x, n);

  const int own = min(static_cast<int>(threadIdx.x), n - 1);
  const T diagonal = shared.diagonals[own];
  const auto length = math::real(shared.row_of_r(own)[own]);
  if (__syncthreads_or(Bounds<T>::reduced_already(diagonal, length)) != 0) return Verdict::unfit;

  if (own == threadIdx.x) panel.tau[own] = from_real<T>(1) + diagonal * (shared.signs[own] / length);
  for_each<T>(x, [&](T held, int i, int k, bool above) {
    if (i >= n || k >= n) return;
    const T signed_r = above ? shared.row_of_r(i)[k] * shared.signs[i] : T{};
    panel.top.store(i, afresh(k), above ? -signed_r : held * shared.inverses[k]);
    if (above) panel.u(i, afresh(k)) = held + signed_r;
  });
  return Verdict::reconstructed;
}

template <class T>
__device__ Verdict weigh_inverse(int n, Shared<T>& shared, Share<T>& x) {
  for_each<T>(x, [](T& held, int i, int k, bool) { held = from_real<T>(i == k ? 1 : 0); });
  eliminate<Elimination::divide>(shared, x, n);

  math::RealOf<T> sum = 0;
  for_each<T>(x, [&](T held, int i, int k, bool above) {
    if (above && k < n) sum += shared.squares[i] * math::squared_modulus(held * shared.inverses[k]);
  });
  sum = sum_over_warp(sum);
  if (lane_id() == 0) shared.sums[warp_id()] = sum;
  __syncthreads();
  sum = sum_over_warp(lane_id() < warps ? shared.sums[lane_id()] : 0);
  return Bounds<T>::preconditions(sum) ? Verdict::precondition : Verdict::unfit;
}

template <class T>
__device__ Verdict judge(const Panel<T>& panel, Shared<T>& shared) {
  const int n = panel.n;
  bool unfit = *panel.info != 0;
  Share<T> x;
  for_each<T>(x, [&](T& held, int i, int k, bool above) { held = above && k < n ? panel.r(i, k) : T{}; });
  for_each<T>(x, [&](T held, int i, int k, bool above) {
    if (above) shared.row_of_r(i)[k] = held;
  });
#pragma unroll
  for (int c = 0; c < slots<T>; ++c) {
    math::RealOf<T> squares = 0;
#pragma unroll
    for (int s = 0; s <= c; ++s) squares += math::squared_modulus(x[s][c]);
    squares = sum_over_warp<side>(squares);
    if (row_in(0) == 0) shared.squares[col_in(c)] = squares;
    unfit |= col_in(c) < n && !Bounds<T>::in_range(squares);
  }
  if (__syncthreads_or(unfit) != 0) return Verdict::unfit;

  // Single precision is enough for a bound. Its overflow says the same as a large sum.
  float log_defect = 0;
  for (int k = lane_id(); k < n; k += warp_size)
    log_defect += logf(static_cast<float>(shared.squares[k] / math::squared_modulus(shared.row_of_r(k)[k])));
  return Bounds<T>::orthonormal(sum_over_warp(log_defect), n) ? recover_reflectors(panel, shared, x)
                                                              : weigh_inverse(n, shared, x);
}

template <class T>
__global__ void __launch_bounds__(threads) reconstruct_kernel(const Panel<T> panel) {
  const Verdict verdict = judge(panel, dynamic_shared<Shared<T>>());
  if (threadIdx.x != 0) return;
  *panel.info = 0;
  *panel.verdict = verdict;
}

}  // namespace

template <Scalar T>
void Reconstruction<T>::launch(const Launch& on) const {
  using N = Native<T>;
  cuda::launch(on, reconstruct_kernel<N>, {1, threads, sizeof(Shared<N>)},
               {static_cast<int>(r.rows()), native(r), info.data(), native(top), native(tau).data, native(u),
                verdict.data()});
}

TANDEM_INSTANTIATE_LAUNCH(Reconstruction)

}  // namespace tandem::gpu
