// The process's devices: what kind of memory a pointer is, and the loan of a card's context to one call.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/settings.hpp"

namespace tandem::gpu {

class Context;

struct Card {
  core::Backend backend = core::Backend::cuda;  ///< cuda or sim
  int ordinal = 0;

  friend constexpr bool operator==(Card, Card) = default;
};

/// The flops in a second of a large product. The defaults are Hopper's.
struct ProductRates {
  double single_precision = 50e12;
  double double_precision = 50e12;
};

/// Managed memory counts as device memory.
enum class Memory : std::uint8_t { pageable, pinned, device };

struct Location {
  Memory memory = Memory::pageable;
  Card card;  ///< the owner, unless the memory is pageable
};

/// Quick, and never starts CUDA: until the process has initialized the driver, all memory is pageable.
Location locate(const void* pointer);

/// The card for a call whose arrays are all on the host. Starts the driver; throws Failure::unavailable with
/// the reason if there is no such card, and remembers it, so that asking again is quick.
Card card_for_host_arrays(const core::Settings& settings);

/// Whether the cost of starting CUDA and cuBLAS has been paid.
bool cuda_started();

/// Whether anything in the process has initialized the CUDA driver, after which no forked child can use a
/// GPU.
bool driver_started();

/// Exclusive use of a card's context, which is made on first use. Calls on one card take turns.
/// While the lease lasts, that card is the thread's current device.
class Lease {
 public:
  /// `title` names the call in the timeline trace.
  Lease(Card card, const core::Settings& settings, std::string title);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  /// Waits until nothing touches the caller's arrays any more, after a failure too.
  ~Lease();

  [[nodiscard]] Context& context() const;

  /// Holds back the context's work until that queued so far on `stream`, a cudaStream_t or null, is done.
  /// Throws Failure::unsupported if that stream is part of a graph's capture, which stays whole.
  void start_after(void* stream) const;

  /// False while a failed call can still be handed to the host LAPACK, with its arrays as they came.
  [[nodiscard]] bool wrote_caller_arrays() const;

  /// The card's name, compute capability and memory, as a phrase.
  [[nodiscard]] std::string describe() const;

  [[nodiscard]] ProductRates product_rates() const;

  /// Where panels are factored under the lease's settings: cpu or gpu.
  [[nodiscard]] core::Panel panel() const;

  /// Device or pinned memory that the caller owns. It does not count against the memory limit.
  [[nodiscard]] void* allocate_for_caller(Memory memory, Index bytes) const;
  void free_for_caller(Memory memory, void* pointer) const;

  /// Copies a matrix of bytes between device memory and any other, and waits for the copy.
  void copy(MatrixView<const std::byte> from, MatrixView<std::byte> to) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Bytes held for our own work, over all cards.
struct MemoryUsage {
  Index device = 0;
  Index device_peak = 0;
  Index pinned = 0;
  Index pinned_peak = 0;
};

MemoryUsage memory_usage();

/// Frees what every context caches between calls, and restarts the peaks.
void release_memory();

}  // namespace tandem::gpu
