// The part of a transfer that fits one pinned slot.
#pragma once

#include <cstring>
#include <vector>

#include "core/blocks.hpp"
#include "device/transfer/transfers.hpp"

namespace tandem::gpu {

class Chunk {
 public:
  explicit Chunk(const Transfer& whole) : Chunk(whole, {0, whole.host.rows()}, {0, whole.host.cols()}) {}

  /// Whole columns where they fit, in order.
  static std::vector<Chunk> cut(const Transfer& whole, Index most_bytes) {
    std::vector<Chunk> chunks;
    const Index rows = whole.host.rows();
    const Index cols = whole.host.cols();
    if (whole.host.empty()) return chunks;
    const Index height = std::min(rows, most_bytes);
    const Index width = most_bytes / height;
    for (const Range c : core::Blocks(cols, width)) {
      for (const Range r : core::Blocks(rows, height)) {
        chunks.push_back({whole, r, c});
      }
    }
    return chunks;
  }

  [[nodiscard]] HostView<std::byte> host() const { return whole_.host(rows_, cols_); }
  [[nodiscard]] DeviceView<std::byte> device() const { return whole_.device(rows_, cols_); }

  /// The chunk as it lies in a slot.
  [[nodiscard]] HostView<std::byte> in(std::byte* slot) const { return {slot, rows_.size(), cols_.size()}; }

  /// Copies between two views with the chunk's shape, within the transfer's triangle.
  void copy(HostView<const std::byte> from, HostView<std::byte> to) const {
    const Index element = whole_.host.rows() / whole_.host.cols();
    for (Index j = 0; j < cols_.size(); ++j) {
      const Index diagonal = (cols_.begin + j) * element - rows_.begin;
      const Index begin = whole_.triangle == Uplo::lower ? std::max<Index>(diagonal, 0) : 0;
      const Index end =
          whole_.triangle == Uplo::upper ? std::min(diagonal + element, rows_.size()) : rows_.size();
      if (begin < end) std::memcpy(&to(begin, j), &from(begin, j), static_cast<std::size_t>(end - begin));
    }
  }

 private:
  Chunk(const Transfer& whole, Range rows, Range cols) : whole_(whole), rows_(rows), cols_(cols) {}

  Transfer whole_;
  Range rows_;
  Range cols_;
};

}  // namespace tandem::gpu
