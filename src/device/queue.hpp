// Named queues of device work, and the events that order them.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "device/backend.hpp"
#include "device/timeline.hpp"

namespace tandem::gpu {

/// The fact that some queued work is done. The default event has always happened.
class Event {
 public:
  Event() = default;
  explicit Event(std::shared_ptr<const NativeEvent> event) : event_(std::move(event)) {}

  /// Blocks the calling thread.
  void synchronize() const {
    if (event_ != nullptr) event_->synchronize();
  }

 private:
  friend class Queue;
  std::shared_ptr<const NativeEvent> event_;
};

/// How a queue takes large single-precision products while an UpdatePolicy is in force.
struct Rounding {
  core::Precision precision;
  Index least_size;                 ///< a product with a smaller dimension is not rounded
  DeviceView<std::byte> workspace;  ///< a column, which is the queue's alone
};

/// Any thread may use it.
class Queue {
 public:
  Queue(Device& device, Timeline& timeline, const char* name, Role role)
      : name_(name), timeline_(timeline), stream_(device.make_stream(name, role)) {}

  /// The event that everything queued here so far is done.
  [[nodiscard]] Event record(Wait wait = Wait::spinning) {
    const std::scoped_lock lock(mutex_);
    return Event(stream_->record(wait));
  }

  /// Holds back what is queued from now on. The calling thread does not wait.
  void wait(const Event& event, Site site = {}) {
    const std::scoped_lock lock(mutex_);
    if (event.event_ != nullptr) stream_->wait(*event.event_, site);
  }

  void synchronize() {
    const std::scoped_lock lock(mutex_);
    stream_->synchronize();
  }

  /// Queues one operation: `work(stream)` may touch only what `footprint` names.
  template <class Work>
  void submit(const Footprint& footprint, Work work) {
    const std::scoped_lock lock(mutex_);
    auto begin = timeline_.recording() ? stream_->record(Wait::timed) : nullptr;
    stream_->declare(footprint);
    work(*stream_);
    if (begin != nullptr)
      timeline_.add(name_, footprint.name, std::move(begin), stream_->record(Wait::timed));
  }

  [[nodiscard]] Stream& stream() const { return *stream_; }

  std::optional<Rounding> rounding;

 private:
  const char* name_;
  Timeline& timeline_;
  std::unique_ptr<Stream> stream_;
  std::mutex mutex_;
};

/// The host's side of `Queue::submit`, for work on memory that queues also use.
class Host {
 public:
  Host(Device& device, Timeline& timeline, std::string lane)
      : lane_(std::move(lane)), device_(device), timeline_(timeline) {}

  /// Runs `work()` now, on the calling thread.
  template <class Work>
  void run(const Footprint& footprint, Work work) {
    device_.declare_on_host(footprint);
    const double begin = Timeline::now();
    work();
    if (timeline_.recording()) timeline_.add(lane_.c_str(), footprint.name, begin, Timeline::now());
  }

 private:
  std::string lane_;
  Device& device_;
  Timeline& timeline_;
};

}  // namespace tandem::gpu
