// An array from Python, as the library's views see it.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>

#include <algorithm>
#include <complex>
#include <cstdint>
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

template <Scalar T>
inline constexpr char letter_of = (is_complex<T> ? "cz" : "sd")[std::is_same_v<Real<T>, double> ? 1 : 0];

/// A matrix or a vector, which counts as one column, or a stack of them, on the host or a GPU. It keeps its
/// memory alive. Whether that may be written is for the Python side to know: it hands routines only its own
/// arrays to write.
class Operand {
 public:
  using Array = nb::ndarray<nb::ro>;

  /// Stands for an array that a routine does not reference, and has every type.
  Operand() = default;

  explicit Operand(const Array& array)
      : array_(array), data_(const_cast<void*>(array.data())), dtype_(array.dtype()), absent_(false) {
    require(array.ndim() == 1 || array.ndim() == 2, "expected a vector or a matrix");
    const bool is_matrix = array.ndim() == 2;
    set_shape(static_cast<Index>(array.shape(0)), is_matrix ? static_cast<Index>(array.shape(1)) : 1,
              array.stride(0), is_matrix ? array.stride(1) : 0);
    const int device = array.device_type();
    on_host_ = device == nb::device::cpu::value || device == nb::device::cuda_host::value ||
               device == nb::device::rocm_host::value;
  }

  /// A stack of numbers, vectors or matrices, along the first axis. `type` is NumPy's letter. It comes as an
  /// address, which the caller has found reachable, since DLPack takes longer than a small routine, and may
  /// synchronize streams. The binding keeps `owner` alive.
  static Operand stack(nb::handle /*owner*/, std::uintptr_t address, char type, const nb::tuple& shape,
                       const nb::tuple& strides, bool strides_in_bytes, bool on_host) {
    require(!shape.empty() && shape.size() <= 3 && strides.size() == shape.size(), "expected a stack");
    Operand a;
    a.data_ = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
    a.dtype_ = dtype_of(type);
    a.absent_ = false;
    a.on_host_ = on_host;
    a.is_stack_ = true;
    const Index unit = strides_in_bytes ? a.dtype_.bits / 8 : 1;
    const auto extent = [&](std::size_t axis) {
      return axis < shape.size() ? nb::cast<Index>(shape[axis]) : 1;
    };
    const auto step = [&](std::size_t axis) {
      return axis < shape.size() ? nb::cast<Index>(strides[axis]) / unit : 0;
    };
    a.set_shape(extent(1), extent(2), step(1), step(2));
    a.count_ = extent(0);
    a.stride_ = a.count_ > 1 ? step(0) : a.cols_ * a.col_stride_;
    return a;
  }

  /// A copy of a column-major matrix in device memory.
  [[nodiscard]] Operand upload() const {
    require(column_major(), "expected a column-major array");
    const Index size = dtype_.bits / 8;
    Operand copy = *this;
    detail::checked(tandem_malloc_device(&copy.data_, rows_ * cols_ * size));
    copy.own_device_memory();
    copy.col_stride_ = std::max<Index>(rows_, 1);
    detail::checked(tandem_copy_matrix(rows_, cols_, size, data_, col_stride_, copy.data_, copy.col_stride_));
    return copy;
  }

  /// Likewise the adjoint of a square one.
  template <Scalar T>
  [[nodiscard]] Operand upload_adjoint() const {
    require(on_host() && rows_ == cols_ && rows_ > 0, "expected a square matrix on the host");
    const MatrixView<T> a = matrix<T>();
    Operand copy = *this;
    detail::checked(tandem_private_upload_adjoint(letter_of<T>, rows_, a.data(), a.ld(), &copy.data_));
    copy.own_device_memory();
    copy.col_stride_ = rows_;
    return copy;
  }

  template <class T>
  [[nodiscard]] bool holds() const {
    return dtype_ == nb::dtype<T>();
  }
  [[nodiscard]] bool absent() const { return absent_; }
  [[nodiscard]] bool on_host() const { return on_host_; }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index stride() const { return stride_; }

  [[nodiscard]] gpu::stacks::Members members() const {
    require(std::max(rows_, cols_) <= gpu::stacks::Members::longest_side,
            "a member has too many rows or columns");
    return {data_, static_cast<int>(rows_), static_cast<int>(cols_), row_stride_, col_stride_, stride_};
  }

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

  /// The first of a stack.
  template <class T>
  [[nodiscard]] MatrixView<T> matrix() const {
    require(column_major(), "expected a column-major array");
    return {data<T>(), rows_, cols_, col_stride_};
  }

  /// All of a stack.
  template <class T>
  [[nodiscard]] std::span<T> vector() const {
    require(cols_ <= 1 && row_stride_ == 1, "expected a contiguous vector");
    return {data<T>(), static_cast<std::size_t>((count_ - 1) * stride_ + rows_ * cols_)};
  }

 private:
  static nb::dlpack::dtype dtype_of(char type) {
    if (type == 'f') return nb::dtype<float>();
    if (type == 'd') return nb::dtype<double>();
    if (type == 'F') return nb::dtype<std::complex<float>>();
    if (type == 'D') return nb::dtype<std::complex<double>>();
    require(type == 'l' || type == 'q', "an array has the wrong dtype");
    return nb::dtype<Index>();
  }

  /// Each library has its own idea of the stride along an axis that has no second element.
  void set_shape(Index rows, Index cols, Index row_stride, Index col_stride) {
    rows_ = rows;
    cols_ = cols;
    row_stride_ = rows > 1 && cols > 0 ? row_stride : 1;
    col_stride_ = cols > 1 && rows > 0 ? col_stride : std::max<Index>(rows, 1);
  }

  void own_device_memory() {
    device_memory_.reset(data_, unlocked_deleter<tandem_free>);
    on_host_ = false;
  }

  [[nodiscard]] bool column_major() const { return row_stride_ == 1 && col_stride_ >= rows_; }

  /// The library takes any address that it does not know for the host's.
  [[nodiscard]] bool reachable() const {
    return absent_ || is_stack_ || rows_ * cols_ == 0 || on_host() || tandem_private_is_on_card(data_);
  }

  Array array_;
  std::shared_ptr<void> device_memory_;
  void* data_ = nullptr;
  nb::dlpack::dtype dtype_{};
  bool absent_ = true;
  bool on_host_ = false;
  bool is_stack_ = false;
  Index count_ = 1;
  Index stride_ = 0;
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
