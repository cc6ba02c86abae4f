#include "gpublas/copy_anywhere.hpp"

#include "gpublas/operations/dense.hpp"
#include "gpublas/piece.hpp"
#include "gpublas/staged.hpp"

namespace tandem::gpu {
namespace {

/// Up to this size, waking the transfer engine's threads takes longer than the copy.
constexpr Index small_bytes = Index{512} << 10;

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
  if (to.rows() * to.cols() > small_bytes) {
    ctx.transfers.reserve(ctx.tuning.transfers);
    if (upload) {
      ctx.transfers.upload(transfer);
    } else {
      ctx.transfers.download(transfer, {});
    }
    return ctx.finish();
  }

  const Piece piece = Piece::cut(transfer, small_bytes).front();
  const Pool::Block slot = ctx.pinned_memory.take(small_bytes);
  const auto packed = piece.in(slot.get());
  if (upload) {
    piece.copy(piece.host(), packed);
    copy(ctx.update, packed, piece.device());
    ctx.update.synchronize();
  } else {
    copy(ctx.update, piece.device(), packed);
    ctx.update.synchronize();
    piece.copy(packed, piece.host());
  }
}

void reserve_for_copies(Context& ctx) {
  ctx.transfers.reserve(ctx.tuning.transfers);
  const Pool::Block cached_from_now_on = ctx.pinned_memory.take(small_bytes);
}

}  // namespace tandem::gpu
