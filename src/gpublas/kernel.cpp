#include "gpublas/kernel.hpp"

#include "device/queue.hpp"

namespace tandem::gpu {

void submit(Queue& queue, const Footprint& footprint, const std::function<void(Stream&)>& work) {
  queue.submit(footprint, std::cref(work));
}

const Hardware* hardware_of(const Queue& queue) {
  const Launch* on = queue.stream().cuda_launch();
  return on != nullptr ? &on->hardware : nullptr;
}

}  // namespace tandem::gpu
