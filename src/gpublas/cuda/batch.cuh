// The kernels' access to a batch of matrices.
#pragma once

#include "gpublas/batch.hpp"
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

/// `Unless`, in a kernel.
struct LeftOut {
  const Index* info;

  __device__ bool operator()(Index member) const { return info != nullptr && info[member] != 0; }
};

inline LeftOut native(batched::Unless unless) { return {unless.info.empty() ? nullptr : unless.info.data()}; }

/// A step of a factorization that began at column `origin` gives its first failure, counted from 1 within the
/// step, or 0. The first step writes `info` in any case, and the others keep an earlier failure.
__device__ inline void report_step(Index& info, Index origin, int failure) {
  if (origin == 0 || (failure != 0 && info == 0)) info = origin + failure;
}

/// Elements that move to and from shared memory 16 bytes at a time.
template <class T, int Count = 16 / sizeof(T)>
struct alignas(16) Packed {
  static constexpr int count = Count;

  T elements[Count];
};

/// A set of up to 32 indices. Testing its bits is far cheaper than a comparison for each element.
__device__ inline unsigned first_bits(int count) {
  return count <= 0 ? 0 : count >= 32 ? ~0U : (1U << count) - 1;
}
__device__ inline bool has_bit(unsigned set, int index) { return (set >> index & 1U) != 0; }

/// How much of a tile of that size lies inside the matrix.
__device__ inline int at_most(int size, Index remaining) {
  return remaining < size ? static_cast<int>(remaining) : size;
}

}  // namespace tandem::gpu::cuda
