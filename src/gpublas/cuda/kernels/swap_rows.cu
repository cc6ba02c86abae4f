// LAPACK's row interchanges, in parallel. Each run of 256 is composed into one permutation of at most 512 rows.
//
// A block owns a few columns and takes the runs in order. A thread owns one row of the permutation: all threads
// read, and after a barrier all write. A row that is named twice is written twice, with the same value.
#include "gpublas/cuda/kernels/common.cuh"

namespace tandem::gpu::cuda {
namespace {

constexpr int run_length = 256;
constexpr int threads = 2 * run_length;

struct alignas(16) Move {
  Index from;
  Index to;
};

struct Interchanges {
  const Index* pivots;
  Index origin;
  Index begin;
  Index end;
};

/// This thread's move for one run. Two threads share each interchange; one follows each of its rows back.
__device__ Move compose(const Interchanges& all, Index run) {
  __shared__ Index partner[run_length];
  const Index first = all.begin + run * run_length;
  const int count = static_cast<int>(min(all.end - first, Index{run_length}));
  const int k = static_cast<int>(threadIdx.x) % run_length;
  if (threadIdx.x < count) partner[k] = all.pivots[first + k] - 1 - all.origin - first;
  __syncthreads();
  if (k >= count) return {};

  const Index to = threadIdx.x < run_length ? k : partner[k];
  Index from = to;
#pragma unroll 8
  for (int j = count - 1; j >= 0; --j) {
    const Index other = partner[j];
    from = from == j ? other : (from == other ? j : from);
  }
  return {first + from, first + to};
}

__global__ void __launch_bounds__(threads) plan_swaps(Interchanges all, Move* plan) {
  plan[Index{blockIdx.x} * threads + threadIdx.x] = compose(all, blockIdx.x);
}

template <class T>
constexpr int cols_per_block = sizeof(T) > sizeof(double) ? 4 : 8;

/// `cols` does not count those in `skip`. Without a plan there is one run, which each block composes for itself.
template <class T>
__global__ void __launch_bounds__(threads, 3)
    apply_swaps(Matrix<T> a, Index cols, Range skip, Interchanges all, const Move* plan, int runs, bool backward) {
  constexpr int width = cols_per_block<T>;
  const Index first = Index{blockIdx.x} * width;
  const auto column = [&](int c) { return first + c + (first + c < skip.begin ? 0 : skip.end - skip.begin); };

  for (int step = 0; step < runs; ++step) {
    const Index run = backward ? runs - 1 - step : step;
    Move move = plan != nullptr ? plan[run * threads + threadIdx.x] : compose(all, run);
    if (backward) move = {move.to, move.from};
    const int count = move.from == move.to ? 0 : static_cast<int>(min(cols - first, Index{width}));

    T values[width];
    __syncthreads();
#pragma unroll
    for (int c = 0; c < width; ++c) {
      if (c < count) values[c] = a(move.from, column(c));
    }
    __syncthreads();
#pragma unroll
    for (int c = 0; c < width; ++c) {
      if (c < count) a(move.to, column(c)) = values[c];
    }
  }
}

}  // namespace

template <class T>
void swap_rows(const Launch& on, DeviceView<T> a, ConstPivots pivots, Direction direction, Range except_cols) {
  const Index cols = a.cols() - except_cols.size();
  if (cols == 0) return;
  const unsigned blocks = block_count(cols, cols_per_block<T>);
  const bool backward = direction == Direction::backward;

  constexpr Index plan_length = Launch::scratch_bytes / (threads * sizeof(Move)) * run_length;
  const Index plans = ceil_div(pivots.size(), plan_length);
  for (Index step = 0; step < plans; ++step) {
    const Index begin = (backward ? plans - 1 - step : step) * plan_length;
    const Interchanges all{pivots.rows.data(), pivots.origin, begin, std::min(begin + plan_length, pivots.size())};
    const unsigned runs = block_count(all.end - all.begin, run_length);
    const bool one_wave = runs == 1 && blocks <= static_cast<unsigned>(on.hardware.multiprocessors);
    Move* const plan = one_wave ? nullptr : reinterpret_cast<Move*>(on.scratch);
    if (plan != nullptr) launch(on, plan_swaps, {runs, threads}, all, plan);
    launch(on, apply_swaps<Native<T>>, {blocks, threads}, native(a), cols, except_cols, all, plan,
           static_cast<int>(runs), backward);
  }
}

#define TANDEM_INSTANTIATE(T) template void swap_rows<T>(const Launch&, DeviceView<T>, ConstPivots, Direction, Range);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu::cuda
