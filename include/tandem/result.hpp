// How a C++ call ends. Numerical failure is an Info, misuse throws std::invalid_argument, and anything else
// throws tandem::Error.
#pragma once

#include <stdexcept>
#include <string>

#include "tandem/tandem.h"
#include "tandem/view.hpp"

namespace tandem {

/// LAPACK's `info` after valid arguments: 0, or the column (from 1) at which the mathematics failed.
struct [[nodiscard]] Info {
  Index value = 0;

  [[nodiscard]] constexpr bool ok() const { return value == 0; }
};

class Error : public std::runtime_error {
 public:
  Error(Index code, const std::string& message) : std::runtime_error(message), code_(code) {}

  /// One of the TANDEM_ERROR constants.
  [[nodiscard]] Index code() const { return code_; }

 private:
  Index code_;
};

namespace detail {

inline void expect(bool holds, const char* otherwise) {
  if (!holds) throw std::invalid_argument(otherwise);
}

/// Throws if a result of the C interface is negative.
inline Index checked(Index result) {
  if (result <= TANDEM_ERROR_SETTING) throw Error(result, tandem_last_error());
  if (result < 0) throw std::invalid_argument(tandem_last_error());
  return result;
}

}  // namespace detail
}  // namespace tandem
