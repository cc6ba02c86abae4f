// trtrs.
#include "hybrid/routines.hpp"

#include "gpublas/blas/trsm.hpp"
#include "hybrid/info_cell.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {

template <Scalar T>
Info trtrs(Context& ctx, Uplo uplo, Op trans, Diag diag, Given<MatrixView<const T>> a, MatrixView<T> b) {
  gpu::Staged triangle(ctx, a, uplo);
  gpu::Staged x(ctx, b);
  const InfoCell singular(ctx, ctx.update);

  gpu::fetch(triangle, x);
  const Info info = diag == Diag::unit ? Info{} : singular.first_zero_on_diagonal(triangle.view());
  if (info.ok()) {
    solve_by_slabs(ctx, x, [&](gpu::Queue& queue, DeviceView<T> slab) {
      gpu::trsm(queue, Side::left, {uplo, trans, diag}, triangle.view(), slab);
    });
  }
  ctx.finish();
  return info;
}

TANDEM_INSTANTIATE_ROUTINE(trtrs)

}  // namespace tandem::hybrid
