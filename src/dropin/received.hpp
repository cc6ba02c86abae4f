// A call as it reaches one of the drop-in's symbols. Each argument is an address, and the width of the
// integers is a value, so that all the spellings of a routine share their code.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "api/arguments.hpp"
#include "dropin/symbol.hpp"

namespace tandem::api::dropin {

/// A register or a slot of the stack, in which C passes an integer of any width, a letter or an enum. Only
/// the bytes of that type have a meaning, and they come first.
using Word = std::int64_t;
static_assert(std::endian::native == std::endian::little && sizeof(Word) == sizeof(void*));

/// The address of one of LAPACK's integers, or of several.
struct IntegerAddress {
  [[gnu::always_inline]] Index operator*() const {
    return wide ? *static_cast<const std::int64_t*>(address) : *static_cast<const std::int32_t*>(address);
  }

  template <class Wide>
  [[gnu::always_inline]] operator Integers<Wide>() const {  // NOLINT(google-explicit-constructor)
    if (wide) return static_cast<std::int64_t*>(address);
    return static_cast<std::int32_t*>(address);
  }

  void* address;
  bool wide;
};

/// In the order of the Fortran routine.
struct Arguments {
  /// No routine has more.
  static constexpr std::size_t most = 32;

  template <class Element>
  [[nodiscard, gnu::always_inline]] Element* at(std::size_t place) const {
    return static_cast<Element*>(addresses[place]);
  }

  [[nodiscard, gnu::always_inline]] IntegerAddress integer(std::size_t place) const {
    return {addresses[place], wide};
  }

  void* const* addresses;
  bool wide;  ///< whether the integers have 64 bits
};

/// Calls a function of the program's library, and returns its result if it has one.
using Invoker = Word (*)(void* function, void* const* addresses);

/// Fortran passes the length of each string after the other arguments, and C callers often leave them out. So
/// our symbols do not declare them, and pass on 1.
template <std::size_t... place, std::size_t... string>
[[gnu::always_inline]] inline void spread(void* function, void* const* addresses,
                                          std::index_sequence<place...> /*arguments*/,
                                          std::index_sequence<string...> /*strings*/) {
  using Function = void (*)(std::remove_cvref_t<decltype(addresses[place])>..., decltype(string)...);
  reinterpret_cast<Function>(function)(addresses[place]..., (static_cast<void>(string), 1)...);
}

/// The Invoker of a Fortran routine. A small call has it inline, which saves a few nanoseconds.
template <std::size_t count, std::size_t strings>
[[gnu::always_inline]] inline Word invoke(void* function, void* const* addresses) {
  spread(function, addresses, std::make_index_sequence<count>(), std::make_index_sequence<strings>());
  return 0;
}

template <class Parameter>
Parameter passed_as(void* address) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return address;
  } else {
    return *static_cast<Parameter*>(address);
  }
}

/// The Invoker of a C function, which takes its numbers by value.
template <class Result, class... Parameters>
Word invoke_c(void* function, void* const* addresses) {
  const auto call = [&]<std::size_t... place>(std::index_sequence<place...>) {
    return reinterpret_cast<Result (*)(Parameters...)>(function)(passed_as<Parameters>(addresses[place])...);
  };
  if constexpr (std::is_void_v<Result>) {
    call(std::index_sequence_for<Parameters...>());
    return 0;
  } else {
    return call(std::index_sequence_for<Parameters...>());
  }
}

enum class Interface : std::uint8_t { lapack, lapacke, lapacke_work, blas, cblas };

/// The first argument in LAPACKE and CBLAS.
enum class Layout : std::int32_t { row_major = 101, column_major = 102 };

inline Layout layout_of(Word word) { return static_cast<Layout>(static_cast<std::int32_t>(word)); }

inline bool is_layout(Word word) {
  return layout_of(word) == Layout::row_major || layout_of(word) == Layout::column_major;
}

struct Received {
  [[nodiscard]] bool is_blas() const { return interface == Interface::blas || interface == Interface::cblas; }
  [[nodiscard]] bool is_lapacke() const {
    return interface == Interface::lapacke || interface == Interface::lapacke_work;
  }

  /// Whether the program's function may be a wrapper of the Fortran routine.
  [[nodiscard]] bool is_c() const { return is_lapacke() || interface == Interface::cblas; }

  /// Calls the program's function, which sets `info`.
  void pass_on(void* const* addresses) const {
    const Word result = invoke(target.function, addresses);
    if (is_lapacke()) Integers<Index>(info).set(0, result);
  }
  void pass_on() const { pass_on(given.data()); }

  Interface interface;
  const void* caller;
  Target target;
  Invoker invoke;
  std::span<void* const> given;  ///< the arguments as the program's function takes them
  Arguments arguments;
  IntegerAddress info;  ///< for BLAS, a zero of our own
};

/// What the spellings of a routine share.
using Server = void (*)(const Received& received);

}  // namespace tandem::api::dropin
