// What the current device makes of this build's kernels, as an empty one shows.
#pragma once

#include <cuda_runtime_api.h>

#include <climits>
#include <cstddef>

namespace tandem::gpu::cuda {

// Our clusters use st.async, which needs compute capability 9.0 and CUDA 12.1.
inline constexpr int cluster_architecture = CUDART_VERSION >= 12010 ? 90 : INT_MAX;
inline constexpr int most_cluster_blocks = 16;

/// Whether this build has code for it. Throws Failure::unavailable if CUDA cannot load that.
bool kernels_fit_device();

/// For Hardware::cluster_blocks, given the most shared memory that a block can have.
int largest_cluster(std::size_t shared_bytes);

}  // namespace tandem::gpu::cuda
