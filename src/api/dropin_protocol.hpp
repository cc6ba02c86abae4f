// How libtandem_lapack.so hands a call to libtandem.so. Both come from one release, so none of this is
// stable.
#pragma once

#include "tandem/view.hpp"

namespace tandem::api::dropin {

/// The call in hand, as the program's own LAPACK would run it. False if the program has none.
struct ProgramLapack {
  Index (*run)(const void* closure) = nullptr;
  /// Comes before a device touches the arrays. Returns why the call must stay on the CPU after all, or null.
  const char* (*prepare)(const void* closure) = nullptr;
  /// Whether the call comes from within a BLAS or a LAPACK. It takes a few microseconds to tell.
  bool (*is_step)(const void* closure) = nullptr;
  const void* closure = nullptr;

  explicit operator bool() const { return run != nullptr; }

  /// Returns `info`.
  Index operator()() const { return run(closure); }
};

/// Takes a routine's struct from api/calls.hpp, and returns `info`.
using Runner = Index (*)(const void* arguments, ProgramLapack lapack);

}  // namespace tandem::api::dropin

/// A runner for each of `entries`, or null if the library is not of this `version`.
extern "C" [[gnu::visibility("default")]] const tandem::api::dropin::Runner* tandem_private_runners(
    const char* version);
