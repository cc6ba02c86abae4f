// mixed_gesv, mixed_posv and mixed_gels.
//
// An attempt in low precision writes nothing of the caller's until it has succeeded. If it fails, it gives
// its memory back, and the plain driver starts from the caller's arrays.
#include "hybrid/routines.hpp"

#include "device/transfer/staged.hpp"
#include "hybrid/cholesky/solve.hpp"
#include "hybrid/lu/solve.hpp"
#include "hybrid/refine/refinement.hpp"

namespace tandem::hybrid {
namespace {

using core::Precision;
using gpu::DeviceBuffer;
using gpu::Staged;

/// An `iter` that is not negative promises LAPACK's bound, sqrt(n) eps. For a smaller square system, the
/// rounding of a residual that the caller computes can exceed that by itself.
constexpr Index least_refined_order = 8;

template <Scalar T>
struct Arrays {
  MatrixView<const T> a;
  MatrixView<const T> b;
  MatrixView<T> x;
  MatrixView<Index> ipiv{};
};

template <Scalar T>
class Attempt {
  using F = gpu::Single<T>;

 public:
  Attempt(Context& ctx, const Layout& layout, Precision precision, const Arrays<T>& arrays)
      : ctx_(ctx),
        precision_(precision),
        a_(ctx, arrays.a, layout.triangle()),
        b_(ctx, arrays.b),
        x_(ctx, arrays.x),
        ipiv_(ctx, arrays.ipiv),
        copy_(ctx.device_memory, arrays.a.rows(), arrays.a.cols()),
        pivots_(ctx.device_memory, arrays.ipiv.rows(), arrays.ipiv.cols()),
        tau_(ctx.device_memory, layout.augmented() ? layout.cols : 0, 1),
        exponents_(ctx.device_memory, layout.order(), 2),
        policy_(reserve_policy<F>(ctx, precision, layout)),
        system_(layout, a_.view(), exponents_.view()),
        refinement_(ctx, system_, arrays.b.cols()),
        factors_(Factors<T>::template make<F>(ctx, system_, {copy_.view(), pivots_.view(), tau_.view()},
                                              refinement_.width())) {}

  /// LAPACK's `iter`.
  Index run() {
    const Ending ending = solve();
    if (ending == Ending::converged) deliver();
    ctx_.finish();
    return ending == Ending::converged ? refinement_.report().steps : static_cast<Index>(ending);
  }

 private:
  Ending solve() {
    gpu::fetch(a_, b_);
    if (!system_.equilibrate(ctx_) || !refinement_.load(b_.view())) return Ending::not_finite;
    if (!factors_->factor(&policy_).ok()) return Ending::bad_factors;
    if (factors_->may_be_singular(precision_)) refinement_.add_probe();
    return refinement_.refine(*factors_);
  }

  void deliver() {
    refinement_.store(x_.view());
    gpu::copy(ctx_.panel, pivots_.view(), ipiv_.view());
    x_.deliver();
    ipiv_.deliver();
  }

  Context& ctx_;
  Precision precision_;
  Staged<const T> a_;
  Staged<const T> b_;
  Staged<T> x_;
  Staged<Index> ipiv_;
  DeviceBuffer<F> copy_;
  DeviceBuffer<Index> pivots_;
  DeviceBuffer<F> tau_;
  DeviceBuffer<int> exponents_;
  gpu::UpdatePolicy policy_;
  System<T> system_;
  Refinement<T> refinement_;
  std::unique_ptr<Factors<T>> factors_;
};

/// LAPACK's `iter`. If that is negative, the arrays are as they came.
template <Scalar T>
Index try_low_precision(Context& ctx, const Layout& layout, const Arrays<T>& arrays) {
  const Precision precision = choose_precision<T>(ctx.tuning.mixed, layout, arrays.b.cols());
  if (precision == Precision::fp64 || (!layout.augmented() && layout.cols < least_refined_order))
    return static_cast<Index>(Ending::not_tried);
  try {
    return Attempt<T>(ctx, layout, precision, arrays).run();
  } catch (const core::Error& error) {
    if (error.failure() != core::Failure::memory || ctx.tuning.mixed.forced != Precision::automatic) throw;
  }
  ctx.finish();  // Queued work may still use the memory that went back to the pools.
  return static_cast<Index>(Ending::not_tried);
}

/// gels works in one array, which is as tall as the taller of B and X.
template <Scalar T>
Info gels_into(Context& ctx, Op trans, MatrixView<T> a, MatrixView<const T> b, MatrixView<T> x) {
  Staged given(ctx, b);
  Staged sought(ctx, x);
  const DeviceBuffer<T> both(ctx.device_memory, std::max(b.rows(), x.rows()), b.cols());

  given.fetch();
  gpu::copy(ctx.panel, given.view(), both.view().row_block({0, b.rows()}));
  const Info info = gels<T>(ctx, trans, a, both.view());
  if (info.ok()) {
    sought.deliver_copy(ctx.panel, both.view().row_block({0, x.rows()}));
    ctx.finish();
  }
  return info;
}

}  // namespace

template <Scalar T>
Info mixed_gesv(Context& ctx, MatrixView<T> a, MatrixView<Index> ipiv, Given<MatrixView<const T>> b,
                MatrixView<T> x, Index& iter) {
  iter = try_low_precision<T>(ctx, {Structure::general, a.rows(), a.cols()}, {a, b, x, ipiv});
  return iter >= 0 ? Info{} : gesv_into(ctx, a, ipiv, b, x);
}

template <Scalar T>
Info mixed_posv(Context& ctx, Uplo uplo, MatrixView<T> a, Given<MatrixView<const T>> b, MatrixView<T> x,
                Index& iter) {
  iter = try_low_precision<T>(ctx, {Structure::positive_definite, a.rows(), a.cols(), uplo}, {a, b, x});
  return iter >= 0 ? Info{} : posv_into(ctx, uplo, a, b, x);
}

template <Scalar T>
Info mixed_gels(Context& ctx, Op trans, MatrixView<T> a, Given<MatrixView<const T>> b, MatrixView<T> x,
                Index& iter) {
  iter = 0;
  if (a.empty()) return gels<T>(ctx, trans, a, x);
  iter = try_low_precision<T>(ctx, Layout::least_squares(trans, a.rows(), a.cols()), {a, b, x});
  return iter >= 0 ? Info{} : gels_into(ctx, trans, a, b, x);
}

TANDEM_INSTANTIATE_ROUTINE(mixed_gesv)
TANDEM_INSTANTIATE_ROUTINE(mixed_posv)
TANDEM_INSTANTIATE_ROUTINE(mixed_gels)

}  // namespace tandem::hybrid
