// Takes back what NaN or Inf has done to the zeros of a triangle that GEMM has multiplied.
//
// A thread owns one column of C within one diagonal tile, and reads nothing that another writes. GEMM has
// carried NaN or Inf in that part of B to all of those elements, so the first one tells whether there is
// work.
#include "gpublas/blas/trmm.hpp"
#include "gpublas/cuda/common.cuh"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int threads = 128;

/// For C = A B, where A is of order n and B has `cols` columns.
template <class T>
__global__ void __launch_bounds__(threads)
    mend_kernel(bool lower, bool conjugated, Index n, Index cols, Index tile, Strided<const T> a,
                Strided<const T> b, Strided<T> c) {
  const Index j = Index{blockIdx.x} * threads + threadIdx.x;
  const Index begin = Index{blockIdx.y} * tile;
  if (j >= cols || math::is_finite(c(begin, j))) return;

  const Index end = min(begin + tile, n);
  for (Index i = begin; i < end; ++i) {
    const Index stop = lower ? i + 1 : end;
    T sum{};
#pragma unroll 4
    for (Index k = lower ? begin : i; k < stop; ++k)
      sum = minus_product(sum, -(conjugated ? math::conj(a(i, k)) : a(i, k)), b(k, j));
    c(i, j) = sum;
  }
}

}  // namespace

// From the right, the transposed product is taken.
template <Scalar T>
void MendTrmm<T>::launch(const Launch& on) const {
  const bool left = side == Side::left;
  const auto seen = [](auto x, bool as_stored) {
    return as_stored ? native(x).strided() : native(x).strided().transposed();
  };
  const Index cols = left ? c.cols() : c.rows();
  cuda::launch(on, mend_kernel<Native<T>>,
               {dim3(block_count(cols, threads), block_count(a.rows(), tile)), threads},
               form.acts_as_lower() == left, form.op == Op::adjoint, a.rows(), cols, tile,
               seen(a, (form.op == Op::none) == left), seen(b, left), seen(c, left));
}

TANDEM_INSTANTIATE_LAUNCH(MendTrmm)

}  // namespace tandem::gpu
