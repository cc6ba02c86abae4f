// The order of one call's work, derived from what each operation declares that it reads and writes.
//
// Two accesses to the same bytes, one of them a write, happen in the order of their submission. An event for
// each operation would cost microseconds, so consecutive operations on a queue form a task, with one event at
// its end. A task ends when its queue has to wait, when another first needs it, or at a checkpoint.
#pragma once

#include <array>
#include <future>
#include <memory>
#include <span>
#include <vector>

#include "device/stream.hpp"

namespace tandem::gpu {

/// The fact that some queued work is done.
using Event = std::shared_ptr<const NativeEvent>;

/// Yields the event that a block is on the device, as soon as all of its copies have been queued.
using Arrival = std::shared_future<Event>;

/// Only the calling thread uses it.
class Dependencies {
 public:
  static constexpr std::size_t most_queues = 4;

  /// Returns the number by which the functions below know the stream's queue.
  std::size_t enroll(Stream& stream);

  /// Makes the queue wait for what the next operation needs, and notes that operation.
  void order(std::size_t queue, const Footprint& footprint);

  void end_task(std::size_t queue);

  /// Both block the calling thread.
  void synchronize(std::size_t queue);
  void wait_on_host(std::span<const Access> accesses);

  /// What a transfer must wait for. No upload needs to wait for another.
  [[nodiscard]] std::vector<Event> events_before(std::span<const Access> accesses, bool heed_uploads);

  /// Notes an upload. Whatever needs it first blocks the host until its copies have been queued.
  void expect(std::span<const Access> accesses, const Arrival& arrival);

  /// For when all is done, or has been given up.
  void forget() noexcept;

 private:
  /// For each queue, how many of its tasks are known to be done.
  using Clock = std::array<std::size_t, most_queues>;

  struct Record {
    Access access;
    std::size_t tasks;  ///< so many of the queue's include it
  };

  struct Task {
    Event done;
    Clock clock;
  };

  struct Lane {
    Stream* stream = nullptr;
    std::vector<Record> records;  ///< in order, without those that the host has seen done
    std::vector<Task> ended;
    bool has_open_task = false;
    Clock clock{};  ///< for the next operation
  };

  struct Upload {
    Access access;
    Arrival arrival;
    Clock awaited_by;  ///< the task of each queue that has waited for it, or 0

    [[nodiscard]] bool precedes(const Clock& done) const;
  };

  /// How many tasks of the queue must precede those accesses, or 0 if the `known` ones are enough.
  [[nodiscard]] std::size_t tasks_needed(std::size_t queue, std::span<const Access> accesses,
                                         std::size_t known = 0) const;

  /// The last of so many tasks, which is ended if it is still open.
  const Task& last_of(std::size_t queue, std::size_t tasks);

  void drop_records_within(const Clock& done);

  std::array<Lane, most_queues> lanes_;
  std::size_t enrolled_ = 0;
  std::vector<Upload> uploads_;
};

}  // namespace tandem::gpu
