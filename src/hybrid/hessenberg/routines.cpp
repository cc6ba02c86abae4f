// gehrd, unghr and unmhr.
#include "hybrid/routines.hpp"

#include <optional>

#include "device/copy.hpp"
#include "device/transfer/staged.hpp"
#include "hybrid/hessenberg/reduction.hpp"
#include "hybrid/qr/generate_subdiagonal.hpp"

namespace tandem::hybrid {

template <Scalar T>
Info gehrd(Context& ctx, Range active, MatrixView<T> a, MatrixView<T> tau) {
  gpu::Staged matrix(ctx, a);
  gpu::Staged scalars(ctx, tau);
  std::optional<HessenbergReduction<T>> reduction(std::in_place, ctx, a.rows(), active,
                                                  HessenbergMethod::quick);
  const auto reduce = [&] {
    gpu::copy(ctx.panel, matrix.view(), reduction->matrix());
    reduction->reduce();
  };

  matrix.fetch();
  // Beside the quick method, the question costs an ordinary matrix nothing.
  reduce();
  if (has_graded_lines<T>(ctx, ctx.update, matrix.view()(active, active))) {
    ctx.finish();
    reduction.emplace(ctx, a.rows(), active, HessenbergMethod::one_sided);
    reduce();
  }
  matrix.deliver_copy(ctx.panel, reduction->matrix());
  scalars.deliver_copy(ctx.panel, reduction->tau());
  ctx.finish();
  return {};
}

template <Scalar T>
Info unghr(Context& ctx, Range active, MatrixView<T> a, Given<MatrixView<const T>> tau) {
  return generate_subdiagonal(ctx, Op::none, active, a,
                              tau.row_block(core::hessenberg_reflectors(active).reflectors));
}

template <Scalar T>
Info unmhr(Context& ctx, Side side, Op trans, Range active, Given<MatrixView<const T>> a,
           Given<MatrixView<const T>> tau, MatrixView<T> c) {
  const core::ReflectorBlock q = core::hessenberg_reflectors(active);
  return unmqr(ctx, side, trans, a(q.reached, q.reflectors), tau.row_block(q.reflectors), q.part_of(side, c));
}

TANDEM_INSTANTIATE_ROUTINE(gehrd)
TANDEM_INSTANTIATE_ROUTINE(unghr)
TANDEM_INSTANTIATE_ROUTINE(unmhr)

}  // namespace tandem::hybrid
