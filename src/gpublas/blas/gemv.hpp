// A general matrix times a vector.
#pragma once

#include "gpublas/kernel.hpp"

namespace tandem::gpu {

template <Scalar T>
struct Gemv {
  Op op;
  DeviceView<const T> a;
  DeviceView<const T> x;
  DeviceView<T> y;

  void launch(const Launch& on) const;
  void reference() const;
};

/// y = A x or A^H x, for columns x and y.
template <Scalar T>
void gemv(Queue& queue, Op op, In<T> a, In<T> x, DeviceView<T> y, Site site = {});

}  // namespace tandem::gpu
