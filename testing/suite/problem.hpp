// A call with its data, and the judge of its results. Nothing here asserts, so threads and forked children
// can use it.
#pragma once

#include <string>

#include "call.hpp"
#include "support/array.hpp"
#include "support/generate.hpp"
#include "support/matrix.hpp"

namespace tandem::suite {

using testing::Kind;
using testing::Matrix;

/// A call's arrays, on the host. Those that the routine does not take are empty.
template <Scalar T>
struct Arrays {
  Matrix<T> a;
  Matrix<Index> ipiv;
  Matrix<T> tau;
  Matrix<T> b;
  Real<T> anorm = 0;
  Real<T> rcond = -1;

  [[nodiscard]] Operands<T> operands() {
    return {a.view(), ipiv.data(), tau.data(), b.view(), anorm, &rcond};
  }

  /// Bit for bit, padding included.
  bool operator==(const Arrays& other) const;
};

template <Scalar T>
struct Outcome : Arrays<T> {
  Index info = 0;
};

/// Whatever is not the call's input holds a signalling NaN: the padding, the other triangle, a unit diagonal,
/// all of A but the reflectors that it takes, and the room for results in tau and B. Reading one spoils the
/// result, and any arithmetic on one changes its bits.
template <Scalar T>
class Problem {
 public:
  /// `matrix` is A, with both triangles. The host LAPACK factors it for a routine that takes factors.
  /// B is random.
  Problem(const Call& call, const Matrix<T>& matrix);

  /// With a matrix of the form that the routine needs, whatever the recipe's.
  explicit Problem(const Call& call, const testing::Recipe& recipe = {});

  [[nodiscard]] const Call& call() const { return call_; }

  /// What the routine is given. A test may plant something in it.
  [[nodiscard]] Arrays<T>& input() { return input_; }
  [[nodiscard]] const Arrays<T>& input() const { return input_; }

  [[nodiscard]] Outcome<T> run(const Setup& setup = {}) const;

  /// What is wrong with an outcome, or "": its info, a stray write, or the backward error of a result that
  /// LAPACK defines for that info.
  [[nodiscard]] std::string defect(const Outcome<T>& outcome, Index expected_info = 0) const;

  /// What was written that must not be, or "".
  [[nodiscard]] std::string stray_write(const Outcome<T>& outcome) const;

  /// defect(run(setup))
  [[nodiscard]] std::string defect_under(const Setup& setup, Index expected_info = 0) const;

 private:
  // Errors in the units of support/residual.hpp.
  [[nodiscard]] double error_in_a(const Arrays<T>& result) const;
  [[nodiscard]] double error_in_b(const Arrays<T>& result) const;
  [[nodiscard]] double error_in_rcond(const Arrays<T>& result) const;

  Call call_;
  Matrix<T> matrix_;
  Arrays<T> input_;
};

/// The steps of Problem::run, for a test that must act between them. The constructor places the arrays.
template <Scalar T>
class Trial {
 public:
  Trial(const Problem<T>& problem, const Setup& setup);

  Index invoke();
  [[nodiscard]] Outcome<T> outcome() const;

 private:
  Call call_;
  Setup setup_;
  testing::Array<T> a_;
  testing::Array<Index> ipiv_;
  testing::Array<T> tau_;
  testing::Array<T> b_;
  Real<T> anorm_;
  Real<T> rcond_;
  Index info_ = 0;
};

}  // namespace tandem::suite
