// A point in a stream, as the CUDA events that lead up to it.
//
// A stream that has only been told to wait needs no event of its own, and hands on those that it waits for.
// In a small call most queues are like that, and each event and wait would cost microseconds.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <vector>

#include "device/backend.hpp"

namespace tandem::gpu::cuda {

class CudaEvent final : public NativeEvent {
 public:
  /// Adds all that has been queued on the stream so far.
  void record(cudaStream_t stream, Wait wait);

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
