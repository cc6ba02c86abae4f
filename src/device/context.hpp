// All that an algorithm has of one card: queues, memory, the transfer engine and the tuning.
#pragma once

#include <array>
#include <string>

#include "device/pool.hpp"
#include "device/queue.hpp"
#include "device/transfer/transfers.hpp"
#include "device/tuning.hpp"

namespace tandem::gpu {

class Context {
  Timeline timeline_;

 public:
  /// `device` is current.
  explicit Context(Device& device);

  Device& device;
  Pool device_memory;
  Pool pinned_memory;

  Queue panel;       ///< the critical path, which goes ahead of the others
  Queue ahead;       ///< what the next updates need, prepared beside the current one
  Queue update;      ///< the bulk of the flops
  Queue background;  ///< work that no later step is waiting for
  Host host;
  Transfers transfers;

  Tuning tuning;  ///< for the current call

  /// Waits for all queues and transfers, and throws if any of them failed.
  void finish();

 private:
  friend class Lease;
  friend void release_memory();

  static constexpr Index kernel_queue_count = 4;

  [[nodiscard]] std::array<Queue*, kernel_queue_count> kernel_queues() {
    return {&panel, &ahead, &update, &background};
  }
  [[nodiscard]] std::array<Queue*, 6> all_queues() {
    return {&panel, &ahead, &update, &background, &transfers.up, &transfers.down};
  }

  /// Throws Failure::memory unless the card has room for a context and a call's scratch memory.
  static void expect_room(const Device& device);

  void begin_call(const core::Settings& settings);
  void begin_work(const core::Settings& settings, const std::string& title);
  void end_call() noexcept;
  void release_memory() noexcept;

  Tuning device_tuning_;
  Pool::Block scratch_{nullptr, {nullptr}};
};

}  // namespace tandem::gpu
