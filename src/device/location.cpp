#include "device/location.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "core/process.hpp"
#include "device/cuda/driver.hpp"
#include "device/cuda/platform.hpp"
#include "device/sim/platform.hpp"

namespace tandem::gpu {
namespace {

constinit std::atomic<bool> started_cuda{false};

bool readable(const void* pointer) {
  std::byte copy{};
  const iovec to{&copy, 1};
  const iovec from{const_cast<void*>(pointer), 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT;
}

}  // namespace

Location locate(const void* pointer) {
  const Location simulated = sim::locate(pointer);
  if (simulated.memory != Memory::pageable) return simulated;
  if (!core::devices_are_parents()) return cuda::locate(pointer);
  // The driver does not answer in a child, where the parent's device memory is memory that cannot be read.
  return started_cuda && !readable(pointer) ? Location{Memory::device, {}} : Location{};
}

CardId card_for_host_arrays(const core::Settings& settings) {
  core::claim_devices();
  if (settings.backend == core::Backend::sim) return {settings.backend, sim::choose_card(settings.gpu)};
  return {core::Backend::cuda, cuda::choose_card(settings.gpu)};
}

bool cuda_started() { return started_cuda; }

void note_cuda_started() { started_cuda = true; }

bool driver_started() { return started_cuda || cuda::driver_is_initialized(); }

}  // namespace tandem::gpu
