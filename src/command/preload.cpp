#include "command/preload.hpp"

#include <dlfcn.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "tandem/tandem.h"

namespace tandem::command {
namespace {

std::filesystem::path library_directory() {
  // The version is a constant inside the library, whereas a function's address may be a stub in this program.
  Dl_info library{};
  if (dladdr(tandem_version(), &library) == 0) throw std::runtime_error("cannot tell where libtandem.so is");
  return std::filesystem::canonical(library.dli_fname).parent_path();
}

/// At the front, so that the drop-in also comes before a LAPACK that is preloaded.
void prepend(const char* variable, const std::string& item) {
  const char* const old = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
  set_variable(variable, old != nullptr && *old != '\0' ? item + ':' + old : item);
}

}  // namespace

void set_variable(const char* name, const std::string& value) {
  if (setenv(name, value.c_str(), 1) != 0) {  // NOLINT(concurrency-mt-unsafe)
    throw std::system_error(errno, std::generic_category(), name);
  }
}

void preload_dropin() {
  const std::filesystem::path directory = library_directory();
  const std::string dropin = directory / TANDEM_LAPACK_SONAME;
  if (!std::filesystem::exists(dropin)) throw std::runtime_error(dropin + " is missing");
  if (dropin.find(':') != std::string::npos)
    throw std::runtime_error("cannot preload a path with a colon: " + dropin);

  // A space ends a name in LD_PRELOAD, but not in LD_LIBRARY_PATH.
  const bool has_space = dropin.find(' ') != std::string::npos;
  if (has_space) prepend("LD_LIBRARY_PATH", directory);
  prepend("LD_PRELOAD", has_space ? TANDEM_LAPACK_SONAME : dropin);
}

}  // namespace tandem::command
