// trtri, lauum, potri and getri. Each works between the caller's matrix and a second one.
#include "hybrid/routines.hpp"

#include <numeric>
#include <utility>

#include "core/blocks.hpp"
#include "device/copy.hpp"
#include "gpublas/blas/trsm.hpp"
#include "gpublas/elementwise/elementwise.hpp"
#include "gpublas/elementwise/triangle.hpp"
#include "hybrid/inverse/product.hpp"
#include "hybrid/inverse/triangle.hpp"
#include "hybrid/lower_triangle.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {
namespace {

using gpu::DeviceBuffer;
using gpu::Queue;
using gpu::Staged;

/// The side from which the inverse is found in the strips that travel: block columns of a lower triangle, and
/// block rows of an upper one. It is also the side whose residual bounds that of potri's product.
Side side_for(Uplo uplo) { return uplo == Uplo::lower ? Side::right : Side::left; }

/// Copies a strip of a triangle, without a unit diagonal.
template <Scalar T>
void copy_strip(Queue& queue, Uplo uplo, Diag diag, Range strip, gpu::In<T> from, DeviceView<T> to) {
  const auto source = as_lower(uplo, from);
  const auto target = as_lower(uplo, to);
  const Index skipped = diag == Diag::unit ? 1 : 0;
  const Range rows{strip.begin + skipped, strip.end};
  const Range cols{strip.begin, strip.end - skipped};
  const Range below{strip.end, to.rows()};
  gpu::copy_triangle(queue, uplo, source(rows, cols).stored, target(rows, cols).stored);
  gpu::copy(queue, source(below, strip).stored, target(below, strip).stored);
}

/// getrf's row interchanges, as the permutation that they make of the inverse's columns.
class ColumnOrder {
 public:
  ColumnOrder(Context& ctx, Index n)
      : ctx_(ctx),
        pivots_(ctx.pinned_memory, n, 1),
        host_(ctx.pinned_memory, n, 1),
        device_(ctx.device_memory, n, 1) {}

  /// For gpu::permute_columns. Waits for the queue: the interchanges are a chain, best followed by the host.
  DeviceView<const Index> compose(Queue& queue, DeviceView<const Index> ipiv) const {
    const HostView<Index> pivots = pivots_.view();
    const HostView<Index> sources = host_.view();
    gpu::copy(queue, ipiv, pivots);
    ctx_.host.run({"compose", {}, {gpu::reads(pivots), gpu::writes(sources)}}, [&] {
      std::iota(sources.data(), sources.data() + sources.rows(), Index{0});
      for (Index j = sources.rows() - 1; j >= 0; --j) std::swap(sources(j, 0), sources(pivots(j, 0) - 1, 0));
    });
    gpu::copy(queue, sources, device_.view());
    return device_.view();
  }

 private:
  Context& ctx_;
  gpu::PinnedBuffer<Index> pivots_;
  gpu::PinnedBuffer<Index> host_;
  DeviceBuffer<Index> device_;
};

}  // namespace

template <Scalar T>
Info trtri(Context& ctx, Uplo uplo, Diag diag, MatrixView<T> a) {
  Staged triangle(ctx, a, uplo);
  const DeviceBuffer<T> inverse(ctx.device_memory, a.rows(), a.cols());
  const TriangleInverter<T> inverter(ctx, uplo, diag);

  triangle.fetch();
  const Info info = inverter.inspect(triangle.view());
  if (info.ok()) {
    inverter.invert(side_for(uplo), triangle.view(), inverse.view(), [&](Range strip) {
      copy_strip(ctx.ahead, uplo, diag, strip, inverse.view(), triangle.view());
      triangle.deliver_strip(strip);
    });
  }
  ctx.finish();
  return info;
}

template <Scalar T>
Info lauum(Context& ctx, Uplo uplo, MatrixView<T> a) {
  Staged triangle(ctx, a, uplo);
  const DeviceBuffer<T> factor(ctx.device_memory, a.rows(), a.cols());

  triangle.fetch();
  gpu::copy_as_triangular<T>(ctx.panel, uplo, triangle.view(), factor.view());
  multiply_by_adjoint<T>(ctx, uplo, factor.view(), triangle);
  ctx.finish();
  return {};
}

template <Scalar T>
Info potri(Context& ctx, Uplo uplo, MatrixView<T> a) {
  Staged triangle(ctx, a, uplo);
  const DeviceBuffer<T> inverse(ctx.device_memory, a.rows(), a.cols());
  const TriangleInverter<T> inverter(ctx, uplo, Diag::non_unit);

  triangle.fetch();
  const Info info = inverter.inspect(triangle.view());
  if (info.ok()) {
    inverter.invert(side_for(uplo), triangle.view(), inverse.view());
    multiply_by_adjoint<T>(ctx, uplo, inverse.view(), triangle);
  }
  ctx.finish();
  return info;
}

// X P^T L U = I is solved from the right, as in LAPACK. The rows of X do not depend on each other, so for L
// two queues take turns at slabs of them.
template <Scalar T>
Info getri(Context& ctx, MatrixView<T> a, MatrixView<const Index> ipiv) {
  const Index n = a.rows();
  Staged x(ctx, a);
  Staged pivots(ctx, ipiv);
  const DeviceBuffer<T> lu(ctx.device_memory, n, n);
  const ColumnOrder order(ctx, n);
  const TriangleInverter<T> inverter(ctx, Uplo::upper, Diag::non_unit);

  gpu::fetch(pivots, x);
  const DeviceView<const Index> sources = order.compose(ctx.panel, pivots.view());
  const Info info = inverter.inspect(x.view());
  if (info.ok()) {
    gpu::copy(ctx.panel, x.view(), lu.view());
    inverter.invert(Side::right, lu.view(), x.view());

    Queue* queue = &ctx.update;
    Queue* other = &ctx.background;
    for (const Range rows : core::Blocks(n, slab_width(ctx.tuning, n, x.on_host()))) {
      const DeviceView<T> slab = x.view().row_block(rows);
      gpu::trsm(*queue, Side::right, {Uplo::lower, Op::none, Diag::unit}, lu.view(), slab);
      gpu::permute_columns(*queue, sources, slab);
      x.deliver(rows, {0, n});
      std::swap(queue, other);
    }
  }
  ctx.finish();
  return info;
}

TANDEM_INSTANTIATE_ROUTINE(trtri)
TANDEM_INSTANTIATE_ROUTINE(lauum)
TANDEM_INSTANTIATE_ROUTINE(potri)
TANDEM_INSTANTIATE_ROUTINE(getri)

}  // namespace tandem::hybrid
