// Scalar mathematics of the batched eigensolvers and SVD.
#pragma once

#include "core/conventions.hpp"
#include "gpublas/math/householder.hpp"

namespace tandem::gpu::spectra {

using math::Format;
using math::from_real;
using math::RealOf;

inline constexpr Index not_finite = core::not_finite.value;

template <class T>
TANDEM_SHARED T larger(T a, T b) {
  return a > b ? a : b;
}

template <class T>
TANDEM_SHARED T smaller(T a, T b) {
  return a < b ? a : b;
}

template <class T>
struct alignas(2 * sizeof(T) > 16 ? 16 : 2 * sizeof(T)) Pair {
  T first;
  T second;
};

template <class T>
TANDEM_SHARED void exchange(T& a, T& b) {
  const T held = a;
  a = b;
  b = held;
}

/// c + a b, in an order that fuses.
template <class T>
TANDEM_SHARED T plus_product(T c, T a, T b) {
  if constexpr (math::is_real<T>) {
    return c + a * b;
  } else {
    return {c.real() + a.real() * b.real() - a.imag() * b.imag(),
            c.imag() + a.real() * b.imag() + a.imag() * b.real()};
  }
}

/// Unlike the modulus, it cannot overflow. It is infinite for a NaN.
template <class T>
TANDEM_SHARED RealOf<T> largest_part(T x) {
  if constexpr (math::is_real<T>) {
    return std::isnan(x) ? static_cast<T>(HUGE_VAL) : std::fabs(x);
  } else {
    return larger(largest_part(x.real()), largest_part(x.imag()));
  }
}

template <class R>
TANDEM_SHARED R inverse_root(R x) {
#ifdef __CUDA_ARCH__
  return rsqrt(x);
#else
  return 1 / std::sqrt(x);
#endif
}

/// Multiplication by a power of two that may itself be out of range.
template <class R>
class PowerOfTwo {
 public:
  TANDEM_SHARED explicit PowerOfTwo(int exponent)
      : first_(math::power_of_two<R>(exponent / 2)),
        second_(math::power_of_two<R>(exponent - exponent / 2)) {}

  template <class T>
  [[nodiscard]] TANDEM_SHARED T times(T x) const {
    return x * first_ * second_;
  }

 private:
  R first_;
  R second_;
};

/// The power of two that takes a matrix's largest entry as near to overflow as its norm allows. That leaves
/// the whole range to the small entries, for a method that squares nothing.
template <class R>
TANDEM_SHARED int exponent_to_top(R largest) {
  constexpr int headroom = 16;
  return Format<R>::bias - headroom - math::exponent(largest);
}

/// An entry of the Hermitian matrix of which A has one triangle.
template <class Matrix>
TANDEM_SHARED auto hermitian_entry(Matrix a, bool lower, int i, int j) {
  using T = std::remove_cvref_t<decltype(a(i, j))>;
  if (i == j) return from_real<T>(math::real(a(i, i)));
  return (i > j) == lower ? a(i, j) : math::conj(a(j, i));
}

}  // namespace tandem::gpu::spectra
