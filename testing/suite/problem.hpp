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

/// A call's data, on the host.
template <Scalar T>
struct Arrays : ArraySet<T, Matrix>, Numbers<T> {
  [[nodiscard]] Operands<T> operands() { return operands_of<T>(*this, *this); }

  /// Bit for bit, padding included.
  bool operator==(const Arrays& other) const;
};

template <Scalar T>
struct Outcome : Arrays<T> {
  Index info = 0;
};

/// Whose promises an outcome is held to. LAPACK's eigensolvers use A's triangle, and the places in w and Z
/// that no eigenpair takes, as scratch space. A device leaves them alone, and after a failure writes only B.
enum class Rules : std::uint8_t { lapack, device };

/// Whether it holds for entry (i, j) of an array, whatever its elements.
template <class>
using Region = std::function<bool(Index, Index)>;

/// Whatever is not the call's input holds a signalling NaN: the padding, the other triangle, a unit diagonal,
/// all of A but the reflectors that it takes, and the room for results. Reading one spoils the result, and
/// any arithmetic on one changes its bits.
template <Scalar T>
class Problem {
 public:
  /// `matrix` is A, with both triangles. The host LAPACK factors it for a routine that takes factors.
  /// B is random.
  Problem(const Call& call, const Matrix<T>& matrix);

  /// `overlap` is the B of a pencil, with both triangles.
  Problem(const Call& call, const Matrix<T>& matrix, const Matrix<T>& overlap);

  /// With a matrix of the form that the routine needs, whatever the recipe's.
  explicit Problem(const Call& call, const testing::Recipe& recipe = {});

  [[nodiscard]] const Call& call() const { return call_; }

  /// What the routine is given. A test may plant something in it.
  [[nodiscard]] Arrays<T>& input() { return input_; }
  [[nodiscard]] const Arrays<T>& input() const { return input_; }

  [[nodiscard]] Outcome<T> run(const Setup& setup = {}) const;

  /// What is wrong with an outcome, or "": its info, a stray write, or the backward error of a result that
  /// LAPACK defines for that info.
  [[nodiscard]] std::string defect(const Outcome<T>& outcome, Index expected_info = 0,
                                   Rules rules = Rules::lapack) const;

  /// What was written that must not be, or "".
  [[nodiscard]] std::string stray_write(const Outcome<T>& outcome, Rules rules = Rules::lapack) const;

  /// defect(run(setup))
  [[nodiscard]] std::string defect_under(const Setup& setup, Index expected_info = 0,
                                         Rules rules = Rules::lapack) const;

  /// Of a mixed-precision solver's X, in the units of checks/residual.hpp.
  [[nodiscard]] double error_in_x(HostView<const T> x) const;

 private:
  // Errors in the same units.
  [[nodiscard]] double error_in_a(const Arrays<T>& result) const;
  [[nodiscard]] double error_in_b(const Arrays<T>& result) const;
  [[nodiscard]] double error_in_rcond(const Arrays<T>& result) const;
  [[nodiscard]] double error_in_y(const Arrays<T>& result) const;
  [[nodiscard]] double error_in_eigenvalues(const Arrays<T>& result) const;
  [[nodiscard]] double error_in_eigenpairs(const Arrays<T>& result, Rules rules) const;

  [[nodiscard]] std::string defect_of_refinement(const Outcome<T>& outcome) const;

  Call call_;
  Matrix<T> matrix_;
  Matrix<T> overlap_;
  Arrays<T> input_;
};

/// The mixed-precision solvers on J + 1e-10 I, which single precision takes for J, so that they end in FP64.
std::vector<Problem<double>> problems_that_fall_back(Index n, Index nrhs);

/// Each careful method, on a matrix whose variables ascend through twelve orders of magnitude.
std::vector<Problem<double>> graded_problems(Index n);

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
  ArraySet<T, testing::Array> arrays_;
  Numbers<T> numbers_;
  Index info_ = 0;
};

}  // namespace tandem::suite
