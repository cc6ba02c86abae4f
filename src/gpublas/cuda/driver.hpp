// The few things that CUDA's runtime cannot do without starting itself or making a context.
#pragma once

#include <memory>

namespace tandem::gpu::cuda {

/// Notes the calling thread's CUDA context, or that it has none, and restores that when the result is
/// destroyed. The driver has been initialized.
std::shared_ptr<void> keep_current_context();

}  // namespace tandem::gpu::cuda
