// Balancing, and the eigenvectors of a Schur form: groups of threads for the steps that the back ends share.
//
// To survey a matrix or propose scales, a block owns one line's record and only reads the matrix. The steps
// that change the matrix have a single block, with a barrier between a write and any other thread's use of
// it. A warp owns an eigenvector for the back-substitution, and keeps the current rows in shared memory of
// its own. A block owns one to normalize it. The group of a pair's first column owns both, and that of the
// second leaves.
#include "gpublas/cuda/groups.cuh"
#include "gpublas/schur/schur.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int threads = 256;
constexpr int warps = threads / warp_size;

/// A block that works alone needs as many loads in flight as it can have.
template <BalancingStep Step>
constexpr int balancing_threads = is_line_by_line(Step) ? threads : 1024;

template <BalancingStep Step, class T>
__global__ void __launch_bounds__(balancing_threads<Step>)
    balance_kernel(Matrix<T> a, Index n, Range active, BalancedLine* lines) {
  math::Balancer<ThreadBlock<balancing_threads<Step>>, Matrix<T>> balancer{{}, a, n, active, lines};
  balancer.take(Step, active.begin + blockIdx.x);
}

template <BalancingStep Step, class T>
void launch_balancing(const Launch& on, DeviceView<T> a, Range active, DeviceView<BalancedLine> lines) {
  const unsigned blocks = is_line_by_line(Step) ? block_count(active.size(), 1) : 1U;
  launch(on, balance_kernel<Step, Native<T>>, {blocks, balancing_threads<Step>}, native(a), a.rows(), active,
         lines.data());
}

template <class T>
__global__ void __launch_bounds__(threads)
    back_substitute_kernel(Matrix<const T> t, Index n, Range rows, math::SubstitutionBounds bounds,
                           Matrix<T> x) {
  __shared__ Complex<math::RealOf<T>> room[warps][substitution_rows];
  const Index k = rows.begin + Index{blockIdx.x} * warps + warp_id();
  if (k < n) math::back_substitute(Warp{}, t, n, rows, bounds, x, k, room[warp_id()]);
}

template <class T>
__global__ void __launch_bounds__(threads)
    normalize_kernel(Matrix<const T> t, Index n, Matrix<const T> from, math::Unbalancing back, Matrix<T> to) {
  math::normalize<Complex<double>>(ThreadBlock<threads>{}, t, n, from, back, to, blockIdx.x);
}

}  // namespace

template <Scalar T>
void Balance<T>::launch(const Launch& on) const {
  switch (step) {
    case BalancingStep::survey:
      return launch_balancing<BalancingStep::survey>(on, a, active, lines);
    case BalancingStep::isolate:
      return launch_balancing<BalancingStep::isolate>(on, a, active, lines);
    case BalancingStep::propose:
      return launch_balancing<BalancingStep::propose>(on, a, active, lines);
    case BalancingStep::sweep:
      return launch_balancing<BalancingStep::sweep>(on, a, active, lines);
  }
}

template <Scalar T>
void BackSubstitute<T>::launch(const Launch& on) const {
  cuda::launch(on, back_substitute_kernel<Native<T>>, {block_count(x.cols() - rows.begin, warps), threads},
               native(t), t.rows(), rows, bounds, native(x));
}

template <Scalar T>
void Normalize<T>::launch(const Launch& on) const {
  cuda::launch(on, normalize_kernel<Native<T>>, {block_count(to.cols(), 1), threads}, native(t), t.rows(),
               native(from.vectors), math::Unbalancing{from.lines.data(), from.side}, native(to));
}

TANDEM_INSTANTIATE_LAUNCH(Balance)
TANDEM_INSTANTIATE_LAUNCH(BackSubstitute)
TANDEM_INSTANTIATE_LAUNCH(Normalize)

}  // namespace tandem::gpu
