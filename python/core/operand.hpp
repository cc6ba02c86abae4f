// An array from Python, as the library's views see it.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>

#include <algorithm>
#include <complex>
#include <memory>
#include <span>
#include <stdexcept>

#include "gil.hpp"
#include "tandem/result.hpp"
#include "tandem/tandem.h"
#include "tandem/view.hpp"

namespace tandem::python {

namespace nb = nanobind;

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw std::invalid_argument(otherwise);
}

/// A matrix or a vector, which counts as one column, on the host or a GPU. It keeps its memory alive. Whether
/// that may be written is for the Python side to know: it hands routines only its own arrays to write.
class Operand {
 public:
  using Array = nb::ndarray<nb::ro>;

  /// Stands for an array that a routine does not reference, and has every type.
  Operand() = default;

  explicit Operand(const Array& array)
      : array_(array), data_(const_cast<void*>(array.data())), dtype_(array.dtype()), absent_(false) {
    require(array.ndim() == 1 || array.ndim() == 2, "expected a vector or a matrix");
    const bool is_matrix = array.ndim() == 2;
    rows_ = static_cast<Index>(array.shape(0));
    cols_ = is_matrix ? static_cast<Index>(array.shape(1)) : 1;
    // Each library has its own idea of the stride along an axis that has no second element.
    row_stride_ = rows_ > 1 && cols_ > 0 ? array.stride(0) : 1;
    col_stride_ = cols_ > 1 && rows_ > 0 ? array.stride(1) : std::max<Index>(rows_, 1);
  }

  /// A copy of a column-major matrix in device memory.
  [[nodiscard]] Operand upload() const {
    require(column_major(), "expected a column-major array");
    const Index size = dtype_.bits / 8;
    Operand copy = *this;
    detail::checked(tandem_malloc_device(&copy.data_, rows_ * cols_ * size));
    copy.device_memory_.reset(copy.data_, unlocked_deleter<tandem_free>);
    copy.col_stride_ = std::max<Index>(rows_, 1);
    detail::checked(tandem_copy_matrix(rows_, cols_, size, data_, col_stride_, copy.data_, copy.col_stride_));
    return copy;
  }

  template <class T>
  [[nodiscard]] bool holds() const {
    return dtype_ == nb::dtype<T>();
  }
  [[nodiscard]] bool absent() const { return absent_; }
  [[nodiscard]] bool on_host() const {
    return !absent_ && !device_memory_ && array_.device_type() == nb::device::cpu::value;
  }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] Index row_stride() const { return row_stride_; }
  [[nodiscard]] Index col_stride() const { return col_stride_; }

  template <class T>
  [[nodiscard]] T* data() const {
    require(absent_ || holds<T>(), "an array has the wrong dtype");
    return static_cast<T*>(data_);
  }

  template <class T>
  [[nodiscard]] MatrixView<T> matrix() const {
    require(column_major(), "expected a column-major array");
    return {data<T>(), rows_, cols_, col_stride_};
  }

  template <class T>
  [[nodiscard]] std::span<T> vector() const {
    require(cols_ <= 1 && row_stride_ == 1, "expected a contiguous vector");
    return {data<T>(), static_cast<std::size_t>(rows_ * cols_)};
  }

 private:
  [[nodiscard]] bool column_major() const { return row_stride_ == 1 && col_stride_ >= rows_; }

  Array array_;
  std::shared_ptr<void> device_memory_;
  void* data_ = nullptr;
  nb::dlpack::dtype dtype_{};
  bool absent_ = true;
  Index rows_ = 0;
  Index cols_ = 0;
  Index row_stride_ = 1;
  Index col_stride_ = 1;
};

/// Calls `action` with a zero of the operand's type, which is double or double complex.
template <class Action>
auto with_double_scalar(const Operand& a, const Action& action) {
  if (a.holds<double>()) return action(double{});
  require(a.holds<std::complex<double>>(), "an array has the wrong dtype");
  return action(std::complex<double>{});
}

/// Likewise for any of the four scalar types.
template <class Action>
auto with_scalar(const Operand& a, const Action& action) {
  if (a.holds<float>()) return action(float{});
  if (a.holds<std::complex<float>>()) return action(std::complex<float>{});
  return with_double_scalar(a, action);
}

}  // namespace tandem::python
