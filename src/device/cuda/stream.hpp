// CUDA's streams behind the seam. The device that owns them is current.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "device/backend.hpp"
#include "device/cuda/launch.hpp"

namespace tandem::gpu::cuda {

inline constexpr Index cublas_workspace_bytes = Index{8} << 20;
inline constexpr Index stream_scratch_bytes = Launch::scratch_bytes + cublas_workspace_bytes;

std::unique_ptr<Stream> make_stream(const Hardware& hardware, Role role);

/// Sends the kernels and copies of one of these streams to another. Its events and waits are then of no use.
void redirect(Stream& ours, cudaStream_t to);

}  // namespace tandem::gpu::cuda
