// Hermitian updates, as batches of GEMMs.
#pragma once

#include "core/blocks.hpp"
#include "gpublas/blas/gemm.hpp"
#include "gpublas/elementwise/triangle.hpp"

namespace tandem::gpu {

/// The usual diagonal tile of herk and trmm.
inline Index herk_tile(const Queue& queue) { return hardware_of(queue) != nullptr ? 256 : 5; }

/// Adds the products to one triangle of each square C, of up to four tiles, whose diagonal becomes real.
/// `beta` is 1.
template <Scalar T>
struct HerkDiagonal {
  Uplo uplo;
  Product<T> first;
  Batch batch;

  void launch(const Launch& on) const;
  void reference() const;

 private:
  /// GEMM would write the other triangle too, so the products go through `room`, which holds `at_once`.
  template <class Run>
  void through(T* room, Index at_once, Run run_kernel) const {
    const Index n = first.c.rows();
    const DeviceView<T> tile(room, n, n);
    for (const Range some : core::Blocks(batch.count, at_once)) {
      const DeviceView<const T> a = advanced(first.a, some.begin * batch.a);
      const DeviceView<const T> b = advanced(first.b, some.begin * batch.b);
      const DeviceView<T> c = advanced(first.c, some.begin * batch.c);
      run_kernel(Gemm<T>{{first.op_a, first.op_b, first.alpha, a, b, 0, tile},
                         {some.size(), batch.a, batch.b, n * n}});
      run_kernel(AddTriangles<T>{uplo, tile, c, {some.size(), n * n, 0, batch.c}});
    }
  }
};

/// C += alpha A B^H (Op::none) or alpha A^H B (Op::adjoint), in one triangle of C. The product is Hermitian.
template <Scalar T>
void herk(Queue& queue, Uplo uplo, Op op, Real<T> alpha, In<T> a, In<T> b, DeviceView<T> c, Site site = {});

/// Likewise with B = A.
template <Scalar T>
void herk(Queue& queue, Uplo uplo, Op op, Real<T> alpha, In<T> a, DeviceView<T> c, Site site = {}) {
  herk(queue, uplo, op, alpha, a, a, c, site);
}

}  // namespace tandem::gpu
