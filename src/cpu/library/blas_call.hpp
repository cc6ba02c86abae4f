// What the files that call the host BLAS share.
#pragma once

#include <cstddef>
#include <string>
#include <tuple>
#include <type_traits>

#include "cpu/library/host_library.hpp"

namespace tandem::cpu {

/// Fortran takes every argument by address.
template <class Arg>
const void* address_of(const Arg& arg) {
  if constexpr (std::is_pointer_v<Arg>) {
    return arg;
  } else {
    return &arg;
  }
}

/// Calls the BLAS by its Fortran name. LAPACK needs those, so they can be reached from LAPACKE, whereas CBLAS
/// may be a library of its own. Each option is a letter, whose length follows the other arguments.
template <Scalar T, class Name, class... Options, class... Args>
void blas(Name /*name*/, std::tuple<Options...> options, Args... args) {
  const auto symbol = [] { return std::string(Name{}()) + '_'; };
  const auto with_letters = [&](Options... letters) {
    call<void, T>("", symbol, address_of(letters)..., address_of(args)..., std::size_t{sizeof letters}...);
  };
  std::apply(with_letters, options);
}

}  // namespace tandem::cpu
