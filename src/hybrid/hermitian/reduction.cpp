#include "hybrid/hermitian/reduction.hpp"

#include "core/blocks.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {

template <Scalar T>
Reduction<T>::Reduction(gpu::Context& ctx, const WorkingCopy<T>& a, Index vectors)
    : ctx_(ctx),
      a_(a),
      panels_(make_tridiagonal_reducer<T>(ctx, a.order())),
      diagonals_(ctx.device_memory, a.order(), 2),
      vw_(ctx.device_memory, a.order(), 2 * panels_->width()),
      wv_(ctx.device_memory, a.order(), 2 * panels_->width()) {
  if (vectors > 0) q_.emplace(a.reflectors(slab_width(ctx.tuning, vectors, false)));
}

// There is no look-ahead: a panel's first step reads all of the trailing matrix.
template <Scalar T>
void Reduction<T>::reduce() {
  const DeviceView<T> a = a_.matrix();
  const Index n = a.rows();
  for (const Range now : core::Blocks(n, panels_->width())) {
    const Range trailing{now.begin, n};
    const Range rest{now.end, n};
    const Range reflectors{now.begin, std::min(now.end, n - 1)};
    const DeviceView<T> vw = vw_.view().col_block({0, 2 * reflectors.size()});
    const DeviceView<T> wv = wv_.view().col_block({0, 2 * reflectors.size()});

    panels_->reduce({a(trailing, trailing), d().row_block(now), e().row_block(reflectors),
                     a_.tau().row_block(reflectors), vw.row_block(trailing)});
    gpu::swap_pairs<T>(ctx_.panel, vw.row_block(rest), wv.row_block(rest));
    gpu::herk<T>(ctx_.panel, Uplo::lower, Op::none, -1, vw.row_block(rest), wv.row_block(rest),
                 a(rest, rest));
  }
}

#define TANDEM_INSTANTIATE(T) template class Reduction<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
