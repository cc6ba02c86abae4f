// LAPACK's geqr2, for a matrix that is no wider than it is tall.
#pragma once

#include "gpublas/kernel.hpp"

namespace tandem::gpu {

/// The strip kernel has a warp for each column.
template <class T>
inline constexpr int householder_cols = sizeof(T) > sizeof(double) ? 16 : 32;

/// As many as the scratch memory has packets for.
inline constexpr int householder_panel_cols = 256;

/// The registers hold taller panels of the narrower types, but Cholesky-QR is quicker for those.
inline constexpr int householder_panel_rows = 1024;

struct ReflectorLimits {
  Index strip_cols;  ///< the most columns for `householder_strip`
  Index strip_rows;  ///< up to this height it is quicker than Cholesky-QR; it takes any
  Index panel_cols;  ///< the most for `householder_panel`
  Index panel_rows;  ///< likewise
};

template <Scalar T>
ReflectorLimits reflector_limits(const Queue& queue) {
  if (hardware_of(queue) == nullptr)
    return {.strip_cols = 4, .strip_rows = 40, .panel_cols = 8, .panel_rows = 10};
  return {.strip_cols = householder_cols<T>,
          .strip_rows = 65536,
          .panel_cols = householder_panel_cols,
          .panel_rows = householder_panel_rows};
}

template <Scalar T>
struct HouseholderStrip {
  Oriented<T> a;
  DeviceView<T> tau;

  void launch(const Launch& on) const;
  void reference() const;
};

template <Scalar T>
void householder_strip(Queue& queue, Oriented<T> a, DeviceView<T> tau, Site site = {}) {
  require(tau.rows() == a.cols() && a.cols() <= std::min(a.rows(), reflector_limits<T>(queue).strip_cols),
          "householder_strip: the strip does not fit", site);
  if (a.empty()) return;
  run(queue, {"householder strip", site, {writes(a.stored), writes(tau)}}, HouseholderStrip<T>{a, tau});
}

template <Scalar T>
struct HouseholderPanel {
  Oriented<T> a;
  DeviceView<T> tau;

  void launch(const Launch& on) const;
  void reference() const { HouseholderStrip<T>{a, tau}.reference(); }
};

/// For a wider matrix, if it is short.
template <Scalar T>
void householder_panel(Queue& queue, Oriented<T> a, DeviceView<T> tau, Site site = {}) {
  const ReflectorLimits limits = reflector_limits<T>(queue);
  require(tau.rows() == a.cols() && a.cols() <= std::min(a.rows(), limits.panel_cols) &&
              a.rows() <= limits.panel_rows,
          "householder_panel: the panel does not fit", site);
  if (a.empty()) return;
  run(queue, {"householder panel", site, {writes(a.stored), writes(tau)}}, HouseholderPanel<T>{a, tau});
}

}  // namespace tandem::gpu
