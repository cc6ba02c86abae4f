// The algorithms know only 64-bit pivots.
#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

#include "api/arguments.hpp"

namespace tandem::api {

/// The caller's own array, or a copy of a 32-bit one that is written back when this object ends.
template <class Wide>
class WidePivots {
 public:
  WidePivots(Pivots<Wide> pivots, Index length) : pivots_(pivots), length_(length) {
    // Outputs are copied in as well, so that a call that fails leaves them as they came.
    if (pivots.narrow != nullptr) copy_.assign(pivots.narrow, pivots.narrow + length);
  }

  WidePivots(const WidePivots&) = delete;
  WidePivots& operator=(const WidePivots&) = delete;

  ~WidePivots() {
    if constexpr (!std::is_const_v<Wide>) std::copy(copy_.begin(), copy_.end(), pivots_.narrow);
  }

  [[nodiscard]] HostView<Wide> view() {
    return {pivots_.narrow != nullptr ? copy_.data() : pivots_.wide, length_, 1};
  }

 private:
  Pivots<Wide> pivots_;
  Index length_;
  std::vector<Index> copy_;
};

}  // namespace tandem::api
