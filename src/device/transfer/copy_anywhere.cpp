#include "device/transfer/copy_anywhere.hpp"

#include "device/copy.hpp"
#include "device/transfer/staged.hpp"

namespace tandem::gpu {
namespace {

/// `Transfer` has one pair of views for both directions, and writes only to the target.
template <Space S>
View<std::byte, S> in(MatrixView<const std::byte> a) {
  return {const_cast<std::byte*>(a.data()), a.rows(), a.cols(), a.ld()};
}

}  // namespace

void copy_anywhere(Context& ctx, MatrixView<const std::byte> from, MatrixView<std::byte> to) {
  const bool upload = memory_of(from) == Memory::pageable;
  if (!upload && memory_of(to) != Memory::pageable) {
    copy(ctx.update, from, to);
    return ctx.update.synchronize();
  }

  const Transfer transfer{
      in<Space::host>(upload ? from : to), in<Space::device>(upload ? to : from), false, {}};
  ctx.transfers.reserve_for_one(to.rows() * to.cols(), ctx.tuning.transfers);
  if (upload) {
    ctx.transfers.upload(transfer);
  } else {
    ctx.transfers.download(transfer);
  }
  ctx.finish();
}

}  // namespace tandem::gpu
