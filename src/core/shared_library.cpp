#include "core/shared_library.hpp"

#include <dlfcn.h>

#include "core/error.hpp"

namespace tandem::core {

SharedLibrary::SharedLibrary(std::initializer_list<std::string> files, int extra_dlopen_flags) {
  std::string reason;
  for (const std::string& file : files) {
    handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | extra_dlopen_flags);
    if (handle_ != nullptr) return;
    if (reason.empty()) reason = dlerror();  // NOLINT(concurrency-mt-unsafe): per thread in glibc
  }
  throw Error(Failure::unavailable, reason);
}

void* SharedLibrary::find(const std::string& name) const { return dlsym(handle_, name.c_str()); }

void* SharedLibrary::get(const std::string& name) const {
  void* const address = find(name);
  if (address == nullptr) throw Error(Failure::unavailable, "the function " + name + " was not found");
  return address;
}

}  // namespace tandem::core
