// For tests: a card that is treated as a lesser one. No setting and no exported symbol reaches this.
#pragma once

#include <cstddef>
#include <limits>

namespace tandem::gpu {

/// Each limit holds where the card itself has more.
struct Pretence {
  std::size_t shared_bytes = std::numeric_limits<std::size_t>::max();
  int multiprocessors = std::numeric_limits<int>::max();
  bool clusters = true;
  bool strong_fp64 = true;  ///< all that the simulated device heeds

  friend constexpr bool operator==(const Pretence&, const Pretence&) = default;
};

/// Read when a card is opened.
inline constinit Pretence pretence;

}  // namespace tandem::gpu
