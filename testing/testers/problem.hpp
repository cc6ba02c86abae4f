// All that the testers and tandem-bench know about a routine: how to set up a case, run it and check it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string_view>

#include "tandem/result.hpp"
#include "testers/case.hpp"
#include "testers/operand.hpp"

namespace tandem::testing {

class Problem {
 public:
  /// By LAPACK's name for the argument.
  using Operands = std::map<std::string_view, std::unique_ptr<AnyOperand>>;

  explicit Problem(const Case& spec) : spec_(spec) {}
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  virtual ~Problem() = default;

  [[nodiscard]] virtual double flops() const = 0;

  virtual Info run_tandem() = 0;

  /// The operands must not be on the device.
  virtual Index run_host_lapack() = 0;

  /// The backward error of the latest run, as checks/residual.hpp scales it.
  [[nodiscard]] virtual double error() = 0;

  /// The same for a peer's run, where Tandem promises more than a peer has to deliver.
  [[nodiscard]] virtual double peer_error() { return error(); }

  [[nodiscard]] const Case& spec() const { return spec_; }
  [[nodiscard]] const Operands& operands() const { return operands_; }
  [[nodiscard]] Memory memory() const { return memory_.value(); }

  /// How many eigenvalues the latest run found in a subset, or the rank that it found. Negative until it has
  /// said.
  [[nodiscard]] Index& found() { return found_; }

  /// LAPACK's `iter`, if the latest run was that of a mixed-precision solver.
  [[nodiscard]] std::optional<Index>& iter() { return iter_; }

  void place(Memory memory) {
    if (memory_ == memory) return;
    memory_.reset();  // an allocation may fail halfway
    for (const auto& [name, operand] : operands_) operand->place(memory);
    memory_ = memory;
  }

  void restore() {
    found_ = -1;
    iter_.reset();
    for (const auto& [name, operand] : operands_) operand->restore();
  }

 protected:
  template <class T>
  Operand<T>& add(std::string_view name, Intent intent, Matrix<T> original) {
    auto operand = std::make_unique<Operand<T>>(intent, std::move(original));
    Operand<T>& added = *operand;
    operands_[name] = std::move(operand);
    return added;
  }

  [[nodiscard]] Recipe recipe(Form form) const {
    Recipe recipe = spec_.matrix;
    recipe.form = form;
    return recipe;
  }

  template <Scalar T>
  [[nodiscard]] Matrix<T> matrix(Form form) const {
    return generate<T>(spec_.m, spec_.n, recipe(form));
  }

  template <Scalar T>
  [[nodiscard]] Matrix<T> right_hand_sides() const {
    return generate<T>(spec_.n, spec_.nrhs, {.seed = spec_.matrix.seed + 1});
  }

  /// For an output, so that an entry that is never written fails the check.
  template <class T>
  [[nodiscard]] static Matrix<T> poisoned(Index rows, Index cols) {
    Matrix<T> output(rows, cols);
    fill(output.view(), poison<T>());
    return output;
  }

  /// For pivots, tau or eigenvalues.
  template <class T>
  [[nodiscard]] Matrix<T> one_per_step() const {
    return poisoned<T>(spec_.steps(), 1);
  }

 private:
  Case spec_;
  Operands operands_;
  std::optional<Memory> memory_;
  Index found_ = -1;
  std::optional<Index> iter_;
};

}  // namespace tandem::testing
