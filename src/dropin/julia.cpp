// lbt_forward fills the table, when Julia starts and when a package such as MKL.jl brings another library.
// Julia's compiled code asks its runtime for that function's address, and gets the address of a wrapper.
#include "dropin/julia.hpp"

#include <dlfcn.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>

namespace tandem::api::dropin {
namespace {

using Forward = std::int32_t(const char* library, std::int32_t clear, std::int32_t verbose,
                             const char* suffix);
using GetForward = void*(const char* name, std::int32_t width, std::int32_t f2c);
using SetForward = std::int32_t(const char* name, void* function, std::int32_t width,
                                std::int32_t complex_result, std::int32_t f2c, std::int32_t verbose);

constinit std::atomic<Forward*> lbt_forward = nullptr;

void enter_symbols(void* trampoline) {
  constexpr std::int32_t width = 64;
  auto* const get = reinterpret_cast<GetForward*>(dlsym(trampoline, "lbt_get_forward"));
  auto* const set = reinterpret_cast<SetForward*>(dlsym(trampoline, "lbt_set_forward"));
  void* const complaint = reinterpret_cast<void* (*)()>(dlsym(trampoline, "lbt_get_default_func"))();

  for (Symbol* const symbol : symbols_for_julia) {
    std::array<char, 32> name{};
    std::memcpy(name.data(), symbol->name(), std::strlen(symbol->name()) - std::strlen("64_"));
    void* const theirs = get(name.data(), width, 0);
    void* const ours = symbol->own_function();
    const bool unknown_name = reinterpret_cast<std::intptr_t>(theirs) == -1;
    if (unknown_name || theirs == nullptr || theirs == complaint || theirs == ours) continue;
    symbol->bind(theirs);
    set(name.data(), ours, width, 0, 0, 0);
  }
}

std::int32_t forward_and_enter(const char* library, std::int32_t clear, std::int32_t verbose,
                               const char* suffix) {
  Forward* const forward = lbt_forward;
  const std::int32_t count = forward(library, clear, verbose, suffix);
  Dl_info where{};
  dladdr(reinterpret_cast<void*>(forward), &where);
  if (void* const trampoline = dlopen(where.dli_fname, RTLD_LAZY | RTLD_NOLOAD)) enter_symbols(trampoline);
  return count;
}

/// Julia's releases differ in how the arguments name the function, so it is known by the result.
void* look_up(Symbol& runtime, const void* caller, void* first, void* second, void* third) {
  using LookUp = void*(void*, void*, void*);
  void* const function = reinterpret_cast<LookUp*>(runtime.target_for(caller).function)(first, second, third);
  Dl_info found{};
  if (dladdr(function, &found) == 0 || found.dli_sname == nullptr ||
      std::strcmp(found.dli_sname, "lbt_forward") != 0)
    return function;
  lbt_forward = reinterpret_cast<Forward*>(function);
  return reinterpret_cast<void*>(&forward_and_enter);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void* ijl_load_and_lookup(void* library, void* name, void* handle) {
  static constinit Symbol runtime("ijl_load_and_lookup", Width::wide);
  return look_up(runtime, __builtin_return_address(0), library, name, handle);
}

extern "C" [[gnu::visibility("default")]] void* ijl_lazy_load_and_lookup(void* library, void* name) {
  static constinit Symbol runtime("ijl_lazy_load_and_lookup", Width::wide);
  return look_up(runtime, __builtin_return_address(0), library, name, nullptr);
}

}  // namespace tandem::api::dropin
