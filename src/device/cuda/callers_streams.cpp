// Work on the program's own streams, with memory in their order.
#include <atomic>
#include <cstdint>

#include "core/clock.hpp"
#include "device/cuda/platform.hpp"
#include "device/cuda/status.hpp"
#include "device/cuda/stream.hpp"

namespace tandem::gpu::cuda {
namespace {

/// The pool is our own, so that the settings of the program's stay as they are. During a capture, an
/// allocation and its release become nodes of the graph, which then owns the memory.
class CudaCallersStreams final : public CallersStreams {
 public:
  CudaCallersStreams(cudaMemPool_t pool, Index most_kept_bytes)
      : pool_(pool, cudaMemPoolDestroy), most_kept_bytes_(most_kept_bytes) {}

  void join(Stream& ours, void* stream) override { redirect(ours, static_cast<cudaStream_t>(stream)); }
  void leave(Stream& /*ours*/) override {}

  void* allocate(void* stream, Index bytes) override {
    choose_what_to_keep();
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
  /// As for the card's other memory, nothing stays when little is free. To ask is slow, and so is done
  /// seldom.
  void choose_what_to_keep() {
    constexpr std::int64_t recent_nanoseconds = 10'000'000;
    const std::int64_t now = core::clock_nanoseconds();
    if (now - asked_at_ < recent_nanoseconds) return;
    asked_at_ = now;
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "find the free device memory");
    auto kept = static_cast<std::uint64_t>(free < total / 8 ? 0 : most_kept_bytes_);
    check(cudaMemPoolSetAttribute(pool_.get(), cudaMemPoolAttrReleaseThreshold, &kept),
          "set up a memory pool");
  }

  std::unique_ptr<CUmemPoolHandle_st, cudaError_t (*)(cudaMemPool_t)> pool_;
  Index most_kept_bytes_;
  std::atomic<std::int64_t> asked_at_ = 0;
};

}  // namespace

std::unique_ptr<CallersStreams> open_callers_streams(int ordinal, Index most_kept_bytes) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = ordinal;
  cudaMemPool_t pool = nullptr;
  if (cudaMemPoolCreate(&pool, &properties) != cudaSuccess) return nullptr;
  return std::make_unique<CudaCallersStreams>(pool, most_kept_bytes);
}

}  // namespace tandem::gpu::cuda
