#include "device/discovery/presence.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "device/cuda/platform.hpp"

namespace tandem::gpu {
namespace {

/// Those of Linux, of WSL and of Jetson.
constexpr std::array device_files{"/dev/nvidiactl", "/dev/dxg", "/dev/nvmap"};

bool exists(const char* path) { return access(path, F_OK) == 0; }

bool has_driver() {
  if (std::ranges::any_of(device_files, exists)) return true;
  // CUDA makes the device files if the kernel has its module. A container may see that and lack the library.
  if (!exists("/proc/driver/nvidia")) return false;
  if (dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL) != nullptr) return true;
  dlerror();  // NOLINT(concurrency-mt-unsafe): the program must not find our error
  return false;
}

/// CUDA reads the list up to its first invalid number.
bool all_are_hidden() {
  const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");  // NOLINT(concurrency-mt-unsafe)
  return visible != nullptr && (*visible == '\0' || *visible == '-');
}

const char* find_reason() {
  if (const char* const reason = cuda::reason_for_no_back_end()) return reason;
  if (!has_driver()) return "no NVIDIA driver was found";
  return all_are_hidden() ? "CUDA_VISIBLE_DEVICES leaves no GPU" : nullptr;
}

}  // namespace

const char* reason_for_no_gpu() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  static constinit const char* reason = nullptr;
  pthread_once(&once, [] { reason = find_reason(); });
  return reason;
}

}  // namespace tandem::gpu
