// geqrt and gemqrt, which keep Q as reflectors and a triangle T for each block of them. The caller's blocks
// are too narrow for a device, so the work is that of geqrf and unmqr, whose tau is the diagonal of those
// triangles.
#include "core/blocks.hpp"
#include "gpublas/elementwise/triangle.hpp"
#include "hybrid/qr/factor.hpp"
#include "hybrid/routines.hpp"

namespace tandem::hybrid {
namespace {

template <class T>
DeviceView<T> triangle_of(DeviceView<T> t, Range block) {
  return t({0, block.size()}, block);
}

template <Scalar T>
Info factor(Context& ctx, MatrixView<T> matrix, MatrixView<T> triangles) {
  const Index width = triangles.rows();
  const Index count = triangles.cols();
  gpu::Staged a(ctx, matrix, Op::none);
  gpu::Staged t(ctx, triangles);
  const gpu::DeviceBuffer<T> tau(ctx.device_memory, count, 1);
  const gpu::DeviceBuffer<T> square(ctx.device_memory, width, width);
  Reflectors<T> q(ctx, a.oriented(), tau.view(), a.extent());
  const auto panel = QrPanel<T>::make(ctx, q.panel(), a.oriented());
  ReflectorQueue<T> narrow(ctx, ctx.panel,
                           {matrix.rows(), width, width, ctx.tuning.reflectors.workspace_bytes});

  a.fetch();
  t.fetch();  // what lies below the triangles stays as it is
  factor_qr(ctx, a, tau.view(), q, *panel);

  for (const Range block : core::Blocks(count, width)) {
    const DeviceView<T> formed = triangle_of(square.view(), {0, block.size()});
    BlockReflector<T>(narrow, a.oriented().from_diagonal(block), formed).form(tau.view().row_block(block));
    gpu::copy_triangle<T>(ctx.panel, Uplo::upper, formed, triangle_of(t.view(), block));
  }
  t.deliver();
  ctx.finish();
  return {};
}

}  // namespace

template <Scalar T>
Info geqrt(Context& ctx, MatrixView<T> a, MatrixView<T> t) {
  return factor(ctx, a, t);
}

template <Scalar T>
Info gemqrt(Context& ctx, Side side, Op trans, Given<MatrixView<const T>> v,
            Given<MatrixView<const T>> triangles, MatrixView<T> c) {
  gpu::Staged t(ctx, triangles);
  const gpu::DeviceBuffer<T> tau(ctx.device_memory, triangles.cols(), 1);

  t.fetch();
  for (const Range block : core::Blocks(triangles.cols(), triangles.rows())) {
    gpu::copy(ctx.panel, triangle_of(t.view(), block).diagonal(),
              DeviceView<T>(tau.view().row_block(block).data(), 1, block.size()));
  }
  return unmqr<T>(ctx, side, trans, v, tau.view(), c);
}

TANDEM_INSTANTIATE_ROUTINE(geqrt)
TANDEM_INSTANTIATE_ROUTINE(gemqrt)

}  // namespace tandem::hybrid
