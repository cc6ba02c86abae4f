#include "hybrid/cholesky/leaf.hpp"

#include "cpu/lapack.hpp"
#include "cpu/library/host_library.hpp"
#include "device/copy.hpp"
#include "gpublas/cholesky/cholesky_panel.hpp"
#include "hybrid/info_cell.hpp"

namespace tandem::hybrid {
namespace {

using core::Info;
using gpu::Context;

/// Our kernel. The host never waits.
template <Scalar T>
class GpuCholeskyLeaf final : public CholeskyLeaf<T> {
 public:
  explicit GpuCholeskyLeaf(Context& ctx) : ctx_(ctx), info_(ctx, ctx.panel) {}

  [[nodiscard]] gpu::CholeskyPanelTuning sizes() const override { return ctx_.tuning.cholesky_panels; }

  void factor(Uplo uplo, DeviceView<T> block, Index origin) override {
    gpu::cholesky_panel(ctx_.panel, uplo, block, origin, info_.view());
  }

  Info info() override { return info_.read(); }

 private:
  Context& ctx_;
  InfoCell info_;
};

/// The host LAPACK, while the device works through the update queue.
template <Scalar T>
class CpuCholeskyLeaf final : public CholeskyLeaf<T> {
 public:
  explicit CpuCholeskyLeaf(Context& ctx)
      : ctx_(ctx), block_(ctx.pinned_memory, ctx.tuning.cholesky.cpu_leaf, ctx.tuning.cholesky.cpu_leaf) {
    cpu::host_library();  // Its absence must show before the matrix is written.
  }

  [[nodiscard]] gpu::CholeskyPanelTuning sizes() const override {
    return {.leaf = block_.view().rows(), .tall = 0, .rest = 0};
  }

  // The other triangle of a device array must not be written, even with its own values. So the factor goes
  // back through a kernel that knows about triangles.
  void factor(Uplo uplo, DeviceView<T> block, Index origin) override {
    if (!info_.ok()) return;
    const auto a = block_.view()({0, block.rows()}, {0, block.cols()});
    gpu::copy(ctx_.panel, block, a);
    ctx_.host.run({"cpu panel", {}, {gpu::writes(a)}}, [&] {
      const cpu::ThreadCap cap(ctx_.tuning.cholesky.cpu_threads);
      if (const Info info = cpu::potrf(uplo, a); !info.ok()) info_ = {origin + info.value};
    });

    gpu::copy_triangle(ctx_.panel, uplo, a, block);
  }

  Info info() override { return info_; }

 private:
  Context& ctx_;
  gpu::PinnedBuffer<T> block_;
  Info info_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<CholeskyLeaf<T>> CholeskyLeaf<T>::make(Context& ctx) {
  if (ctx.tuning.panel == core::Panel::cpu) return std::make_unique<CpuCholeskyLeaf<T>>(ctx);
  return std::make_unique<GpuCholeskyLeaf<T>>(ctx);
}

#define TANDEM_INSTANTIATE(T) template class CholeskyLeaf<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
