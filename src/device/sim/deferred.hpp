// What all kernels of the simulated device share.
#pragma once

#include <functional>

#include "tandem/view.hpp"

namespace tandem::gpu::sim {

/// Where kernels go to be run later.
class Deferred {
 public:
  virtual ~Deferred() = default;
  virtual void defer(std::function<void()> work) = 0;
};

/// Simulated device memory is host memory.
template <class T, Space S>
HostView<T> open(View<T, S> a, Index offset = 0) {
  return {a.data() + offset, a.rows(), a.cols(), a.ld()};
}

}  // namespace tandem::gpu::sim
