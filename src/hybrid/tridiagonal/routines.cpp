// stedc.
#include "hybrid/routines.hpp"

#include "core/blocks.hpp"
#include "device/copy.hpp"
#include "device/transfer/staged.hpp"
#include "gpublas/merge/merge.hpp"
#include "hybrid/graded/line_sizes.hpp"
#include "hybrid/graded/vector_refinement.hpp"
#include "hybrid/hermitian/eigensolver.hpp"
#include "hybrid/magnitude.hpp"
#include "hybrid/tridiagonal/solver.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Staged;

/// Divide and conquer, and behind it bisection for small eigenvalues and the refinement for their vectors.
template <Scalar T>
class CarefulSolver {
  using R = Real<T>;

 public:
  /// Reserves all memory but that of the careful methods.
  CarefulSolver(Context& ctx, MatrixView<R> d, MatrixView<const R> e, bool vectors)
      : ctx_(ctx),
        n_(d.rows()),
        vectors_(vectors),
        d_(ctx, d),
        e_(ctx, e),
        solver_(ctx, n_, vectors ? n_ : 0),
        rounded_(ctx.pinned_memory, n_, 1) {}

  /// Delivers the eigenvalues, or returns false if the matrix is not finite.
  [[nodiscard]] bool find_values() {
    gpu::fetch(d_, e_);
    const ScaledValues rough{solver_.eigenvalues(d_.view(), off_diagonal()), 0};
    if (rough.values.empty()) return false;
    const std::vector<double> improved = rough.small().empty() ? std::vector<double>() : improve(rough);

    const std::span<const double> values = improved.empty() ? rough.values : improved;
    ctx_.host.run({"round", {}, {gpu::writes(rounded_.view())}}, [&] {
      for (Index i = 0; i < n_; ++i) rounded_.view()(i, 0) = static_cast<R>(values[i]);
    });
    d_.deliver_copy(ctx_.panel, rounded_.view());
    return true;
  }

  /// Queues them on the panel queue.
  void find_vectors(DeviceView<T> z) {
    if (refinement_) return gpu::copy_real<T>(ctx_.panel, refinement_->vectors(Side::right), {z});
    solver_.eigenvectors({0, n_}, z);
  }

 private:
  [[nodiscard]] DeviceView<const R> off_diagonal() const { return e_.view().row_block({0, n_ - 1}); }

  /// A small eigenvalue that is alone has a gap, and so its vector is accurate.
  std::vector<double> improve(const ScaledValues& rough) {
    const bool several = rough.small().size() > 1 && has_small_diagonal_entry(rough.norm());
    if (several && vectors_) refine(rough);
    return bisect<R>(ctx_, TwoDiagonals::tridiagonal, d_.view(), off_diagonal(), rough,
                     several ? Range{0, n_} : rough.small());
  }

  /// Without one, the entries determine no eigenvalue much better than the norm does.
  [[nodiscard]] bool has_small_diagonal_entry(double norm) const {
    gpu::copy(ctx_.panel, d_.view(), rounded_.view());
    ctx_.panel.synchronize();
    const R* const d = rounded_.view().data();
    return std::any_of(d, d + n_, [norm](R entry) { return std::abs(entry) < norm / graded_spread; });
  }

  void refine(const ScaledValues& rough) {
    VectorRefinement<R>& refinement = refinement_.emplace(ctx_, VectorRefinement<R>::Kind::hermitian, n_);
    const DeviceView<R> t = refinement.matrix();
    const auto place = [&](DeviceView<const R> line, Index first) {
      gpu::copy(ctx_.panel, DeviceView<const R>(line.data(), 1, line.rows(), 1),
                DeviceView<R>(t.data() + first, 1, line.rows(), t.ld() + 1));
    };
    gpu::clear(ctx_.panel, t);
    place(d_.view(), 0);
    place(off_diagonal(), 1);
    place(off_diagonal(), t.ld());
    scale_by(ctx_.panel,
             scaling_exponent(static_cast<R>(std::min(rough.norm(), double{std::numeric_limits<R>::max()}))),
             t);

    TridiagonalSolver<R> real(ctx_, n_, n_);
    std::ignore = real.eigenvalues(d_.view(), off_diagonal());
    real.eigenvectors({0, n_}, refinement.vectors(Side::right));
    const auto refined = refinement.refine(
        rough.values, {[&](DeviceView<R> part, auto) { return replace_with_eigenvectors(ctx_, part); }});
    core::require(!refined.empty(), "the products with a scaled matrix cannot overflow");
  }

  Context& ctx_;
  Index n_;
  bool vectors_;
  Staged<R> d_;
  Staged<const R> e_;
  TridiagonalSolver<T> solver_;
  std::optional<VectorRefinement<R>> refinement_;
  gpu::PinnedBuffer<R> rounded_;
};

/// Z = Z V, in slabs of rows, since a product cannot be formed in place.
template <Scalar T>
Info solve_in_basis(Context& ctx, MatrixView<Real<T>> d, MatrixView<const Real<T>> e, MatrixView<T> basis) {
  using R = Real<T>;
  const Index n = d.rows();
  Staged z(ctx, basis);
  const Index tile = gpu::merge_limits(ctx.panel).chunk;
  const Index height = std::min(core::round_up(core::ceil_div(n, 8), tile), n);
  const gpu::DeviceBuffer<R> v(ctx.device_memory, n, n);
  const gpu::DeviceBuffer<T> slab(ctx.device_memory, height, n);
  CarefulSolver<R> solver(ctx, d, e, true);

  if (!solver.find_values()) return not_finite;
  z.fetch();
  solver.find_vectors(v.view());
  for (const Range rows : core::Blocks(n, height)) {
    const auto before = slab.view().row_block({0, rows.size()});
    gpu::copy(ctx.panel, z.view().row_block(rows), before);
    gpu::gemm(ctx.panel, Op::none, Op::none, 1, gpu::parts_of(before), v.view(), 0,
              gpu::parts_of(z.view().row_block(rows)));
    z.deliver(rows, {0, n});
  }
  ctx.finish();
  return {};
}

}  // namespace

template <Scalar T>
Info stedc(Context& ctx, Basis compz, MatrixView<Real<T>> d, MatrixView<Real<T>> e, MatrixView<T> z) {
  if (compz == Basis::given) return solve_in_basis(ctx, d, e, z);
  Staged vectors(ctx, z);
  CarefulSolver<T> solver(ctx, d, e, compz != Basis::none);

  if (!solver.find_values()) return not_finite;
  if (compz != Basis::none) {
    solver.find_vectors(vectors.view());
    vectors.deliver();
  }
  ctx.finish();
  return {};
}

TANDEM_INSTANTIATE_ROUTINE(stedc)

}  // namespace tandem::hybrid
