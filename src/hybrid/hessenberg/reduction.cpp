#include "hybrid/hessenberg/reduction.hpp"

#include "core/blocks.hpp"
#include "device/copy.hpp"
#include "gpublas/blas/gemm.hpp"
#include "gpublas/lu/swap_rows.hpp"
#include "hybrid/graded/line_sizes.hpp"

namespace tandem::hybrid {
namespace {

template <Scalar T>
Range last_block(gpu::Context& ctx, Range active, Index width, HessenbergMethod method) {
  const Index kernel_order = method == HessenbergMethod::quick ? gpu::reduce_whole_order<T>(ctx.panel) : 0;
  const Index reflectors = std::max<Index>(active.size() - 1, 0);
  return {active.begin + panel_columns(ctx.tuning, active.size(), reflectors, width,
                                       ctx.tuning.hessenberg.resident_order, kernel_order),
          active.end};
}

/// The rows above A that put the first active one on a multiple of the kernels' alignment.
template <Scalar T>
Range aligned_rows_of(gpu::Context& ctx, Index n, Range active) {
  const Index top = core::round_up(active.begin, gpu::panel_alignment<T>(ctx.panel)) - active.begin;
  return {top, top + n};
}

}  // namespace

// An eigenvalue has the size of its row times that of its column. No reflector changes the first row from the
// left.
template <Scalar T>
bool has_graded_lines(gpu::Context& ctx, gpu::Queue& queue, gpu::In<T> a) {
  if (a.rows() < 3) return false;
  LineMeter meter(ctx, queue, 3 * a.rows());
  a = a.row_block({1, a.rows()});
  const LineSizes rows = meter.measure_rows<T>({a});
  const LineSizes cols = meter.measure_rows<T>({a, Op::adjoint});
  meter.wait();
  return std::max(rows.spread(), cols.spread()) > std::sqrt(graded_spread);
}

template <Scalar T>
HessenbergReduction<T>::HessenbergReduction(gpu::Context& ctx, Index n, Range active, HessenbergMethod method)
    : ctx_(ctx),
      active_(active),
      method_(method),
      storage_(ctx.device_memory,
               core::round_up(aligned_rows_of<T>(ctx, n, active).end, gpu::panel_alignment<T>(ctx.panel)), n),
      a_(storage_.view().row_block(aligned_rows_of<T>(ctx, n, active))),
      tau_(ctx.device_memory, n - 1, 1),
      pivots_(ctx.device_memory, n, method == HessenbergMethod::pivoting ? 1 : 0),
      panels_(make_panels()),
      last_(last_block<T>(ctx, active, panels_->width(), method)),
      work_(ctx.device_memory, n, 4 * panels_->width()),
      square_(ctx.device_memory, panels_->width(), panels_->width()) {
  if (last_.size() < 2 || last_.size() == n) return;
  // A small workspace: these products are few, and geev needs the memory.
  const Index width = std::min(2 * panels_->width(), last_.size() - 1);
  const Index bytes = std::max<Index>(n * n / 48, 3 * width * last_.size()) * static_cast<Index>(sizeof(T));
  outside_.emplace(
      Outside{{ctx, ctx.panel, {last_.size(), width, n, bytes}}, {ctx.device_memory, width, width}});
}

// Our kernels fuse the updates within a panel too.
template <Scalar T>
std::unique_ptr<HessenbergReducer<T>> HessenbergReduction<T>::make_panels() const {
  const Index order = std::max<Index>(active_.size(), 1);
  if (method_ == HessenbergMethod::quick) return make_hessenberg_reducer<T>(ctx_, order);
  if (method_ == HessenbergMethod::one_sided) return make_host_hessenberg_reducer<T>(ctx_, order);
  return make_pivoting_hessenberg_reducer<T>(ctx_, a_, active_, pivots_.view());
}

template <Scalar T>
void HessenbergReduction<T>::restore_rows(DeviceView<T> z) const {
  if (method_ != HessenbergMethod::pivoting) return;
  gpu::swap_rows<T>(ctx_.panel, z.row_block(active_), {pivots_.view().row_block(active_), active_.begin},
                    gpu::Direction::backward);
}

// There is no look-ahead: a panel's first step reads all of the trailing matrix.
template <Scalar T>
void HessenbergReduction<T>::reduce() {
  gpu::clear(ctx_.panel, tau());
  for (const Range step : core::Blocks(last_.begin - active_.begin, panels_->width()))
    reduce_panel({active_.begin + step.begin, active_.begin + step.end});
  if (last_.size() > 1) reduce_last();
}

// With Q = I - Z V^H and Y = A Z, Q^H A Q = A - Y V^H - V W^H, where W = (A - Y V^H)^H Z. So one GEMM can
// update from both sides. But W must come from A - Y V^H as it was rounded, if its large terms are to cancel.
template <Scalar T>
void HessenbergReduction<T>::reduce_panel(Range now) {
  gpu::Queue& queue = ctx_.panel;
  const Index n = a_.rows();
  const Range above{0, now.begin};
  const Range trailing{now.begin, active_.end};
  const Range rest{now.end, active_.end};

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

  const bool at_once = method_ == HessenbergMethod::quick;
  if (!at_once) gpu::gemm<T>(queue, Op::none, Op::adjoint, -1, y, parts(1, 1, rest), 1, a_(trailing, rest));
  gpu::gemm<T>(queue, Op::adjoint, Op::none, 1, a_(trailing, {now.end, n}), z, 0, w({now.end, n}));
  if (at_once) {
    gpu::inner_products<T>(queue, {y}, {z}, 0, yz);
    gpu::gemm<T>(queue, Op::none, Op::none, -1, parts(1, 1, rest), yz, 1, w(rest));
    gpu::gemm<T>(queue, Op::none, Op::adjoint, -1, parts(0, 2, trailing), parts(1, 2, rest), 1,
                 a_(trailing, rest));
  }
  const Range from_left{at_once ? active_.end : now.end, n};
  gpu::gemm<T>(queue, Op::none, Op::adjoint, -1, v, w(from_left), 1, a_(trailing, from_left));

  const auto y_above = work_.view()(above, {0, now.size()});
  gpu::gemm<T>(queue, Op::none, Op::none, 1, a_(above, trailing), z, 0, y_above);
  gpu::gemm<T>(queue, Op::none, Op::adjoint, -1, y_above, v, 1, a_(above, trailing));
}

template <Scalar T>
void HessenbergReduction<T>::reduce_last() {
  const DeviceView<T> scalars = tau().row_block({last_.begin, last_.end - 1});
  gpu::reduce_whole<T>(ctx_.panel, gpu::WholeHessenberg<T>{a_(last_, last_), scalars});
  if (!outside_) return;

  const Range reached{last_.begin + 1, last_.end};
  const Oriented<const T> v{a_(reached, {last_.begin, last_.end - 1})};
  const Oriented<T> above{a_({0, last_.begin}, reached), Op::adjoint};
  const Oriented<T> beyond{a_(reached, {last_.end, a_.cols()})};
  const DeviceView<T> t = outside_->t.view();
  for (const Range now : core::Blocks(v.cols(), t.cols())) {
    const BlockReflector<T> h(outside_->queue, v.from_diagonal(now), t({0, now.size()}, {0, now.size()}));
    h.form(scalars.row_block(now));
    for (const Oriented<T>& c : {above, beyond}) h.apply(Op::adjoint, c.row_block({now.begin, c.rows()}));
  }
}

#define TANDEM_INSTANTIATE(T)            \
  template class HessenbergReduction<T>; \
  template bool has_graded_lines<T>(gpu::Context&, gpu::Queue&, gpu::In<T>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
