// The kernels' access to a matrix that may be stored as its adjoint.
#pragma once

#include "device/oriented.hpp"
#include "gpublas/cuda/common.cuh"

namespace tandem::gpu::cuda {

template <class T>
struct OrientedMatrix {
  using Value = std::remove_const_t<T>;

  Strided<T> stored;
  bool conjugated;

  [[nodiscard]] __device__ Value load(Index row, Index col) const { return either_way(stored(row, col)); }
  __device__ void store(Index row, Index col, Value value) const { stored(row, col) = either_way(value); }
  [[nodiscard]] __device__ Value either_way(Value x) const { return conjugated ? math::conj(x) : x; }
};

template <class T>
OrientedMatrix<Native<T>> native(Oriented<T> a) {
  const auto stored = native(a.stored).strided();
  return {a.plain() ? stored : stored.transposed(), !a.plain()};
}

}  // namespace tandem::gpu::cuda
