// The schedule of a multishift sweep. Its bulges form chains, each tightly packed in a window of its own. The
// windows adjoin, and all move down by the same number of steps in each round.
#pragma once

#include "core/scalar.hpp"
#include "device/tuning/tuning.hpp"
#include "gpublas/schur/windows.hpp"

namespace tandem::hybrid {

/// Chains and bulges are numbered from the first to enter. Before and after their time in the block, they are
/// thought of as moving on outside it.
class SweepPlan {
 public:
  SweepPlan(Range block, Index bulges, const gpu::SchurTuning& tuning)
      : block_(block),
        bulges_(bulges),
        chains_(core::ceil_div(bulges, tuning.chain_bulges)),
        length_(core::ceil_div(bulges, chains_)),
        steps_(tuning.chase_steps),
        order_(window_order(length_, steps_)) {}

  /// A window holds the column before its last bulge, and the row that its first one fills.
  static Index window_order(Index bulges, Index steps) { return spacing * bulges + steps + 1; }

  [[nodiscard]] Index rounds() const {
    return core::ceil_div(block_.end - 2 - corner(0, chains_ - 1), steps_);
  }

  /// Those of the chains that move in that round. There may be none, if the block is shorter than a chain's
  /// distance from the next.
  [[nodiscard]] Range chains(Index round) const {
    Range moving{0, std::min(chains_, core::ceil_div((round + 1) * steps_, order_))};
    while (!moving.empty() && corner(round, moving.begin) >= block_.end - 2) ++moving.begin;
    return moving;
  }

  /// The last of those chains has the first window.
  [[nodiscard]] gpu::Windows windows(Index round) const {
    const Range moving = chains(round);
    const Index origin = corner(round, moving.end - 1);
    return {{std::max(origin, block_.begin), std::min(origin + moving.size() * order_, block_.end)},
            origin,
            order_};
  }

  [[nodiscard]] Range bulges(Index chain) const {
    return {chain * length_, std::min((chain + 1) * length_, bulges_)};
  }

  /// As cpu::chase_bulge counts them, but in the whole matrix.
  [[nodiscard]] Range steps(Index round, Index bulge) const {
    const Index first = corner(round, bulge / length_) + 1 + spacing * (length_ - 1 - bulge % length_);
    return {std::max(first, block_.begin), std::min(first + steps_, block_.end - 1)};
  }

 private:
  static constexpr Index spacing = gpu::bulge_depth;

  [[nodiscard]] Index corner(Index round, Index chain) const {
    return block_.begin - 1 - spacing * (length_ - 1) + round * steps_ - chain * order_;
  }

  Range block_;
  Index bulges_;
  Index chains_;
  Index length_;  ///< the bulges of every chain but the last
  Index steps_;
  Index order_;
};

}  // namespace tandem::hybrid
