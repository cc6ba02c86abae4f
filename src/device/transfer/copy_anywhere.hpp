// A copy that stands alone, outside any algorithm.
#pragma once

#include "device/context.hpp"

namespace tandem::gpu {

/// Between device memory and any other kind, by the quickest way. Returns when the copy is done.
/// After `Transfers::reserve` it allocates nothing.
void copy_anywhere(Context& ctx, MatrixView<const std::byte> from, MatrixView<std::byte> to);

}  // namespace tandem::gpu
