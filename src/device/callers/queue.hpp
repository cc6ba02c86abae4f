// One call's way to the program's own stream.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/process.hpp"
#include "device/callers/streams.hpp"
#include "device/queue.hpp"

namespace tandem::gpu {

class Card;

/// Unlike a Lease, it takes no turn and has no events, cuBLAS or scratch memory. So it costs microseconds,
/// and a CUDA graph can capture its work. While it lives, its card is the thread's current device.
class CallersQueue {
  struct Lane {
    explicit Lane(Device& device) : session{device, Timeline(0)}, queue(session, "caller", Role::copies) {}

    Session session;
    Queue queue;
  };

 public:
  /// What a card keeps for these.
  struct Shared {
    Shared(Device& device, CardId card);

    Device& device;
    std::unique_ptr<CallersStreams> streams;  ///< null if the card cannot allocate in a stream's order
    std::mutex mutex;
    std::vector<std::unique_ptr<Lane>> idle;
  };

  /// `stream` is a cudaStream_t or null.
  CallersQueue(CardId card, void* stream);
  CallersQueue(const CallersQueue&) = delete;
  CallersQueue& operator=(const CallersQueue&) = delete;
  ~CallersQueue();

  [[nodiscard]] const Device& device() const { return shared_.device; }

  /// False if the card cannot work in this way, or if the stream is the legacy one and would end another's
  /// capture. Only a Lease can then serve, or refuse, the call.
  [[nodiscard]] bool is_usable() const;

  [[nodiscard]] Queue& queue();

  /// Lasts for the work that this object queues. Throws Failure::memory.
  [[nodiscard]] std::byte* allocate(Index bytes);

  /// Ends the call. It need not wait for the work.
  void leave();

  void release_memory() const;

 private:
  CallersQueue(Card& card, void* stream);

  core::DeviceUse use_;
  std::shared_ptr<void> current_;
  Shared& shared_;
  void* stream_;
  std::unique_ptr<Lane> lane_;
  std::vector<void*> allocations_;
};

}  // namespace tandem::gpu
