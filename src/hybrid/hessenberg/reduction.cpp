#include "hybrid/hessenberg/reduction.hpp"

#include "core/blocks.hpp"
#include "gpublas/operations/reduction.hpp"

namespace tandem::hybrid {

template <Scalar T>
HessenbergReduction<T>::HessenbergReduction(gpu::Context& ctx, Index n, Range active)
    : ctx_(ctx),
      active_(active),
      tau_(ctx.device_memory, n - 1, 1),
      panels_(make_hessenberg_reducer<T>(ctx, std::max<Index>(active.size(), 1))),
      work_(ctx.device_memory, n, 4 * panels_->width()),
      square_(ctx.device_memory, panels_->width(), panels_->width()) {
  const Index alignment = gpu::reduction_kernels<T>(ctx.panel).alignment();
  const Index top = core::round_up(active.begin, alignment) - active.begin;
  storage_ = {ctx.device_memory, core::round_up(top + n, alignment), n};
  a_ = storage_.view().row_block({top, top + n});
}

// With Q = I - Z V^H and Y = A Z, Q^H A Q = A - Y V^H - V W^H, where W = (A - Y V^H)^H Z. So one GEMM updates
// from both sides. There is no look-ahead: a panel's first step reads all of the trailing matrix.
template <Scalar T>
void HessenbergReduction<T>::reduce() {
  gpu::Queue& queue = ctx_.panel;
  const Index n = a_.rows();
  gpu::clear(queue, tau());

  for (const Range step : core::Blocks(std::max<Index>(active_.size() - 1, 0), panels_->width())) {
    const Range now{active_.begin + step.begin, active_.begin + step.end};
    const Range above{0, now.begin};
    const Range trailing{now.begin, active_.end};
    const Range rest{now.end, active_.end};
    const Range beyond{active_.end, n};

    // The workspace has Y, V, W and Z side by side, so that [Y V] and [V W] are matrices. Its rows count from
    // the panel's first.
    const auto parts = [&](Index first, Index count, Range rows) {
      return work_.view()({rows.begin - now.begin, rows.end - now.begin},
                          {first * now.size(), (first + count) * now.size()});
    };
    const auto y = parts(0, 1, trailing);
    const auto v = parts(1, 1, trailing);
    const auto z = parts(3, 1, trailing);
    const auto w = [&](Range cols) { return parts(2, 1, cols); };
    const auto yz = square_.view()({0, now.size()}, {0, now.size()});

    panels_->reduce({a_(trailing, trailing), tau().row_block(now), v, z, y});

    gpu::inner_products<T>(queue, {y}, {z}, 0, yz);
    gpu::gemm<T>(queue, Op::adjoint, Op::none, 1, a_(trailing, {now.end, n}), z, 0, w({now.end, n}));
    gpu::gemm<T>(queue, Op::none, Op::none, -1, parts(1, 1, rest), yz, 1, w(rest));
    gpu::gemm<T>(queue, Op::none, Op::adjoint, -1, parts(0, 2, trailing), parts(1, 2, rest), 1,
                 a_(trailing, rest));
    gpu::gemm<T>(queue, Op::none, Op::adjoint, -1, v, w(beyond), 1, a_(trailing, beyond));

    const auto y_above = work_.view()(above, {0, now.size()});
    gpu::gemm<T>(queue, Op::none, Op::none, 1, a_(above, trailing), z, 0, y_above);
    gpu::gemm<T>(queue, Op::none, Op::adjoint, -1, y_above, v, 1, a_(above, trailing));
  }
}

#define TANDEM_INSTANTIATE(T) template class HessenbergReduction<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
