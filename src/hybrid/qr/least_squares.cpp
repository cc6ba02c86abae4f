// gels. Whichever of A and A^H is tall is factored as Q R, which leaves two of LAPACK's four cases.
#include "hybrid/routines.hpp"

#include <limits>

#include "gpublas/operations/elementwise.hpp"
#include "hybrid/info_cell.hpp"
#include "hybrid/magnitude.hpp"
#include "hybrid/qr/factor.hpp"
#include "hybrid/qr/solve.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Queue;
using gpu::Staged;

/// LAPACK's factor for a matrix with that largest entry: 1, unless that is within 1 / eps of leaving the
/// range.
template <class R>
R scale_into_range(R largest) {
  constexpr R small = std::numeric_limits<R>::min() / std::numeric_limits<R>::epsilon();
  if (largest > 0 && largest < small) return small / largest;
  return largest > 1 / small ? 1 / small / largest : 1;
}

template <Scalar T>
void rescale(Queue& queue, Real<T> factor, DeviceView<T> a) {
  if (factor != 1) gpu::scale(queue, factor, a);
}

}  // namespace

template <Scalar T>
Info gels(Context& ctx, Op trans, MatrixView<T> a, MatrixView<T> b) {
  Staged tall(ctx, a, a.rows() >= a.cols() ? Op::none : Op::adjoint);
  Staged x(ctx, b);
  const Oriented<T> qr = tall.oriented();
  const bool overdetermined = (trans == Op::none) == qr.plain();
  const Range top{0, qr.cols()};
  const Range bottom{top.end, qr.rows()};
  const Range given = overdetermined ? Range{0, qr.rows()} : top;
  const auto answer_zero = [&] {
    gpu::fill<T>(ctx.panel, 0, 0, x.view());
    x.deliver_all(ctx.panel.record());
    ctx.finish();
    return Info{};
  };
  if (a.empty()) return answer_zero();

  const gpu::DeviceBuffer<T> tau(ctx.device_memory, top.size(), 1);
  Reflectors<T> q(ctx, qr, tau.view(), std::max(qr.cols(), b.cols()));
  const auto panel = QrPanel<T>::make(ctx, q.panel(), qr);
  const ResultCell<Real<T>> norm(ctx, ctx.panel);
  const InfoCell singular(ctx, ctx.panel);

  tall.fetch();
  x.fetch();
  tall.await_all(ctx.panel);
  x.await_all(ctx.panel);
  const Real<T> a_largest = largest_entry<T>(norm, qr.stored);
  if (a_largest == 0) return answer_zero();
  const Real<T> a_scale = scale_into_range(a_largest);
  const Real<T> b_scale = scale_into_range(largest_entry<T>(norm, x.view().row_block(given)));

  rescale(ctx.panel, a_scale, qr.stored);
  factor_qr(ctx, tall, tau.view(), q, *panel);
  const Info info = singular.first_zero_on_diagonal<T>(qr(top, top).stored);

  if (info.ok()) {
    solve_by_slabs(ctx, x, {}, [&](Queue& queue, DeviceView<T> slab) {
      rescale(queue, b_scale, slab.row_block(given));
      if (overdetermined) {
        q.apply(queue, Op::adjoint, {slab});
        solve_upper(queue, qr(top, top), Op::none, slab.row_block(top));
        rescale(queue, a_scale / b_scale, slab.row_block(top));  // As in LAPACK, the residual stays scaled.
      } else {
        solve_upper(queue, qr(top, top), Op::adjoint, slab.row_block(top));
        gpu::fill<T>(queue, 0, 0, slab.row_block(bottom));
        q.apply(queue, Op::none, {slab});
        rescale(queue, a_scale / b_scale, slab);
      }
    });
  }
  ctx.finish();
  return info;
}

#define TANDEM_INSTANTIATE(T) template Info gels<T>(Context&, Op, MatrixView<T>, MatrixView<T>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
