// Triangular solves.
#pragma once

#include "gpublas/kernel.hpp"

namespace tandem::gpu {

/// The largest triangle that one block solves with or factors, as registers and shared memory allow.
template <class T>
inline constexpr int leaf_size = sizeof(T) > sizeof(double) ? 64 : 128;

template <Scalar T>
Index leaf_order(const Queue& queue) {
  return hardware_of(queue) != nullptr ? leaf_size<T> : 6;
}

/// B = op(A)^-1 B or B op(A)^-1, for an A of up to `leaf_order`.
template <Scalar T>
struct TrsmLeaf {
  Side side;
  Triangular form;
  DeviceView<const T> a;
  DeviceView<T> b;

  void launch(const Launch& on) const;
  void reference() const;
};

/// B = op(A)^-1 B, for a narrow B.
template <Scalar T>
struct Trsv {
  Triangular form;
  DeviceView<const T> a;
  DeviceView<T> b;

  void launch(const Launch& on) const;
  void reference() const { TrsmLeaf<T>{Side::left, form, a, b}.reference(); }
};

/// B = op(A)^-1 B or B op(A)^-1, by substitution.
template <Scalar T>
void trsm(Queue& queue, Side side, Triangular form, In<T> a, DeviceView<T> b, Site site = {});

/// B = B U^-1 for an upper triangular U.
template <Scalar T>
void divide_by_upper(Queue& queue, Oriented<T> b, In<T> u, Site site = {}) {
  trsm(queue, b.plain() ? Side::right : Side::left, {Uplo::upper, b.op, Diag::non_unit}, u, b.stored, site);
}

}  // namespace tandem::gpu
