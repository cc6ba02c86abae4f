// A matrix that stays on the GPU between calls, and copies to and from it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

#include "tandem/options.hpp"
#include "tandem/result.hpp"
#include "tandem/tandem.h"
#include "tandem/view.hpp"

namespace tandem {

/// Owns uninitialized memory on the card that the settings choose. T is a scalar type, or Index for pivots.
template <class T>
class DeviceMatrix {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  DeviceMatrix() = default;

  DeviceMatrix(Index rows, Index cols, const Options& options = {}) {
    constexpr auto element_size = static_cast<Index>(sizeof(T));
    constexpr Index most_elements = std::numeric_limits<Index>::max() / element_size;
    detail::expect(rows >= 0 && cols >= 0, "DeviceMatrix: a size is negative");
    detail::expect(rows <= most_elements / std::max<Index>(cols, 1), "DeviceMatrix: the size overflows");
    const ScopedOptions scope(options);
    void* data = nullptr;
    detail::checked(tandem_malloc_device(&data, rows * cols * element_size));
    view_ = {static_cast<T*>(data), rows, cols};
  }

  DeviceMatrix(const DeviceMatrix&) = delete;
  DeviceMatrix& operator=(const DeviceMatrix&) = delete;
  DeviceMatrix(DeviceMatrix&& other) noexcept : view_(std::exchange(other.view_, {})) {}

  DeviceMatrix& operator=(DeviceMatrix&& other) noexcept {
    DeviceMatrix taken(std::move(other));
    std::swap(view_, taken.view_);
    return *this;
  }

  ~DeviceMatrix() { tandem_free(view_.data()); }

  [[nodiscard]] DeviceView<T> view() & { return view_; }
  [[nodiscard]] DeviceView<const T> view() const& { return view_; }

  /// All elements, as routines take pivots. They are device memory: the host must not read them.
  [[nodiscard]] std::span<T> span() & { return {data(), size()}; }
  [[nodiscard]] std::span<const T> span() const& { return {data(), size()}; }

  [[nodiscard]] T* data() & { return view_.data(); }
  [[nodiscard]] const T* data() const& { return view_.data(); }

  // These would outlive a temporary's memory. Give the matrix a name first.
  void view() const&& = delete;
  void span() const&& = delete;
  void data() const&& = delete;

  [[nodiscard]] Index rows() const { return view_.rows(); }
  [[nodiscard]] Index cols() const { return view_.cols(); }
  [[nodiscard]] Index ld() const { return view_.ld(); }

 private:
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(rows() * cols()); }

  DeviceView<T> view_;
};

/// Copies between views of the same shape that do not overlap, in any two kinds of memory.
template <class T, Space S>
void copy(std::type_identity_t<MatrixView<const T>> from, View<T, S> to, const Options& options = {}) {
  detail::expect(from.rows() == to.rows() && from.cols() == to.cols(), "copy: the shapes differ");
  const ScopedOptions scope(options);
  detail::checked(
      tandem_copy_matrix(to.rows(), to.cols(), sizeof(T), from.data(), from.ld(), to.data(), to.ld()));
}

/// A new device matrix with the elements of `from`.
template <class T, Space S>
[[nodiscard]] DeviceMatrix<std::remove_const_t<T>> upload(View<T, S> from, const Options& options = {}) {
  DeviceMatrix<std::remove_const_t<T>> matrix(from.rows(), from.cols(), options);
  tandem::copy(from, matrix.view(), options);
  return matrix;
}

template <class T, Space S>
void download(const DeviceMatrix<T>& from, View<T, S> to, const Options& options = {}) {
  tandem::copy(from.view(), to, options);
}

}  // namespace tandem
