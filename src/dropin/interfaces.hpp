// From the arguments of a symbol of each interface to the Fortran routine's.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "dropin/received.hpp"

namespace tandem::api::dropin {

/// `given` ends with `info`.
void receive_lapack(Server serve, Symbol& symbol, const void* caller, Invoker invoke,
                    std::span<void* const> given);

/// `given` begins with the layout. `absent` has a bit for each argument of the Fortran routine that it lacks.
Word receive_lapacke(Server serve, Symbol& symbol, const void* caller, Invoker invoke,
                     std::span<void* const> given, Interface interface, std::uint32_t absent);

/// `addresses` are those of the Fortran call that has the same effect.
void receive_without_info(Server serve, Interface interface, Symbol& symbol, const void* caller,
                          Invoker invoke, std::span<void* const> given, void* const* addresses);

/// For one of CBLAS's enums, whose values from `first` on stand for `letters`. No routine accepts the letter
/// for any other value, or in an unknown layout.
inline char letter_of(Word layout, Word option, std::uint32_t first, std::string_view letters) {
  const std::uint32_t place = static_cast<std::uint32_t>(option) - first;
  return is_layout(layout) && place < letters.size() ? letters[place] : '?';
}

}  // namespace tandem::api::dropin
