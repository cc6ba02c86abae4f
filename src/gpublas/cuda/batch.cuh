// The kernels' access to a batch of matrices.
#pragma once

#include "device/batch_view.hpp"
#include "gpublas/cuda/common.cuh"

namespace tandem::gpu::cuda {

/// Members with any strides. `stride` leads from one member to the next.
template <class T>
struct StridedBatch {
  Strided<T> first;
  Index stride;

  TANDEM_SHARED Strided<T> operator[](Index member) const {
    return {first.data + member * stride, first.row_stride, first.col_stride};
  }

  [[nodiscard]] StridedBatch transposed() const { return {first.transposed(), stride}; }
};

/// Column-major members.
template <class T>
struct MatrixBatch {
  Matrix<T> first;
  Index stride;

  TANDEM_SHARED Matrix<T> operator[](Index member) const { return {first.data + member * stride, first.ld}; }

  [[nodiscard]] StridedBatch<T> strided() const { return {first.strided(), stride}; }
};

template <class T>
MatrixBatch<Native<T>> native(BatchView<T> a) {
  return {native(a.first), a.stride};
}

}  // namespace tandem::gpu::cuda
