// Cholesky of a diagonal block of up to 128 columns, in the registers of one block of 16 x 16 threads.
//
// Thread (i, j) owns the elements (i + 16 p, j + 16 q) of the lower triangle. In each step the owners of a column
// put it in shared memory, and after one barrier everyone scales and applies it. Columns alternate between two
// buffers, so the next step's barrier is enough to protect each from being overwritten in use.
#include "gpublas/cuda/kernels/common.cuh"

namespace tandem::gpu::cuda {
namespace {

constexpr int side = 16;
constexpr int tiles = cholesky_leaf_size / side;

__device__ float inverse_root(float x) { return 1 / sqrtf(x); }  // rsqrtf is good to 2 ulp only
__device__ double inverse_root(double x) { return rsqrt(x); }

template <class T>
__global__ void __launch_bounds__(side* side) cholesky_leaf_kernel(Strided<T> a, int n, Index origin, Index* info) {
  __shared__ T columns[2][cholesky_leaf_size];
  if (*info != 0) return;
  const int i = static_cast<int>(threadIdx.x) % side;
  const int j = static_cast<int>(threadIdx.x) / side;

  T x[tiles][tiles] = {};
  const auto for_each_of_mine = [&](auto visit) {
#pragma unroll
    for (int q = 0; q < tiles; ++q) {
#pragma unroll
      for (int p = q; p < tiles; ++p) {
        const int row = i + side * p;
        const int col = j + side * q;
        if (col <= row && row < n) visit(x[p][q], a(row, col), p == q && i == j, col);
      }
    }
  };
  for_each_of_mine([](T& held, const T& stored, bool, int) { held = stored; });

  int factored = n;  // or the column that fails
#pragma unroll
  for (int b = 0; b < tiles; ++b) {
#pragma unroll 1
    for (int k = 0; k < side && side * b + k < factored; ++k) {
      T* const column = columns[k % 2];
      if (j == k) {
#pragma unroll
        for (int p = b; p < tiles; ++p) column[i + side * p] = x[p][b];
      }
      __syncthreads();
      const auto d = math::real(column[side * b + k]);
      if (!(d > 0)) {
        factored = side * b + k;
        break;
      }
      const auto scale = inverse_root(d);
      T l[tiles];
#pragma unroll
      for (int p = b; p < tiles; ++p) l[p] = column[i + side * p] * scale;
#pragma unroll
      for (int q = b; q < tiles; ++q) {
        const T across = math::conj(column[j + side * q] * scale);
#pragma unroll
        for (int p = q; p < tiles; ++p) {
          if (q > b || j > k) x[p][q] = minus_product(x[p][q], l[p], across);
        }
      }
      // The diagonal keeps d: its root is off the critical path at the end.
#pragma unroll
      for (int p = b; p < tiles; ++p) {
        if (j == k && (p > b || i > k)) x[p][b] = l[p];
      }
    }
  }

  for_each_of_mine([&](const T& held, T& stored, bool diagonal, int col) {
    const auto d = math::real(held);
    stored = diagonal ? from_real<T>(col < factored ? sqrt(d) : d) : held;
  });
  if (threadIdx.x == 0 && factored < n) report(info, origin + factored);
}

}  // namespace

template <class T>
void cholesky_leaf(const Launch& on, Uplo uplo, DeviceView<T> a, Index origin, InfoView info) {
  // Read across, an upper triangle is the lower one of conj(A), whose factor is U^T.
  const auto stored = native(a).strided();
  launch(on, cholesky_leaf_kernel<Native<T>>, {1, side * side}, uplo == Uplo::lower ? stored : stored.transposed(),
         static_cast<int>(a.rows()), origin, info.data());
}

#define TANDEM_INSTANTIATE(T) template void cholesky_leaf<T>(const Launch&, Uplo, DeviceView<T>, Index, InfoView);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu::cuda
