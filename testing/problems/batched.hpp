// A batch whose members are a single routine's problems, and are judged as those are.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "problems/problem.hpp"

namespace tandem::testing {

/// One argument of a batched call, in both forms.
template <class E>
struct Members {
  E* first = nullptr;
  Index ld = 1;
  Index stride = 0;
  E* const* pointers = nullptr;
};

template <Scalar T>
struct BatchOperands : ArraySet<T, Members> {
  Numbers<T> numbers;
  Index* infos;
  Index count;
  bool by_pointers;
};

// These two are generated from the routine list.

bool has_batched_form(Routine routine);

/// Makes the call through the C interface.
template <Scalar T>
Index invoke_batched(const Call& call, const BatchOperands<T>& x);

struct BatchLayout {
  Placement placement = {};
  Memory infos = placement.a;
  std::optional<Memory> pointers = {};  ///< where the arrays of pointers are, for that form
  bool shares_a = false;                ///< the first member's A and pivots serve all, with a stride of 0
  Index gap = 3;  ///< the elements between members; with 0, vectors lose their padding too
};

std::ostream& operator<<(std::ostream& out, const BatchLayout& layout);

/// `count` problems with the seeds from the recipe's on.
template <Scalar T>
std::vector<Problem<T>> problems_for_batch(const Call& call, Index count, Recipe recipe = {},
                                           Purpose purpose = Purpose::suite);

template <Scalar T>
struct BatchOutcome {
  bool operator==(const BatchOutcome& other) const;

  ArraySet<T, Matrix> stacks;  ///< a column for each member, with the gap as its padding
  Matrix<Index> infos;
};

/// The members go through the problems in turn, so that a long batch needs only a few.
template <Scalar T>
class BatchTrial {
 public:
  /// Places the arrays. The problems are all of one call, and outlive this.
  BatchTrial(const std::vector<Problem<T>>& problems, Index count, const BatchLayout& layout = {});

  [[nodiscard]] const BatchOperands<T>& operands() const { return operands_; }
  [[nodiscard]] const BatchOutcome<T>& input() const { return input_; }

  Index invoke() const { return invoke_batched(problems_.front().call(), operands_); }

  /// Puts the input back.
  void restore();

  [[nodiscard]] BatchOutcome<T> outcome() const;
  [[nodiscard]] Outcome<T> member(const BatchOutcome<T>& outcome, Index k) const;

  /// A gap that was written, or a member whose bits differ from those of its problem's first; or "".
  [[nodiscard]] std::string unevenness(const BatchOutcome<T>& result) const;

  /// That, or the defect of a problem's first member. `expected_infos` has one for each problem, or none if
  /// all are 0.
  [[nodiscard]] std::string defect(const std::vector<Index>& expected_infos = {},
                                   Rules rules = Rules::lapack) const;

 private:
  template <class E>
  using Pointers = std::shared_ptr<void>;

  const std::vector<Problem<T>>& problems_;
  BatchOutcome<T> input_;
  ArraySet<T, Array> arrays_;
  ArraySet<T, Pointers> pointers_;
  Array<Index> infos_;
  BatchOperands<T> operands_;
};

}  // namespace tandem::testing
