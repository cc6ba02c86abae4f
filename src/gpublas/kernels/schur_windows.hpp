// Where the QR iteration works: windows on the diagonal of H, and the strips that a similarity in a window
// also changes.
#pragma once

#include "gpublas/math/arithmetic.hpp"
#include "tandem/view.hpp"

namespace tandem::gpu {

inline constexpr Index largest_window = 320;

/// The subdiagonals that a double-shift bulge reaches.
inline constexpr Index bulge_depth = 3;

/// Adjacent squares on the diagonal, the first at `origin`, of which only the parts within `span` count. A
/// packed matrix holds them side by side, each from its first row on.
struct Windows {
  Range span;
  Index origin = 0;
  Index order = 0;

  static Windows single(Range span) { return {span, span.begin, span.size()}; }

  [[nodiscard]] Index count() const { return (span.end - origin + order - 1) / order; }

  TANDEM_SHARED Range operator[](Index k) const {
    const Index begin = origin + k * order;
    return {begin < span.begin ? span.begin : begin, begin + order < span.end ? begin + order : span.end};
  }

  /// The columns of a packed matrix that hold window k.
  [[nodiscard]] TANDEM_SHARED Range packed(Index k) const {
    const Range window = (*this)[k];
    return {window.begin - span.begin, window.end - span.begin};
  }
};

/// Those of the `indices` that come before the window, and those that come after it.
TANDEM_SHARED Range before(Range window, Range indices) {
  const Index end = window.begin < indices.end ? window.begin : indices.end;
  return {indices.begin < end ? indices.begin : end, end};
}

TANDEM_SHARED Range after(Range window, Range indices) {
  const Index begin = window.end > indices.begin ? window.end : indices.begin;
  return {begin, indices.end > begin ? indices.end : begin};
}

/// Of H, the `cols` after a window are multiplied by its U^H, and the `rows` before it by its U, as is all of
/// Z. Any of the three may be empty.
template <class T>
struct Strips {
  DeviceView<T> h;
  Range cols{};
  Range rows{};
  DeviceView<T> z{};
};

}  // namespace tandem::gpu
