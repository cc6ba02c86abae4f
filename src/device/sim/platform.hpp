// The way into the simulated back end.
#pragma once

#include <memory>
#include <optional>

#include "device/backend.hpp"

namespace tandem::gpu::sim {

/// Pageable, unless the simulated device allocated it.
Location locate(const void* pointer);

/// Checks `wanted`, as for CUDA.
int choose_card(std::optional<int> wanted);

std::unique_ptr<Device> open_device(int ordinal);

}  // namespace tandem::gpu::sim
