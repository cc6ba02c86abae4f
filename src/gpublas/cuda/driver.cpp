#include "gpublas/cuda/driver.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <mutex>

#include "gpublas/cuda/platform.hpp"

namespace tandem::gpu::cuda {
namespace {

struct Driver {
  decltype(&cuPointerGetAttributes) pointer_attributes;
  decltype(&cuCtxGetCurrent) get_context;
  decltype(&cuCtxSetCurrent) set_context;
  decltype(&cuCtxGetId) context_id;
};

// Looking at the loaded libraries takes a lock of the C library's, which a forked child would find held.
constinit std::mutex looking;
[[maybe_unused]] const int fork_handlers =
    pthread_atfork([] { looking.lock(); }, [] { looking.unlock(); }, [] { looking.unlock(); });

/// How many libraries the process has loaded so far.
unsigned long long library_loads() {
  const std::scoped_lock lock(looking);
  unsigned long long loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* first, std::size_t, void* result) {
        *static_cast<unsigned long long*>(result) = first->dlpi_adds;
        return 1;
      },
      &loads);
  return loads;
}

/// Null unless something in the process has loaded the driver.
const Driver* loaded_driver() {
  static std::atomic<const Driver*> found{nullptr};
  static std::atomic<unsigned long long> absent_at{0};
  const Driver* known = found;
  if (known != nullptr) return known;

  // Looking for the library searches the disk, so it is done only when the answer can have changed.
  const auto loads = library_loads();
  if (loads == absent_at) return nullptr;
  void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  if (library == nullptr) {
    dlerror();  // NOLINT(concurrency-mt-unsafe): the program must not find our error
    absent_at = loads;
    return nullptr;
  }

  auto mine = std::make_unique<Driver>();
  const auto bind = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    return function != nullptr;
  };
  if (!bind(mine->pointer_attributes, "cuPointerGetAttributes") ||
      !bind(mine->get_context, "cuCtxGetCurrent") || !bind(mine->set_context, "cuCtxSetCurrent") ||
      !bind(mine->context_id, "cuCtxGetId")) {
    return nullptr;
  }
  return found.compare_exchange_strong(known, mine.get()) ? mine.release() : known;
}

CUcontext current_context() {
  const Driver* const driver = loaded_driver();
  CUcontext context = nullptr;
  if (driver == nullptr || driver->get_context(&context) != CUDA_SUCCESS) {
    throw core::Error(core::Failure::unavailable, "the CUDA driver is not running");
  }
  return context;
}

}  // namespace

Location locate(const void* pointer) {
  const Driver* const driver = loaded_driver();
  if (driver == nullptr) return {};

  unsigned type = 0;
  unsigned managed = 0;
  int ordinal = 0;
  std::array names{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, names.size()> values{&type, &managed, &ordinal};
  // This fails before cuInit, and leaves the type 0 for memory that CUDA does not know.
  const CUresult status = driver->pointer_attributes(names.size(), names.data(), values.data(),
                                                     reinterpret_cast<CUdeviceptr>(pointer));
  if (status != CUDA_SUCCESS || type == 0) return {};
  const bool pinned = type == CU_MEMORYTYPE_HOST && managed == 0;
  return {pinned ? Memory::pinned : Memory::device, {core::Backend::cuda, ordinal}};
}

std::shared_ptr<void> keep_current_context() {
  CUcontext context = current_context();
  return {context, [](CUcontext earlier) { loaded_driver()->set_context(earlier); }};
}

unsigned long long current_context_id() {
  CUcontext context = current_context();
  unsigned long long id = 0;
  return loaded_driver()->context_id(context, &id) == CUDA_SUCCESS ? id : 0;
}

bool belongs_to_current_context(const void* pointer) {
  CUcontext context = current_context();
  CUcontext owner = nullptr;
  auto name = CU_POINTER_ATTRIBUTE_CONTEXT;
  void* value = static_cast<void*>(&owner);
  loaded_driver()->pointer_attributes(1, &name, &value, reinterpret_cast<CUdeviceptr>(pointer));
  return owner == nullptr || owner == context;
}

}  // namespace tandem::gpu::cuda
