#include "hybrid/svd/panel.hpp"

#include "hybrid/device_products.hpp"

namespace tandem::hybrid {
namespace {

using gpu::BidiagonalPanel;
using gpu::Context;
using gpu::PinnedBuffer;
using gpu::writes;

/// The host BLAS takes the steps within the panel, while the device multiplies by the trailing matrix.
template <Scalar T>
class CpuBidiagonalReducer final : public BidiagonalReducer<T> {
 public:
  CpuBidiagonalReducer(Context& ctx, Index m, Index n, Index width)
      : BidiagonalReducer<T>(width),
        ctx_(ctx),
        products_(ctx, m),
        columns_(ctx.pinned_memory, m, 3 * width),
        rows_(ctx.pinned_memory, width, n),
        yu_(ctx.pinned_memory, n, 2 * width),
        diagonals_(ctx.pinned_memory, width, 2),
        tau_(ctx.pinned_memory, width, 2) {}

  void reduce(const BidiagonalPanel<T>& panel) override {
    const Range own{0, panel.d.rows()};
    const Range all_rows{0, panel.a.rows()};
    const Range all_cols{0, panel.a.cols()};
    const HostView<T> rows = rows_.view()(own, all_cols);
    const BidiagonalPanel<T, Space::host> host{columns_.view()(all_rows, own),
                                               diagonals_.view()(own, {0, 1}),
                                               diagonals_.view()({0, panel.e.rows()}, {1, 2}),
                                               tau_.view()(own, {0, 1}),
                                               tau_.view()(own, {1, 2}),
                                               columns_.view()(all_rows, {own.end, 3 * own.end}),
                                               yu_.view()(all_cols, {0, 2 * own.end})};

    gpu::copy(ctx_.panel, panel.a.col_block(own), host.a);
    gpu::copy(ctx_.panel, panel.a.row_block(own), rows);
    ctx_.host.run({"cpu panel",
                   {},
                   {writes(columns_.view()), writes(rows), writes(host.yu), writes(diagonals_.view()),
                    writes(tau_.view())}},
                  [&] {
                    const cpu::ThreadCap cap(ctx_.tuning.bidiagonal.cpu_threads);
                    gpu::reduce_on_host(host, rows, products_.with(panel.a));
                  });

    const Range below{own.end, all_rows.end};
    const Range right{own.end, all_cols.end};
    gpu::copy(ctx_.panel, host.a, panel.a.col_block(own));
    gpu::copy(ctx_.panel, host.d, panel.d);
    gpu::copy(ctx_.panel, host.e, panel.e);
    gpu::copy(ctx_.panel, host.tauq, panel.tauq);
    gpu::copy(ctx_.panel, host.taup, panel.taup);
    if (right.empty()) return;
    gpu::copy(ctx_.panel, rows.col_block(right), panel.a(own, right));
    gpu::copy(ctx_.panel, host.vx.row_block(below), panel.vx.row_block(below));
    gpu::copy(ctx_.panel, host.yu.row_block(right), panel.yu.row_block(right));
  }

 private:
  Context& ctx_;
  DeviceProducts<T> products_;
  PinnedBuffer<T> columns_;
  PinnedBuffer<T> rows_;
  PinnedBuffer<T> yu_;
  PinnedBuffer<Real<T>> diagonals_;
  PinnedBuffer<T> tau_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<BidiagonalReducer<T>> make_bidiagonal_reducer(Context& ctx, Index m, Index n) {
  const gpu::ReductionTuning& tuning = ctx.tuning.bidiagonal;
  if (const Index widest = gpu::bidiagonal_width<T>(ctx.panel, m);
      ctx.tuning.panel == core::Panel::gpu && widest > 0) {
    return std::make_unique<GpuReducer<BidiagonalPanel<T>>>(
        ctx, core::round_up(std::min({tuning.block, widest, n}), gpu::panel_alignment<T>(ctx.panel)));
  }
  // A very tall panel is narrower, since pinned memory is slow to get.
  constexpr Index pinned_elements = (Index{32} << 20) / sizeof(T);
  return std::make_unique<CpuBidiagonalReducer<T>>(
      ctx, m, n, std::min({tuning.cpu_block, n, core::ceil_div(pinned_elements, 3 * m)}));
}

#define TANDEM_INSTANTIATE(T) \
  template std::unique_ptr<BidiagonalReducer<T>> make_bidiagonal_reducer<T>(Context&, Index, Index);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
