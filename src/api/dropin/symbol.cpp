// Libraries that are opened here and prove useful are never closed, because routes point into them.
#include "api/dropin/symbol.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <new>

namespace tandem::api::dropin {
namespace {

struct Addresses {
  std::uintptr_t begin = 0;
  std::uintptr_t end = UINTPTR_MAX;
};

/// The loaded segment around `code`, or only that address if the code was made at run time.
Addresses segment_of(const void* code) {
  const auto address = reinterpret_cast<std::uintptr_t>(code);
  Addresses found{address, address + 1};
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* data) {
        auto& result = *static_cast<Addresses*>(data);
        for (int i = 0; i < module->dlpi_phnum; ++i) {
          const auto& header = module->dlpi_phdr[i];
          const Addresses segment{module->dlpi_addr + header.p_vaddr,
                                  module->dlpi_addr + header.p_vaddr + header.p_memsz};
          if (header.p_type != PT_LOAD || result.begin < segment.begin || result.end > segment.end) continue;
          result = segment;
          return 1;
        }
        return 0;
      },
      &found);
  return found;
}

bool is_ours(const void* function) {
  Dl_info theirs{};
  Dl_info ours{};
  return dladdr(function, &theirs) != 0 && dladdr(reinterpret_cast<void*>(&is_ours), &ours) != 0 &&
         theirs.dli_fbase == ours.dli_fbase;
}

/// Looks in a library and in those it depends on. The main program, whose file is "", is left out: its scope
/// begins with the drop-in, or with a stub that leads there.
void* find_in(const char* file, const char* name, int dlopen_flags = RTLD_NOLOAD) {
  void* const library = *file != '\0' ? dlopen(file, RTLD_LAZY | dlopen_flags) : nullptr;
  if (library == nullptr) return nullptr;
  void* const function = dlsym(library, name);
  if (function != nullptr && !is_ours(function)) return function;
  dlclose(library);
  return nullptr;
}

void* find_in_module_of(const void* code, const char* name) {
  Dl_info unused{};
  void* module = nullptr;
  if (dladdr1(code, &unused, &module, RTLD_DL_LINKMAP) == 0) return nullptr;
  return find_in(static_cast<const link_map*>(module)->l_name, name);
}

/// One walk per module: dlopen from inside dl_iterate_phdr can deadlock with another thread's.
void* find_in_any_module(const char* name) {
  struct Walk {
    int to_skip;
    std::array<char, PATH_MAX> file;
  };
  const auto copy_file = [](dl_phdr_info* module, std::size_t, void* data) {
    auto& walk = *static_cast<Walk*>(data);
    if (walk.to_skip-- > 0) return 0;
    std::snprintf(walk.file.data(), walk.file.size(), "%s", module->dlpi_name);
    return 1;
  };
  for (int index = 0;; ++index) {
    Walk walk{index, {}};
    if (dl_iterate_phdr(copy_file, &walk) == 0) return nullptr;
    if (void* const function = find_in(walk.file.data(), name)) return function;
  }
}

/// ilaver only writes, so it is safe at either width. A 32-bit one leaves half of each slot as it was.
const char* width_obstacle(const void* function) {
  using Ilaver = void(std::int64_t*, std::int64_t*, std::int64_t*);
  auto* const ilaver = reinterpret_cast<Ilaver*>(find_in_module_of(function, "ilaver_"));
  if (ilaver == nullptr) return "the program's LAPACK has no ilaver to tell the width of its integers";
  std::int64_t major = -1;
  std::int64_t minor = -1;
  std::int64_t patch = -1;
  ilaver(&major, &minor, &patch);
  const bool filled_the_slot = major >= 0 && major <= INT32_MAX;
  return filled_the_slot ? "the program's LAPACK has 64-bit integers under the plain names" : nullptr;
}

}  // namespace

Target Symbol::add_route(const void* caller) {
  Addresses callers;
  void* function = dlsym(RTLD_NEXT, name_);
  if (function == nullptr || is_ours(function)) {
    callers = segment_of(caller);
    function = find_in_module_of(caller, name_);
    if (function == nullptr) function = find_in_any_module(name_);
    if (function == nullptr) function = find_in("liblapack.so.3", name_, RTLD_LOCAL);
  }
  if (function != nullptr) find_in_module_of(function, name_);  // keeps its library loaded

  const bool probe = function != nullptr && width_ == Width::to_be_probed;
  const Target target{function, probe ? width_obstacle(function) : nullptr};
  dlerror();  // NOLINT(concurrency-mt-unsafe): the program must not find our failed searches there

  if (void* const memory = std::malloc(sizeof(Route))) {
    auto* const route = new (memory) Route{callers.begin, callers.end, target, routes_.load()};
    while (!routes_.compare_exchange_weak(route->next, route)) {
    }
  }
  return target;
}

}  // namespace tandem::api::dropin
