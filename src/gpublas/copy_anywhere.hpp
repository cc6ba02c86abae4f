// A copy that stands alone, outside any algorithm.
#pragma once

#include "gpublas/context.hpp"

namespace tandem::gpu {

/// Between device memory and any other kind, by the quickest way. Returns when the copy is done.
void copy_anywhere(Context& ctx, MatrixView<const std::byte> from, MatrixView<std::byte> to);

/// Has the context keep what such copies take, for a call that must make some after it has written results.
void reserve_for_copies(Context& ctx);

}  // namespace tandem::gpu
