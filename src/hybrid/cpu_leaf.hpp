// The bound on pinned memory for factorizations whose CPU leaves are whole columns.
#pragma once

#include <algorithm>

#include "device/tuning/tuning.hpp"

namespace tandem::hybrid {

template <Scalar T>
inline constexpr Index most_pinned_elements = (Index{128} << 20) / static_cast<Index>(sizeof(T));

/// Whether leaves of that height go to the CPU. A single column beyond the bound stays on the device.
template <Scalar T>
bool leaves_go_to_cpu(const gpu::Tuning& tuning, Index rows) {
  return tuning.panel == core::Panel::cpu && rows <= most_pinned_elements<T>;
}

template <Scalar T>
Index cpu_leaf_width(const gpu::FactorizationTuning& tuning, Index rows, Index cols) {
  return std::min({tuning.cpu_leaf, rows, cols, most_pinned_elements<T> / rows});
}

}  // namespace tandem::hybrid
