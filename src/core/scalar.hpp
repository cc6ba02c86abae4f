// What the library needs to know about its four scalar types.
#pragma once

#include <complex>

#include "tandem/view.hpp"

/// Expands X once for each scalar type, for explicit instantiation.
#define TANDEM_FOR_EACH_SCALAR(X) X(float) X(double) X(std::complex<float>) X(std::complex<double>)

namespace tandem::core {

/// LAPACK's letter for T.
template <Scalar T>
inline constexpr char prefix =
    sizeof(Real<T>) == sizeof(float) ? (is_complex<T> ? 'c' : 's') : (is_complex<T> ? 'z' : 'd');

/// The single-precision type of T's kind.
template <Scalar T>
using Single = std::conditional_t<is_complex<T>, std::complex<float>, float>;

/// A parameter that converts to T and takes no part in deducing it.
template <class T>
using Given = std::type_identity_t<T>;

/// Unlike std::conj, it keeps a real number real.
template <Scalar T>
T conjugate(T x) {
  if constexpr (is_complex<T>) return std::conj(x);
  return x;
}

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
constexpr Index round_up(Index a, Index multiple) { return ceil_div(a, multiple) * multiple; }

}  // namespace tandem::core
