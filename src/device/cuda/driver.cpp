#include "device/cuda/driver.hpp"

#include <dlfcn.h>

#include <array>
#include <atomic>

#include "core/error.hpp"
#include "core/loaded_libraries.hpp"

namespace tandem::gpu::cuda {
namespace {

// What we use of the driver's binary interface, with the values of cuda.h.
enum class Result : int { success = 0 };
enum class Attribute : int { context = 1, memory_type = 2, is_managed = 8, device_ordinal = 9 };
enum class MemoryType : unsigned { unknown = 0, host = 1 };
enum class CaptureMode : int { relaxed = 2 };

struct Driver {
  Result (*count_devices)(int* count);
  Result (*get_device)(int* device, int ordinal);
  Result (*primary_context_state)(int device, unsigned* flags, int* active);
  Result (*pointer_attributes)(unsigned count, Attribute* names, void** values, const void* pointer);
  Result (*get_context)(void** context);
  Result (*set_context)(void* context);
  Result (*context_id)(void* context, unsigned long long* id);
  Result (*exchange_capture_mode)(CaptureMode* mode);
};

/// Null unless something in the process has loaded the driver.
const Driver* loaded_driver() {
  static std::atomic<const Driver*> found{nullptr};
  static std::atomic<unsigned long long> absent_at{0};
  const Driver* known = found;
  if (known != nullptr) return known;

  // Looking for the library searches the disk, so it is done only when the answer can have changed.
  const auto loads = core::library_loads();
  if (loads == absent_at) return nullptr;
  void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);

  auto mine = std::make_unique<Driver>();
  const auto bind = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    return function != nullptr;
  };
  if (library == nullptr || !bind(mine->count_devices, "cuDeviceGetCount") ||
      !bind(mine->get_device, "cuDeviceGet") ||
      !bind(mine->primary_context_state, "cuDevicePrimaryCtxGetState") ||
      !bind(mine->pointer_attributes, "cuPointerGetAttributes") ||
      !bind(mine->get_context, "cuCtxGetCurrent") || !bind(mine->set_context, "cuCtxSetCurrent") ||
      !bind(mine->context_id, "cuCtxGetId") ||
      !bind(mine->exchange_capture_mode, "cuThreadExchangeStreamCaptureMode")) {
    dlerror();  // NOLINT(concurrency-mt-unsafe): the program must not find our error
    absent_at = loads;
    return nullptr;
  }
  return found.compare_exchange_strong(known, mine.get()) ? mine.release() : known;
}

void expect_success(bool succeeded) {
  if (!succeeded) throw core::Error(core::Failure::unavailable, "the CUDA driver is not running");
}

const Driver& running_driver() {
  const Driver* const driver = loaded_driver();
  expect_success(driver != nullptr);
  return *driver;
}

void* current_context() {
  void* context = nullptr;
  expect_success(running_driver().get_context(&context) == Result::success);
  return context;
}

class BorrowedThread {
 public:
  BorrowedThread() { expect_success(driver_.exchange_capture_mode(&mode_) == Result::success); }
  BorrowedThread(const BorrowedThread&) = delete;
  BorrowedThread& operator=(const BorrowedThread&) = delete;
  ~BorrowedThread() {
    driver_.set_context(context_);
    driver_.exchange_capture_mode(&mode_);
  }

 private:
  const Driver& driver_ = running_driver();
  void* context_ = current_context();
  CaptureMode mode_ = CaptureMode::relaxed;
};

}  // namespace

Location locate(const void* pointer) {
  const Driver* const driver = loaded_driver();
  if (driver == nullptr) return {};

  MemoryType type = MemoryType::unknown;
  unsigned managed = 0;
  int ordinal = 0;
  std::array names{Attribute::memory_type, Attribute::is_managed, Attribute::device_ordinal};
  std::array<void*, names.size()> values{&type, &managed, &ordinal};
  // This fails before cuInit, and leaves the type alone for memory that CUDA does not know.
  const Result status = driver->pointer_attributes(names.size(), names.data(), values.data(), pointer);
  if (status != Result::success || type == MemoryType::unknown) return {};
  const bool pinned = type == MemoryType::host && managed == 0;
  return {pinned ? Memory::pinned : Memory::device, {core::Backend::cuda, ordinal}};
}

bool driver_is_initialized() {
  const Driver* const driver = loaded_driver();
  int count = 0;
  return driver != nullptr && driver->count_devices(&count) == Result::success;
}

std::shared_ptr<void> borrow_thread() { return std::make_shared<BorrowedThread>(); }

bool thread_has_context() { return current_context() != nullptr; }

bool has_primary_context(int ordinal) {
  const Driver& driver = running_driver();
  int device = 0;
  unsigned flags = 0;
  int active = 0;
  return driver.get_device(&device, ordinal) == Result::success &&
         driver.primary_context_state(device, &flags, &active) == Result::success && active != 0;
}

unsigned long long current_context_id() {
  unsigned long long id = 0;
  return running_driver().context_id(current_context(), &id) == Result::success ? id : 0;
}

bool belongs_to_current_context(const void* pointer) {
  void* owner = nullptr;
  auto name = Attribute::context;
  void* value = static_cast<void*>(&owner);
  running_driver().pointer_attributes(1, &name, &value, pointer);
  return owner == nullptr || owner == current_context();
}

}  // namespace tandem::gpu::cuda
