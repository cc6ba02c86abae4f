// LAPACK's row interchanges, in parallel. Each run of 256 is composed into one permutation of at most 512
// rows.
//
// A block owns a few columns at a time and takes the runs in order. A thread owns one row of the permutation:
// all threads read, and after a barrier all write. When most rows move, the block does that in shared memory,
// so that global memory is read and written once and in order. To interchange columns, a thread owns a row.
#include "gpublas/cuda/common.cuh"
#include "gpublas/lu/swap_rows.hpp"

namespace tandem::gpu {

using namespace cuda;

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
  bool backward;
  Move* plan;  ///< the moves of each run in the order of use, or null

  [[nodiscard]] TANDEM_SHARED int runs() const {
    return static_cast<int>((end - begin - 1) / run_length) + 1;
  }
};

/// The columns that a kernel works on, counted without those in `skip`.
template <class T>
struct Columns {
  Matrix<T> a;
  Index count;
  Range skip;

  [[nodiscard]] __device__ T* at(Index c) const {
    return &a(0, c < skip.begin ? c : c + skip.end - skip.begin);
  }
};

/// This thread's move in the run that is used at `step`. Two threads share each interchange, and each follows
/// one of its rows back to where it came from. A row that is named again stays with the thread that names it
/// first.
__device__ Move compose(const Interchanges& all, int step) {
  __shared__ Index partner[run_length];
  const Index first = all.begin + Index{all.backward ? all.runs() - 1 - step : step} * run_length;
  const int count = static_cast<int>(min(all.end - first, Index{run_length}));
  const int k = static_cast<int>(threadIdx.x) % run_length;
  if (threadIdx.x < count) partner[k] = all.pivots[first + k] - 1 - all.origin - first;
  __syncthreads();
  if (k >= count) return {};

  const bool in_run = threadIdx.x < run_length;
  const Index to = in_run ? k : partner[k];
  int first_named = k;
  Index from = to;
#pragma unroll 8
  for (int j = count - 1; j >= 0; --j) {
    const Index other = partner[j];
    from = from == j ? other : (from == other ? j : from);
    if (other == to) first_named = j;
  }
  if (!in_run && (first_named < k || (0 <= to && to < count))) return {};
  return all.backward ? Move{first + to, first + from} : Move{first + from, first + to};
}

__global__ void __launch_bounds__(threads) plan_swaps(Interchanges all) {
  all.plan[blockIdx.x * threads + threadIdx.x] = compose(all, static_cast<int>(blockIdx.x));
}

/// By all threads, for the first `count` of some columns.
template <int Width, class Column>
__device__ void permute(Move move, int count, Column column) {
  if (move.from == move.to) count = 0;
  std::remove_reference_t<decltype(*column(0))> values[Width];
  __syncthreads();
#pragma unroll
  for (int c = 0; c < Width; ++c) {
    if (c < count) values[c] = column(c)[move.from];
  }
  __syncthreads();
#pragma unroll
  for (int c = 0; c < Width; ++c) {
    if (c < count) column(c)[move.to] = values[c];
  }
}

template <class T>
constexpr int cols_in_place = sizeof(T) > sizeof(double) ? 4 : 8;

/// Without a plan there is one run, which each block composes for itself.
template <class T>
__global__ void __launch_bounds__(threads, 2) swap_in_place(Columns<T> columns, Interchanges all) {
  constexpr int width = cols_in_place<T>;
  for (Index first = Index{blockIdx.x} * width; first < columns.count; first += Index{gridDim.x} * width) {
    const int count = static_cast<int>(min(columns.count - first, Index{width}));
    for (int step = 0; step < all.runs(); ++step) {
      const Move move = all.plan != nullptr ? all.plan[step * threads + threadIdx.x] : compose(all, step);
      permute<width>(move, count, [&](int c) { return columns.at(first + c); });
    }
  }
}

constexpr int most_cols_in_shared = 4;

template <class T>
__global__ void __launch_bounds__(threads)
    swap_in_shared(Columns<T> columns, Interchanges all, int rows, int width) {
  const auto staged = [&](int c) { return &dynamic_shared<T>() + c * rows; };
  const Index first = Index{blockIdx.x} * width;
  const int count = static_cast<int>(min(columns.count - first, Index{width}));
  const auto copy = [&](const T* __restrict__ from, T* __restrict__ to) {
#pragma unroll 8
    for (int row = static_cast<int>(threadIdx.x); row < rows; row += threads) to[row] = from[row];
  };
  for (int c = 0; c < count; ++c) copy(columns.at(first + c), staged(c));

  constexpr int batch = 8;  // moves are fetched together, to wait for the cache once
  for (int step = 0; step < all.runs(); step += batch) {
    Move moves[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k)
      moves[k] = step + k < all.runs() ? all.plan[(step + k) * threads + threadIdx.x] : Move{};
#pragma unroll
    for (const Move& move : moves) permute<most_cols_in_shared>(move, count, staged);
  }
  __syncthreads();
  for (int c = 0; c < count; ++c) copy(staged(c), columns.at(first + c));
}

template <class T>
void apply(const Launch& on, Columns<T> columns, Index rows, Interchanges all) {
  const int multiprocessors = on.hardware.multiprocessors;
  const Index groups = ceil_div(columns.count, cols_in_place<T>);
  // Scattered rows keep the memory busy long before the multiprocessors, so a few blocks are enough.
  const Index blocks = on.beside_bulk ? std::min<Index>(groups, ceil_div(multiprocessors, 4)) : groups;
  if (all.runs() > 1 || blocks < groups || blocks > multiprocessors) {
    all.plan = reinterpret_cast<Move*>(on.scratch);
    launch(on, plan_swaps, {static_cast<unsigned>(all.runs()), threads}, all);
  }

  const Index column_bytes = rows * static_cast<Index>(sizeof(T));
  const Index width =
      std::min<Index>(static_cast<Index>(on.hardware.shared_bytes) / column_bytes, most_cols_in_shared);
  if (all.runs() > 1 && 4 * (all.end - all.begin) >= rows && width > 0 && !on.beside_bulk) {
    const Shape shape{block_count(columns.count, width), threads,
                      static_cast<std::size_t>(width * column_bytes)};
    launch(on, swap_in_shared<T>, shape, columns, all, static_cast<int>(rows), static_cast<int>(width));
  } else {
    launch(on, swap_in_place<T>, {static_cast<unsigned>(blocks), threads}, columns, all);
  }
}

template <class T>
__global__ void __launch_bounds__(warp_size) swap_columns_kernel(Matrix<T> a, Index rows, const Index* pivots,
                                                                 Index count, Index origin, bool forward) {
  const Index row = Index{blockIdx.x} * warp_size + threadIdx.x;
  if (row >= rows) return;
  for (Index step = 0; step < count; ++step) {
    const Index k = forward ? step : count - 1 - step;
    const Index other = pivots[k] - 1 - origin;
    if (other == k) continue;
    const T own = a(row, k);
    a(row, k) = a(row, other);
    a(row, other) = own;
  }
}

}  // namespace

template <Scalar T>
void SwapRows<T>::launch(const Launch& on) const {
  const Columns<Native<T>> columns{native(a), a.cols() - except_cols.size(), except_cols};
  if (columns.count == 0) return;
  const bool backward = direction == Direction::backward;

  constexpr Index plan_length = Launch::scratch_bytes / (threads * sizeof(Move)) * run_length;
  const Index plans = ceil_div(pivots.size(), plan_length);
  for (Index step = 0; step < plans; ++step) {
    const Index begin = (backward ? plans - 1 - step : step) * plan_length;
    const Index end = std::min(begin + plan_length, pivots.size());
    apply(on, columns, a.rows(), {pivots.rows.data(), pivots.origin, begin, end, backward, nullptr});
  }
}

template <Scalar T>
void SwapColumns<T>::launch(const Launch& on) const {
  cuda::launch(on, swap_columns_kernel<Native<T>>, {block_count(a.rows(), warp_size), warp_size}, native(a),
               a.rows(), pivots.rows.data(), pivots.size(), pivots.origin, direction == Direction::forward);
}

TANDEM_INSTANTIATE_LAUNCH(SwapRows)
TANDEM_INSTANTIATE_LAUNCH(SwapColumns)

}  // namespace tandem::gpu
