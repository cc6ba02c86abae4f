#include "device/cuda/event.hpp"

#include <algorithm>
#include <atomic>

#include "device/cuda/status.hpp"

namespace tandem::gpu::cuda {
namespace {

/// Only one thread at a time records on a stream, so these numbers give the order of its events.
constinit std::atomic<Index> events_made{0};

}  // namespace

EventPool::~EventPool() {
  while (count_ > 0) cudaEventDestroy(spare_.at(--count_));
}

cudaEvent_t EventPool::take() {
  const std::scoped_lock lock(mutex_);
  return count_ > 0 ? spare_.at(--count_) : nullptr;
}

void EventPool::give_back(cudaEvent_t event) noexcept {
  const std::scoped_lock lock(mutex_);
  if (count_ < spare_.size()) {
    spare_[count_++] = event;
  } else {
    cudaEventDestroy(event);
  }
}

struct CudaEvent::Recorded {
  Recorded(cudaStream_t stream, Wait wait, const std::shared_ptr<EventPool>& spares)
      : stream(stream),
        pool(wait == Wait::spinning ? spares : nullptr),
        event(pool ? pool->take() : nullptr) {
    if (event != nullptr) return;
    const unsigned flags = (wait == Wait::timed ? 0U : cudaEventDisableTiming) |
                           (wait == Wait::sleeping ? cudaEventBlockingSync : 0U);
    check(cudaEventCreateWithFlags(&event, flags), "make an event");
  }
  Recorded(const Recorded&) = delete;
  Recorded& operator=(const Recorded&) = delete;
  // CUDA keeps an event that is still queued until it has happened.
  ~Recorded() { pool ? pool->give_back(event) : void(cudaEventDestroy(event)); }

  cudaStream_t stream;
  std::shared_ptr<EventPool> pool;
  Index number = ++events_made;
  cudaEvent_t event;
  mutable std::atomic<bool> seen_by_host = false;
};

void CudaEvent::record(cudaStream_t stream, Wait wait, const std::shared_ptr<EventPool>& pool) {
  auto recorded = std::make_shared<const Recorded>(stream, wait, pool);
  check(cudaEventRecord(recorded->event, stream), "record an event");
  add(std::move(recorded));
}

void CudaEvent::join(const CudaEvent& other) {
  for (const auto& event : other.events_) add(event);
}

void CudaEvent::add(std::shared_ptr<const Recorded> event) {
  const auto known = std::ranges::find(events_, event->stream, &Recorded::stream);
  if (known == events_.end()) {
    events_.push_back(std::move(event));
  } else if ((*known)->number < event->number) {
    *known = std::move(event);
  }
}

void CudaEvent::impose_on(cudaStream_t stream) const {
  for (const auto& each : events_) {
    if (each->stream != stream && !each->seen_by_host)
      check(cudaStreamWaitEvent(stream, each->event), "queue a wait");
  }
}

void CudaEvent::synchronize() const {
  for (const auto& each : events_) {
    if (!each->seen_by_host) check(cudaEventSynchronize(each->event), "finish queued work");
    each->seen_by_host = true;
  }
}

double CudaEvent::seconds_since(const NativeEvent& earlier) const {
  const auto event_of = [](const NativeEvent& timed) {
    return static_cast<const CudaEvent&>(timed).events_.at(0)->event;
  };
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, event_of(earlier), event_of(*this)), "time an event");
  return milliseconds / 1e3;
}

}  // namespace tandem::gpu::cuda
