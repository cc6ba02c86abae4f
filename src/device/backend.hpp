// The seam between CUDA and the simulated device: everything above it is the same code for both.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "device/location.hpp"
#include "device/stream.hpp"

namespace tandem::gpu {

enum class Role : std::uint8_t {
  urgent,  ///< kernels that go ahead of all others
  early,   ///< kernels that run beside the bulk, ahead of their time
  bulk,
  copies,  ///< no kernels
};

/// The flops in a second of a large product. The defaults are Hopper's.
struct ProductRates {
  double single_precision = 50e12;
  double double_precision = 50e12;
};

struct Session;

struct Properties {
  std::string description;
  Index memory_bytes = 0;
  Index scratch_bytes = 0;  ///< for each stream that runs kernels
  bool strong_fp64 = true;  ///< FP64 runs at a quarter of the rate of FP32, or better
  ProductRates product_rates = {};
};

class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const Properties& properties() const = 0;

  /// Makes this the calling thread's current device. All that follows needs that.
  /// Until the result is destroyed, nothing that the thread does through this disturbs a graph's capture.
  /// It then has its earlier device back.
  [[nodiscard]] virtual std::shared_ptr<void> make_current() const = 0;

  /// Whether the program has reset the card, and so destroyed every stream and allocation made through this.
  [[nodiscard]] virtual bool was_reset() const = 0;

  /// Throws Failure::unsupported unless the streams can work on this device memory of the caller's.
  virtual void admit(const void* array) const = 0;

  virtual std::unique_ptr<Stream> make_stream(const char* name, Role role, const Session* session) = 0;

  /// Whether a use of the program's stream would join or end the capture of a graph.
  [[nodiscard]] virtual bool meets_capture(void* stream) const = 0;

  /// An event after what the program has queued on one of its own streams, or null if it can have none.
  virtual std::shared_ptr<const NativeEvent> record_on_callers(void* stream) = 0;

  /// Holds back what the program queues on that stream from now on.
  virtual void hold_callers(void* stream, const NativeEvent& until) = 0;

  [[nodiscard]] virtual Index free_bytes() const = 0;

  /// Device or pinned memory. Throws Failure::memory.
  virtual void* allocate(Memory memory, Index bytes) = 0;

  /// Waits for all work that has been queued on the card, as cudaFree does.
  virtual void free(Memory memory, void* pointer) noexcept = 0;

  /// Announces what this thread is about to do to memory that streams also use.
  virtual void declare_on_host(const Footprint& footprint, const Session* session) = 0;

  /// Says that what other threads queue on the stream from now on follows all that this one has waited for.
  virtual void declare_handover(Stream& stream) = 0;

  /// Says that every stream and every worker thread of the session is idle.
  virtual void declare_idle(const Session* session) = 0;
};

}  // namespace tandem::gpu
