// Whether two strided blocks of memory meet.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "tandem/view.hpp"

namespace tandem::gpu {

/// Whether two matrices share a byte. Blocks of one matrix take constant time.
inline bool overlap(MatrixView<const std::byte> a, MatrixView<const std::byte> b) {
  if (a.empty() || b.empty()) return false;
  Index offset = reinterpret_cast<std::intptr_t>(b.data()) - reinterpret_cast<std::intptr_t>(a.data());
  if (offset < 0) {
    std::swap(a, b);
    offset = -offset;
  }
  if (offset >= (a.cols() - 1) * a.ld() + a.rows()) return false;

  // Further columns of b would meet a's in the same way, but further right.
  const Index cols = a.ld() == b.ld() ? 1 : b.cols();
  for (Index j = 0; j < cols; ++j, offset += b.ld()) {
    // The first column of a that ends after this one begins.
    const Index col = offset < a.rows() ? 0 : (offset - a.rows()) / a.ld() + 1;
    if (col >= a.cols()) return false;
    if (col * a.ld() < offset + b.rows()) return true;
  }
  return false;
}

}  // namespace tandem::gpu
