// How a kernel's reference reaches its arguments: the simulated device's memory is the host's.
#pragma once

#include "gpublas/kernel.hpp"

namespace tandem::gpu::sim {

template <class T, Space S>
HostView<T> open(View<T, S> a) {
  return {a.data(), a.rows(), a.cols(), a.ld()};
}

template <class T, Space S>
T& at(View<T, S> a, Index i, Index j = 0) {
  return open(a)(i, j);
}

/// Of op(A).
template <class T>
T element_of(Op op, DeviceView<const T> a, Index i, Index j) {
  if (op == Op::none) return at(a, i, j);
  return op == Op::transpose ? at(a, j, i) : math::conj(at(a, j, i));
}

/// Of the Hermitian matrix of which A has that triangle.
template <class T, Space S>
T element_of(Uplo uplo, View<const T, S> a, Index i, Index j) {
  if (i == j) return std::real(at(a, i, i));
  return (i > j) == (uplo == Uplo::lower) ? at(a, i, j) : math::conj(at(a, j, i));
}

template <class T>
auto load(Oriented<T> a, Index i, Index j) {
  return element_of<std::remove_const_t<T>>(a.op, a.stored, i, j);
}

template <class T>
void store(Oriented<T> a, Index i, Index j, Given<T> value) {
  if (a.plain()) {
    at(a.stored, i, j) = value;
  } else {
    at(a.stored, j, i) = math::conj(value);
  }
}

/// Keeps NaN.
template <class R>
void raise_to(R& largest, R value) {
  if (value > largest || std::isnan(value)) largest = value;
}

inline void report(InfoView info, Index column) {
  if (*info.data() == 0) *info.data() = column + 1;
}

}  // namespace tandem::gpu::sim
