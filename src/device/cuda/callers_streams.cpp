// Work on the program's own streams, with memory in their order.
#include <cstdint>

#include "device/cuda/platform.hpp"
#include "device/cuda/status.hpp"
#include "device/cuda/stream.hpp"

namespace tandem::gpu::cuda {
namespace {

/// The pool is our own, so that the settings of the program's stay as they are. During a capture, an
/// allocation and its release become nodes of the graph, which then owns the memory.
class CudaCallersStreams final : public CallersStreams {
 public:
  explicit CudaCallersStreams(cudaMemPool_t pool) : pool_(pool, cudaMemPoolDestroy) {}

  void join(Stream& ours, void* stream) override { redirect(ours, static_cast<cudaStream_t>(stream)); }
  void leave(Stream& /*ours*/) override {}

  void* allocate(void* stream, Index bytes) override {
    void* pointer = nullptr;
    check(cudaMallocFromPoolAsync(&pointer, static_cast<std::size_t>(bytes), pool_.get(),
                                  static_cast<cudaStream_t>(stream)),
          "allocate a workspace", core::Failure::memory);
    return pointer;
  }

  // This fails only after a fault, which the program's next wait reports.
  void free(void* stream, void* pointer) noexcept override {
    cudaFreeAsync(pointer, static_cast<cudaStream_t>(stream));
  }

  void release_memory() override { check(cudaMemPoolTrimTo(pool_.get(), 0), "free the workspaces"); }

 private:
  std::unique_ptr<CUmemPoolHandle_st, cudaError_t (*)(cudaMemPool_t)> pool_;
};

}  // namespace

std::unique_ptr<CallersStreams> open_callers_streams(int ordinal, Index most_kept_bytes) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = ordinal;
  cudaMemPool_t pool = nullptr;
  if (cudaMemPoolCreate(&pool, &properties) != cudaSuccess) return nullptr;

  auto streams = std::make_unique<CudaCallersStreams>(pool);
  auto kept = static_cast<std::uint64_t>(most_kept_bytes);
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept), "set up a memory pool");
  return streams;
}

}  // namespace tandem::gpu::cuda
