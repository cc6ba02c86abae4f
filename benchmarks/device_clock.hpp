// Times from device events around batches of calls, and the card's copy rate.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "cuda_resources.hpp"
#include "support/generate.hpp"

namespace tandem::testing::cuda {

/// Returns the device's seconds for the work that its argument queues.
using Stopwatch = std::function<double(const std::function<void()>&)>;

inline double on_default_stream(const std::function<void()>& work) {
  const auto begin = create<cudaEvent_t>(cudaEventCreate, cudaEventDestroy, "cudaEventCreate");
  const auto end = create<cudaEvent_t>(cudaEventCreate, cudaEventDestroy, "cudaEventCreate");
  check(cudaEventRecord(begin.get()), "cudaEventRecord");
  work();
  check(cudaEventRecord(end.get()), "cudaEventRecord");
  check(cudaEventSynchronize(end.get()), "cudaEventSynchronize");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, begin.get(), end.get()), "cudaEventElapsedTime");
  return milliseconds / 1e3;
}

/// The median time of call(0), call(1), ..., each of which moves `bytes`. The first batch only warms up.
inline double seconds_per_call(const Stopwatch& stopwatch, double bytes,
                               const std::function<void(Index)>& call) {
  constexpr int batches = 9;
  constexpr double bytes_per_batch = 1e10;
  const auto calls = static_cast<Index>(std::clamp(bytes_per_batch / bytes, 5.0, 200.0));
  std::vector<double> times;
  for (int batch = 0; batch <= batches; ++batch) {
    const double seconds = stopwatch([&] {
      for (Index i = 0; i < calls; ++i) call(batch * calls + i);
    });
    if (batch > 0) times.push_back(seconds / static_cast<double>(calls));
  }
  std::sort(times.begin(), times.end());
  return times[batches / 2];
}

/// Bytes read and written in a second.
inline double copy_rate() {
  constexpr std::size_t bytes = std::size_t{1} << 30;
  const auto from = allocate(bytes);
  const auto to = allocate(bytes);
  // Random data, like the matrices: zeros draw less power, and may travel compressed.
  const Matrix<double> data = generate<double>(1024, bytes / 1024 / sizeof(double));
  check(cudaMemcpy(from.get(), data.data(), bytes, cudaMemcpyHostToDevice), "copying up");
  constexpr double moved = 2.0 * bytes;
  return moved / seconds_per_call(on_default_stream, moved, [&](Index) {
           check(cudaMemcpyAsync(to.get(), from.get(), bytes, cudaMemcpyDeviceToDevice), "copying");
         });
}

}  // namespace tandem::testing::cuda
