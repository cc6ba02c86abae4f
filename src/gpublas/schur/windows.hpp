// The device's part of the QR iteration: windows on the diagonal of H, and the strips that a similarity in a
// window also changes.
#pragma once

#include "gpublas/kernel.hpp"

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

/// Whether the windows lie in H, and fit a packed matrix.
template <class Matrix, class Packed>
bool windows_fit(Windows windows, Matrix h, Packed packed) {
  return h.rows() == h.cols() && windows.span.begin >= 0 && !windows.span.empty() &&
         windows.span.end <= h.rows() && windows.order <= largest_window && !windows[0].empty() &&
         has_shape(packed, windows.order, windows.span.size());
}

template <Scalar T>
struct FetchWindows {
  Windows windows;
  DeviceView<const T> h;
  HostView<T> packed;

  void launch(const Launch& on) const;
  void reference() const;
};

/// Copies the windows of H to `packed`, down to the last subdiagonal that a bulge reaches.
template <Scalar T>
void fetch_windows(Queue& queue, Windows windows, In<T> h, HostView<T> packed, Site site = {}) {
  require(windows_fit(windows, h, packed), "fetch_windows: the windows do not fit", site);
  run(queue, {"fetch windows", site, {reads(h(windows.span, windows.span)), writes(packed)}},
      FetchWindows<T>{windows, h, packed});
}

template <Scalar T>
struct ReturnWindows {
  Windows windows;
  HostView<const T> packed;
  HostView<const T> u;
  DeviceView<T> h;
  DeviceView<T> transposes;

  void launch(const Launch& on) const;
  void reference() const;
};

/// Copies the same elements back, and the transpose of each window's U to the same place in `transposes`.
template <Scalar T>
void return_windows(Queue& queue, Windows windows, Given<HostView<const T>> packed,
                    Given<HostView<const T>> u, DeviceView<T> h, DeviceView<T> transposes, Site site = {}) {
  require(
      windows_fit(windows, h, packed) && windows_fit(windows, h, u) && windows_fit(windows, h, transposes),
      "return_windows: the windows do not fit", site);
  run(queue,
      {"return windows",
       site,
       {reads(packed), reads(u), writes(h(windows.span, windows.span)), writes(transposes)}},
      ReturnWindows<T>{windows, packed, u, h, transposes});
}

template <Scalar T>
struct TransformStrips {
  Windows windows;
  DeviceView<const T> transposes;
  Strips<T> strips;

  void launch(const Launch& on) const;
  void reference() const;
};

/// Multiplies each window's strips by its U, in place. No two strips overlap.
template <Scalar T>
void transform_strips(Queue& queue, Windows windows, In<T> transposes, const Strips<T>& strips,
                      Site site = {}) {
  const Range span = windows.span;
  require(
      windows_fit(windows, strips.h, transposes) && (strips.z.empty() || strips.z.cols() == strips.h.cols()),
      "transform_strips: the windows do not fit", site);
  const DeviceView<T> beside = strips.h(span, after(windows[0], strips.cols));
  const DeviceView<T> above = strips.h(before(windows[windows.count() - 1], strips.rows), span);
  const DeviceView<T> z = strips.z.empty() ? strips.z : strips.z.col_block(span);
  require(beside.empty() || above.empty() || strips.cols.begin >= span.end || strips.rows.end <= span.begin,
          "transform_strips: the strips cross", site);
  if (beside.empty() && above.empty() && z.empty()) return;
  run(queue, {"transform strips", site, {reads(transposes), writes(beside), writes(above), writes(z)}},
      TransformStrips<T>{windows, transposes, strips});
}

}  // namespace tandem::gpu
