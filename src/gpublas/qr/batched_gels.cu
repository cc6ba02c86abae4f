// The steps of least_squares_steps.hpp. A member has a few lanes, a warp or a block, according to its height,
// and those threads synchronize only with each other.
#include "gpublas/cuda/batch.cuh"
#include "gpublas/cuda/groups.cuh"
#include "gpublas/qr/batched.hpp"

namespace tandem::gpu::cuda {
namespace {

constexpr int gels_threads = 256;

template <class T>
struct GelsBatch {
  math::GelsShape shape;
  Index count;
  MatrixBatch<T> a;
  MatrixBatch<T> b;
  MatrixBatch<T> tall;
  MatrixBatch<T> sorted;
  MatrixBatch<std::int32_t> pivots;
  math::RealOf<T>* scale;
  Index* info;
  Index* skip_plain;
  Index* skip_sorted;
};

template <class T, class Group>
__global__ void __launch_bounds__(gels_threads) gels_step_kernel(math::GelsStep step, GelsBatch<T> x) {
  const Index k = (Index{blockIdx.x} * gels_threads + threadIdx.x) / Group::size;
  if (k >= x.count) return;
  const math::GelsMember<T, Matrix<T>, Group> member{{},        x.shape,         x.a[k],           x.b[k],
                                                     x.tall[k], x.sorted[k],     x.pivots[k].data, x.scale[k],
                                                     x.info[k], x.skip_plain[k], x.skip_sorted[k]};
  member.take(step);
}

template <class Group, class T>
void launch_gels_step(const Launch& on, math::GelsStep step, const GelsBatch<T>& x) {
  launch(on, gels_step_kernel<T, Group>, {block_count(x.count * Group::size, gels_threads), gels_threads},
         step, x);
}

}  // namespace
}  // namespace tandem::gpu::cuda

namespace tandem::gpu::batched {

template <Scalar T>
void TakeGelsStep<T>::launch(const Launch& on) const {
  using namespace cuda;
  const GelsArrays<T>& x = arrays;
  const GelsBatch<Native<T>> batch{x.shape,        x.a.count,           native(x.a),         native(x.b),
                                   native(x.tall), native(x.sorted),    native(x.pivots),    x.scale.data(),
                                   x.info.data(),  x.skip_plain.data(), x.skip_sorted.data()};
  if (x.shape.rows <= 16) return launch_gels_step<LaneGroup<4>>(on, step, batch);
  if (x.shape.rows <= 96) return launch_gels_step<LaneGroup<warp_size>>(on, step, batch);
  launch_gels_step<ThreadBlock<gels_threads>>(on, step, batch);
}

TANDEM_INSTANTIATE_LAUNCH(TakeGelsStep)

}  // namespace tandem::gpu::batched
