#include "hybrid/qr/factor.hpp"

#include <utility>

#include "hybrid/schedule.hpp"
#include "hybrid/update_log.hpp"

namespace tandem::hybrid {

// While `update` and `background` apply one block reflector, `panel` already factors the next block column.
template <Scalar T>
void factor_qr(gpu::Context& ctx, gpu::Staged<T>& a, DeviceView<T> tau, Reflectors<T>& q, QrPanel<T>& panel) {
  const Oriented<T> qr = a.oriented();
  const Index n = qr.cols();
  const Schedule schedule(ctx.tuning.qr, tau.rows(), n, a.on_host());

  Index joined = schedule.reach({});
  a.await(ctx.panel, joined);
  UpdateLog updated;

  for (std::size_t step = 0; step < q.blocks().size(); ++step) {
    const Range now = q.blocks()[step];
    const Range next = schedule.after(now);
    const auto update = [&](gpu::Queue& queue, std::size_t block, Range cols) {
      q.apply_block(queue, block, Op::adjoint, qr.col_block(cols), &queue != &ctx.panel && !next.empty());
    };

    panel.factor(qr.from_diagonal(now), tau.row_block(now));
    a.deliver_strip(now, ctx.panel.record());
    if (now.end < n) q.form(step);

    updated.await(ctx.panel, next);
    update(ctx.panel, step, next);

    if (const Range late{joined, schedule.reach(now)}; !late.empty()) {
      a.await(ctx.update, late.end);
      for (std::size_t missed = 0; missed < step; ++missed) update(ctx.update, missed, late);
      updated.add(late, ctx.update);
      joined = late.end;
    }

    const UpdateLog earlier = std::exchange(updated, {});
    const auto [near, far] = schedule.parts({next.end, joined});
    for (const auto& [queue, part] : {std::pair{&ctx.update, near}, std::pair{&ctx.background, far}}) {
      earlier.await(*queue, part);
      update(*queue, step, part);
      updated.add(part, *queue);
    }
  }

  const Range beyond{tau.rows(), n};
  updated.await(ctx.update, beyond);
  a.deliver_strip(beyond, ctx.update.record());
}

#define TANDEM_INSTANTIATE(T) \
  template void factor_qr<T>(gpu::Context&, gpu::Staged<T>&, DeviceView<T>, Reflectors<T>&, QrPanel<T>&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
