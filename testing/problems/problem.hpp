// A call with its input, and the judge of its results. Nothing here asserts, so threads and forked children
// can use it.
#pragma once

#include <optional>
#include <string>

#include "problems/description.hpp"
#include "support/array.hpp"

namespace tandem::testing {

struct Placement {
  Memory a = Memory::host;
  Memory column = a;  ///< the pivots, tau, the eigenvalues and the like, U, VL and hemv's x
  Memory b = a;       ///< also X, Z, V^H, VR, e, taup and hemv's y
};

/// How a call is run. An empty block is the tuned one.
struct Setup {
  std::optional<Index> block = std::nullopt;
  Panel panel = Panel::automatic;
  Placement placement = {};
  Stages stages = Stages::automatic;

  [[nodiscard]] Options options() const { return {.panel = panel, .block = block, .stages = stages}; }
};

std::ostream& operator<<(std::ostream& out, const Setup& setup);

template <Scalar T>
struct Outcome : Arrays<T> {
  Index info = 0;
};

/// Where a call may have written, outside the padding. The regions refer to `call`.
Regions writable(const Call& call, bool complex, const Ending& ending);

/// For the suite, whatever is not the call's input holds a sentinel: the padding, the other triangle, a unit
/// diagonal, all of A but the reflectors that it takes, the room for results, and the arrays that its job
/// does not refer to.
template <Scalar T>
class Problem {
 public:
  /// With a matrix of the form that the routine needs, whatever the recipe's.
  explicit Problem(const Call& call, const Recipe& recipe = {}, Purpose purpose = Purpose::suite);

  /// `matrix` is A, and `overlap` the B of a pencil, each with both triangles. A routine that takes factors
  /// gets theirs.
  Problem(const Call& call, const Matrix<T>& matrix);
  Problem(const Call& call, const Matrix<T>& matrix, const Matrix<T>& overlap);

  [[nodiscard]] const Call& call() const { return call_; }
  [[nodiscard]] const Arguments& arguments() const { return arguments_; }

  /// What the routine is given. A test may plant something in it.
  [[nodiscard]] Arrays<T>& input() { return input_; }
  [[nodiscard]] const Arrays<T>& input() const { return input_; }

  [[nodiscard]] Outcome<T> run(const Setup& setup = {}) const;

  /// Of what LAPACK defines for that info. `reference` is empty, or is from an earlier check of this problem.
  [[nodiscard]] Errors errors(const Data<T>& result, Index info, Rules rules, std::any& reference) const;

  /// What was written that must not be, or "".
  [[nodiscard]] std::string stray_write(const Outcome<T>& outcome, Rules rules = Rules::lapack) const;

  /// What is wrong with an outcome, or "": its info, a stray write, or its errors.
  [[nodiscard]] std::string defect(const Outcome<T>& outcome, Index expected_info = 0,
                                   Rules rules = Rules::lapack) const;

  /// defect(run(setup))
  [[nodiscard]] std::string defect_under(const Setup& setup, Index expected_info = 0,
                                         Rules rules = Rules::lapack) const;

 private:
  void pose(Matrix<T> matrix, Matrix<T> overlap);
  void surround_with_sentinels();

  Call call_;
  Recipe recipe_;
  Purpose purpose_ = Purpose::suite;
  Arguments arguments_;
  Arrays<T> input_;
  std::optional<Matrix<T>> matrix_;   ///< unless `input_` has it
  std::optional<Matrix<T>> overlap_;  ///< likewise
};

/// Copies of the problem's input, or of arrays in its stead.
template <Scalar T>
ArraySet<T, Array> placed(const Problem<T>& problem, const ArraySet<T, Matrix>& arrays, const Placement& in);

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
  ArraySet<T, Array> arrays_;
  Numbers<T> numbers_;
  Index info_ = 0;
};

}  // namespace tandem::testing
