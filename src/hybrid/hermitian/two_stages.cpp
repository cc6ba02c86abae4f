// To a band with GEMMs, and on to tridiagonal form by chasing bulges.
#include <optional>

#include "core/blocks.hpp"
#include "device/copy.hpp"
#include "gpublas/band/band.hpp"
#include "gpublas/blas/herk.hpp"
#include "gpublas/elementwise/rearrange.hpp"
#include "gpublas/qr/block_reflector.hpp"
#include "hybrid/hermitian/reduction.hpp"
#include "hybrid/qr/panel.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {
namespace {

/// The first stage. A panel's reflectors I - V T V^H call for the update A -= V W^H + W V^H. That of several
/// panels is put off and made as one, A -= vw wv^H, which is deep enough for GEMM.
template <Scalar T>
class BandReducer {
 public:
  BandReducer(gpu::Context& ctx, DeviceView<T> a, DeviceView<T> tau, Index width)
      : ctx_(ctx),
        a_(a),
        tau_(tau),
        width_(width),
        // Small matrices put off fewer, to keep the bound on memory.
        delayed_(std::clamp<Index>(a.rows() / (8 * width), 1, ctx.tuning.two_stage.delayed_panels)),
        reflectors_(ctx, ctx.panel, {a.rows(), width, width, 2 * a.rows() * width * Index{sizeof(T)}}),
        panels_(QrPanel<T>::make(ctx, reflectors_, {a.col_block({0, width})})),
        vw_(ctx.device_memory, a.rows(), 2 * delayed_ * width),
        wv_(ctx.device_memory, a.rows(), 2 * delayed_ * width),
        u_(ctx.device_memory, a.rows(), width),
        t_(ctx.device_memory, width, width),
        small_(ctx.device_memory, 2 * delayed_ * width, width) {}

  /// Leaves the band in the lower triangle, and below it reflectors as from a QR of those rows.
  void reduce() {
    const Index n = a_.rows();
    for (const Range group : core::Blocks(n, delayed_ * width_)) {
      Range pending{};
      for (Range now = Range{group.begin, group.begin}.following(width_, n); now.begin < group.end;
           now = now.following(width_, n)) {
        const Range trailing{now.begin, n};
        gpu::gemm<T>(ctx_.panel, Op::none, Op::adjoint, -1, vw_.view()(trailing, pending),
                     wv_.view()(now, pending), 1, a_(trailing, now));
        if (now.end < n) pending.end += 2 * reduce_panel(now, pending);
      }
      const Range rest{group.end, n};
      gpu::herk<T>(ctx_.panel, Uplo::lower, Op::none, -1, vw_.view()(rest, pending),
                   wv_.view()(rest, pending), a_(rest, rest));
      gpu::expand_hermitian<T>(ctx_.panel, Uplo::lower, a_(rest, rest), a_(rest, rest));
    }
  }

 private:
  /// Clears those columns below the band, and appends their V and W. Returns the number of reflectors.
  Index reduce_panel(Range now, Range pending) {
    gpu::Queue& queue = ctx_.panel;
    const Range below{now.end, a_.rows()};
    const Index count = std::min(now.size(), below.size());
    const Range cols{now.begin, now.begin + count};
    const Range first{pending.end, pending.end + count};
    const Range second{first.end, first.end + count};
    const Range own{0, count};

    panels_->factor({a_(below, cols)}, tau_.row_block(cols));
    const DeviceView<T> t = t_.view()(own, own);
    const BlockReflector<T> h(reflectors_, {a_(below, cols)}, t);
    h.form(tau_.row_block(cols));
    h.apply(Op::adjoint, {a_(below, {cols.end, now.end})});

    // W = A U - V (U^H A U) / 2, with U = V T and the A that the pending update would give.
    const DeviceView<T> v = vw_.view()(below, first);
    const DeviceView<T> w = vw_.view()(below, second);
    const DeviceView<T> u = u_.view()(below, own);
    gpu::unpack_reflectors<T>(queue, {a_(below, cols)}, 0, v);
    gpu::gemm<T>(queue, Op::none, Op::none, 1, v, t, 0, u);
    gpu::inner_products<T>(queue, {a_(below, below)}, {u}, 0, w);
    subtract(1, vw_.view()(below, pending), wv_.view()(below, pending), u, w);
    subtract(0.5, v, u, w, w);
    gpu::copy(queue, w, wv_.view()(below, first));
    gpu::copy(queue, v, wv_.view()(below, second));
    return count;
  }

  /// W -= alpha X (Y^H Z)
  void subtract(Real<T> alpha, gpu::In<T> x, gpu::In<T> y, gpu::In<T> z, DeviceView<T> w) {
    const DeviceView<T> yz = small_.view()({0, y.cols()}, {0, z.cols()});
    gpu::inner_products<T>(ctx_.panel, {y}, {z}, 0, yz);
    gpu::gemm<T>(ctx_.panel, Op::none, Op::none, -alpha, x, yz, 1, w);
  }

  gpu::Context& ctx_;
  DeviceView<T> a_;
  DeviceView<T> tau_;
  Index width_;
  Index delayed_;
  ReflectorQueue<T> reflectors_;
  std::unique_ptr<QrPanel<T>> panels_;
  gpu::DeviceBuffer<T> vw_;
  gpu::DeviceBuffer<T> wv_;
  gpu::DeviceBuffer<T> u_;
  gpu::DeviceBuffer<T> t_;
  gpu::DeviceBuffer<T> small_;
};

template <Scalar T>
class TwoStages final : public Reduction<T> {
 public:
  TwoStages(gpu::Context& ctx, const WorkingCopy<T>& a)
      : Reduction<T>(ctx, a.order()),
        ctx_(ctx),
        a_(a.matrix()),
        tau_(a.tau()),
        width_(std::min(ctx.tuning.two_stage.band, a.order())),
        below_{width_, a.order()},
        to_band_(ctx, a_, tau_, width_),
        band_(ctx.device_memory, 2 * width_, a.order()) {}

  void reserve_for(Index vectors) override {
    const Range cols{0, below_.size()};
    q1_.emplace(ctx_, Oriented<const T>{a_(below_, cols)}, tau_.row_block(cols),
                slab_width(ctx_.tuning, vectors, false));
  }

  void reduce() override {
    to_band_.reduce();
    gpu::chase<T>(ctx_.panel, {a_, width_, band_.view(), this->d(), this->e()});
  }

  void apply_inner(DeviceView<T> z) override { gpu::apply_sweeps<T>(ctx_.panel, a_, width_, z); }

  void apply_outer(gpu::Queue& queue, DeviceView<T> z) override {
    q1_.value().apply(queue, Op::none, {z.row_block(below_)});
  }

 private:
  gpu::Context& ctx_;
  DeviceView<T> a_;
  DeviceView<T> tau_;
  Index width_;
  Range below_;  ///< the rows on which Q1 acts
  BandReducer<T> to_band_;
  gpu::DeviceBuffer<T> band_;
  std::optional<Reflectors<T>> q1_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<Reduction<T>> in_two_stages(gpu::Context& ctx, const WorkingCopy<T>& a) {
  return std::make_unique<TwoStages<T>>(ctx, a);
}

#define TANDEM_INSTANTIATE(T) \
  template std::unique_ptr<Reduction<T>> in_two_stages<T>(gpu::Context&, const WorkingCopy<T>&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
