// A point in a stream, as the CUDA events that lead up to it.
//
// A stream that has only been told to wait needs no event of its own, and hands on those that it waits for.
// In a small call most queues are like that, and each event and wait would cost microseconds.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "device/backend.hpp"

namespace tandem::gpu::cuda {

/// Events that keep no time and do not sleep, of which a call records dozens. Any thread may use it.
class EventPool {
 public:
  EventPool() = default;
  EventPool(const EventPool&) = delete;
  EventPool& operator=(const EventPool&) = delete;
  ~EventPool();

  /// Null if there is none.
  cudaEvent_t take();

  /// It may still be queued. A wait for it keeps its meaning when the event is recorded again.
  void give_back(cudaEvent_t event) noexcept;

 private:
  std::mutex mutex_;
  std::array<cudaEvent_t, 64> spare_{};
  std::size_t count_ = 0;
};

class CudaEvent final : public NativeEvent {
 public:
  /// Adds all that has been queued on the stream so far.
  void record(cudaStream_t stream, Wait wait, const std::shared_ptr<EventPool>& pool);

  /// Adds all that comes before another event.
  void join(const CudaEvent& other);

  /// Holds back what is queued on the stream from now on.
  void impose_on(cudaStream_t stream) const;

  void synchronize() const override;
  [[nodiscard]] double seconds_since(const NativeEvent& earlier) const override;

 private:
  struct Recorded;

  void add(std::shared_ptr<const Recorded> event);

  std::vector<std::shared_ptr<const Recorded>> events_;  ///< the latest of each stream
};

}  // namespace tandem::gpu::cuda
