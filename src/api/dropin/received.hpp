// A call as it reaches one of the drop-in's symbols. Each argument is an address, and the width of the
// integers is a value, so that all the spellings of a routine share their code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "api/arguments.hpp"
#include "api/dropin/symbol.hpp"

namespace tandem::api::dropin {

/// The address of one of LAPACK's integers, or of several.
struct IntegerAddress {
  Index operator*() const {
    return wide ? *static_cast<const std::int64_t*>(address) : *static_cast<const std::int32_t*>(address);
  }

  template <class Wide>
  operator Integers<Wide>() const {  // NOLINT(google-explicit-constructor)
    if (wide) return static_cast<std::int64_t*>(address);
    return static_cast<std::int32_t*>(address);
  }

  void* address;
  bool wide;
};

/// Calls a function of LAPACK with these arguments.
using Invoker = void (*)(void* function, void* const* addresses);

/// Fortran passes the length of each string after the other arguments, and C callers often leave them out. So
/// our symbols do not declare them, and pass on 1.
template <std::size_t... place, std::size_t... string>
[[gnu::always_inline]] inline void spread(void* function, void* const* addresses,
                                          std::index_sequence<place...> /*arguments*/,
                                          std::index_sequence<string...> /*strings*/) {
  using Function = void (*)(std::remove_cvref_t<decltype(addresses[place])>..., decltype(string)...);
  reinterpret_cast<Function>(function)(addresses[place]..., (static_cast<void>(string), 1)...);
}

/// An Invoker. A small call has it inline, which saves a few nanoseconds.
template <std::size_t count, std::size_t strings>
[[gnu::always_inline]] inline void invoke(void* function, void* const* addresses) {
  spread(function, addresses, std::make_index_sequence<count>(), std::make_index_sequence<strings>());
}

struct Received {
  /// No routine has more arguments.
  static constexpr std::size_t most = 32;

  template <class Element>
  [[nodiscard]] Element* at(std::size_t place) const {
    return static_cast<Element*>(addresses[place]);
  }

  [[nodiscard]] IntegerAddress integer(std::size_t place) const { return {addresses[place], wide}; }
  [[nodiscard]] IntegerAddress info() const { return integer(addresses.size() - 1); }

  Target target;
  std::span<void* const> addresses;
  bool wide;  ///< whether the integers have 64 bits
  Invoker invoke;
};

}  // namespace tandem::api::dropin
