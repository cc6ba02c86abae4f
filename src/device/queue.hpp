// Where a call's work goes: named queues on the device, and the host.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "device/backend.hpp"
#include "device/dependencies.hpp"
#include "device/timeline.hpp"

namespace tandem::gpu {

/// What the queues and threads of one call have in common.
struct Session {
  Device& device;
  Timeline timeline;
  Dependencies dependencies = {};

  /// Gives the stream one operation, which waits for nothing else.
  template <class Work>
  void launch(Stream& stream, const char* lane, const Footprint& footprint, Work work) {
    Event begin = timeline.recording() ? stream.record(Wait::timed) : nullptr;
    stream.declare(footprint);
    work(stream);
    if (begin != nullptr) timeline.add(lane, footprint.name, std::move(begin), stream.record(Wait::timed));
  }

  /// Likewise runs `work()` now, on this thread.
  template <class Work>
  void run(const char* lane, const Footprint& footprint, Work work) {
    device.declare_on_host(footprint, this);
    const double begin = Timeline::now();
    work();
    if (timeline.recording()) timeline.add(lane, footprint.name, begin, Timeline::now());
  }
};

/// How a queue takes large single-precision products while an UpdatePolicy is in force.
struct Rounding {
  core::Precision precision;
  Index least_size;                 ///< a product with a smaller dimension is not rounded
  DeviceView<std::byte> workspace;  ///< a column, which is the queue's alone
};

/// Its operations run in order, each after the uploads and the other queues' work that it depends on.
class Queue {
 public:
  Queue(Session& session, const char* name, Role role)
      : name_(name),
        session_(session),
        stream_(session.device.make_stream(name, role, &session)),
        number_(session.dependencies.enroll(*stream_)) {}

  /// Queues one operation: `work(stream)` may touch only what `footprint` names.
  template <class Work>
  void submit(const Footprint& footprint, Work work) {
    session_.dependencies.order(number_, footprint);
    session_.launch(*stream_, name_, footprint, work);
  }

  /// For speed alone: what needs only the operations so far will not wait for the next ones too.
  void checkpoint() { session_.dependencies.end_task(number_); }

  /// Blocks the calling thread.
  void synchronize() { session_.dependencies.synchronize(number_); }

  [[nodiscard]] Stream& stream() const { return *stream_; }

  std::optional<Rounding> rounding;

 private:
  const char* name_;
  Session& session_;
  std::unique_ptr<Stream> stream_;
  std::size_t number_;
};

/// The calling thread, for its work on memory that queues also use.
class Host {
 public:
  explicit Host(Session& session) : session_(session) {}

  /// Runs `work()` as soon as the queued work that it depends on is done.
  template <class Work>
  void run(const Footprint& footprint, Work work) {
    wait_for(footprint.accesses);
    session_.run("host", footprint, work);
  }

  void wait_for(std::initializer_list<Access> accesses) { session_.dependencies.wait_on_host(accesses); }

 private:
  Session& session_;
};

}  // namespace tandem::gpu
