// Cholesky of the small matrices of a batch, each read and written once.
//
// A group of N lanes owns a member, and each lane keeps a row in registers. Each column of L goes to its own
// line of the group's shared memory, where the lanes read it after the warp has synchronized.
#include "gpublas/cholesky/batched.hpp"
#include "gpublas/cuda/batch_tile.cuh"
#include "gpublas/cuda/quick_math.cuh"

namespace tandem::gpu::batched {

using namespace cuda;

namespace {

constexpr int threads = 2 * warp_size;

/// For any x > 0.
__device__ float inverse_root(float x) { return x > FLT_MAX ? 0 : quick_inverse_root(x); }
__device__ double inverse_root(double x) { return rsqrt(x); }

template <class T, int N>
__global__ void __launch_bounds__(threads, 8)
    batched_cholesky_kernel(StridedBatch<T> a, int n, Index count, Index origin, Index* info) {
  using R = math::RealOf<T>;
  auto& tile = dynamic_shared<Tile<T, N>[threads / N]>()[threadIdx.x / N];
  const Index member = Index{blockIdx.x} * (threads / N) + threadIdx.x / N;
  const int row = lane_id() % N;
  const int first_lane = lane_id() - row;
  const int rows = member < count ? n : 0;

  const TileAccess<T, N> triangle(a[member], stored_by_rows(a.first), rows, rows, true);
  T x[N];
  triangle.load(x, tile);

  // What is computed after a failure has no meaning, and never reaches the columns before it. Nor does what a
  // lane computes beyond its diagonal.
  R square = 1;
#pragma unroll
  for (int k = 0; k < N; ++k) {
    if (k >= n) break;
    const R d = from_lane(math::real(x[k]), first_lane + k);
    if (row == k) square = d;
    x[k] = x[k] * inverse_root(d);
    tile.lines[k][row] = math::conj(x[k]);
    __syncwarp();
    tile.lines[k].for_each(k + 1, N, [&](int j, T across) { x[j] = minus_product(x[j], x[k], across); });
  }

  const T diagonal = from_real<T>(square > 0 ? sqrt(square) : square);
#pragma unroll
  for (int k = 0; k < N; ++k) x[k] = row == k ? diagonal : x[k];
  triangle.store(x, tile);

  const unsigned failures = __ballot_sync(all_lanes, !(square > 0)) >> first_lane & first_bits(N);
  if (row == 0 && member < count) report_step(info[member], origin, __ffs(static_cast<int>(failures)));
}

}  // namespace

template <Scalar T>
void CholeskyTile<T>::launch(const Launch& on) const {
  // Read across, an upper triangle is the lower one of conj(A), whose factor is U^T.
  const auto stored = native(a).strided();
  with_tile_size<T>(a.rows(), [&]<int N>(std::integral_constant<int, N>) {
    cuda::launch(on, batched_cholesky_kernel<Native<T>, N>,
                 {block_count(a.count, threads / N), threads, sizeof(Tile<Native<T>, N>[threads / N])},
                 uplo == Uplo::lower ? stored : stored.transposed(), static_cast<int>(a.rows()), a.count,
                 origin, info.data());
  });
}

TANDEM_INSTANTIATE_LAUNCH(CholeskyTile)

}  // namespace tandem::gpu::batched
