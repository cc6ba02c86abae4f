// stedc.
#include "hybrid/routines.hpp"

#include "core/blocks.hpp"
#include "gpublas/operations/dense.hpp"
#include "gpublas/staged.hpp"
#include "hybrid/tridiagonal/solver.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Staged;

/// Hands the eigenvalues to the caller, and queues `vectors(solver)`. Its memory has been reserved.
template <Scalar T, class Vectors>
Info solve(Context& ctx, MatrixView<Real<T>> diagonal, MatrixView<const Real<T>> off_diagonal,
           Index most_vectors, Vectors vectors) {
  const Index n = diagonal.rows();
  Staged d(ctx, diagonal);
  Staged e(ctx, off_diagonal);
  TridiagonalSolver<T> solver(ctx, n, most_vectors);
  const gpu::PinnedBuffer<Real<T>> buffer(ctx.pinned_memory, n, 1);
  const auto rounded = buffer.view();

  d.fetch();
  e.fetch();
  d.await_all(ctx.panel);
  e.await_all(ctx.panel);
  const std::span<const double> values = solver.eigenvalues(d.view(), e.view());
  if (!values.empty()) {
    vectors(solver);
    ctx.host.run({"round", {}, {gpu::writes(rounded)}}, [&] {
      for (Index i = 0; i < n; ++i) rounded(i, 0) = static_cast<Real<T>>(values[i]);
    });
    d.deliver_copy(ctx.panel, rounded);
  }
  ctx.finish();
  return values.empty() ? not_finite : Info{};
}

/// Z = Z V, in slabs of rows, since a product cannot be formed in place.
template <Scalar T>
Info solve_in_basis(Context& ctx, MatrixView<Real<T>> d, MatrixView<const Real<T>> e, MatrixView<T> basis) {
  using R = Real<T>;
  const Index n = d.rows();
  Staged z(ctx, basis);
  const Index tile = ctx.panel.stream().kernels<R>().merges().limits().chunk;
  const Index height = std::min(core::round_up(core::ceil_div(n, 8), tile), n);
  const gpu::DeviceBuffer<R> v(ctx.device_memory, n, n);
  const gpu::DeviceBuffer<T> slab(ctx.device_memory, height, n);

  return solve<R>(ctx, d, e, n, [&](TridiagonalSolver<R>& solver) {
    z.fetch();
    solver.eigenvectors({0, n}, v.view());
    z.await_all(ctx.panel);
    for (const Range rows : core::Blocks(n, height)) {
      const auto before = slab.view().row_block({0, rows.size()});
      gpu::copy(ctx.panel, z.view().row_block(rows), before);
      gpu::gemm(ctx.panel, Op::none, Op::none, 1, gpu::parts_of(before), v.view(), 0,
                gpu::parts_of(z.view().row_block(rows)));
      z.deliver(rows, {0, n}, ctx.panel.record());
    }
  });
}

}  // namespace

template <Scalar T>
Info stedc(Context& ctx, Basis compz, MatrixView<Real<T>> d, MatrixView<Real<T>> e, MatrixView<T> z) {
  if (compz == Basis::given) return solve_in_basis(ctx, d, e, z);
  Staged vectors(ctx, z);
  const Index count = compz == Basis::none ? 0 : d.rows();
  return solve<T>(ctx, d, e, count, [&](TridiagonalSolver<T>& solver) {
    if (count == 0) return;
    solver.eigenvectors({0, count}, vectors.view());
    vectors.deliver_all(ctx.panel.record());
  });
}

#define TANDEM_INSTANTIATE(T) \
  template Info stedc<T>(Context&, Basis, MatrixView<Real<T>>, MatrixView<Real<T>>, MatrixView<T>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
