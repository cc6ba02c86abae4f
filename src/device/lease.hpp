// One call's turn on a card.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "device/backend.hpp"

namespace tandem::gpu {

class Context;

/// What is known of a call before it runs.
struct Demand {
  std::optional<Index> elements = {};  ///< of its arrays; without this, it has the card to itself
  double seconds = 0;
};

/// The use of one of a card's contexts, which is made on first use. While the lease lasts, that card is the
/// thread's current device.
class Lease {
 public:
  /// Waits for its turn. `title` names the call in the timeline trace.
  Lease(CardId card, const core::Settings& settings, std::string title, const Demand& demand = {});
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  /// Waits until nothing touches the caller's arrays any more, after a failure too.
  ~Lease();

  /// For such a lease, in seconds.
  static double expected_wait(CardId card, const core::Settings& settings, const Demand& demand);

  [[nodiscard]] Context& context() const;

  /// Holds back the context's work until that queued so far on `stream`, a cudaStream_t or null, is done.
  /// Throws Failure::unsupported if that stream is part of a graph's capture, which stays whole.
  void start_after(void* stream) const;

  /// Holds back that stream in turn, until the context's work is done. The lease then ends without waiting.
  /// It has the card to itself, and its work uses device memory only.
  void leave_queued_on(void* stream) const;

  /// False while a failed call can still be handed to the host LAPACK, with its arrays as they came.
  [[nodiscard]] bool wrote_caller_arrays() const;

  [[nodiscard]] const Properties& properties() const;

  /// Where panels are factored under the lease's settings: cpu or gpu.
  [[nodiscard]] core::Panel panel() const;

  /// Device or pinned memory that the caller owns. It does not count against the memory limit.
  [[nodiscard]] void* allocate_for_caller(Memory memory, Index bytes) const;
  void free_for_caller(Memory memory, void* pointer) const;

  /// Copies a matrix of bytes between device memory and any other, and waits for the copy.
  void copy(MatrixView<const std::byte> from, MatrixView<std::byte> to) const;

  /// Frees what the card caches between calls. Other calls keep what they are using.
  void release_memory() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Frees what every card caches between calls, and restarts the peaks.
void release_memory();

}  // namespace tandem::gpu
