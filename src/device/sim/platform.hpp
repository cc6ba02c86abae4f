// The way into the simulated back end, which has one card.
#pragma once

#include <memory>

#include "device/backend.hpp"

namespace tandem::gpu::sim {

/// Pageable, unless the simulated device allocated it.
Location locate(const void* pointer);

std::unique_ptr<Device> open_device();

}  // namespace tandem::gpu::sim
