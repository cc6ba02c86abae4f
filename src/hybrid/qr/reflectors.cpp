#include "hybrid/qr/reflectors.hpp"

#include <algorithm>
#include <utility>

#include "gpublas/elementwise/elementwise.hpp"
#include "hybrid/schedule.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Queue;

/// Forming a T costs as much as applying its block to half as many columns as it is wide.
gpu::FactorizationTuning tuning_for(gpu::FactorizationTuning tuning, Index cols) {
  const Index narrowest = tuning.blocks.at(0);
  if (cols < narrowest) tuning.blocks.steps.fill({0, narrowest});
  return tuning;
}

Index widest(const std::vector<Range>& blocks) {
  return blocks.empty() ? 0 : std::ranges::max(blocks, {}, &Range::size).size();
}

template <Scalar T>
auto workspace_for(gpu::Context& ctx, Oriented<const T> v, Index count, Index cols) {
  const Index matrix_bytes = v.rows() * std::max(cols, v.cols()) * static_cast<Index>(sizeof(T));
  const Index bytes = std::max(ctx.tuning.reflectors.workspace_bytes, matrix_bytes / 24);
  const typename ReflectorWorkspace<T>::Demand demand{v.rows(), count, cols, bytes};
  return std::make_shared<ReflectorWorkspace<T>>(ctx, demand);
}

}  // namespace

template <Scalar T>
ReflectorWorkspace<T>::ReflectorWorkspace(gpu::Context& ctx, const Demand& demand)
    : tuning_(tuning_for(ctx.tuning.qr, demand.cols)) {
  const Index width = widest(plan_blocks(demand.count));
  if (width == 0) return;
  for (Queue* queue : {&ctx.panel, &ctx.update, &ctx.background}) {
    const Index cols = queue == &ctx.panel ? width : demand.cols;
    const typename ReflectorQueue<T>::Demand own{demand.rows, width, cols, demand.bytes};
    queues_.emplace_back(ctx, *queue, own);
  }
}

template <Scalar T>
std::vector<Range> ReflectorWorkspace<T>::plan_blocks(Index count, Index offset) const {
  const Schedule schedule(tuning_, count, count, false);
  Range block = schedule.first();
  if (offset < block.end && block.end < count) block.end -= offset;
  std::vector<Range> blocks;
  for (; !block.empty(); block = schedule.after(block)) blocks.push_back(block);
  return blocks;
}

template <Scalar T>
ReflectorQueue<T>& ReflectorWorkspace<T>::of(Queue& queue) {
  const auto on = std::ranges::find(queues_, &queue, [](const auto& each) { return &each.queue; });
  core::require(on != queues_.end(), "that queue has no workspace for reflectors");
  return *on;
}

template <Scalar T>
Reflectors<T>::Reflectors(gpu::Context& ctx, Oriented<const T> v, DeviceView<const T> tau, Index cols,
                          Index offset)
    : Reflectors(ctx, v, tau, workspace_for(ctx, v, tau.rows(), cols), offset) {}

template <Scalar T>
Reflectors<T>::Reflectors(gpu::Context& ctx, Oriented<const T> v, DeviceView<const T> tau,
                          std::shared_ptr<ReflectorWorkspace<T>> workspace, Index offset)
    : ctx_(ctx),
      v_(v),
      tau_(tau),
      blocks_(workspace->plan_blocks(tau.rows(), offset)),
      formed_(blocks_.size()),
      t_(ctx.device_memory, widest(blocks_), tau.rows()),
      workspace_(std::move(workspace)) {}

template <Scalar T>
BlockReflector<T> Reflectors<T>::unpack(ReflectorQueue<T>& on, std::size_t block) const {
  const Range cols = blocks_[block];
  return {on, v_.from_diagonal(cols), t_.view()({0, cols.size()}, cols)};
}

template <Scalar T>
void Reflectors<T>::form(std::size_t block) {
  if (formed_[block]) return;
  unpack(panel(), block).form(tau_.row_block(blocks_[block]));
  ctx_.panel.checkpoint();
  formed_[block] = true;
}

template <Scalar T>
BlockReflector<T> Reflectors<T>::load(Queue& queue, std::size_t block) {
  form(block);
  return unpack(workspace_->of(queue), block);
}

template <Scalar T>
void Reflectors<T>::apply_block(Queue& queue, std::size_t block, Op op, Oriented<T> c, bool yielding) {
  if (c.empty()) return;
  const Range rows{blocks_[block].begin, c.rows()};
  const gpu::ReflectorTuning& tuning = ctx_.tuning.reflectors;
  const Index slice = core::round_up(core::ceil_div(rows.size(), tuning.slices), tuning.slice_rows);
  load(queue, block).apply(op, c.row_block(rows), yielding ? slice : rows.size());
}

template <Scalar T>
void Reflectors<T>::apply(Queue& queue, Op op, Oriented<T> c) {
  const std::size_t count = blocks_.size();
  for (std::size_t k = 0; k < count; ++k) apply_block(queue, op == Op::none ? count - 1 - k : k, op, c);
}

// From the last block to the first, so that each meets only its own rows and the columns from its own on.
template <Scalar T>
void Reflectors<T>::generate_slab(Oriented<T> a, Range slab) {
  const Schedule schedule(ctx_.tuning.qr, tau_.rows(), a.cols(), false);
  for (std::size_t block = blocks_.size(); block-- > 0;) {
    const Range own = blocks_[block];
    if (own.begin >= slab.end) continue;

    const auto [near, far] = schedule.parts({std::max(own.end, slab.begin), slab.end});
    apply_block(ctx_.background, block, Op::none, a.col_block(far));
    apply_block(ctx_.update, block, Op::none, a.col_block(near));
    if (own.begin < slab.begin) continue;

    load(ctx_.update, block).expand(a.from_diagonal(own));
    gpu::fill<T>(ctx_.update, 0, 0, a({0, own.begin}, own).stored);
  }
}

// A column of Q needs no reflector from further right. So a host matrix is finished in slabs from the right,
// each of which leaves while the next is computed.
template <Scalar T>
void Reflectors<T>::generate(gpu::Staged<T>& a) {
  const Oriented<T> q = a.oriented();
  const Range beyond{tau_.rows(), q.cols()};
  gpu::fill<T>(ctx_.panel, 0, 0, q({0, beyond.begin}, beyond).stored);
  gpu::fill<T>(ctx_.panel, 0, 1, q.from_diagonal(beyond).stored);
  if (blocks_.empty()) return a.deliver();

  const Index least = a.on_host() ? std::max(q.cols() / 4, ctx_.tuning.solve_slab) : q.cols();
  Index end = q.cols();
  for (std::size_t block = blocks_.size(); block-- > 0;) {
    const Range slab{blocks_[block].begin, end};
    if (block > 0 && slab.size() < least) continue;
    generate_slab(q, slab);
    a.deliver_strip(slab);
    end = slab.begin;
  }
}

#define TANDEM_INSTANTIATE(T)           \
  template class ReflectorWorkspace<T>; \
  template class Reflectors<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
