// The matrix that a stored array stands for, such as the unit lower triangle of LU factors.
#pragma once

#include <cstdint>
#include <vector>

#include "support/matrix.hpp"
#include "support/scalar.hpp"

namespace tandem::testing {

template <Scalar T>
class Operator {
 public:
  static Operator general(HostView<const T> a, Op op = Op::none) {
    return {a, Shape::general, Uplo::lower, op};
  }
  static Operator hermitian(HostView<const T> a, Uplo uplo) { return {a, Shape::hermitian, uplo, Op::none}; }

  /// A trapezoid if `a` is not square.
  static Operator triangular(HostView<const T> a, Uplo uplo, Op op, Diag diag) {
    return {a, diag == Diag::unit ? Shape::unit_triangular : Shape::triangular, uplo, op};
  }

  [[nodiscard]] Index rows() const { return op_ == Op::none ? a_.rows() : a_.cols(); }
  [[nodiscard]] Index cols() const { return op_ == Op::none ? a_.cols() : a_.rows(); }

  /// y(i) = the sum over j of term(entry(i, j), x(j)), on all cores and in an order that never varies.
  template <class Value, class Term>
  [[nodiscard]] std::vector<Value> apply(const std::vector<Value>& x, Term term) const {
    std::vector<Value> y(rows());
    if (op_ == Op::none) add_columns(x, y, term);
    if (op_ != Op::none || shape_ == Shape::hermitian) add_rows(x, y, term);
    // Last, so that a dominant diagonal does not coarsen the rounding of every other term.
    for (Index i = 0; i < std::min(rows(), cols()); ++i) y[i] += term(diagonal(i), x[i]);
    return y;
  }

  /// The transpose, up to conjugation.
  [[nodiscard]] Operator flipped() const {
    if (shape_ == Shape::hermitian) return *this;
    return {a_, shape_, uplo_, op_ == Op::none ? Op::transpose : Op::none};
  }

  [[nodiscard]] Matrix<Wide<T>> dense() const {
    Matrix<Wide<T>> result(rows(), cols());
    fill_with(result.view(), [this](Index i, Index j) -> Wide<T> {
      if (i == j) return diagonal(i);
      if (op_ == Op::none && stored(i, j)) return a_(i, j);
      if ((op_ != Op::none || shape_ == Shape::hermitian) && stored(j, i)) return reflected(a_(j, i));
      return 0;
    });
    return result;
  }

 private:
  enum class Shape : std::uint8_t { general, hermitian, triangular, unit_triangular };

  Operator(HostView<const T> a, Shape shape, Uplo uplo, Op op) : a_(a), shape_(shape), uplo_(uplo), op_(op) {}

  [[nodiscard]] bool stored(Index i, Index j) const {
    return shape_ == Shape::general || (uplo_ == Uplo::lower ? i > j : i < j);
  }

  /// An entry as it appears across the diagonal.
  [[nodiscard]] Wide<T> reflected(T entry) const { return op_ == Op::transpose ? entry : conjugate(entry); }

  [[nodiscard]] Wide<T> diagonal(Index i) const {
    if (shape_ == Shape::unit_triangular) return 1;
    if (shape_ == Shape::hermitian) return std::real(a_(i, i));
    return op_ == Op::none ? Wide<T>(a_(i, i)) : reflected(a_(i, i));
  }

  /// Visits those of `rows` that column j stores, apart from its diagonal.
  void for_stored(Range rows, Index j, auto visit) const {
    if (stored(j - 1, j)) {
      for (Index i = rows.begin; i < std::min(rows.end, j); ++i) visit(i);
    }
    if (stored(j + 1, j)) {
      for (Index i = std::max(rows.begin, j + 1); i < rows.end; ++i) visit(i);
    }
  }

  void add_columns(const auto& x, auto& y, auto term) const {
    parallel_for(a_.rows(), a_.cols(), [&](Range rows) {
      for (Index j = 0; j < a_.cols(); ++j) {
        for_stored(rows, j, [&, xj = x[j]](Index i) { y[i] += term(Wide<T>(a_(i, j)), xj); });
      }
    });
  }

  void add_rows(const auto& x, auto& y, auto term) const {
    parallel_for(a_.cols(), a_.rows(), [&](Range cols) {
      for (Index j = cols.begin; j < cols.end; ++j) {
        auto sum = y[j];
        for_stored({0, a_.rows()}, j, [&](Index i) { sum += term(reflected(a_(i, j)), x[i]); });
        y[j] = sum;
      }
    });
  }

  HostView<const T> a_;
  Shape shape_;
  Uplo uplo_;
  Op op_;
};

}  // namespace tandem::testing
