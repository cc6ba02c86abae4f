// How a triangle is cut into batches of square blocks.
#pragma once

#include "tandem/view.hpp"

namespace tandem::gpu {

/// A triangle is its diagonal tiles, the squares between pairs of those, the squares between pairs of pairs,
/// and so on. The squares of one size are one batch: `visit(rows, cols, step)` gets the first of those in the
/// lower triangle and their distance, which is 0 for a block that the edge cuts short.
template <class Visit>
void cut_triangle(Index n, Index tile, Visit visit) {
  if (n >= tile) visit({0, tile}, {0, tile}, tile);
  if (const Range last{n - n % tile, n}; !last.empty()) visit(last, last, 0);

  for (Index size = tile; size < n; size *= 2) {
    if (n >= 2 * size) visit({size, 2 * size}, {0, size}, 2 * size);
    const Index last = n - n % (2 * size);
    if (last + size < n) visit({last + size, n}, {last, last + size}, 0);
  }
}

}  // namespace tandem::gpu
