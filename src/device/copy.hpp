// The two operations that need no kernel.
#pragma once

#include "device/queue.hpp"

namespace tandem::gpu {

/// Between device memory and device or pinned memory.
template <class T, Space From, Space To>
void copy(Queue& queue, View<T, From> from, View<std::remove_const_t<T>, To> to, Site site = {}) {
  core::require(from.rows() == to.rows() && from.cols() == to.cols(), "copy: the shapes differ", site);
  if (to.empty()) return;
  queue.submit({"copy", site, {reads(from), writes(to)}},
               [&](Stream& stream) { stream.copy(as_bytes(from), as_bytes(to)); });
}

template <class T>
void clear(Queue& queue, DeviceView<T> a, Site site = {}) {
  if (a.empty()) return;
  queue.submit({"clear", site, {writes(a)}}, [&](Stream& stream) { stream.clear(as_bytes(a)); });
}

}  // namespace tandem::gpu
