#include "hybrid/lu/leaf.hpp"

#include "cpu/lapack.hpp"
#include "cpu/library/host_library.hpp"
#include "device/copy.hpp"
#include "gpublas/lu/lu_strip.hpp"
#include "hybrid/cpu_leaf.hpp"
#include "hybrid/info_cell.hpp"

namespace tandem::hybrid {
namespace {

using core::Info;
using gpu::Context;

/// Our kernels. The host never waits.
template <Scalar T>
class GpuLuLeaf final : public LuLeaf<T> {
 public:
  explicit GpuLuLeaf(Context& ctx) : ctx_(ctx), info_(ctx, ctx.panel) {}

  [[nodiscard]] Index width(Index rows) const override { return gpu::lu_strip_width<T>(ctx_.panel, rows); }

  void factor(DeviceView<T> panel, Range strip, gpu::Pivots pivots) override {
    gpu::lu_strip(ctx_.panel, panel, strip, pivots, info_.view());
  }

  Info info() override { return info_.read(); }

 private:
  Context& ctx_;
  InfoCell info_;
};

/// The host LAPACK, while the device works through the update queue.
template <Scalar T>
class CpuLuLeaf final : public LuLeaf<T> {
 public:
  CpuLuLeaf(Context& ctx, Index rows, Index cols)
      : ctx_(ctx),
        width_(cpu_leaf_width<T>(ctx.tuning.lu, rows, cols)),
        strip_(ctx.pinned_memory, rows, width_),
        pivots_(ctx.pinned_memory, width_, 1) {
    cpu::host_library();  // Its absence must show before the matrix is written.
  }

  [[nodiscard]] Index width(Index /*rows*/) const override { return width_; }

  void factor(DeviceView<T> panel, Range strip, gpu::Pivots pivots) override {
    const auto a = strip_.view()({0, panel.rows()}, {0, strip.size()});
    const auto ipiv = pivots_.view().row_block({0, strip.size()});
    gpu::copy(ctx_.panel, panel.col_block(strip), a);
    ctx_.host.run({"cpu panel", {}, {gpu::writes(a), gpu::writes(ipiv)}}, [&] {
      const cpu::ThreadCap cap(ctx_.tuning.lu.cpu_threads);
      const Info info = cpu::getrf2(a, ipiv);
      if (info_.ok() && !info.ok()) info_ = {pivots.origin + info.value};
      // Some BLAS return no valid row for a column of NaN.
      for (Index k = 0; k < ipiv.rows(); ++k)
        ipiv(k, 0) = pivots.origin + std::clamp(ipiv(k, 0), k + 1, a.rows());
    });

    gpu::copy(ctx_.panel, a, panel.col_block(strip));
    gpu::copy(ctx_.panel, ipiv, pivots.rows);
    gpu::swap_rows(ctx_.panel, panel, pivots, gpu::Direction::forward, strip);
  }

  Info info() override { return info_; }

 private:
  Context& ctx_;
  Index width_;
  gpu::PinnedBuffer<T> strip_;
  gpu::PinnedBuffer<Index> pivots_;
  Info info_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<LuLeaf<T>> LuLeaf<T>::make(Context& ctx, Index rows, Index cols) {
  if (leaves_go_to_cpu<T>(ctx.tuning, rows)) return std::make_unique<CpuLuLeaf<T>>(ctx, rows, cols);
  return std::make_unique<GpuLuLeaf<T>>(ctx);
}

#define TANDEM_INSTANTIATE(T) template class LuLeaf<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
