#include "api/call.hpp"

#include <fmt/core.h>

#include "api/calls.hpp"

namespace tandem::api {

std::string Description::title() const {
  std::string text = entries.at(entry).name;
  for (const Named& scalar : scalars) {
    const bool printable = scalar.value > ' ' && scalar.value <= '~';
    text += scalar.is_option && printable
                ? fmt::format(" {}={}", scalar.name, static_cast<char>(scalar.value))
                : fmt::format(" {}={}", scalar.name, scalar.value);
  }
  return text;
}

}  // namespace tandem::api
