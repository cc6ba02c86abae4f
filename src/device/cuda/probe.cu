#include "device/cuda/probe.hpp"

#include <algorithm>

#include "device/cuda/status.hpp"

namespace tandem::gpu::cuda {
namespace {

__global__ void empty_kernel() {}

}  // namespace

bool kernels_fit_device() {
  cudaFuncAttributes built{};
  const cudaError_t status = cudaFuncGetAttributes(&built, empty_kernel);
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction) return false;
  check(status, "load the kernels", core::Failure::unavailable);
  return true;
}

// A block with all of the shared memory has a multiprocessor to itself.
int largest_cluster(std::size_t shared_bytes) {
  cudaFuncAttributes built{};
  check(cudaFuncGetAttributes(&built, empty_kernel), "describe a kernel");
  if (built.ptxVersion < cluster_architecture) return 0;
  check(cudaFuncSetAttribute(empty_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(shared_bytes)),
        "grant shared memory");
  check(cudaFuncSetAttribute(empty_kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
        "allow large clusters");
  const cudaLaunchConfig_t config{most_cluster_blocks, 512, shared_bytes, nullptr, nullptr, 0};
  int blocks = 0;
  check(cudaOccupancyMaxPotentialClusterSize(&blocks, empty_kernel, &config), "size a cluster");
  return blocks > 1 ? std::min(blocks, most_cluster_blocks) : 0;
}

}  // namespace tandem::gpu::cuda
