// The deflation of one merge, which leaves a secular equation whose poles and weights are well apart.
#pragma once

#include "gpublas/merge/tables.hpp"

namespace tandem::hybrid {

/// An eigenvalue or singular value of a block, and what later merges need of its (right) vector.
struct Pair {
  double value;
  Index column;  ///< counted through all blocks
  gpu::Ends ends;
};

/// Takes the pairs of both halves by ascending value, and writes one merge's tables. The merge has its own
/// scale and tolerance, so a block that is decoupled from larger ones keeps its accuracy. Values come and go
/// unscaled, while each `y` is on the scale of the secular equation.
class Deflation {
 public:
  /// The pairs that need no root go to `deflated`. `norm` bounds all values that will be poles.
  Deflation(gpu::Merge merge, const gpu::MergeTables& tables, Pair* deflated, double norm);

  /// What 1 stands for in the secular equation, and the inverse of that.
  [[nodiscard]] double unit() const { return unit_; }
  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] double tolerance() const { return tolerance_; }

  /// For a negligible y. The (right) vector is only multiplied by `sign`.
  void keep(const Pair& pair, double sign = 1);

  /// Makes a pole, or joins the latest one.
  void add(const Pair& pair, double y);

  /// For singular values that are negligible, which come first. They make one pole that stays at 0.
  void add_at_zero(const Pair& pair, double y);

  void finish();

 private:
  /// The rows that rotations have gathered into the latest pole.
  struct Chain {
    gpu::math::Pole pole;
    gpu::Ends ends;
    Index first;
  };

  [[nodiscard]] bool joins(gpu::math::Pole next) const;
  void start_chain(double pole, double y, gpu::Ends ends);
  void extend_chain(double value, double y, gpu::Ends ends, double sign);
  void record(Index row, double y);
  void set_aside(double value, gpu::Ends ends, gpu::Deflated vector);

  gpu::Merge merge_;
  const gpu::MergeTables& tables_;
  Pair* deflated_;
  double unit_;
  double scale_;
  double tolerance_;
  Chain chain_{};
  Index rank_ = 0;
  Index poles_ = 0;
  Index poles_at_zero_ = 0;
  Index set_aside_ = 0;
};

}  // namespace tandem::hybrid
