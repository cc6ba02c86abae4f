// The steps of a blocked factorization. They depend on shapes and tuning alone, never on timing.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "device/tuning.hpp"

namespace tandem::hybrid {

class Schedule {
 public:
  /// For `steps` pivots of a matrix with `cols` columns, which is still `arriving` or on the device already.
  /// Once no more than `rest` of them remain, they make one block.
  Schedule(const gpu::FactorizationTuning& tuning, Index steps, Index cols, bool arriving, Index rest = 0)
      : tuning_(tuning), steps_(steps), cols_(cols), arriving_(arriving), rest_(rest) {}

  [[nodiscard]] Range first() const { return after({}); }

  /// Empty after the last block.
  [[nodiscard]] Range after(Range block) const {
    const Index remaining = steps_ - block.end;
    return block.following(remaining <= rest_ ? remaining : tuning_.blocks.at(remaining), steps_);
  }

  /// How many columns have been updated with `block` when its step ends. That includes the two blocks that
  /// the next step's panel queue works on. The others join later, and catch up in one wide update.
  [[nodiscard]] Index reach(Range block) const {
    const Range second_next = after(after(block));
    if (!arriving_ || second_next.end == steps_) return cols_;
    return std::min(cols_, std::max(second_next.end, tuning_.intake_ratio * block.end));
  }

  /// The near and the far part of an update, which overlap each other; a narrow one is all near. The border
  /// stays in place for many steps, in which each part depends only on the same part of the step before.
  [[nodiscard]] std::array<Range, 2> parts(Range cols) const {
    const auto most = static_cast<std::uint64_t>(cols.size() < tuning_.split ? 0 : 2 * cols.size() / 3);
    const auto far = static_cast<Index>(std::bit_floor(most));
    const Index line = std::clamp<Index>(far / 4, 1, gpu::aligned_rows);
    const Index border = (cols.end - far) / line * line;
    return {{{cols.begin, border}, {border, cols.end}}};
  }

 private:
  gpu::FactorizationTuning tuning_;
  Index steps_;
  Index cols_;
  bool arriving_;
  Index rest_;
};

}  // namespace tandem::hybrid
