// The few things that CUDA's runtime cannot do without starting itself or making a context.
#pragma once

#include <memory>

namespace tandem::gpu::cuda {

/// Notes the calling thread's CUDA context, or that it has none, and restores that when the result is
/// destroyed. The driver has been initialized.
std::shared_ptr<void> keep_current_context();

/// No two contexts of a process have the same one, even at the same address.
unsigned long long current_context_id();

/// True also for device memory that has no context, such as a memory pool's.
bool belongs_to_current_context(const void* pointer);

}  // namespace tandem::gpu::cuda
