// The indices 0, ..., n - 1 in blocks, for a range-based loop.
#pragma once

#include "tandem/view.hpp"

namespace tandem::core {

/// All blocks but the last are full.
class Blocks {
 public:
  struct End {};

  constexpr Blocks(Index n, Index size) : n_(n), size_(size), current_(Range{}.following(size, n)) {}

  [[nodiscard]] constexpr Blocks begin() const { return *this; }
  [[nodiscard]] static constexpr End end() { return {}; }

  constexpr Range operator*() const { return current_; }
  constexpr void operator++() { current_ = current_.following(size_, n_); }
  constexpr bool operator==(End /*end*/) const { return current_.empty(); }

 private:
  Index n_;
  Index size_;
  Range current_;
};

}  // namespace tandem::core
