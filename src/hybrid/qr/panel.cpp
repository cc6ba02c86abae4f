#include "hybrid/qr/panel.hpp"

#include "core/blocks.hpp"
#include "cpu/lapack.hpp"
#include "cpu/library/host_library.hpp"
#include "device/copy.hpp"
#include "gpublas/blas/gemm.hpp"
#include "gpublas/cholesky/cholesky_panel.hpp"
#include "gpublas/qr/block_reflector.hpp"
#include "gpublas/qr/householder.hpp"
#include "gpublas/qr/reconstruct.hpp"
#include "hybrid/cpu_leaf.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Context;
using gpu::DeviceBuffer;
using gpu::Verdict;

/// Factors a panel in leaves of a fixed width, and applies each leaf to the columns after it.
template <Scalar T>
class Leaves {
 public:
  Leaves(Context& ctx, ReflectorQueue<T>& on, Index width) : on_(on), t_(ctx.device_memory, width, width) {}

  template <class Leaf>
  void factor(Oriented<T> a, DeviceView<T> tau, Leaf leaf) const {
    for (const Range now : core::Blocks(a.cols(), t_.view().cols())) {
      leaf(a.from_diagonal(now), tau.row_block(now));
      if (now.end == a.cols()) return;
      const BlockReflector<T> h(on_, a.from_diagonal(now), t_.view());
      h.form(tau.row_block(now));
      h.apply(Op::adjoint, a({now.begin, a.rows()}, {now.end, a.cols()}));
    }
  }

 private:
  ReflectorQueue<T>& on_;
  DeviceBuffer<T> t_;
};

/// Cholesky-QR, which needs no step across the whole height for each column, wherever it can be shown to be
/// as accurate as Householder's method. Our Householder kernels take short panels, and the rest.
template <Scalar T>
class GpuPanel final : public QrPanel<T> {
 public:
  GpuPanel(Context& ctx, ReflectorQueue<T>& on)
      : queue_(on.queue),
        limits_(gpu::reflector_limits<T>(queue_)),
        short_rows_(std::min(ctx.tuning.reflectors.short_rows, limits_.panel_rows)),
        width_(gpu::leaf_order<T>(queue_)),
        leaves_(ctx, on, width_),
        strips_(ctx, on, limits_.strip_cols),
        triangles_(ctx.device_memory, width_, triangle_count * width_),
        info_(ctx.device_memory, 1, 1),
        verdict_(ctx.pinned_memory, 1, 1) {
    gpu::clear(queue_, info_.view());
  }

  void factor(Oriented<T> panel, DeviceView<T> tau) override {
    const bool is_short = panel.rows() <= short_rows_ && panel.cols() <= limits_.panel_cols;
    is_short ? gpu::householder_panel(queue_, panel, tau) : factor_in(leaves_, panel, tau);
  }

 private:
  /// The small matrices that may be in use at once.
  enum Triangle : std::uint8_t { leaf_r, strip_r, second_r, divisor, triangle_count };

  void factor_in(const Leaves<T>& parts, Oriented<T> a, DeviceView<T> tau) const {
    parts.factor(a, tau, [this](Oriented<T> part, DeviceView<T> own) { factor_part(part, own); });
  }

  /// Takes a leaf, or a strip of one that has failed as a whole: often only one of them is to blame.
  void factor_part(Oriented<T> a, DeviceView<T> tau) const {
    const Index n = a.cols();
    const bool is_strip = n <= limits_.strip_cols;
    const auto fall_back = [&] {
      is_strip ? gpu::householder_strip(queue_, a, tau) : factor_in(strips_, a, tau);
    };
    if (a.rows() < 2 * n || (is_strip && a.rows() <= limits_.strip_rows)) return fall_back();

    const DeviceView<T> r = triangle(is_strip ? strip_r : leaf_r, n);
    const Verdict verdict = try_cholesky_qr(a, tau, r);
    if (verdict == Verdict::unfit) fall_back();
    if (verdict != Verdict::precondition) return;

    gpu::divide_by_upper<T>(queue_, a, r);
    if (try_cholesky_qr(a, tau, triangle(second_r, n)) != Verdict::reconstructed) fall_back();
    gpu::multiply_upper<T>(queue_, a.row_block({0, n}), r);
  }

  /// Leaves the Cholesky factor of A^H A in `r`, and A as it was unless it is finished.
  [[nodiscard]] Verdict try_cholesky_qr(Oriented<T> a, DeviceView<T> tau, DeviceView<T> r) const {
    const Index n = a.cols();
    const DeviceView<T> u = triangle(divisor, n);
    gpu::inner_products<T>(queue_, a, a, 0, r);
    gpu::cholesky_panel(queue_, Uplo::upper, r, 0, info_.view());
    gpu::reconstruct<T>(queue_, {r, info_.view(), a.row_block({0, n}), tau, u, verdict_.view()});
    queue_.synchronize();
    const Verdict verdict = verdict_.view()(0, 0);
    if (verdict == Verdict::reconstructed) gpu::divide_by_upper<T>(queue_, a.row_block({n, a.rows()}), u);
    return verdict;
  }

  [[nodiscard]] DeviceView<T> triangle(Triangle which, Index n) const {
    return triangles_.view()({0, n}, {which * width_, which * width_ + n});
  }

  gpu::Queue& queue_;
  gpu::ReflectorLimits limits_;
  Index short_rows_;
  Index width_;
  Leaves<T> leaves_;
  Leaves<T> strips_;
  DeviceBuffer<T> triangles_;
  DeviceBuffer<Index> info_;
  gpu::PinnedBuffer<Verdict> verdict_;
};

/// The host LAPACK, while the device works through the updates.
template <Scalar T>
class CpuPanel final : public QrPanel<T> {
 public:
  CpuPanel(Context& ctx, ReflectorQueue<T>& on, Oriented<const T> a)
      : ctx_(ctx),
        width_(cpu_leaf_width<T>(ctx.tuning.qr, a.rows(), a.cols())),
        leaves_(ctx, on, width_),
        leaf_(ctx.pinned_memory, a.rows() * width_, 1),
        tau_(ctx.pinned_memory, width_, 1) {
    cpu::host_library();  // Its absence must show before the matrix is written.
  }

  void factor(Oriented<T> panel, DeviceView<T> tau) override {
    leaves_.factor(panel, tau, [this](Oriented<T> a, DeviceView<T> own) { factor_leaf(a, own); });
  }

 private:
  void factor_leaf(Oriented<T> leaf, DeviceView<T> leaf_tau) const {
    const HostView<T> a(leaf_.view().data(), leaf.stored.rows(), leaf.stored.cols());
    const HostView<T> tau = tau_.view().row_block({0, leaf.cols()});
    gpu::copy(ctx_.panel, leaf.stored, a);
    ctx_.host.run({"cpu panel", {}, {gpu::writes(a), gpu::writes(tau)}}, [&] {
      const cpu::ThreadCap cap(ctx_.tuning.qr.cpu_threads);
      std::ignore = leaf.plain() ? cpu::geqrf(a, tau) : cpu::gelqf(a, tau);
    });

    gpu::copy(ctx_.panel, a, leaf.stored);
    gpu::copy(ctx_.panel, tau, leaf_tau);
  }

  Context& ctx_;
  Index width_;
  Leaves<T> leaves_;
  gpu::PinnedBuffer<T> leaf_;
  gpu::PinnedBuffer<T> tau_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<QrPanel<T>> QrPanel<T>::make(Context& ctx, ReflectorQueue<T>& on, Oriented<const T> a) {
  if (leaves_go_to_cpu<T>(ctx.tuning, a.rows())) return std::make_unique<CpuPanel<T>>(ctx, on, a);
  return std::make_unique<GpuPanel<T>>(ctx, on);
}

#define TANDEM_INSTANTIATE(T) template class QrPanel<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
