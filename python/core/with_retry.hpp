// How a routine runs: without the GIL, and a second time if other libraries' caches may have been in its way.
#pragma once

#include <nanobind/nanobind.h>

#include "api/support/for_python.hpp"
#include "gil.hpp"
#include "tandem/result.hpp"

namespace tandem::python {

/// While it lives, the library may use the CPU again.
class Yielding {
 public:
  Yielding() = default;
  Yielding(const Yielding&) = delete;
  Yielding& operator=(const Yielding&) = delete;
  ~Yielding() { tandem_private_insist_on_card(insisted); }

  const bool insisted = tandem_private_insist_on_card(false);
};

/// Such a failure leaves a call's arrays as they came. A card that is too full for cuBLAS to start counts as
/// unavailable.
inline bool may_lack_room(const Error& error) {
  return error.code() == TANDEM_ERROR_MEMORY || error.code() == TANDEM_ERROR_UNAVAILABLE;
}

/// tandem._neighbors has a thread insist on the card for host arrays, while such caches exist.
template <class Result, class... Arguments>
auto with_retry(Result (*routine)(Arguments...)) {
  return [routine](Arguments... arguments) -> Result {
    const auto attempt = [&] {
      const Unlocked unlocked;
      return routine(arguments...);
    };
    try {
      return attempt();
    } catch (const Error& error) {
      if (!may_lack_room(error) || !Yielding().insisted) throw;
    }
    const Yielding yielding;
    nanobind::module_::import_("tandem._neighbors").attr("release_caches")();
    return attempt();
  };
}

}  // namespace tandem::python
