// y = A x or A^H x, for the panels whose vector steps the host takes.
//
// The sums are cut into slices, enough to fill the device. In the first launch a thread owns a slice of a
// row, or a warp one of a column. In the second, which the stream orders after it, a thread adds the slices
// of one element in order.
#include "gpublas/blas/gemv.hpp"
#include "gpublas/cuda/sums.cuh"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int threads = 256;
constexpr int in_flight = 8;
constexpr int most_slices = 64;

/// The sum of term(k) for k = first, first + Step, ... below `end`.
template <Index Step, class Term>
__device__ auto sum_terms(Index first, Index end, Term term) {
  using T = decltype(term(first));
  T sum{};
  for (; first < end; first += Step * in_flight) {
    T terms[in_flight];
#pragma unroll
    for (int k = 0; k < in_flight; ++k) terms[k] = first + k * Step < end ? term(first + k * Step) : T{};
    sum = sum + total(terms);
  }
  return sum;
}

struct Slicing {
  Index sums;
  Index terms;  ///< of each
  Index slice;

  [[nodiscard]] __device__ Index begin() const { return blockIdx.y * slice; }
  [[nodiscard]] __device__ Index end() const { return min(terms, begin() + slice); }
};

template <class T>
__global__ void __launch_bounds__(threads)
    sum_rows(Slicing cut, Matrix<const T> a, const T* x, Matrix<T> slices) {
  const Index i = Index{blockIdx.x} * threads + threadIdx.x;
  if (i < cut.sums)
    slices(i, blockIdx.y) = sum_terms<1>(cut.begin(), cut.end(), [&](Index j) { return a(i, j) * x[j]; });
}

template <class T>
__global__ void __launch_bounds__(threads)
    sum_cols(Slicing cut, Matrix<const T> a, const T* x, Matrix<T> slices) {
  const Index j = (Index{blockIdx.x} * threads + threadIdx.x) / warp_size;
  if (j >= cut.sums) return;
  const T sum = sum_over_warp(sum_terms<warp_size>(cut.begin() + lane_id(), cut.end(),
                                                   [&](Index i) { return math::conj(a(i, j)) * x[i]; }));
  if (lane_id() == 0) slices(j, blockIdx.y) = sum;
}

template <class T>
__global__ void __launch_bounds__(threads) sum_slices(Index sums, Index count, Matrix<T> slices, T* y) {
  const Index i = Index{blockIdx.x} * threads + threadIdx.x;
  if (i < sums) y[i] = sum_terms<1>(0, count, [&](Index k) { return slices(i, k); });
}

}  // namespace

template <Scalar T>
void Gemv<T>::launch(const Launch& on) const {
  using N = Native<T>;
  constexpr Index blocks_per_multiprocessor = 8;
  const Index lanes = op == Op::none ? 1 : warp_size;
  const unsigned blocks = block_count(y.rows() * lanes, threads);
  const Index wanted =
      std::min({Index{most_slices}, blocks_per_multiprocessor * on.hardware.multiprocessors / blocks,
                Launch::scratch_bytes / (y.rows() * static_cast<Index>(sizeof(T)))});
  const Index slice = core::round_up(ceil_div(x.rows(), std::max<Index>(wanted, 1)), lanes * in_flight);
  const unsigned count = block_count(x.rows(), slice);
  const Matrix<N> slices = count == 1 ? native(y) : Matrix<N>{reinterpret_cast<N*>(on.scratch), y.rows()};

  cuda::launch(on, op == Op::none ? sum_rows<N> : sum_cols<N>, {{blocks, count}, threads},
               {y.rows(), x.rows(), slice}, native(a), native(x).data, slices);
  if (count > 1)
    cuda::launch(on, sum_slices<N>, {block_count(y.rows(), threads), threads}, y.rows(), count, slices,
                 native(y).data);
}

TANDEM_INSTANTIATE_LAUNCH(Gemv)

}  // namespace tandem::gpu
