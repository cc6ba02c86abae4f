// From the arguments of a call that has been checked to what the algorithms take.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <type_traits>
#include <vector>

#include "api/arguments.hpp"
#include "device/lease.hpp"
#include "device/memory/pool.hpp"
#include "tandem/eigen.hpp"

namespace tandem::api {

constexpr Subset to_subset(char range, double vl, double vu, Index il, Index iu) {
  if (upper_case(range) == 'I') return Range{il - 1, iu};
  if (upper_case(range) == 'V') return Interval{vl, vu};
  return All{};
}

/// The BLAS's vector, in the order of memory whatever the sign of its increment.
template <class T>
HostView<T> strided(T* data, Index length, Index increment) {
  const Index stride = std::abs(increment);
  return stride == 1 ? HostView<T>(data, length, 1) : HostView<T>(data, 1, length, stride);
}

/// The algorithms know only 64-bit integers. This is the caller's own array, or a copy of a 32-bit one that
/// is written back when this object ends.
template <class Wide>
class WideIntegers {
 public:
  WideIntegers(Integers<Wide> integers, Index length) : integers_(integers), length_(length) {
    // Outputs are copied in as well, so that a call that fails leaves them as they came.
    if (integers.narrow != nullptr) copy_.assign(integers.narrow, integers.narrow + length);
  }

  WideIntegers(const WideIntegers&) = delete;
  WideIntegers& operator=(const WideIntegers&) = delete;

  ~WideIntegers() {
    if constexpr (!std::is_const_v<Wide>) std::copy(copy_.begin(), copy_.end(), integers_.narrow);
  }

  [[nodiscard]] HostView<Wide> view() {
    return {integers_.narrow != nullptr ? copy_.data() : integers_.wide, length_, 1};
  }

 private:
  Integers<Wide> integers_;
  Index length_;
  std::vector<Index> copy_;
};

/// An array such as `ifail`, in any kind of memory, which a device's algorithm leaves to us.
class Remarks {
 public:
  /// Reserves what `repeat` needs. With a `length` of 0 the caller has no such array.
  Remarks(gpu::Context& ctx, Integers<Index> array, Index length);

  /// Writes `each` to the start of the array, `times` over, and waits.
  void repeat(std::initializer_list<Index> each, Index times) const;

 private:
  gpu::Context& ctx_;
  Integers<Index> array_;
  Index length_;
  gpu::PinnedBuffer<Index> staging_;  ///< empty unless the array is on the device
};

}  // namespace tandem::api
