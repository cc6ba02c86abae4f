// Libraries that are opened here and prove useful are never closed, because routes point into them.
#include "dropin/symbol.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string_view>

namespace tandem::api::dropin {
namespace {

struct Segment {
  bool holds(const void* code) const {
    const auto address = reinterpret_cast<std::uintptr_t>(code);
    return begin <= address && address < end;
  }

  std::uintptr_t begin = 0;
  std::uintptr_t end = UINTPTR_MAX;
  const char* file = "";  ///< empty for the main program too
};

/// The loaded segment around `code`, or only that address if the code was made at run time.
Segment segment_of(const void* code) {
  const auto address = reinterpret_cast<std::uintptr_t>(code);
  Segment found{address, address + 1};
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* data) {
        auto& result = *static_cast<Segment*>(data);
        for (int i = 0; i < module->dlpi_phnum; ++i) {
          const auto& header = module->dlpi_phdr[i];
          const Segment segment{module->dlpi_addr + header.p_vaddr,
                                module->dlpi_addr + header.p_vaddr + header.p_memsz, module->dlpi_name};
          if (header.p_type != PT_LOAD || result.begin < segment.begin || result.end > segment.end) continue;
          result = segment;
          return 1;
        }
        return 0;
      },
      &found);
  return found;
}

Segment own_segment() { return segment_of(reinterpret_cast<void*>(&own_segment)); }

bool is_ours(const void* function) { return own_segment().holds(function); }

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

template <class Function = void>
Function* find_in_module_of(const void* code, const char* name) {
  return reinterpret_cast<Function*>(find_in(segment_of(code).file, name));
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

/// ilaver only writes, so it is safe at either width. A 32-bit one leaves half of each slot as it was. A BLAS
/// has no such routine, so its isamax gets a length that is 2 in 32 bits and negative in 64.
Width probe_width(const void* function) {
  using Wide = std::int64_t;
  if (auto* const ilaver = find_in_module_of<void(Wide*, Wide*, Wide*)>(function, "ilaver_")) {
    Wide major = -1;
    Wide minor = -1;
    Wide patch = -1;
    ilaver(&major, &minor, &patch);
    return major >= 0 && major <= INT32_MAX ? Width::wide : Width::narrow;
  }

  constexpr Wide length = 2 - (Wide{1} << 32);
  constexpr Wide stride = 1;
  constexpr std::array x{0.0F, 1.0F};
  if (auto* const isamax =
          find_in_module_of<int(const Wide*, const float*, const Wide*)>(function, "isamax_"))
    return isamax(&length, x.data(), &stride) == 2 ? Width::narrow : Width::wide;
  if (auto* const isamax = find_in_module_of<int(Wide, const float*, Wide)>(function, "cblas_isamax"))
    return isamax(length, x.data(), stride) == 1 ? Width::narrow : Width::wide;
  return Width::to_be_probed;
}

Target target_of(void* function, Width width) {
  if (function == nullptr) return {.wide = width == Width::wide};
  if (width == Width::to_be_probed) width = probe_width(function);
  if (width != Width::to_be_probed) return {.function = function, .wide = width == Width::wide};
  return {function, "the program's library has no ilaver or isamax to tell the width of its integers"};
}

/// For a process that has loaded no library with this symbol.
const char* last_resort(const char* name) {
  return std::string_view(name).starts_with("LAPACKE_") ? "liblapacke.so.3" : "liblapack.so.3";
}

}  // namespace

void* Symbol::own_function() const {
  return dlsym(dlopen(own_segment().file, RTLD_LAZY | RTLD_NOLOAD), name_);
}

void Symbol::bind(void* function) { remember({0, UINTPTR_MAX, target_of(function, width_), nullptr}); }

Target Symbol::add_route(const void* caller) {
  Segment callers;
  void* function = dlsym(RTLD_NEXT, name_);
  if (function == nullptr || is_ours(function)) {
    callers = segment_of(caller);
    function = find_in_module_of(caller, name_);
    if (function == nullptr) function = find_in_any_module(name_);
    if (function == nullptr) function = find_in(last_resort(name_), name_, RTLD_LOCAL);
  }
  if (function != nullptr) find_in_module_of(function, name_);  // keeps its library loaded

  const Target target =
      original_ == nullptr ? target_of(function, width_) : Target{target_of_alias(function, caller)};
  dlerror();  // NOLINT(concurrency-mt-unsafe): the program must not find our failed searches there
  remember({callers.begin, callers.end, target, nullptr});
  return target;
}

// The original may lead to another library of the program's, which must then have the same integers.
void* Symbol::target_of_alias(void* function, const void* caller) const {
  const bool same = function == nullptr ||
                    (function == find_in_module_of(function, original_->name_) &&
                     target_of(function, original_->width_).wide == original_->target_for(caller).wide);
  return same ? original_->own_function() : function;
}

void Symbol::remember(const Route& route) {
  void* const memory = std::malloc(sizeof(Route));
  if (memory == nullptr) return;
  auto* const kept = new (memory) Route(route);
  while (!routes_.compare_exchange_weak(kept->next, kept)) {
  }
}

bool is_in_blas_or_lapack(const void* code) {
  const Segment segment = segment_of(code);
  const bool found =
      std::ranges::any_of(std::array{"dgemm_", "ilaver_", "LAPACKE_ilaver"},
                          [&](const char* name) { return segment.holds(find_in(segment.file, name)); });
  dlerror();  // NOLINT(concurrency-mt-unsafe): as in add_route
  return found;
}

}  // namespace tandem::api::dropin
