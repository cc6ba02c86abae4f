// Steps on a lower triangle L, which may be stored as U = L^H. With these, an algorithm knows only L.
#pragma once

#include "device/oriented.hpp"
#include "device/queue.hpp"
#include "gpublas/blas/herk.hpp"
#include "gpublas/blas/trmm.hpp"
#include "gpublas/blas/trsm.hpp"

namespace tandem::hybrid {

template <class T>
gpu::Oriented<T> as_lower(Uplo uplo, DeviceView<T> stored) {
  return {stored, uplo == Uplo::lower ? Op::none : Op::adjoint};
}

/// The triangle in which L is stored.
template <class T>
Uplo uplo_of(gpu::Oriented<T> l) {
  return l.plain() ? Uplo::lower : Uplo::upper;
}

/// C += alpha A A^H, in C's lower triangle.
template <Scalar T>
void add_gram(gpu::Queue& queue, Real<T> alpha, gpu::OrientedIn<T> a, gpu::Oriented<T> c,
              core::Site site = {}) {
  gpu::herk<T>(queue, uplo_of(c), a.op, alpha, a.stored, c.stored, site);
}

/// B = B L^-H, where both are stored alike.
template <Scalar T>
void divide_by_adjoint(gpu::Queue& queue, gpu::OrientedIn<T> l, gpu::Oriented<T> b, core::Site site = {}) {
  gpu::trsm<T>(queue, l.plain() ? Side::right : Side::left, {uplo_of(l), Op::adjoint}, l.stored, b.stored,
               site);
}

/// C = L^H B, likewise.
template <Scalar T>
void adjoint_times(gpu::Queue& queue, gpu::OrientedIn<T> l, gpu::OrientedIn<T> b, gpu::Oriented<T> c,
                   core::Site site = {}) {
  gpu::trmm<T>(queue, l.plain() ? Side::left : Side::right, uplo_of(l), Op::adjoint, l.stored, b.stored,
               c.stored, site);
}

}  // namespace tandem::hybrid
