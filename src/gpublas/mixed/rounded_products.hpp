// Single-precision products with operands of a lower precision, for queues that are under an UpdatePolicy.
#pragma once

#include <optional>

#include "device/product.hpp"
#include "device/queue.hpp"

namespace tandem::gpu {

/// Adds the product to the stream if the queue's `rounding` applies to it, and says whether it did. Call it
/// within `Queue::submit`. With `triangle`, C is square and only that part need be right.
template <Scalar T>
bool multiply_rounded(Queue& queue, const Product<T>& product, std::optional<Uplo> triangle = {});

}  // namespace tandem::gpu
