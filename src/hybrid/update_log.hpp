// Which events the columns of the trailing matrix are waiting for.
#pragma once

#include <utility>
#include <vector>

#include "device/queue.hpp"

namespace tandem::hybrid {

/// The updates of one step of a factorization, by the columns that they write.
class UpdateLog {
 public:
  /// Notes that what `queue` has been given so far updates `cols`.
  void add(Range cols, gpu::Queue& queue) {
    if (!cols.empty()) updates_.emplace_back(cols, queue.record());
  }

  /// Makes `queue` wait for the updates of `cols`.
  void await(gpu::Queue& queue, Range cols, core::Site site = {}) const {
    for (const auto& [updated, event] : updates_) {
      if (std::max(updated.begin, cols.begin) < std::min(updated.end, cols.end)) queue.wait(event, site);
    }
  }

 private:
  std::vector<std::pair<Range, gpu::Event>> updates_;
};

}  // namespace tandem::hybrid
