#include "hybrid/qr/generate_subdiagonal.hpp"

#include "device/copy.hpp"
#include "gpublas/elementwise/elementwise.hpp"
#include "gpublas/elementwise/rearrange.hpp"
#include "hybrid/qr/subdiagonal_reflectors.hpp"

namespace tandem::hybrid {

using gpu::Staged;

template <Scalar T>
Info generate_subdiagonal(Context& ctx, Op layout, Range active, MatrixView<T> a, MatrixView<const T> tau) {
  Staged matrix(ctx, a, layout);
  Staged scalars(ctx, tau);
  const SubdiagonalReflectors<T> ours(ctx, active.size());
  Staged<T> q(ctx, ours.q());
  Reflectors<T> reflectors = ours.reflectors(active.size());

  gpu::fetch(scalars, matrix);
  gpu::copy(ctx.panel, scalars.view(), ours.tau());
  gpu::copy_oriented<T>(ctx.panel, matrix.oriented()(active, active), {ours.matrix()});
  reflectors.generate(q);
  if (active.size() < a.rows()) gpu::fill<T>(ctx.panel, 0, 1, matrix.view());
  gpu::copy_oriented<T>(ctx.panel, {ours.q()}, matrix.oriented()(active, active));
  matrix.deliver();
  ctx.finish();
  return {};
}

#define TANDEM_INSTANTIATE(T) \
  template Info generate_subdiagonal<T>(Context&, Op, Range, MatrixView<T>, MatrixView<const T>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
