#include "hybrid/qr/factor.hpp"

#include "hybrid/schedule.hpp"

namespace tandem::hybrid {

// While `update` and `background` apply one block reflector, `panel` already factors the next block column.
template <Scalar T>
void factor_qr(gpu::Context& ctx, gpu::Staged<T>& a, DeviceView<T> tau, Reflectors<T>& q, QrPanel<T>& panel) {
  const Oriented<T> qr = a.oriented();
  const Schedule schedule(ctx.tuning.qr, tau.rows(), qr.cols(), a.on_host());
  std::size_t block = 0;

  schedule.by_columns(a, [&](const Step& step) {
    const auto update = [&](gpu::Queue& queue, std::size_t with, Range cols) {
      q.apply_block(queue, with, Op::adjoint, qr.col_block(cols), &queue != &ctx.panel && !step.next.empty());
    };
    panel.factor(qr.from_diagonal(step.now), tau.row_block(step.now));
    update(ctx.panel, block, step.next);

    for (std::size_t missed = 0; missed < block; ++missed) update(ctx.update, missed, step.late);
    update(ctx.update, block, step.near);
    update(ctx.background, block, step.far);
    ++block;
  });
}

#define TANDEM_INSTANTIATE(T) \
  template void factor_qr<T>(gpu::Context&, gpu::Staged<T>&, DeviceView<T>, Reflectors<T>&, QrPanel<T>&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
