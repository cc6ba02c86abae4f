// The few things that CUDA's runtime cannot do without starting itself or making a context.
//
// A build without a CUDA toolkit has them too: it must still tell a card's memory from the host's.
#pragma once

#include <memory>

#include "device/location.hpp"

namespace tandem::gpu::cuda {

/// Never initializes the driver.
Location locate(const void* pointer);

/// Whether anything in the process has initialized the driver. The functions below need that.
bool driver_is_initialized();

/// Lets the calling thread allocate and wait while a CUDA graph is being captured, which would otherwise fail
/// and end the capture. When the result is destroyed, the thread has its earlier capture mode again, and its
/// earlier context or its lack of one.
std::shared_ptr<void> borrow_thread();

bool thread_has_context();

/// Whether the process has made the primary context of that card.
bool has_primary_context(int ordinal);

/// No two contexts of a process have the same one, even at the same address.
unsigned long long current_context_id();

/// True also for device memory that has no context, such as a memory pool's.
bool belongs_to_current_context(const void* pointer);

}  // namespace tandem::gpu::cuda
