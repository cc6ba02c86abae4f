// What the calls on one card share.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "device/callers/queue.hpp"
#include "device/context.hpp"
#include "device/lease.hpp"
#include "device/turns.hpp"

namespace tandem::gpu {

/// Never destroyed: at exit, other threads may be in a call, and CUDA may be gone.
class Card {
 public:
  /// What exists once the card has been opened, and until the program resets it.
  struct Resources {
    explicit Resources(std::unique_ptr<Device> opened);

    std::unique_ptr<Device> device;
    Cache device_memory{*device, Memory::device};
    Cache pinned_memory{*device, Memory::pinned};
    Tuning tuning;
    std::array<std::unique_ptr<Context>, most_calls_at_once> contexts;  ///< for each seat that has been taken
    std::unique_ptr<CallersQueue::Shared> for_callers;                  ///< once a call has needed it
  };

  /// Opens nothing. Throws Failure::unavailable in a forked child.
  static Card& at(CardId id);

  /// Those that have been asked for.
  static std::vector<CardId> all();

  explicit Card(CardId id) : id_(id) {}

  [[nodiscard]] Turns::Request request_for(const Demand& demand, const core::Settings& settings) const;

  /// For the holder of a turn. Opens the card and makes the seat's context, unless they exist. The card is
  /// the thread's device as long as `current` lives.
  Resources& enter(int seat, std::shared_ptr<void>& current);

  /// Likewise for work on the program's own streams, which needs neither a turn nor a context.
  CallersQueue::Shared& enter_for_caller(std::shared_ptr<void>& current);

  [[nodiscard]] bool has_context() const { return has_context_; }
  [[nodiscard]] bool serves_callers() const { return serves_callers_; }

  Turns turns;

 private:
  /// `opening_` is held.
  Resources& open(std::shared_ptr<void>& current);

  CardId id_;
  std::mutex opening_;
  std::atomic<bool> has_context_ = false;
  std::atomic<bool> serves_callers_ = false;
  std::atomic<Resources*> resources_ = nullptr;
};

}  // namespace tandem::gpu
