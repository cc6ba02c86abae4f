// Newton's correction to all eigenvectors or singular vectors at once, as the kernels and the simulated
// device share it. math/group.hpp says what a `Group` is.
//
// For a Hermitian pencil, let S = X^H A X and G = X^H B X. To first order, X + X E makes S diagonal and G the
// identity if, for i < j,
//
//   E(i, j) = (S(i, j) - w(j) G(i, j)) / (w(j) - w(i))        E(j, i) = -conj(G(i, j) + E(i, j))
//
// where w holds the Rayleigh quotients (Ogita and Aishima). The SVD has such an E for each side, from
// U^H A V and V^H A^H U. A pair whose E(i, j) would be no small angle is only made orthogonal.
#pragma once

#include "gpublas/math/householder.hpp"
#include "tandem/view.hpp"

namespace tandem::gpu {

/// What a step has found for column j, over its pairs with the columns i before it.
struct ColumnReport {
  double value;           ///< the Rayleigh quotient, before the correction
  double value_error;     ///< the most by which one pair's rotation changes it
  double right_residual;  ///< the most that one removes from A x, or from A v
  double left_residual;   ///< and from A^H u
  double angle;           ///< the largest element of its corrections
  Index first_moved;      ///< the first i whose correction leaves an error of second order, or else n
  Index first_coupled;    ///< the first i of `judged` that is still coupled to j, j if its sign is wrong, or
                          ///< else n
};

/// Which pairs i < j a step treats, and how.
struct CorrectionPlan {
  Index n;
  Range cols;        ///< the j
  Index rotated;     ///< a pair is rotated only if i is below this
  Range judged;      ///< see `first_coupled`
  double tolerance;  ///< an S(i, j) up to this share of w(i) does not couple a pair
};

/// The second needs the first to be complete for all columns up to its own.
enum class CorrectionStep : std::uint8_t { quotient, correct };

namespace math {

/// One side's vectors. `e` is n x n, and comes with S in the plan's columns. `gram` has only those.
template <class Matrix>
struct CorrectedSide {
  Matrix e;
  Matrix gram;
};

template <class T, class Matrix>
struct Corrector {
  using R = RealOf<T>;

  CorrectionPlan plan;
  CorrectedSide<Matrix> right;
  CorrectedSide<Matrix> left;  ///< the same as `right`, unless there are two sides
  bool two_sides;
  ColumnReport* reports;

  template <CorrectionStep Step, class Group>
  TANDEM_SHARED void take(Group group, Index j) const {
    if (Step == CorrectionStep::correct) return correct(group, j);
    if (group.rank() != 0) return;
    reports[j].value = real(right.e(j, j)) /
                       std::sqrt(static_cast<double>(real(gram(right, j, j))) * real(gram(left, j, j)));
  }

 private:
  static constexpr R epsilon = Format<R>::epsilon;
  static constexpr R widest_rotation = R{0x1p-10};
  /// The square of this is well below epsilon.
  static constexpr R settled_angle = Format<R>::single ? R{0x1p-14} : R{0x1p-29};

  struct Pair {
    T right;
    T left;

    [[nodiscard]] TANDEM_SHARED R size() const { return std::fmax(magnitude(right), magnitude(left)); }
    /// False for NaN.
    [[nodiscard]] TANDEM_SHARED bool within(R bound) const {
      return magnitude(right) <= bound && magnitude(left) <= bound;
    }
  };

  [[nodiscard]] TANDEM_SHARED T gram(const CorrectedSide<Matrix>& side, Index i, Index j) const {
    return side.gram(i, j - plan.cols.begin);
  }

  /// Reciprocals of the values could overflow.
  TANDEM_SHARED static T divided(T x, R by) {
    if constexpr (is_real<T>) {
      return x / by;
    } else {
      return {x.real() / by, x.imag() / by};
    }
  }

  /// E(i, j) of both sides. This form keeps the digits of either, however much smaller than the other it is.
  [[nodiscard]] TANDEM_SHARED Pair rotation(Pair coupling, R earlier, R own) const {
    const R ratio = two_sides ? own / earlier : 0;
    const R gap = (own - earlier) * (1 + ratio);
    return {divided(coupling.right + coupling.left * ratio, gap),
            divided(coupling.left + coupling.right * ratio, gap)};
  }

  /// Whether a small turn of u makes u^H A v positive.
  [[nodiscard]] TANDEM_SHARED static bool is_nearly_positive(T diagonal) {
    return real(diagonal) > 0 && magnitude(diagonal + -conj(diagonal)) <= widest_rotation * real(diagonal);
  }

  /// E(j, j) of both sides. The left one makes that turn too.
  [[nodiscard]] TANDEM_SHARED Pair normalization(Index j) const {
    const T diagonal = right.e(j, j);
    const bool turns = two_sides && j < plan.rotated && is_nearly_positive(diagonal);
    const T turn = turns ? divided(diagonal + -conj(diagonal), 2 * real(diagonal)) : T{};
    return {from_real<T>((1 - real(gram(right, j, j))) / 2),
            from_real<T>((1 - real(gram(left, j, j))) / 2) + turn};
  }

  [[nodiscard]] TANDEM_SHARED bool is_judged(Index i) const {
    return plan.judged.begin <= i && i < plan.judged.end;
  }

  TANDEM_SHARED void store(Index i, Index j, Pair e) const {
    right.e(i, j) = e.right;
    if (two_sides) left.e(i, j) = e.left;
  }

  template <class Group>
  TANDEM_SHARED void correct(Group group, Index j) const {
    const auto own = static_cast<R>(reports[j].value);
    ColumnReport found{0, 0, 0, 0, 0, plan.n, plan.n};
    const auto note_angle = [&found](Index i, R angle) {
      found.angle = std::fmax(found.angle, static_cast<double>(angle));
      if (angle > settled_angle && i < found.first_moved) found.first_moved = i;
    };

    for (Index i = group.rank(); i < j; i += Group::size) {
      const auto earlier = static_cast<R>(reports[i].value);
      const Pair g{gram(right, i, j), gram(left, i, j)};
      const Pair coupling{right.e(i, j) + g.left * -own, left.e(i, j) + g.right * -own};
      const bool rounding = coupling.within(2 * epsilon * std::fmin(std::fabs(earlier), std::fabs(own)));

      Pair e = i < plan.rotated && !rounding ? rotation(coupling, earlier, own) : Pair{};
      if (!e.within(widest_rotation)) {
        e = {};
        if (is_judged(i) && i < found.first_coupled && coupling.size() > plan.tolerance * std::fabs(earlier))
          found.first_coupled = i;
      }
      const Pair mirrored{-conj(g.right + e.right), -conj(g.left + e.left)};
      store(i, j, e);
      store(j, i, mirrored);

      const double gap = std::fabs(static_cast<double>(earlier) - own);
      found.value_error = std::fmax(found.value_error, gap * magnitude(e.right) * magnitude(e.left));
      found.right_residual = std::fmax(found.right_residual, gap * magnitude(e.right));
      found.left_residual = std::fmax(found.left_residual, gap * magnitude(e.left));
      note_angle(i, std::fmax(e.size(), mirrored.size()));
    }
    if (group.rank() == 0) {
      if (two_sides && is_judged(j) && j < found.first_coupled && !is_nearly_positive(right.e(j, j)))
        found.first_coupled = j;
      const Pair e = normalization(j);
      store(j, j, e);
      note_angle(j, e.size());
    }
    file(group, found, reports[j]);
  }

  /// Leaves `value` alone, which other groups are reading.
  template <class Group>
  TANDEM_SHARED static void file(Group group, const ColumnReport& found, ColumnReport& report) {
    const auto greatest = [group](double x, double& to) {
      x = group.max(x);
      if (group.rank() == 0) to = x;
    };
    const auto least = [group](Index i, Index& to) {
      i = -static_cast<Index>(group.max(static_cast<double>(-i)));
      if (group.rank() == 0) to = i;
    };
    greatest(found.value_error, report.value_error);
    greatest(found.right_residual, report.right_residual);
    greatest(found.left_residual, report.left_residual);
    greatest(found.angle, report.angle);
    least(found.first_moved, report.first_moved);
    least(found.first_coupled, report.first_coupled);
  }
};

}  // namespace math
}  // namespace tandem::gpu
