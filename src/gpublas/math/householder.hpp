// The scalar mathematics of reflectors, which the kernels and the simulated device share.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "gpublas/math/arithmetic.hpp"

namespace tandem::gpu::math {

template <class R>
struct Format {
  static constexpr bool single = sizeof(R) == sizeof(float);
  using Bits = std::conditional_t<single, std::uint32_t, std::uint64_t>;
  static constexpr unsigned fraction_bits = single ? FLT_MANT_DIG - 1 : DBL_MANT_DIG - 1;
  static constexpr int bias = single ? FLT_MAX_EXP - 1 : DBL_MAX_EXP - 1;
  static constexpr auto epsilon = static_cast<R>(single ? FLT_EPSILON : DBL_EPSILON);
  static constexpr auto smallest = static_cast<R>(single ? FLT_MIN : DBL_MIN);
};

/// The exponent of 0, and of all numbers that are not normal.
template <class R>
inline constexpr int least_exponent = 1 - Format<R>::bias;

/// The binary exponent of x's larger part, clamped so that 2^e and 2^-e are both normal.
template <class T>
TANDEM_SHARED int exponent(T x) {
  if constexpr (is_real<T>) {
    typename Format<T>::Bits bits = 0;
    memcpy(&bits, &x, sizeof x);
    const int e = static_cast<int>(bits << 1U >> (Format<T>::fraction_bits + 1)) - Format<T>::bias;
    constexpr int least = least_exponent<T>;
    if (e < least) return least;
    return e > -least ? -least : e;
  } else {
    const int re = exponent(x.real());
    const int im = exponent(x.imag());
    return re > im ? re : im;
  }
}

/// 2^e, or 0 where that is below the normal numbers.
template <class R>
TANDEM_SHARED R power_of_two(int e) {
  using Bits = typename Format<R>::Bits;
  const Bits bits =
      e < least_exponent<R> ? 0 : static_cast<Bits>(e + Format<R>::bias) << Format<R>::fraction_bits;
  R result = 0;
  memcpy(&result, &bits, sizeof result);
  return result;
}

template <class T>
TANDEM_SHARED RealOf<T> squared_modulus(T x) {
  return real(x * conj(x));
}

/// A fixed number for each position, without a pattern.
TANDEM_SHARED std::int32_t scatter(std::uint32_t row, std::uint32_t col) {
  const std::uint32_t mixed = (row + col * 0x632be5abU) * 0x9e3779b1U;
  return static_cast<std::int32_t>((mixed ^ mixed >> 15U) * 0x85ebca6bU);
}

/// Whether a sum of a few hundred numbers of this size might overflow.
template <class T>
TANDEM_SHARED bool near_overflow(T x) {
  return !(magnitude(x) < 1 / Format<RealOf<T>>::smallest / 1024);
}

/// An s for which y / 2^s is no longer than 2, if y has that many elements with exponents of 1 at most.
inline int headroom(std::uint64_t elements) { return static_cast<int>(std::bit_width(elements) + 1) / 2 + 2; }

/// LAPACK's H = I - tau v v^H with v(0) = 1, for which H^H [alpha; x] = [beta; 0] with a real beta.
///
/// x is given as y = x / 2^e, where e is its largest exponent, so that no square leaves the range. But y is
/// longer than v, so a product y^H c that is `near_overflow` must be taken again with `headroom`.
template <class T>
class Reflection {
  using R = RealOf<T>;

 public:
  Reflection() = default;

  /// `squares` is y^H y.
  TANDEM_SHARED Reflection(T alpha, R squares, int e) : exponent_(e) {
    const int common = exponent(alpha) > e ? exponent(alpha) : e;
    down_ = power_of_two<R>(-common);
    if (squares == 0 && alpha == conj(alpha)) {
      beta_ = real(alpha);
      tau_ = inverse_ = from_dot_ = T{};
      dither_ = 0;
      return;
    }
    const T a = alpha * down_;
    const R from_y = power_of_two<R>(e - common);
    const R norm = std::copysign(std::sqrt(squared_modulus(a) + squares * from_y * from_y), real(a));
    beta_ = -norm * power_of_two<R>(common);
    tau_ = a == T{} ? T{1} : (a + T{norm}) * (1 / norm);
    inverse_ = reciprocal(a + T{norm});
    from_dot_ = conj(inverse_) * from_y;
    const bool exact = magnitude(inverse_) == power_of_two<R>(exponent(inverse_));
    dither_ = exact ? 0 : Format<R>::epsilon * R{0x1p-31};
  }

  [[nodiscard]] TANDEM_SHARED R beta() const { return beta_; }
  [[nodiscard]] TANDEM_SHARED T tau() const { return tau_; }

  /// The element of v for one of x. Unless the division is exact, its last bit is dithered by its position.
  ///
  /// Otherwise equal rows, as in a matrix of ones, would leave equal rounding errors behind, and those would
  /// become reflectors with equal elements. All long sums over such reflectors round one way, and a block of
  /// them multiplies that error: tenfold for a few thousand rows.
  [[nodiscard]] TANDEM_SHARED T element(T x, std::uint32_t row, std::uint32_t col) const {
    const T v = (x * down_) * inverse_;
    if (magnitude(v) > R{0.5}) return v;  // Few can be so large, and an exchange of two rows should be exact.
    return v + v * (dither_ * static_cast<R>(scatter(row, col)));
  }

  /// The w for which H^H [top; c] = [top; c] - w v, given dot = x^H c / 2^e for an e within the headroom of
  /// that of y.
  [[nodiscard]] TANDEM_SHARED T weight(T top, T dot, int e) const {
    return conj(tau_) * (top + from_dot_ * power_of_two<R>(e - exponent_) * dot);
  }

 private:
  T tau_;
  T inverse_;
  T from_dot_;
  R beta_;
  R down_;
  R dither_;
  int exponent_;
};

/// When Cholesky-QR can be trusted. G = R^H R is a Gram matrix, and C is R with its columns scaled to
/// length 1.
template <class R>
struct CholeskyQrBounds {
  /// Whether a diagonal element of G is clear of underflow and overflow.
  TANDEM_SHARED static bool in_range(R g) {
    constexpr R least = Format<R>::smallest / Format<R>::epsilon / Format<R>::epsilon;
    return g >= least && g <= 1 / least;
  }

  /// Whether A R^-1 is orthonormal to working precision, given -log det(C^H C). The eigenvalues of C^H C sum
  /// to `cols`, so that number bounds the least of them: by 1/3 for 2 columns and by 1/56 for 128.
  TANDEM_SHARED static bool orthonormal(R log_defect, int cols) {
    return log_defect <= R{0.5} + static_cast<R>(cols) / 50;
  }

  /// Whether A R^-1 is near enough to orthonormal to stand in for A, given the sum of the squares of C^-1.
  TANDEM_SHARED static bool preconditions(R inverse_squares) {
    return inverse_squares <= 1 / (256 * Format<R>::epsilon);
  }

  /// Whether a column with that diagonal element and that length may have only zeros below the diagonal.
  /// LAPACK then takes H = I, which the reconstruction would miss.
  template <class T>
  TANDEM_SHARED static bool reduced_already(T diagonal, R length) {
    return squared_modulus(diagonal) > (1 - 1024 * Format<R>::epsilon) * length * length;
  }
};

}  // namespace tandem::gpu::math
