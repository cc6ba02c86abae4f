// Where this thread's calls of Tandem, and of a preloaded drop-in, go from now on.
#pragma once

#include <dlfcn.h>

#include <string>
#include <string_view>

#include "support/array.hpp"
#include "tandem/tandem.h"

namespace tandem::testing {

inline void use_backend(const std::string& backend) {
  checked(tandem_set_option("backend", backend.c_str()));
}

/// A named back end without a threshold runs every call or fails it: no time can be a fallback's.
inline void force_backend(const std::string& backend) {
  use_backend(backend);
  checked(tandem_set_option("min_size", "0"));
}

/// Leaves LAPACK's symbols to the host LAPACK, until `use_backend` gives them the calls over their
/// thresholds.
inline void pause_drop_in() {
  use_backend("cpu");
  checked(tandem_set_option("min_size", nullptr));
}

inline bool drop_in_is_preloaded() {
  Dl_info where{};
  return dladdr(dlsym(RTLD_DEFAULT, "dgetrf_"), &where) != 0 &&
         std::string_view(where.dli_fname).find("libtandem_lapack") != std::string_view::npos;
}

}  // namespace tandem::testing
