// Misuse and faults throw; numerical failure is a value.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "tandem/view.hpp"

namespace tandem::core {

/// LAPACK's `info` after valid arguments: 0, or the column (from 1) at which the mathematics failed.
struct [[nodiscard]] Info {
  Index value = 0;

  [[nodiscard]] constexpr bool ok() const { return value == 0; }
};

/// The values are the TANDEM_ERROR constants of the C interface.
enum class Failure : std::int16_t {
  setting = -1000,
  unavailable = -1001,
  memory = -1002,
  device = -1003,
  unsupported = -1004,
  internal = -1005,
};

class Error : public std::runtime_error {
 public:
  Error(Failure failure, const std::string& message) : std::runtime_error(message), failure_(failure) {}

  [[nodiscard]] Failure failure() const { return failure_; }

 private:
  Failure failure_;
};

/// A line of source. As a default argument, `Site site = {}` is the caller's.
struct Site {
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr Site(const char* file = __builtin_FILE(), int line = __builtin_LINE()) : file(file), line(line) {}

  [[nodiscard]] std::string text() const { return std::string(file) + ':' + std::to_string(line); }

  const char* file;
  int line;
};

/// An invariant of our own code, checked in every build.
inline void require(bool holds, const char* what, Site site = {}) {
  if (!holds) throw Error(Failure::internal, site.text() + ": " + what);
}

}  // namespace tandem::core
