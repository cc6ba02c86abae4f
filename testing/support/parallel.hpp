// A loop over all cores, for the O(n^2) work around a test.
#pragma once

#include <functional>

#include "tandem/view.hpp"

namespace tandem::testing {

/// Calls `body` on disjoint ranges that cover 0, ..., count - 1. `cost` is the number of elements that one
/// index stands for: a cheap loop stays on the calling thread. `body` must not throw.
void parallel_for(Index count, Index cost, const std::function<void(Range)>& body);

}  // namespace tandem::testing
