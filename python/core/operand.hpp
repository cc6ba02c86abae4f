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
#include <type_traits>

#include "api/support/for_python.hpp"
#include "gather.hpp"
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

  /// Likewise the adjoint of a square one.
  template <Scalar T>
  [[nodiscard]] Operand upload_adjoint() const {
    require(on_host() && rows_ == cols_ && rows_ > 0, "expected a square matrix on the host");
    const MatrixView<T> a = matrix<T>();
    const char type = (is_complex<T> ? "cz" : "sd")[std::is_same_v<Real<T>, double> ? 1 : 0];
    Operand copy = *this;
    detail::checked(tandem_private_upload_adjoint(type, rows_, a.data(), a.ld(), &copy.data_));
    copy.device_memory_.reset(copy.data_, unlocked_deleter<tandem_free>);
    copy.col_stride_ = rows_;
    return copy;
  }

  template <class T>
  [[nodiscard]] bool holds() const {
    return dtype_ == nb::dtype<T>();
  }
  [[nodiscard]] bool absent() const { return absent_; }
  [[nodiscard]] bool on_host() const {
    if (absent_ || device_memory_) return false;
    const int device = array_.device_type();
    return device == nb::device::cpu::value || device == nb::device::cuda_host::value ||
           device == nb::device::rocm_host::value;
  }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }

  template <class T>
  [[nodiscard]] T* data() const {
    require(absent_ || holds<T>(), "an array has the wrong dtype");
    if (!reachable()) {
      throw Error(TANDEM_ERROR_UNSUPPORTED,
                  "an array is in the memory of a device that this build of Tandem cannot use: it needs an "
                  "NVIDIA GPU, and a build with nvcc. Move the array to the CPU.");
    }
    return static_cast<T*>(data_);
  }

  template <class T>
  [[nodiscard]] Strided<T> strided() const {
    return {data<T>(), rows_, cols_, row_stride_, col_stride_};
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

  /// The library takes any address that it does not know for the host's.
  [[nodiscard]] bool reachable() const {
    return absent_ || rows_ * cols_ == 0 || on_host() || tandem_private_is_on_card(data_);
  }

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

/// Calls `action` with a zero of the operand's type, which must be one of these.
template <class First, class... Others, class Action>
auto with_scalar_among(const Operand& a, const Action& action) {
  if constexpr (sizeof...(Others) > 0) {
    if (!a.holds<First>()) return with_scalar_among<Others...>(a, action);
  }
  require(a.holds<First>(), "an array has the wrong dtype");
  return action(First{});
}

auto with_double_scalar(const Operand& a, const auto& action) {
  return with_scalar_among<double, std::complex<double>>(a, action);
}

auto with_scalar(const Operand& a, const auto& action) {
  return with_scalar_among<float, double, std::complex<float>, std::complex<double>>(a, action);
}

}  // namespace tandem::python
