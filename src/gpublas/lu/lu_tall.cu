// LU with partial pivoting of a few columns that are too tall for the strip kernel's registers.
//
// Two kernels run for each column, and the stream orders them, so blocks never wait for each other. In the
// first a thread owns every so many rows: it eliminates the previous column in them, and each block posts its
// best row for this one. The second, one block, picks the pivot among those and interchanges the two rows.
#include "gpublas/lu/lu_strip.hpp"
#include "gpublas/lu/pivot_search.cuh"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int threads = 256;

struct Candidate {
  std::uint64_t key;
  Index row;

  __device__ void keep_better(Candidate other) {
    if (other.key > key || (other.key == key && other.row < row)) *this = other;
  }
};

/// For all threads.
__device__ Candidate best_in_block(Candidate mine) {
  __shared__ Candidate best[threads];
  best[threadIdx.x] = mine;
  for (unsigned half = threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) best[threadIdx.x].keep_better(best[threadIdx.x + half]);
  }
  __syncthreads();
  return best[0];
}

/// `col` runs up to `cols`, where only the elimination is left.
template <class T>
__global__ void __launch_bounds__(threads)
    lu_tall_eliminate(Matrix<T> a, Index rows, int cols, int col, Candidate* candidates) {
  __shared__ T u[lu_tall_cols];
  const int previous = col - 1;
  if (threadIdx.x < cols) u[threadIdx.x] = col > 0 ? a(previous, threadIdx.x) : T{};
  __syncthreads();
  const T pivot = u[max(previous, 0)];
  const math::Divisor<T> divisor(pivot == T{} ? from_real<T>(1) : pivot);

  Candidate best{};
  for (Index row = col + Index{blockIdx.x} * threads + threadIdx.x; row < rows;
       row += Index{gridDim.x} * threads) {
    if (col > 0) {
      const Matrix<T> mine = a.from(row, previous);
      T x[lu_tall_cols];
#pragma unroll
      for (int c = 0; c < lu_tall_cols; ++c) x[c] = previous + c < cols ? mine(0, c) : T{};
      const T multiplier = divisor.divide(x[0]);
      mine(0, 0) = multiplier;
#pragma unroll
      for (int c = 1; c < lu_tall_cols; ++c) {
        if (previous + c < cols) mine(0, c) = minus_product(x[c], multiplier, u[previous + c]);
      }
    }
    if (col < cols) best.keep_better({pivot_key(a(row, col)), row});
  }
  best = best_in_block(best);
  if (threadIdx.x == 0) candidates[blockIdx.x] = best;
}

template <class T>
__global__ void __launch_bounds__(threads)
    lu_tall_pivot(Matrix<T> a, int cols, int col, const Candidate* candidates, unsigned count, Index* pivots,
                  Index origin, Index* info) {
  Candidate best{};
  for (unsigned k = threadIdx.x; k < count; k += threads) best.keep_better(candidates[k]);
  const Index row = best_in_block(best).row;
  if (threadIdx.x >= cols) return;
  const T value = a(row, threadIdx.x);
  a(row, threadIdx.x) = a(col, threadIdx.x);
  a(col, threadIdx.x) = value;
  if (threadIdx.x != col) return;
  pivots[col] = origin + row + 1;
  if (value == T{}) report(info, origin + col);
}

}  // namespace

template <Scalar T>
void LuStrip<T>::launch_tall(const Launch& on) const {
  const DeviceView<T> a = panel.col_block(strip);
  auto* const candidates = reinterpret_cast<Candidate*>(on.scratch);
  const unsigned blocks = std::min<Index>(ceil_div(a.rows(), threads), 8 * on.hardware.multiprocessors);
  const auto cols = static_cast<int>(a.cols());
  for (int col = 0; col <= cols; ++col) {
    cuda::launch(on, lu_tall_eliminate<Native<T>>, {blocks, threads}, native(a), a.rows(), cols, col,
                 candidates);
    if (col == cols) break;
    cuda::launch(on, lu_tall_pivot<Native<T>>, {1, threads}, native(a), cols, col, candidates, blocks,
                 pivots.rows.data(), pivots.origin, info.data());
  }
}

TANDEM_INSTANTIATE_MEMBER(LuStrip, launch_tall(const Launch&))

}  // namespace tandem::gpu
