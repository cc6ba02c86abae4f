// Room after the arrays of our own that the host's BLAS gets.
#pragma once

#include "tandem/view.hpp"

namespace tandem::cpu {

/// The elements that must be mapped after a matrix, where `stride` is that of the vectors which the BLAS may
/// take from it. OpenBLAS's complex gemv and dot load one element more than a vector has, though they do not
/// use its value.
template <Scalar T>
constexpr Index padding_after(Index stride) {
  return is_complex<T> ? stride : 0;
}

}  // namespace tandem::cpu
