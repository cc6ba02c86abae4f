// Row interchanges in the members of a batch, and the check of their pivots.
//
// A block owns a few columns of one or more members. A thread owns a row that the interchanges may change,
// and follows them backwards to find where its new contents come from. All threads load before a barrier and
// store after it. Two that own the same row store the same values.
#include "gpublas/cuda/batch.cuh"
#include "gpublas/lu/batched.hpp"

namespace tandem::gpu::batched {

using namespace cuda;

namespace {

constexpr int most_threads = 512;
constexpr int usual_threads = 128;
constexpr int block_cols = 32;

template <class T>
struct Interchanges {
  MatrixBatch<T> a;
  MatrixBatch<const Index> pivots;
  int rows;
  Index cols;
  int steps;
  Index count;
  Index origin;
  bool forward;
  LeftOut left_out;
};

/// `owners` threads serve a member. If it has more rows than that, they take half as many interchanges at a
/// time, and own the two rows of each.
template <class T>
__global__ void __launch_bounds__(most_threads, 2)
    batched_swap_kernel(const Interchanges<T> p, int owners, unsigned blocks_across) {
  constexpr int at_once = 64 / sizeof(T);
  const int owner = static_cast<int>(threadIdx.x) % owners;
  int* const others = dynamic_shared<int[most_threads]>() + (threadIdx.x - owner);
  const Index member = Index{blockIdx.x / blocks_across} * (blockDim.x / owners) + threadIdx.x / owners;
  const Index first_col = Index{blockIdx.x % blocks_across} * block_cols;
  const int cols = at_most(block_cols, p.cols - first_col);
  const bool active = member < p.count && !p.left_out(member);
  const Matrix<T> a = p.a[member].from(0, first_col);
  const bool own_all = p.rows <= owners;
  const int chunk = own_all ? p.steps : owners / 2;

  for (int done = 0; done < p.steps; done += chunk) {
    const int steps = min(chunk, p.steps - done);
    const int first = p.forward ? done : p.steps - done - steps;
    if (owner < steps)
      others[owner] =
          active ? static_cast<int>(p.pivots[member](first + owner, 0) - p.origin - 1) : first + owner;
    __syncthreads();

    const int to = own_all || owner < steps ? first + owner : owner < 2 * steps ? others[owner - steps] : -1;
    int from = to;
#pragma unroll 4
    for (int step = 0; step < steps; ++step) {
      const int k = p.forward ? steps - 1 - step : step;
      const int other = others[k];
      from = from == other ? first + k : from == first + k ? other : from;
    }

    const int moved_cols = from != to ? cols : 0;
    for (int j = 0; j < cols; j += at_once) {
      T x[at_once];
#pragma unroll
      for (int e = 0; e < at_once; ++e) x[e] = j + e < moved_cols ? a(from, j + e) : T{};
      __syncthreads();
#pragma unroll
      for (int e = 0; e < at_once; ++e) {
        if (j + e < moved_cols) a(to, j + e) = x[e];
      }
    }
  }
}

constexpr int inspecting_lanes = 8;

template <class T>
__global__ void __launch_bounds__(usual_threads)
    batched_inspect_lu_kernel(MatrixBatch<const Index> pivots, Index n, Index out_of_range,
                              MatrixBatch<const T> u, Index u_order, Index count, Index* info) {
  const Index member = (Index{blockIdx.x} * usual_threads + threadIdx.x) / inspecting_lanes;
  const int lane = lane_id() % inspecting_lanes;
  Index least = n + 1;
  for (Index k = lane; k < n && member < count; k += inspecting_lanes) {
    const Index row = pivots[member](k, 0);
    if (k < u_order && u[member](k, k) == T{} && k < least) least = k + 1;
    if (row < 1 || row > n) least = out_of_range;
  }
  for (int distance = 1; distance < inspecting_lanes; distance *= 2) {
    const Index other = __shfl_xor_sync(all_lanes, least, distance);
    if (other < least) least = other;
  }
  if (lane == 0 && member < count) info[member] = least > n ? 0 : least;
}

}  // namespace

template <Scalar T>
void SwapRows<T>::launch(const Launch& on) const {
  const Interchanges<Native<T>> p{native(a),
                                  native(pivots),
                                  static_cast<int>(a.rows()),
                                  a.cols(),
                                  static_cast<int>(pivots.rows()),
                                  a.count,
                                  origin,
                                  direction == Direction::forward,
                                  native(unless)};
  const int owners = static_cast<int>(std::min({a.rows(), 2 * pivots.rows(), Index{most_threads}}));
  const int members = std::max(1, usual_threads / owners);
  const unsigned across = block_count(a.cols(), block_cols);
  cuda::launch(on, batched_swap_kernel<Native<T>>,
               {block_count(a.count, members) * across, members * owners, sizeof(int[most_threads])}, p,
               owners, across);
}

template <Scalar T>
void InspectLu<T>::launch(const Launch& on) const {
  cuda::launch(on, batched_inspect_lu_kernel<Native<T>>,
               {block_count(info.rows() * inspecting_lanes, usual_threads), usual_threads}, native(pivots),
               pivots.rows(), out_of_range, native(u), u.rows(), info.rows(), info.data());
}

TANDEM_INSTANTIATE_LAUNCH(SwapRows)
TANDEM_INSTANTIATE_LAUNCH(InspectLu)

}  // namespace tandem::gpu::batched
