// What can be told about the machine's GPUs without starting CUDA.
#pragma once

namespace tandem::gpu {

/// Why the process has no GPU, or null if it may have one. This is for messages: only CUDA's own answer
/// decides where a call runs.
const char* reason_for_no_gpu();

}  // namespace tandem::gpu
