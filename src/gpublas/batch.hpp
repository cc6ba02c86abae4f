// What the operations on batches share. Each does to every member what its name says, in device memory.
#pragma once

#include "device/batch_view.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu::batched {

template <class T>
using In = Given<BatchView<const T>>;

/// LAPACK's `info` of each member, as a column.
using Infos = DeviceView<Index>;

/// An operation leaves out the members whose `info` is not 0. By default it takes all.
struct Unless {
  DeviceView<const Index> info;

  /// For a reference.
  template <class Visit>
  void for_each(Index count, Visit visit) const {
    for (Index member = 0; member < count; ++member) {
      if (info.empty() || sim::at(info, member) == 0) visit(member);
    }
  }
};

/// The largest tile of which each lane keeps a row in registers.
template <class T>
inline constexpr int tile_size = is_complex<T> ? 16 : 32;

template <Scalar T>
Index tile_order(const Queue& queue) {
  return hardware_of(queue) != nullptr ? tile_size<T> : 5;
}

}  // namespace tandem::gpu::batched
