// Products with a triangle, as batches of GEMMs.
#pragma once

#include "gpublas/kernel.hpp"

namespace tandem::gpu {

/// Follows GEMMs that gave C = op(D) B or B op(D), where D is the diagonal tiles of A with their zeros.
/// Wherever NaN or Inf in B has met those zeros, the product is taken again without them.
template <Scalar T>
struct MendTrmm {
  Side side;
  Triangular form;
  Index tile;
  DeviceView<const T> a;
  DeviceView<const T> b;
  DeviceView<T> c;

  void launch(const Launch& on) const;
  void reference() const;
};

/// C = op(A) B or B op(A), for a triangular A. Its other triangle holds zeros. Some are read, but do not
/// spread B's NaN or Inf.
template <Scalar T>
void trmm(Queue& queue, Side side, Uplo uplo, Op op, In<T> a, In<T> b, DeviceView<T> c, Site site = {});

/// Likewise by one GEMM, whose extra flops cost a small A less than further launches would.
template <Scalar T>
void trmm_leaf(Queue& queue, Side side, Uplo uplo, Op op, In<T> a, In<T> b, DeviceView<T> c, Site site = {});

}  // namespace tandem::gpu
