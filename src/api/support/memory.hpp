// Copies for callers that hold no lease.
#pragma once

#include <cstddef>

#include "tandem/view.hpp"

namespace tandem::api {

/// Between matrices that are not empty and do not overlap, in any two kinds of memory. If one is on a card,
/// the copy starts after the thread's stream.
void copy_bytes(MatrixView<const std::byte> from, MatrixView<std::byte> to);

}  // namespace tandem::api
