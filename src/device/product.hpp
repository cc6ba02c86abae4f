// Matrix products, as cuBLAS takes them.
#pragma once

#include <cstdint>

#include "tandem/view.hpp"

namespace tandem::gpu {

/// C = alpha op(A) op(B) + beta C
template <Scalar T>
struct Product {
  Op op_a;
  Op op_b;
  T alpha;
  DeviceView<const T> a;
  DeviceView<const T> b;
  T beta;
  DeviceView<T> c;
};

/// Products of one shape, whose operands follow each other at fixed distances, in elements.
struct Batch {
  Index count = 1;
  Index a = 0;
  Index b = 0;
  Index c = 0;
};

/// The same shape, that many elements further on.
template <class T>
DeviceView<T> advanced(DeviceView<T> a, Index elements) {
  return {a.data() + elements, a.rows(), a.cols(), a.ld()};
}

/// The bits of an IEEE binary16 number. TF32 numbers are kept in floats.
enum class Half : std::uint16_t {};

/// C = alpha op(A) op(B) + beta C, summed in single precision.
template <class Low>
struct RoundedProduct {
  Op op_a;
  Op op_b;
  DeviceView<const Low> a;
  DeviceView<const Low> b;
  DeviceView<float> c;
  const float* alpha;  ///< in device memory
  const float* beta;
};

/// The block of A that is the block (rows, cols) of op(A).
template <class T>
DeviceView<T> block_of(Op op, DeviceView<T> a, Range rows, Range cols) {
  return op == Op::none ? a(rows, cols) : a(cols, rows);
}

template <class T>
Index rows_of(Op op, DeviceView<T> a) {
  return op == Op::none ? a.rows() : a.cols();
}

template <class T>
Index cols_of(Op op, DeviceView<T> a) {
  return op == Op::none ? a.cols() : a.rows();
}

}  // namespace tandem::gpu
