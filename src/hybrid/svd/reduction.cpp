#include "hybrid/svd/reduction.hpp"

#include "core/blocks.hpp"
#include "gpublas/blas/gemm.hpp"

namespace tandem::hybrid {

template <Scalar T>
BidiagonalReduction<T>::BidiagonalReduction(gpu::Context& ctx, Index m, Index n)
    : ctx_(ctx),
      storage_(ctx.device_memory, core::round_up(m, gpu::panel_alignment<T>(ctx.panel)), n),
      a_(storage_.view().row_block({0, m})),
      diagonals_(ctx.device_memory, n, 2),
      tau_(ctx.device_memory, n, 2),
      panels_(make_bidiagonal_reducer<T>(ctx, storage_.view().rows(), n)),
      vx_(ctx.device_memory, storage_.view().rows(), 2 * panels_->width()),
      yu_(ctx.device_memory, n, 2 * panels_->width()) {}

// There is no look-ahead: a panel's first step reads all of the trailing matrix.
template <Scalar T>
void BidiagonalReduction<T>::reduce() {
  const DeviceView<T> a = storage_.view();
  const Index m = a.rows();
  const Index n = a.cols();
  gpu::clear(ctx_.panel, a.row_block({a_.rows(), m}));  // Rows of zeros change nothing.

  const Range last{
      panel_columns(ctx_.tuning, a_.rows(), n, panels_->width(), ctx_.tuning.bidiagonal.resident_order,
                    gpu::reduce_whole_order<T>(ctx_.panel)),
      n};
  for (const Range now : core::Blocks(last.begin, panels_->width())) {
    const Range down{now.begin, m};
    const Range across{now.begin, n};
    const Range below{now.end, m};
    const Range right{now.end, n};
    const DeviceView<T> vx = vx_.view().col_block({0, 2 * now.size()});
    const DeviceView<T> yu = yu_.view().col_block({0, 2 * now.size()});

    panels_->reduce({a(down, across), d().row_block(now),
                     e().row_block({now.begin, std::min(now.end, n - 1)}), tauq().row_block(now),
                     taup().row_block(now), vx.row_block(down), yu.row_block(across)});
    gpu::gemm<T>(ctx_.panel, Op::none, Op::adjoint, -1, vx.row_block(below), yu.row_block(right), 1,
                 a(below, right));
  }
  if (last.empty()) return;
  gpu::reduce_whole<T>(ctx_.panel,
                       gpu::WholeBidiagonal<T>{a_({last.begin, a_.rows()}, last), d().row_block(last),
                                               e().row_block({last.begin, n - 1}), tauq().row_block(last),
                                               taup().row_block(last)});
}

#define TANDEM_INSTANTIATE(T) template class BidiagonalReduction<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
