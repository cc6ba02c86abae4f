// The steps of a blocked factorization. They depend on shapes and tuning alone, never on timing.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "device/transfer/staged.hpp"

namespace tandem::hybrid {

/// The columns that one step of a right-looking factorization works on.
struct Step {
  Range now;   ///< are factored
  Range next;  ///< are updated first, since the next step factors them
  Range late;  ///< have just arrived, and have yet to get the updates of all columns before `now`
  Range near;  ///< this and `far` are the rest of the update
  Range far;

  [[nodiscard]] Range before() const { return {0, now.begin}; }
};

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

  /// Calls `take(step)` for each step. Its columns are then final, and leave `a`.
  template <class Take>
  void by_columns(gpu::Staging& a, Take take) const {
    for_each_step([&](const Step& step) {
      take(step);
      a.deliver_strip(step.now);
    });
    a.deliver_strip({steps_, cols_});
  }

  /// Likewise where a step finishes rows, as soon as all columns have arrived.
  template <class Take>
  void by_rows(gpu::Staging& a, Index rows, Take take) const {
    Index delivered = 0;
    for_each_step([&](const Step& step) {
      take(step);
      if (step.late.end < cols_) return;
      const Index final_rows = step.next.empty() ? rows : step.now.end;
      a.deliver({std::exchange(delivered, final_rows), final_rows}, {0, cols_});
    });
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
  /// How many columns have been updated with `block` when its step ends. That includes the two blocks that
  /// the next step's panel queue works on. The others join later, and catch up in one wide update.
  [[nodiscard]] Index reach(Range block) const {
    const Range second_next = after(after(block));
    if (!arriving_ || second_next.end == steps_) return cols_;
    return std::min(cols_, std::max(second_next.end, tuning_.intake_ratio * block.end));
  }

  template <class Take>
  void for_each_step(Take take) const {
    Index joined = reach({});
    for (Range now = first(); !now.empty(); now = after(now)) {
      const Range late{joined, reach(now)};
      const auto [near, far] = parts({after(now).end, late.end});
      take(Step{now, after(now), late, near, far});
      joined = late.end;
    }
  }

  gpu::FactorizationTuning tuning_;
  Index steps_;
  Index cols_;
  bool arriving_;
  Index rest_;
};

}  // namespace tandem::hybrid
