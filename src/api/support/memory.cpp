// The C interface's memory functions.
#include "api/support/memory.hpp"

#include <array>
#include <cstring>
#include <limits>
#include <string_view>

#include "api/array_checks.hpp"
#include "api/boundary.hpp"
#include "api/placement/placement.hpp"
#include "core/settings.hpp"
#include "device/lease.hpp"
#include "device/memory/cache.hpp"
#include "tandem/tandem.h"

using namespace tandem;

namespace {

void expect(bool holds, int position, const char* otherwise) {
  if (!holds) throw api::ArgumentError(position, otherwise);
}

void allocate(gpu::Memory memory, void** pointer, Index bytes) {
  expect(pointer != nullptr, 1, "pointer is null");
  *pointer = nullptr;
  expect(bytes >= 0, 2, "bytes is negative");
  if (bytes == 0) return;
  const core::Settings& settings = core::settings();
  if (settings.backend == core::Backend::cpu)
    throw core::Error(core::Failure::unavailable, "TANDEM_BACKEND is cpu");
  const gpu::Lease lease(gpu::card_for_host_arrays(settings), settings, "allocate");
  *pointer = lease.allocate_for_caller(memory, bytes);
}

}  // namespace

void api::copy_bytes(MatrixView<const std::byte> from, MatrixView<std::byte> to) {
  const std::array arrays{api::Array::matrix("from", 4, from.data(), from.rows(), from.cols()),
                          api::Array::matrix("to", 6, to.data(), to.rows(), to.cols())};
  api::check_not_null(arrays);
  if (const auto card = api::card_of(arrays)) {
    const gpu::Lease lease(*card, core::settings(), "copy");
    lease.start_after(tandem_get_stream());
    lease.copy(from, to);
    return;
  }
  for (Index j = 0; j < to.cols(); ++j)
    std::memcpy(to.data() + j * to.ld(), from.data() + j * from.ld(), to.rows());
}

int64_t tandem_malloc_device(void** pointer, int64_t bytes) {
  return api::at_boundary(__func__, [&] { allocate(gpu::Memory::device, pointer, bytes); });
}

int64_t tandem_malloc_pinned(void** pointer, int64_t bytes) {
  return api::at_boundary(__func__, [&] { allocate(gpu::Memory::pinned, pointer, bytes); });
}

int64_t tandem_free(void* pointer) {
  return api::at_boundary(__func__, [&] {
    if (pointer == nullptr) return;
    const gpu::Location location = gpu::locate(pointer);
    expect(location.memory != gpu::Memory::pageable, 1, "pointer is neither device nor pinned memory");
    const gpu::Lease lease(location.card, core::settings(), "free");
    lease.free_for_caller(location.memory, pointer);
  });
}

int64_t tandem_copy_matrix(int64_t m, int64_t n, int64_t element_size, const void* from, int64_t ld_from,
                           void* to, int64_t ld_to) {
  return api::at_boundary(__func__, [&] {
    expect(m >= 0, 1, "m is negative");
    expect(n >= 0, 2, "n is negative");
    expect(element_size > 0, 3, "element_size is not positive");
    const Index largest_ld = std::numeric_limits<Index>::max() / element_size / std::max<Index>(1, n);
    expect(ld_from >= std::max<Index>(1, m), 5, "ld_from is less than max(1, m)");
    expect(ld_from <= largest_ld, 5, "the size of from overflows");
    expect(ld_to >= std::max<Index>(1, m), 7, "ld_to is less than max(1, m)");
    expect(ld_to <= largest_ld, 7, "the size of to overflows");
    if (m == 0 || n == 0) return;
    api::copy_bytes({static_cast<const std::byte*>(from), m * element_size, n, ld_from * element_size},
                    {static_cast<std::byte*>(to), m * element_size, n, ld_to * element_size});
  });
}

int64_t tandem_release_memory() { return api::at_boundary(__func__, gpu::release_memory); }

int64_t tandem_memory_usage(const char* name) {
  return api::at_boundary(__func__, [&] {
    const std::string_view figure = name != nullptr ? name : "";
    const gpu::MemoryUsage usage = gpu::memory_usage();
    if (figure == "device") return usage.device;
    if (figure == "device_peak") return usage.device_peak;
    if (figure == "pinned") return usage.pinned;
    if (figure == "pinned_peak") return usage.pinned_peak;
    throw api::ArgumentError(1, "name is not device, device_peak, pinned or pinned_peak");
  });
}
