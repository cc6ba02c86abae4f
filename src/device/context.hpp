// All that an algorithm has of a card for one call: queues, memory, the transfer engine and the tuning.
#pragma once

#include <array>
#include <string>

#include "device/memory/pool.hpp"
#include "device/queue.hpp"
#include "device/transfer/transfers.hpp"
#include "device/tuning/tuning.hpp"

namespace tandem::gpu {

class Context {
  Session session_;

 public:
  /// `device` is current. `number` tells the card's contexts apart in a trace.
  Context(Device& device, Cache& on_device, Cache& pinned, int number);

  Device& device;
  Pool device_memory;
  Pool pinned_memory;

  Queue panel;       ///< the critical path, which goes ahead of the others
  Queue ahead;       ///< what the next updates need, prepared beside the current one
  Queue update;      ///< the bulk of the flops
  Queue background;  ///< work that no later step is waiting for
  Host host;
  Transfers transfers;

  Tuning tuning{};

  [[nodiscard]] bool is_traced() const { return session_.timeline.recording(); }

  /// Waits for all queues and transfers, and throws if any of them failed.
  void finish();

  /// After a failure: drops the transfers that have not begun, and waits for all else.
  void drain() noexcept;

  /// Throws Failure::memory unless the card has room for a context and a call's scratch memory.
  static void expect_room(const Device& device);

 private:
  friend class Lease;

  static constexpr Index kernel_queue_count = 4;

  [[nodiscard]] std::array<Queue*, kernel_queue_count> kernel_queues() {
    return {&panel, &ahead, &update, &background};
  }

  void begin_call(const core::Settings& settings, const Tuning& for_call);
  void begin_work(const core::Settings& settings, const std::string& title);

  /// Holds back all work that is queued from now on.
  void start_after(const Event& event);

  /// Makes the program's stream wait for the call's work, so that `end_call` need not.
  void leave_queued_on(void* stream);

  void end_call() noexcept;

  Pool::Block scratch_{nullptr, {nullptr}};
  bool leaves_work_queued_ = false;
};

}  // namespace tandem::gpu
