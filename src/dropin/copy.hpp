// The body of the drop-in's symbols for BLAS's copy. NumPy transposes a matrix on its way to LAPACK and back,
// with a call for each column, and that takes one thread many times as long as the GPU needs for the rest.
#pragma once

#include "dropin/received.hpp"
#include "dropin/shared_copy.hpp"
#include "dropin/symbol.hpp"

namespace tandem::api::dropin {

using BlasCopy = void (*)(void* n, void* x, void* incx, void* y, void* incy);

/// For a call that may be a column of a transposition, or that has no `blas` to go to.
void settle_copy(const Copy& copy, BlasCopy blas, void* n, void* incx, void* incy);

template <class T>
[[gnu::always_inline]] inline void serve_copy(const Target target, void* n, void* x, void* incx, void* y,
                                              void* incy) {
  constexpr Index least_stride = 256;
  const auto value = [&](void* address) { return *IntegerAddress{address, target.wide}; };
  const auto blas = reinterpret_cast<BlasCopy>(target.function);
  if (blas != nullptr && (target.obstacle != nullptr || value(n) < least_shared_length ||
                          (value(incx) < least_stride && value(incy) < least_stride))) [[likely]]
    return blas(n, x, incx, y, incy);

  const Copy copy{value(n), static_cast<std::byte*>(x), value(incx), static_cast<std::byte*>(y), value(incy),
                  sizeof(T)};
  settle_copy(copy, blas, n, incx, incy);
}

}  // namespace tandem::api::dropin
