#include "device/transfer/staged.hpp"

#include <fmt/core.h>

#include <cstdint>

#include "core/blocks.hpp"

namespace tandem::gpu {

Memory memory_of(MatrixView<const std::byte> array) {
  if (array.empty()) return Memory::device;
  const Memory first = locate(array.data()).memory;
  if (first != Memory::pinned) return first;
  // A program may have registered only the start of an array, and the Z of a subset may end early.
  const Memory last = locate(array.data() + (array.cols() - 1) * array.ld() + array.rows() - 1).memory;
  return last == Memory::pinned ? last : Memory::pageable;
}

Staging::Staging(Context& ctx, MatrixView<const std::byte> array, Index element, std::optional<Uplo> triangle,
                 Op op, const Staging* spent)
    : ctx_(ctx),
      element_(element),
      rows_(array.rows() / element),
      cols_(array.cols()),
      triangle_(triangle),
      op_(op),
      memory_(memory_of(array)) {
  // Staged<const T> gives the constness back, and is never delivered.
  auto* const data = const_cast<std::byte*>(array.data());
  if (on_host()) {
    host_ = {data, array.rows(), cols_, array.ld()};
    const bool shares = spent != nullptr && spent->on_host();
    if (!shares) buffer_ = {ctx.device_memory, array.rows(), cols_};
    device_ = (shares ? spent->device_ : buffer_.view())({0, array.rows()}, {0, cols_});
    ctx.transfers.reserve(ctx.tuning.transfers);
    return;
  }
  if (!array.empty()) ctx.device.admit(data);
  if (!array.empty() && reinterpret_cast<std::uintptr_t>(data) % element != 0) {
    throw core::Error(
        core::Failure::unsupported,
        fmt::format("a device array must start at a multiple of its element's {} bytes", element));
  }
  device_ = {data, array.rows(), cols_, array.ld()};
}

Transfer Staging::transfer(Range rows, Range cols, std::optional<Uplo> triangle) const {
  const Range bytes{rows.begin * element_, rows.end * element_};
  return {host_(bytes, cols), device_(bytes, cols), memory_ == Memory::pinned, triangle};
}

std::vector<Transfer> Staging::transfers_of(Range strip) const {
  if (!triangle_.has_value())
    return {op_ == Op::none ? transfer({0, rows_}, strip) : transfer(strip, {0, cols_})};
  const Range beyond{strip.end, cols_};
  return {transfer(strip, strip, triangle_),
          triangle_ == Uplo::lower ? transfer(beyond, strip) : transfer(strip, beyond)};
}

void Staging::fetch(Site site) {
  if (!on_host()) return;
  // Short columns go in wider strips, so that a very wide array is not cut into a million copies.
  const Index width = std::max(ctx_.tuning.transfers.strip, extent() / 256);
  for (const Range strip : core::Blocks(extent(), width)) {
    for (const Transfer& part : transfers_of(strip)) ctx_.transfers.upload(part, site);
  }
}

void Staging::deliver(Range rows, Range cols, Site site) {
  if (on_host() && !withheld) ctx_.transfers.download(transfer(rows, cols), site);
}

void Staging::deliver_strip(Range strip, Site site) {
  if (!on_host() || withheld) return;
  for (const Transfer& part : transfers_of(strip)) ctx_.transfers.download(part, site);
}

void Staging::reuse(Index rows, Index cols) {
  device_ = device_({0, rows * element_}, {0, cols});
  rows_ = rows;
  cols_ = cols;
  triangle_.reset();
}

}  // namespace tandem::gpu
