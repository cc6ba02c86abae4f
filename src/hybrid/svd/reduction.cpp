#include "hybrid/svd/reduction.hpp"

#include "core/blocks.hpp"
#include "gpublas/reduction_operations.hpp"

namespace tandem::hybrid {

template <Scalar T>
BidiagonalReduction<T>::BidiagonalReduction(gpu::Context& ctx, Index m, Index n)
    : ctx_(ctx),
      storage_(ctx.device_memory, core::round_up(m, gpu::reduction_kernels<T>(ctx.panel).alignment()), n),
      a_(storage_.view().row_block({0, m})),
      diagonals_(ctx.device_memory, n, 2),
      tau_(ctx.device_memory, n, 2),
      panels_(make_bidiagonal_reducer<T>(ctx, m, n)),
      vx_(ctx.device_memory, m, 2 * panels_->width()),
      yu_(ctx.device_memory, 2 * panels_->width(), n) {}

// There is no look-ahead: a panel's first step reads all of the trailing matrix.
template <Scalar T>
void BidiagonalReduction<T>::reduce() {
  const Index m = a_.rows();
  const Index n = a_.cols();
  for (const Range now : core::Blocks(n, panels_->width())) {
    const Range down{now.begin, m};
    const Range across{now.begin, n};
    const Range below{now.end, m};
    const Range right{now.end, n};
    const DeviceView<T> vx = vx_.view().col_block({0, 2 * now.size()});
    const DeviceView<T> yu = yu_.view().row_block({0, 2 * now.size()});

    panels_->reduce({a_(down, across), d().row_block(now),
                     e().row_block({now.begin, std::min(now.end, n - 1)}), tauq().row_block(now),
                     taup().row_block(now), vx.row_block(down), yu.col_block(across)});
    gpu::gemm<T>(ctx_.panel, Op::none, Op::none, -1, vx.row_block(below), yu.col_block(right), 1,
                 a_(below, right));
  }
}

#define TANDEM_INSTANTIATE(T) template class BidiagonalReduction<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
