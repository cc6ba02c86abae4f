// Matrices of one shape at equal distances in device memory.
#pragma once

#include <concepts>

#include "device/stream.hpp"

namespace tandem::gpu {

template <class T>
struct BatchView {
  DeviceView<T> first;
  Index stride = 0;  ///< in elements; 0 repeats the first
  Index count = 0;

  [[nodiscard]] Index rows() const { return first.rows(); }
  [[nodiscard]] Index cols() const { return first.cols(); }
  [[nodiscard]] Index ld() const { return first.ld(); }
  [[nodiscard]] bool empty() const { return first.empty() || count == 0; }

  DeviceView<T> operator[](Index member) const {
    return {first.data() + member * stride, rows(), cols(), ld()};
  }

  /// That block of every member.
  BatchView operator()(Range rows, Range cols) const { return {first(rows, cols), stride, count}; }

  [[nodiscard]] BatchView members(Range some) const { return {(*this)[some.begin], stride, some.size()}; }

  /// One column, from the first element to the last.
  [[nodiscard]] DeviceView<T> span() const {
    return {first.data(), empty() ? 0 : (count - 1) * stride + (cols() - 1) * ld() + rows(), 1};
  }

  template <std::same_as<const T> Const>
  operator BatchView<Const>() const {  // NOLINT(google-explicit-constructor)
    return {first, stride, count};
  }
};

template <class T>
Access reads(BatchView<T> a) {
  return reads(a.span());
}

template <class T>
Access writes(BatchView<T> a) {
  return writes(a.span());
}

}  // namespace tandem::gpu
