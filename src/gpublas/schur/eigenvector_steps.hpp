// The work on one eigenvector of a Schur form, as the kernels and the simulated device share it.
// schur.hpp says what it computes, and math/group.hpp what a `Group` is.
//
// All arithmetic is in a complex type C. For a real eigenvalue of a real matrix the imaginary parts stay
// zero.
#pragma once

#include <utility>

#include "gpublas/schur/balancing_steps.hpp"

namespace tandem::gpu::math {

template <class Matrix>
using ElementOf = std::remove_cvref_t<decltype(std::declval<Matrix>()(0, 0))>;

/// Whether row i of an n x n Schur form is the second of a pair.
template <class Matrix>
TANDEM_SHARED bool ends_pair(Matrix t, Index n, Index i) {
  if constexpr (is_real<ElementOf<Matrix>>) {
    return 0 < i && i < n && t(i, i - 1) != 0;
  } else {
    return false;
  }
}

/// A column of a matrix, or the two columns of a pair, as a vector of C.
template <class C, class Matrix>
struct ComplexColumn {
  Matrix x;
  Index col;
  bool pair = false;

  using T = ElementOf<Matrix>;
  using R = RealOf<T>;

  TANDEM_SHARED C operator[](Index i) const {
    if constexpr (is_real<T>) {
      return {x(i, col), pair ? x(i, col + 1) : R{0}};
    } else {
      return {x(i, col).real(), x(i, col).imag()};
    }
  }

  TANDEM_SHARED void set(Index i, C value) const {
    if constexpr (is_real<T>) {
      x(i, col) = static_cast<R>(value.real());
      if (pair) x(i, col + 1) = static_cast<R>(value.imag());
    } else {
      x(i, col) = T{static_cast<R>(value.real()), static_cast<R>(value.imag())};
    }
  }
};

/// The elements of an eigenvector for one diagonal block. They fit the rest once that is divided by 2^shift.
template <class C>
struct BlockSolution {
  C first;
  C second;
  int shift;
};

/// What keeps a back-substitution from overflow, and from magnifying the errors of the Schur form.
struct SubstitutionBounds {
  int ceiling;           ///< a whole vector is scaled down where an element would exceed 2^(ceiling + 4)
  const double* levels;  ///< null, or for each row: T(i, k) errs by a few eps sqrt(n levels[i] levels[k])
};

/// Solves (D - lambda I) x = b for the diagonal blocks D of a Schur form, where lambda is the eigenvalue at
/// `own`. As in LAPACK, no pivot is less than a rounding error of lambda, nor near underflow. Where b and the
/// pivot are both errors of the form, x is 0.
template <class C, class Matrix>
class ShiftedBlocks {
  using R = RealOf<C>;

 public:
  TANDEM_SHARED ShiftedBlocks(Matrix t, Index n, Index own, SubstitutionBounds bounds)
      : t_(t),
        own_(own),
        pair_(ends_pair(t, n, own + 1)),
        ceiling_(bounds.ceiling),
        levels_(bounds.levels),
        lambda_(at(own, own)) {
    if (pair_) lambda_ = {lambda_.real(), std::sqrt(std::fabs(above())) * std::sqrt(std::fabs(below()))};
    least_pivot_ = std::fmax(Format<R>::epsilon * magnitude(lambda_),
                             Format<R>::smallest / Format<R>::epsilon * static_cast<R>(n));
    if (levels_ != nullptr)
      own_error_ = 8 * Format<R>::epsilon * std::sqrt(static_cast<double>(n) * levels_[own]);
  }

  /// A null vector of lambda's own block. For a pair its first element is real and its second imaginary, so
  /// that the matrix of all vectors is triangular.
  [[nodiscard]] TANDEM_SHARED BlockSolution<C> start() const {
    const R unit = power_of_two<R>(resting_exponent());
    if (!pair_) return {{unit, 0}, {}, 0};
    if (is_rounding(own_, C{unit * std::fmax(std::fabs(above()), std::fabs(below())), 0}, {}))
      return {{unit, 0}, {0, unit}, 0};
    if (std::fabs(above()) >= std::fabs(below()))
      return {{unit, 0}, {0, unit * (lambda_.imag() / above())}, 0};
    return {{-unit * (lambda_.imag() / below()), 0}, {0, unit}, 0};
  }

  [[nodiscard]] TANDEM_SHARED BlockSolution<C> solve(Index i, C b) const {
    const C pivot = raised(shifted(i, i));
    if (is_rounding(i, b, pivot)) return {};
    const int shift = shift_for(exponent(b) - exponent(pivot));
    return {quotient(b, shift, pivot), {}, shift};
  }

  /// For the block of the rows i and i + 1, with complete pivoting.
  [[nodiscard]] TANDEM_SHARED BlockSolution<C> solve(Index i, C first, C second) const {
    int p = 0;
    int q = 0;
    R largest = 0;
    for (int k = 0; k < 4; ++k) {
      const R size = magnitude(shifted(i + k % 2, i + k / 2));
      if (size <= largest) continue;
      largest = size;
      p = k % 2;
      q = k / 2;
    }
    if (is_rounding(i, first, C{largest, 0}) && is_rounding(i + 1, second, C{largest, 0})) return {};
    const bool negligible = largest < least_pivot_;
    if (negligible) p = q = 0;
    const auto permuted = [&](int row, int col) {
      return negligible ? C{} : shifted(i + (row == p ? 0 : 1), i + (col == q ? 0 : 1));
    };

    const C upper = raised(permuted(0, 0));
    const C inverse = reciprocal(upper);
    const C multiplier = permuted(1, 0) * inverse;
    const C lower = raised(permuted(1, 1) + -(multiplier * permuted(0, 1)));
    const C top = p == 0 ? first : second;
    C bottom = (p == 0 ? second : first) + -(multiplier * top);
    if (is_rounding(i, bottom, lower)) bottom = {};

    const int top_growth = exponent(top) - exponent(upper);
    const int bottom_growth = exponent(bottom) - exponent(lower);
    const int shift = shift_for(top_growth > bottom_growth ? top_growth : bottom_growth);
    const C y = quotient(bottom, shift, lower);
    const C x = quotient(top, shift, upper) + -(permuted(0, 1) * inverse * y);
    return {q == 0 ? x : y, q == 0 ? y : x, shift};
  }

 private:
  [[nodiscard]] TANDEM_SHARED C at(Index i, Index j) const { return ComplexColumn<C, Matrix>{t_, j}[i]; }
  [[nodiscard]] TANDEM_SHARED C shifted(Index i, Index j) const {
    return i == j ? at(i, j) + -lambda_ : at(i, j);
  }
  [[nodiscard]] TANDEM_SHARED R above() const { return at(own_, own_ + 1).real(); }
  [[nodiscard]] TANDEM_SHARED R below() const { return at(own_ + 1, own_).real(); }

  [[nodiscard]] TANDEM_SHARED C raised(C pivot) const {
    return magnitude(pivot) < least_pivot_ ? C{least_pivot_, 0} : pivot;
  }

  [[nodiscard]] TANDEM_SHARED bool is_rounding(Index i, C b, C pivot) const {
    if (levels_ == nullptr) return false;
    const double error = own_error_ * std::sqrt(levels_[i]);
    return magnitude(b) <= error * power_of_two<R>(resting_exponent()) && magnitude(pivot) <= 64 * error;
  }

  /// Where a vector starts, and where it returns to when it is scaled.
  [[nodiscard]] TANDEM_SHARED int resting_exponent() const { return ceiling_ < 0 ? ceiling_ : 0; }
  [[nodiscard]] TANDEM_SHARED int shift_for(int growth) const {
    return growth > ceiling_ ? growth - resting_exponent() : 0;
  }

  TANDEM_SHARED static C quotient(C b, int shift, C pivot) {
    return (shift == 0 ? b : times_power_of_two(b, -shift)) * reciprocal(pivot);
  }

  Matrix t_;
  Index own_;
  bool pair_;
  int ceiling_;
  const double* levels_;
  C lambda_;
  R least_pivot_;
  double own_error_ = 0;
};

/// c - t x
template <class C, class T>
TANDEM_SHARED C eliminated(C c, T t, C x) {
  return c + -(x * t);
}

/// For the vector of column k. `b` is the group's own, and has room for the rows.
template <class C, class Group, class Form, class Vectors>
TANDEM_SHARED void back_substitute(Group group, Form t, Index n, Range rows, SubstitutionBounds bounds,
                                   Vectors x, Index k, C* b) {
  if (ends_pair(t, n, k)) return;
  const ComplexColumn<C, Vectors> vector{x, k, ends_pair(t, n, k + 1)};
  const ShiftedBlocks<C, Form> blocks(t, n, k, bounds);
  const Index length = k + (vector.pair ? 2 : 1);
  const Index top = rows.begin;
  const Index count = (length < rows.end ? length : rows.end) - top;

  for (Index i = group.rank(); i < count; i += Group::size) b[i] = vector[top + i];
  group.sync();
  int shift = 0;
  for (Index last = count - 1; last >= 0;) {
    const Index first = last > 0 && ends_pair(t, n, top + last) ? last - 1 : last;
    const BlockSolution<C> found = top + first == k ? blocks.start()
                                   : first == last  ? blocks.solve(top + first, b[first])
                                                    : blocks.solve(top + first, b[first], b[last]);
    group.sync();
    if (found.shift != 0) {
      for (Index i = group.rank(); i < count; i += Group::size) b[i] = times_power_of_two(b[i], -found.shift);
      shift += found.shift;
    }
    for (Index i = group.rank(); i <= last; i += Group::size) {
      if (i >= first) {
        b[i] = i == first ? found.first : found.second;
      } else {
        const C rest = eliminated(b[i], t(top + i, top + first), found.first);
        b[i] = first == last ? rest : eliminated(rest, t(top + i, top + last), found.second);
      }
    }
    group.sync();
    last = first - 1;
  }

  for (Index i = group.rank(); i < count; i += Group::size) vector.set(top + i, b[i]);
  for (Index i = group.rank(); shift != 0 && i < length; i += Group::size) {
    if (i < top || i >= top + count) vector.set(i, times_power_of_two(vector[i], -shift));
  }
}

/// Where the elements of a balanced matrix's vectors belong, and their powers of two. `lines` may be null.
struct Unbalancing {
  const BalancedLine* lines;
  Side side;

  [[nodiscard]] TANDEM_SHARED Index place(Index i) const { return lines == nullptr ? i : lines[i].origin; }
  [[nodiscard]] TANDEM_SHARED int power(Index i) const {
    if (lines == nullptr) return 0;
    return side == Side::right ? lines[i].exponent : -lines[i].exponent;
  }
};

/// For the vector of column k. C has double precision.
template <class C, class Group, class Form, class Vectors>
TANDEM_SHARED void normalize(Group group, Form t, Index n, Form from, Unbalancing back, Vectors to, Index k) {
  if (ends_pair(t, n, k)) return;
  const bool pair = ends_pair(t, n, k + 1);
  const ComplexColumn<C, Form> source{from, k, pair};
  const ComplexColumn<C, Vectors> target{to, k, pair};

  // The exponents are added before anything is scaled, so nothing on the way can leave the range.
  double highest = 4 * least_exponent<double>;
  for (Index i = group.rank(); i < n; i += Group::size) {
    const C value = source[i];
    if (!(value == C{})) highest = std::fmax(highest, static_cast<double>(exponent(value) + back.power(i)));
  }
  const auto common = static_cast<int>(group.max(highest));
  const auto element = [&](Index i) { return times_power_of_two(source[i], back.power(i) - common); };

  double squares = 0;
  double largest = 0;
  Index place = 0;
  for (Index i = group.rank(); i < n; i += Group::size) {
    const double square = squared_modulus(element(i));
    squares += square;
    if (square > largest) place = i;
    largest = std::fmax(largest, square);
  }
  const double inverse_length = 1 / std::sqrt(group.sum(squares));
  if (is_real<ElementOf<Form>> && !pair) {
    for (Index i = group.rank(); i < n; i += Group::size)
      target.set(back.place(i), element(i) * inverse_length);
    return;
  }

  const double peak = group.max(largest);
  place = -static_cast<Index>(group.max(static_cast<double>(largest == peak ? -place : -n)));
  const C factor = conj(element(place)) * (inverse_length / std::sqrt(peak));
  // Among equal moduli, rounding must not lift another above the real one. So that takes the largest of all.
  largest = 0;
  for (Index i = group.rank(); i < n; i += Group::size) {
    const C value = element(i) * factor;
    largest = std::fmax(largest, squared_modulus(value));
    if (i != place) target.set(back.place(i), value);
  }
  largest = group.max(largest);
  if (group.rank() == 0) target.set(back.place(place), {std::sqrt(largest), 0});
}

}  // namespace tandem::gpu::math
