#include "hybrid/hermitian/panel.hpp"

#include "cpu/library/host_library.hpp"
#include "device/copy.hpp"
#include "gpublas/hermitian/host_panel.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Context;
using gpu::PinnedBuffer;
using gpu::reads;
using gpu::TridiagonalPanel;
using gpu::writes;

/// The host BLAS takes the steps within the panel, while the device multiplies by the trailing matrix.
template <Scalar T>
class CpuTridiagonalReducer final : public TridiagonalReducer<T> {
 public:
  CpuTridiagonalReducer(Context& ctx, Index order, Index width)
      : TridiagonalReducer<T>(width),
        ctx_(ctx),
        columns_(ctx.pinned_memory, order, width),
        vw_(ctx.pinned_memory, order, 2 * width),
        diagonals_(ctx.pinned_memory, width, 2),
        tau_(ctx.pinned_memory, width, 1),
        product_(ctx.pinned_memory, order, 1) {
    cpu::host_library();  // Its absence must show before the matrix is written.
  }

  void reduce(const TridiagonalPanel<T>& panel) override {
    const Range all{0, panel.a.rows()};
    const Range cols{0, panel.d.rows()};
    const Range reflectors{0, panel.tau.rows()};
    const TridiagonalPanel<T, Space::host> host{
        columns_.view()(all, cols), diagonals_.view()(cols, {0, 1}), diagonals_.view()(reflectors, {1, 2}),
        tau_.view().row_block(reflectors), vw_.view()(all, {0, panel.vw.cols()})};

    gpu::copy(ctx_.panel, panel.a.col_block(cols), host.a);
    ctx_.panel.synchronize();
    take_steps(panel, host);

    const Range below{cols.end, all.end};
    gpu::copy(ctx_.panel, host.vw.row_block(below), panel.vw.row_block(below));
    gpu::copy(ctx_.panel, host.a, panel.a.col_block(cols));
    gpu::copy(ctx_.panel, host.d, panel.d);
    gpu::copy(ctx_.panel, host.e, panel.e);
    gpu::copy(ctx_.panel, host.tau, panel.tau);
  }

 private:
  void take_steps(const TridiagonalPanel<T>& panel, const TridiagonalPanel<T, Space::host>& host) {
    const cpu::ThreadCap cap(ctx_.tuning.tridiagonal.cpu_threads);
    const gpu::HostPanel<T> steps(host);
    for (Index j = 0; j < steps.reflectors(); ++j) {
      const Range rows = steps.rows(j);
      const DeviceView<T> v = panel.vw(rows, {0, 1});
      const DeviceView<T> y = panel.vw(rows, {1, 2});
      const HostView<T> product = product_.view().row_block(rows);

      ctx_.host.run(
          {"cpu reflector", {}, {writes(host.a), writes(steps.v(j)), writes(host.e), writes(host.tau)}},
          [&] { steps.reflect(j); });
      gpu::copy(ctx_.panel, steps.v(j), v);
      gpu::hemv<T>(ctx_.panel, Uplo::lower, 1, panel.a(rows, rows), v, 0, y);
      gpu::copy(ctx_.panel, y, product);
      ctx_.host.run({"cpu panel", {}, {writes(host.a), writes(steps.w(j))}}, [&] { steps.prepare(j); });
      ctx_.host.run({"cpu panel", {}, {reads(product), writes(host.a), writes(steps.w(j)), writes(host.d)}},
                    [&] { steps.finish(j, product); });
    }
  }

  Context& ctx_;
  PinnedBuffer<T> columns_;
  PinnedBuffer<T> vw_;
  PinnedBuffer<Real<T>> diagonals_;
  PinnedBuffer<T> tau_;
  PinnedBuffer<T> product_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<TridiagonalReducer<T>> make_tridiagonal_reducer(Context& ctx, Index order) {
  const gpu::TridiagonalTuning& tuning = ctx.tuning.tridiagonal;
  const Index kernel_width = gpu::tridiagonal_width(ctx.panel);
  if (ctx.tuning.panel == core::Panel::gpu && kernel_width > 0)
    return std::make_unique<GpuReducer<TridiagonalPanel<T>>>(ctx,
                                                             std::min({tuning.block, kernel_width, order}));
  return std::make_unique<CpuTridiagonalReducer<T>>(
      ctx, order, std::min({tuning.cpu_block, gpu::HostPanel<T>::most_columns, order}));
}

#define TANDEM_INSTANTIATE(T) \
  template std::unique_ptr<TridiagonalReducer<T>> make_tridiagonal_reducer<T>(Context&, Index);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
