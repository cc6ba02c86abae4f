// The stream of one direction of transfers.
#pragma once

#include <mutex>
#include <span>

#include "device/queue.hpp"

namespace tandem::gpu {

/// Any thread may use it. It waits only for what it is told to.
class CopyQueue {
 public:
  CopyQueue(Session& session, const char* name)
      : name_(name), session_(session), stream_(session.device.make_stream(name, Role::copies, &session)) {}

  void wait(std::span<const Event> events, Site site) {
    const std::scoped_lock lock(mutex_);
    for (const Event& event : events) stream_->wait(*event, site);
  }

  void copy(const char* name, MatrixView<const std::byte> from, MatrixView<std::byte> to, Site site) {
    const std::scoped_lock lock(mutex_);
    session_.launch(*stream_, name_, {name, site, {reads(from), writes(to)}},
                    [&](Stream& stream) { stream.copy(from, to); });
  }

  /// The event that everything queued here so far is done.
  Event record(Wait wait = Wait::spinning) {
    const std::scoped_lock lock(mutex_);
    return stream_->record(wait);
  }

  /// Before the workers are given copies to queue.
  void hand_over() { session_.device.declare_handover(*stream_); }

  void synchronize() {
    const std::scoped_lock lock(mutex_);
    stream_->synchronize();
  }

 private:
  const char* name_;
  Session& session_;
  std::unique_ptr<Stream> stream_;
  std::mutex mutex_;
};

}  // namespace tandem::gpu
