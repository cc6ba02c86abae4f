// The leaves of trsm: substitution with a small triangle and any number of right-hand sides.
//
// Each block loads the whole triangle, and after one barrier each warp solves four right-hand sides on its own.
#include "gpublas/cuda/kernels/substitution.cuh"

namespace tandem::gpu::cuda {
namespace {

constexpr int threads = 512;
constexpr int sides_per_warp = 4;

template <class T>
constexpr int tiles = trsm_leaf_size<T> / warp_size;

template <class T>
__global__ void __launch_bounds__(threads, sizeof(T) > sizeof(double) ? 1 : 2)
    trsm_leaf_kernel(const LowerSystem<T> system, int solving_warps) {
  const auto order = static_cast<int>(system.order);
  auto& triangle = dynamic_shared<SharedTriangle<T, tiles<T>>>();
  triangle.template load<threads>(system, 0, order);

  const Index first = (Index{blockIdx.x} * solving_warps + warp_id()) * sides_per_warp;
  const int sides = warp_id() < solving_warps ? static_cast<int>(min(system.sides - first, Index{sides_per_warp})) : 0;
  T x[tiles<T>][sides_per_warp] = {};
  const auto for_each_of_mine = [&](auto visit) {
    const Strided<T> mine{&system.x(lane_id(), first), afresh(system.x.row_stride), afresh(system.x.col_stride)};
#pragma unroll
    for (int p = 0; p < tiles<T>; ++p) {
      const int row = warp_size * p + lane_id();
#pragma unroll
      for (int c = 0; c < sides_per_warp; ++c) {
        if (row < order && c < sides) visit(x[p][c], mine(warp_size * p, c));
      }
    }
  };
  for_each_of_mine([](T& held, const T& stored) { held = stored; });
  __syncthreads();
  if (sides <= 0) return;
  triangle.solve(x, order, system.unit);
  for_each_of_mine([](const T& held, T& stored) { stored = held; });
}

}  // namespace

template <class T>
void trsm_leaf(const Launch& on, Side side, Triangular form, DeviceView<const T> a, DeviceView<T> b) {
  using N = Native<T>;
  const LowerSystem<N> system = as_lower_system(side, form, a, b);
  // Few right-hand sides are spread over more blocks: beyond four warps, shuffles queue up.
  const Index groups = ceil_div(system.sides, sides_per_warp);
  const auto warps =
      static_cast<int>(std::clamp<Index>(ceil_div(groups, on.hardware.multiprocessors), 4, threads / warp_size));
  launch(on, trsm_leaf_kernel<N>, {block_count(groups, warps), threads, sizeof(SharedTriangle<N, tiles<N>>)}, system,
         warps);
}

#define TANDEM_INSTANTIATE(T) \
  template void trsm_leaf<T>(const Launch&, Side, Triangular, DeviceView<const T>, DeviceView<T>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu::cuda
