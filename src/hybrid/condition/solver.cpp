#include "hybrid/condition/solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "device/copy.hpp"
#include "gpublas/blas/trsm.hpp"
#include "gpublas/math/arithmetic.hpp"

namespace tandem::hybrid {

template <Scalar T>
VectorSolver<T>::VectorSolver(gpu::Context& ctx, gpu::Queue& queue, DeviceView<const T> a,
                              std::vector<gpu::Triangular> factors, Real<T> limit)
    : host_(ctx.host),
      queue_(queue),
      a_(a),
      factors_(std::move(factors)),
      limit_(limit),
      pinned_(ctx.pinned_memory, a.rows(), most_vectors),
      device_(ctx.device_memory, a.rows(), most_vectors) {}

// Right-hand sides of the size of the root have solutions of its reciprocal size.
template <Scalar T>
void VectorSolver<T>::expect_norm(Real<T> norm) {
  root_ = std::ldexp(Real<T>{1}, std::ilogb(norm) / 2);
  unit_ = std::min(root_, root_ * root_);
}

// xLATRS scales as it goes. Here a solve that overflows on its way is repeated with the smallest power of two
// that leaves the vectors their accuracy.
template <Scalar T>
bool VectorSolver<T>::solve(Op op, std::span<T> x) const {
  using Limits = std::numeric_limits<Real<T>>;
  constexpr Real<T> small = Limits::min() / Limits::epsilon() / Limits::epsilon();
  return solve_scaled(op, root_, x) || solve_scaled(op, small * std::max<Real<T>>(root_, 1), x);
}

/// Leaves `x` alone if it fails.
template <Scalar T>
bool VectorSolver<T>::solve_scaled(Op op, Real<T> scale, std::span<T> x) const {
  const Index n = order();
  const Range vectors{0, std::ssize(x) / n};
  const HostView<T> pinned = pinned_.view().col_block(vectors);
  const DeviceView<T> device = device_.view().col_block(vectors);
  const auto for_each = [&](auto visit) {
    for (Index j = 0; j < vectors.end; ++j) {
      for (Index i = 0; i < n; ++i) visit(x[i + j * n], pinned(i, j));
    }
  };

  host_.run({"pack", {}, {gpu::writes(pinned)}},
            [&] { for_each([&](T given, T& sent) { sent = given * scale; }); });
  gpu::copy(queue_, pinned, device);
  for (std::size_t k = 0; k < factors_.size(); ++k) {
    gpu::Triangular factor = factors_[op == Op::none ? k : factors_.size() - 1 - k];
    if (op != Op::none) factor.op = factor.op == Op::none ? Op::adjoint : Op::none;
    gpu::trsm(queue_, Side::left, factor, a_, device);
  }
  gpu::copy(queue_, device, pinned);
  queue_.synchronize();

  bool in_range = true;
  host_.run({"unpack", {}, {gpu::reads(pinned)}}, [&] {
    const Real<T> back = unit_ / scale;
    for_each([&](T, T found) { in_range = in_range && gpu::math::magnitude(found * back) <= limit_; });
    if (in_range) for_each([&](T& solution, T found) { solution = found * back; });
  });
  return in_range;
}

#define TANDEM_INSTANTIATE(T) template class VectorSolver<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
