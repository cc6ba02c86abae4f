// y = alpha A x + beta y for a Hermitian A.
//
// In the first launch a block owns a tile; see tile_product.cuh. In the second, which the stream orders after
// it, a thread owns a row and adds its slots.
#include "gpublas/hermitian/hermitian.hpp"
#include "gpublas/hermitian/tile_product.cuh"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int sum_threads = 64;

template <class T>
struct PlainVector {
  const T* data;

  [[nodiscard]] __device__ T load(int i) const { return data[i]; }
  [[nodiscard]] __device__ T decode(T loaded, int /*i*/) const { return loaded; }
};

template <class T>
__global__ void __launch_bounds__(tile_threads, 1)
    hemv_tiles(Tiling tiling, bool lower, Matrix<const T> a, PlainVector<T> x, T* sums) {
  __shared__ RowSums<T> shared[2];
  const auto work = TileWork<T>::of(tiling, static_cast<int>(blockIdx.x), a, lower, sums);
  TileProduct<T> product(work, false);
  product.start();
  product.finish(x, shared);
}

template <class T>
__global__ void __launch_bounds__(sum_threads) hemv_sum(Tiling tiling, const T* sums, T alpha, T beta, T* y) {
  const Index row = Index{blockIdx.x} * sum_threads + threadIdx.x;
  if (row >= tiling.order) return;
  T parts[Tiling::most_slots];
#pragma unroll
  for (int k = 0; k < Tiling::most_slots; ++k)
    parts[k] = k < tiling.slots() && !(alpha == T{}) ? sums[k * tiling.pitch + row] : T{};
  const T kept = beta == T{} ? T{} : beta * y[row];
  y[row] = alpha * total(parts) + kept;
}

}  // namespace

template <Scalar T>
void Hemv<T>::launch(const Launch& on) const {
  using N = Native<T>;
  const auto tiling = Tiling::cut<N>(on.hardware, a.rows(), on.hardware.multiprocessors,
                                     Launch::scratch_bytes / static_cast<Index>(sizeof(N)));
  auto* const sums = reinterpret_cast<N*>(on.scratch);
  if (alpha != T{})
    cuda::launch(on, hemv_tiles<N>, {static_cast<unsigned>(tiling.tiles()), tile_threads}, tiling,
                 uplo == Uplo::lower, native(a), {native(x).data}, sums);
  cuda::launch(on, hemv_sum<N>, {block_count(a.rows(), sum_threads), sum_threads}, tiling, sums,
               native_scalar(alpha), native_scalar(beta), native(y).data);
}

TANDEM_INSTANTIATE_LAUNCH(Hemv)

}  // namespace tandem::gpu
