#include "hybrid/hessenberg/panel.hpp"

#include "hybrid/device_products.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Context;
using gpu::HessenbergPanel;
using gpu::writes;

/// The host BLAS takes the steps within the panel, while the device multiplies by the trailing matrix.
template <Scalar T>
class CpuHessenbergReducer final : public HessenbergReducer<T> {
 public:
  CpuHessenbergReducer(Context& ctx, Index order, Index width)
      : HessenbergReducer<T>(width),
        ctx_(ctx),
        products_(ctx, order),
        columns_(ctx.pinned_memory, order, 4 * width),
        tau_(ctx.pinned_memory, width, 1) {}

  void reduce(const HessenbergPanel<T>& panel) override {
    const Range cols{0, panel.tau.rows()};
    const auto part = [&](Index k) {
      return columns_.view()({0, panel.a.rows()}, {k * cols.end, (k + 1) * cols.end});
    };
    const HessenbergPanel<T, Space::host> host{part(0), tau_.view().row_block(cols), part(1), part(2),
                                               part(3)};

    gpu::copy(ctx_.panel, panel.a.col_block(cols), host.a);
    ctx_.panel.synchronize();
    ctx_.host.run({"cpu panel", {}, {writes(columns_.view()), writes(host.tau)}}, [&] {
      const cpu::ThreadCap cap(ctx_.tuning.hessenberg.cpu_threads);
      gpu::reduce_on_host(host, products_.with(panel.a));
    });
    gpu::copy(ctx_.panel, host.a, panel.a.col_block(cols));
    gpu::copy(ctx_.panel, host.tau, panel.tau);
    gpu::copy(ctx_.panel, host.v, panel.v);
    gpu::copy(ctx_.panel, host.z, panel.z);
    gpu::copy(ctx_.panel, host.y, panel.y);
  }

 private:
  Context& ctx_;
  DeviceProducts<T> products_;
  gpu::PinnedBuffer<T> columns_;
  gpu::PinnedBuffer<T> tau_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<HessenbergReducer<T>> make_hessenberg_reducer(Context& ctx, Index order) {
  const gpu::ReductionTuning& tuning = ctx.tuning.hessenberg;
  const auto& kernels = gpu::reduction_kernels<T>(ctx.panel);
  if (const Index widest = kernels.hessenberg_width(order);
      ctx.tuning.panel == core::Panel::gpu && widest > 0) {
    return std::make_unique<GpuReducer<HessenbergPanel<T>>>(
        ctx, core::round_up(std::min({tuning.block, widest, order}), kernels.alignment()));
  }
  return std::make_unique<CpuHessenbergReducer<T>>(ctx, order, std::min(tuning.cpu_block, order));
}

#define TANDEM_INSTANTIATE(T) \
  template std::unique_ptr<HessenbergReducer<T>> make_hessenberg_reducer<T>(Context&, Index);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
