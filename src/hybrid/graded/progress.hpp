// The host's decisions in the refinement of vectors: which columns take another step, and when to stop.
#pragma once

#include <span>
#include <vector>

#include "gpublas/graded/refinement_steps.hpp"

namespace tandem::hybrid {

/// For one level, which starts when the columns from some place on have been found in norm. They descend in
/// size.
class RefinementProgress {
 public:
  /// `sizes` are the absolute values of those columns, which are the last of `n`.
  RefinementProgress(Index n, std::span<const double> sizes, double epsilon);

  /// For the next step. It has no columns once the level is complete.
  [[nodiscard]] gpu::CorrectionPlan plan() const;

  /// Takes the reports of all n columns after that step.
  void absorb(std::span<const gpu::ColumnReport> reports);

  /// The last columns, which are only a basis of their subspace.
  [[nodiscard]] Range unresolved() const { return {resolved_, n_}; }

 private:
  [[nodiscard]] Index first_improving(std::span<const gpu::ColumnReport> reports);

  Index n_;
  double epsilon_;
  Index first_;     ///< of the columns that take the next step
  Index certain_;   ///< those before it are so large that the solve in norm has resolved them
  Index resolved_;  ///< and those before this have not been seen to be coupled to another
  bool rotating_ = true;
  int steps_ = 0;
  double angle_ = HUGE_VAL;                ///< the greatest of the last step that did not rotate
  std::vector<gpu::ColumnReport> before_;  ///< each column's last residuals, and its least error so far
};

}  // namespace tandem::hybrid
