// Arithmetic that reads the same for real and complex numbers.
#pragma once

#include <complex>
#include <type_traits>

#include "tandem/view.hpp"

/// Expands X once for each scalar type, for explicit instantiation.
#define TANDEM_TESTING_EACH_SCALAR(X) X(float) X(double) X(std::complex<float>) X(std::complex<double>)

namespace tandem::testing {

/// T in double precision.
template <Scalar T>
using Wide = std::conditional_t<is_complex<T>, std::complex<double>, double>;

template <Scalar T>
constexpr T conjugate(T x) {
  if constexpr (is_complex<T>) return std::conj(x);
  return x;
}

/// |x|^2, without the call to hypot that std::norm can make.
template <Scalar T>
constexpr double squared(T x) {
  const double real = std::real(x);
  const double imag = std::imag(x);
  return is_complex<T> ? real * real + imag * imag : real * real;
}

/// LAPACK's |re| + |im|.
template <Scalar T>
double abs1(T x) {
  return std::abs(double{std::real(x)}) + std::abs(double{std::imag(x)});
}

/// The one of four values that belongs to T.
template <Scalar T>
constexpr auto pick(auto s, auto d, auto c, auto z) {
  if constexpr (std::same_as<T, float>) {
    return s;
  } else if constexpr (std::same_as<T, double>) {
    return d;
  } else if constexpr (std::same_as<T, std::complex<float>>) {
    return c;
  } else {
    return z;
  }
}

}  // namespace tandem::testing
