// CUDA's error codes as exceptions.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "core/error.hpp"

namespace tandem::gpu::cuda {

inline void check(cudaError_t status, const char* doing, core::Failure failure = core::Failure::device) {
  if (status == cudaSuccess) return;
  throw core::Error(failure, std::string("CUDA failed to ") + doing + ": " + cudaGetErrorString(status));
}

}  // namespace tandem::gpu::cuda
