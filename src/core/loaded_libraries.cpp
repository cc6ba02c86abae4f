#include "core/loaded_libraries.hpp"

#include <fnmatch.h>
#include <link.h>

#include <algorithm>
#include <mutex>

#include "core/process.hpp"

namespace tandem::core {
namespace {

// Looking at the loaded libraries takes a lock of the C library's, which a forked child would find held.
constinit std::mutex looking;
[[maybe_unused]] const bool looking_is_held = hold_across_forks<looking>();

/// Stops at the first library for which `holds` is true.
template <class Predicate>
bool any_library(Predicate holds) {
  const auto visit = [](dl_phdr_info* library, std::size_t, void* predicate) {
    return (*static_cast<Predicate*>(predicate))(*library) ? 1 : 0;
  };
  const std::scoped_lock lock(looking);
  return dl_iterate_phdr(visit, &holds) != 0;
}

}  // namespace

unsigned long long library_loads() {
  unsigned long long loads = 0;
  any_library([&](const dl_phdr_info& first) {
    loads = first.dlpi_adds;
    return true;
  });
  return loads;
}

bool any_library_matches(std::span<const char* const> patterns) {
  return any_library([&](const dl_phdr_info& library) {
    return std::ranges::any_of(patterns,
                               [&](const char* each) { return fnmatch(each, library.dlpi_name, 0) == 0; });
  });
}

}  // namespace tandem::core
