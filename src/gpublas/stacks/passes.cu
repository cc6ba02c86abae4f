// A team of 1 to 1024 threads owns a member, and a block has one or more whole teams. In a team's grid, the
// lanes that share a column are neighbors in one warp. A transposing copy needs no tile: a team reads all of
// a sector at about the same time, so the cache serves as one.
//
// No thread reads what another writes, apart from the partial results of a team that spans warps, which pass
// through shared memory between two barriers. Every thread of a block makes the same sequence of reductions:
// teams past the end of the stack repeat its last member, and leave its report alone.
#include <algorithm>
#include <bit>
#include <cstdlib>

#include "gpublas/cuda/common.cuh"
#include "gpublas/stacks/passes.hpp"

namespace tandem::gpu::stacks {
namespace {

using cuda::all_lanes;
using cuda::warp_size;

constexpr int usual_threads = 256;
constexpr int most_threads = 1024;

struct Lanes {
  static constexpr int loads_in_flight = 4;

  int size, rows, cols;  // powers of two
  int lane, row, col;
  bool leads;

  template <class R>
  [[nodiscard]] __device__ R sum_down(R x) const {
    for (int distance = rows / 2; distance > 0; distance /= 2) x += __shfl_xor_sync(all_lanes, x, distance);
    return x;
  }
  template <class R>
  [[nodiscard]] __device__ R largest(R x) const {
    return reduce(x, [](R a, R b) { return larger(a, b); });
  }
  template <class R>
  [[nodiscard]] __device__ R least(R x) const {
    return reduce(x, [](R a, R b) { return smaller(a, b); });
  }
  [[nodiscard]] __device__ unsigned any(unsigned bits) const {
    return reduce(bits, [](unsigned a, unsigned b) { return a | b; });
  }

  /// The look before it only spares a million members the queue at one address.
  __device__ static void add_bits(Index& word, Index bits) {
    auto* const shared = reinterpret_cast<unsigned long long*>(&word);
    if ((bits & ~*static_cast<volatile Index*>(&word)) != 0) atomicOr(shared, bits);
  }

  template <class R, class Combine>
  [[nodiscard]] __device__ R reduce(R x, Combine combine) const {
    for (int distance = smaller(size, warp_size) / 2; distance > 0; distance /= 2)
      x = combine(x, __shfl_xor_sync(all_lanes, x, distance));
    if (size <= warp_size) return x;

    __shared__ R of_warp[most_threads / warp_size];
    if (cuda::lane_id() == 0) of_warp[cuda::warp_id()] = x;
    __syncthreads();
    const int warps = size / warp_size;
    for (int other = 1; other < warps; ++other) x = combine(x, of_warp[cuda::warp_id() ^ other]);
    __syncthreads();
    return x;
  }
};

template <class T, class Pass>
__global__ void __launch_bounds__(most_threads, 1) pass_kernel(Pass pass, int log_rows, int log_size) {
  const int lane = static_cast<int>(threadIdx.x) & ((1 << log_size) - 1);
  const Index member = (Index{blockIdx.x} * blockDim.x + threadIdx.x) >> log_size;
  const int rows = 1 << log_rows;
  const bool leads = lane == 0 && member < pass.report.count;
  const Lanes team{1 << log_size,    rows, 1 << (log_size - log_rows), lane, lane & (rows - 1),
                   lane >> log_rows, leads};
  pass.template apply<T>(team, smaller(member, pass.report.count - 1));
}

/// The least power of two from `x` on, within these powers of two.
int power_within(Index x, int least, int most) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::clamp<Index>(x, least, most))));
}

template <class T, class Pass>
void launch_pass(const Launch& on, const Pass& pass) {
  constexpr Index entries_per_lane = 32;
  const Members a = pass.walked();
  const Index entries = Index{a.rows} * a.cols;
  const Index count = pass.report.count;
  // Neighboring lanes must fill most of a sector with their stores. A short stack is spread thin.
  const int fewest = std::is_same_v<Pass, Copy> ? power_within(entries / 2, 1, 4) : 1;
  const int size = count < 256 ? power_within(entries / 4, 1, most_threads)
                               : power_within(entries / entries_per_lane, fewest, usual_threads);
  // A column gets several lanes if there are some to spare, or if it is long and contiguous.
  const int wanted = std::abs(a.row_stride) == 1 && a.rows > 16 ? a.rows / 8 : 1;
  const int rows =
      power_within(std::max(wanted, size / power_within(a.cols, 1, size)), 1, std::min(size, warp_size));

  const int threads = std::max(size, usual_threads);
  const auto log = [](int power) { return std::countr_zero(static_cast<unsigned>(power)); };
  cuda::launch(on, pass_kernel<T, Pass>, {cuda::block_count(count * size, threads), threads}, pass, log(rows),
               log(size));
}

}  // namespace

void launch(const Launch& on, char type, const Pass& pass) {
  std::visit(
      [&](const auto& one) {
        if (type == 's') launch_pass<float>(on, one);
        if (type == 'd') launch_pass<double>(on, one);
        if (type == 'c') launch_pass<cuda::Complex<float>>(on, one);
        if (type == 'z') launch_pass<cuda::Complex<double>>(on, one);
      },
      pass);
}

}  // namespace tandem::gpu::stacks
