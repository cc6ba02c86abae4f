// Finding a card, and its memory.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "device/cuda/driver.hpp"
#include "device/cuda/event.hpp"
#include "device/cuda/platform.hpp"
#include "device/cuda/probe.hpp"
#include "device/cuda/status.hpp"
#include "device/cuda/stream.hpp"
#include "device/discovery/pretence.hpp"
#include "device/discovery/ranks.hpp"

namespace tandem::gpu::cuda {
namespace {

using core::Error;
using core::Failure;

/// Starts the driver. A failure is final for the process.
int count_cards() {
  static std::atomic<cudaError_t> failure{cudaSuccess};
  int count = 0;
  if (failure == cudaSuccess) failure = cudaGetDeviceCount(&count);
  if (failure == cudaSuccess) return count;
  if (int version = 0; cudaDriverGetVersion(&version) == cudaSuccess && version == 0) {
    throw Error(Failure::unavailable, "no NVIDIA driver was found");
  }
  throw Error(Failure::unavailable, fmt::format("CUDA did not start: {}", cudaGetErrorString(failure)));
}

/// Our copy of the runtime starts in whichever of its functions comes first, and may then load kernels. No
/// graph is being captured unless the driver has started.
std::shared_ptr<void> allow_start_during_capture() {
  return driver_is_initialized() ? borrow_thread() : nullptr;
}

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int ordinal) : ordinal_(ordinal) {
    cudaDeviceProp card{};
    check(cudaGetDeviceProperties(&card, ordinal), "describe the GPU", Failure::unavailable);
    properties_ = {
        .description = fmt::format("{}, compute capability {}.{}, {} GiB", card.name, card.major, card.minor,
                                   card.totalGlobalMem >> 30U),
        .memory_bytes = static_cast<Index>(card.totalGlobalMem),
        .scratch_bytes = stream_scratch_bytes,
        .strong_fp64 = pretence.strong_fp64 && attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio) <= 4,
    };
    if (card.major < 8) {
      throw Error(Failure::unavailable, properties_.description + ": Tandem needs compute capability 8.0");
    }
    const auto current = enter();
    context_id_ = current_context_id();
    if (!kernels_fit_device()) {
      throw Error(Failure::unavailable, properties_.description + ": this build has no kernels for it");
    }
    // Under MPS a process may have only some of the multiprocessors, and only its context knows how many.
    const int multiprocessors = std::min(attribute(cudaDevAttrMultiProcessorCount), pretence.multiprocessors);
    properties_.product_rates = product_rates(multiprocessors);
    const bool clusters =
        pretence.clusters && multiprocessors > 1 && attribute(cudaDevAttrClusterLaunch) != 0;
    hardware_ = {
        .multiprocessors = multiprocessors,
        .cluster_blocks =
            clusters ? std::min(largest_cluster(card.sharedMemPerBlockOptin), multiprocessors) : 0,
        .cooperative = attribute(cudaDevAttrCooperativeLaunch) != 0,
        .shared_bytes = std::min(card.sharedMemPerBlockOptin, pretence.shared_bytes),
        .cache_bytes = card.l2CacheSize,
    };
  }

  [[nodiscard]] const Properties& properties() const override { return properties_; }
  [[nodiscard]] std::shared_ptr<void> make_current() const override { return enter(); }

  std::unique_ptr<Stream> make_stream(const char* /*name*/, Role role, const Session* /*session*/) override {
    return cuda::make_stream(hardware_, role);
  }

  [[nodiscard]] bool meets_capture(void* stream) const override {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    const cudaError_t status = cudaStreamIsCapturing(static_cast<cudaStream_t>(stream), &capture);
    // The legacy stream waits for every blocking one, and one of those is capturing.
    if (status == cudaErrorStreamCaptureImplicit) return true;
    check(status, "ask about the caller's stream");
    return capture != cudaStreamCaptureStatusNone;
  }

  std::shared_ptr<const NativeEvent> record_on_callers(void* stream) override {
    auto event = std::make_shared<CudaEvent>();
    event->record(static_cast<cudaStream_t>(stream), Wait::spinning, events_);
    return event;
  }

  void hold_callers(void* stream, const NativeEvent& until) override {
    static_cast<const CudaEvent&>(until).impose_on(static_cast<cudaStream_t>(stream));
  }

  [[nodiscard]] bool was_reset() const override { return current_context_id() != context_id_; }

  void admit(const void* array) const override {
    if (belongs_to_current_context(array)) return;
    throw Error(Failure::unsupported,
                "a device array belongs to a CUDA context other than its card's primary one");
  }

  [[nodiscard]] Index free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "find the free device memory");
    return static_cast<Index>(free);
  }

  void* allocate(Memory memory, Index bytes) override {
    const auto size = static_cast<std::size_t>(bytes);
    void* pointer = nullptr;
    if (memory == Memory::pinned) {
      check(cudaHostAlloc(&pointer, size, cudaHostAllocPortable),
            fmt::format("pin {} bytes of host memory", bytes).c_str(), Failure::memory);
      return pointer;
    }
    check(cudaMalloc(&pointer, size), fmt::format("allocate {} bytes of device memory", bytes).c_str(),
          Failure::memory);
    return pointer;
  }

  void free(Memory memory, void* pointer) noexcept override {
    // These fail only after a fault that the context does not survive, and which a call has reported.
    (memory == Memory::pinned ? cudaFreeHost : cudaFree)(pointer);
  }

  void declare_on_host(const Footprint& /*footprint*/, const Session* /*session*/) override {}
  void declare_handover(Stream& /*stream*/) override {}
  void declare_idle(const Session* /*session*/) override {}

 private:
  /// Three quarters of the peak. A multiprocessor has 128 FP32 lanes, but for the A100's 64. Where FP64 is
  /// strong, the tensor cores take it at the rate of FP32.
  [[nodiscard]] ProductRates product_rates(int multiprocessors) const {
    const bool is_a100 = attribute(cudaDevAttrComputeCapabilityMajor) == 8 &&
                         attribute(cudaDevAttrComputeCapabilityMinor) == 0;
    const double hertz = 1e3 * attribute(cudaDevAttrClockRate);
    const double single = 0.75 * 2 * (is_a100 ? 64 : 128) * multiprocessors * hertz;
    const int slower = properties_.strong_fp64 ? 1 : attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio);
    return {single, single / slower};
  }

  [[nodiscard]] int attribute(cudaDeviceAttr name) const {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, name, ordinal_), "describe the GPU", Failure::unavailable);
    return value;
  }

  // Going back through cudaSetDevice would make a context on a card that the program may never use.
  [[nodiscard]] std::shared_ptr<void> enter() const {
    auto earlier = borrow_thread();
    check(cudaSetDevice(ordinal_), "open the GPU", Failure::unavailable);
    return earlier;
  }

  int ordinal_;
  unsigned long long context_id_ = 0;
  Properties properties_;
  Hardware hardware_;
  std::shared_ptr<EventPool> events_ = std::make_shared<EventPool>();
};

}  // namespace

const char* reason_for_no_back_end() { return nullptr; }

int choose_card(std::optional<int> wanted) {
  const auto borrowed = allow_start_during_capture();
  const int count = count_cards();
  if (wanted.has_value()) {
    if (*wanted < count) return *wanted;
    throw Error(Failure::unavailable,
                fmt::format("TANDEM_GPU is {}, but the last GPU is {}", *wanted, count - 1));
  }
  static const std::optional<int> rank = local_rank();
  if (rank.has_value() && count > 1 && !thread_has_context())
    return card_for_rank(*rank, count, has_primary_context);
  int current = 0;
  check(cudaGetDevice(&current), "find the current GPU", Failure::unavailable);
  return current;
}

std::unique_ptr<Device> open_device(int ordinal) {
  const auto borrowed = allow_start_during_capture();
  count_cards();
  return std::make_unique<CudaDevice>(ordinal);
}

}  // namespace tandem::gpu::cuda
