// The careful methods for graded matrices: corrections to vectors, and bisection.
//
// In a correction a warp owns column j of E down to the diagonal, and row j before it. Only the owner reads
// an element of that column and nobody one of that row, and the quotients come from the launch before. In
// bisection a warp owns a value. So there is no barrier.
#include "gpublas/cuda/groups.cuh"
#include "gpublas/graded/graded.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int threads = 128;
constexpr int warps = threads / warp_size;

__device__ Index warp_in_grid() { return Index{blockIdx.x} * warps + warp_id(); }

template <CorrectionStep Step, class T>
__global__ void __launch_bounds__(threads) correction_kernel(const math::Corrector<T, Matrix<T>> corrector) {
  const Index j = corrector.plan.cols.begin + warp_in_grid();
  if (j < corrector.plan.cols.end) corrector.template take<Step>(Warp{}, j);
}

template <class R>
__global__ void __launch_bounds__(threads)
    bisection_kernel(const math::SturmMatrix<R> t, Index first, Index count, double* values) {
  const Index k = warp_in_grid();
  if (k >= count) return;
  const double value = t.eigenvalue(Warp{}, first + k);
  if (lane_id() == 0) values[k] = value;
}

}  // namespace

template <Scalar T>
void Corrections<T>::launch(const Launch& on) const {
  const auto steps = corrector<Native<T>>([](DeviceView<T> a) { return native(a); });
  const Shape shape{block_count(plan.cols.size(), warps), threads};
  cuda::launch(on, correction_kernel<CorrectionStep::quotient, Native<T>>, shape, steps);
  cuda::launch(on, correction_kernel<CorrectionStep::correct, Native<T>>, shape, steps);
}

template <std::floating_point R>
void Bisection<R>::launch(const Launch& on) const {
  cuda::launch(on, bisection_kernel<R>, {block_count(values.rows(), warps), threads}, t, first, values.rows(),
               values.data());
}

TANDEM_INSTANTIATE_LAUNCH(Corrections)
template void Bisection<float>::launch(const Launch&) const;
template void Bisection<double>::launch(const Launch&) const;

}  // namespace tandem::gpu
