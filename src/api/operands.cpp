#include "api/operands.hpp"

#include "device/context.hpp"
#include "device/copy.hpp"
#include "device/lease.hpp"

namespace tandem::api {

Remarks::Remarks(gpu::Context& ctx, Integers<Index> array, Index length)
    : ctx_(ctx), array_(array), length_(length) {
  if (length > 0 && array.wide != nullptr && gpu::locate(array.wide).memory == gpu::Memory::device)
    staging_ = {ctx.pinned_memory, length, 1};
}

void Remarks::repeat(std::initializer_list<Index> each, Index times) const {
  const Index count = std::min(length_, times * std::ssize(each));
  const HostView<Index> staging = staging_.view();
  const Integers<Index> on_host = staging.empty() ? array_ : staging.data();
  for (Index i = 0; i < count; ++i) on_host.set(i, std::data(each)[i % std::ssize(each)]);
  if (staging.empty()) return;
  gpu::copy(ctx_.update, staging.row_block({0, count}), DeviceView<Index>(array_.wide, count, 1));
  ctx_.update.synchronize();
}

}  // namespace tandem::api
