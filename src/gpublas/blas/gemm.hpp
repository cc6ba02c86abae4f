// General products. Those of a queue under an UpdatePolicy may round their operands.
#pragma once

#include "device/product.hpp"
#include "gpublas/kernel.hpp"

namespace tandem::gpu {

template <Scalar T>
struct Gemm {
  Product<T> first;
  Batch batch{};

  void launch(const Launch& on) const;
  void reference() const;
};

/// A product whose inner dimension may be far the largest.
template <Scalar T>
struct LongGemm {
  Product<T> product;

  void launch(const Launch& on) const;
  void reference() const;
};

/// C = alpha op(A) op(B) + beta C
template <Scalar T>
void gemm(Queue& queue, Op op_a, Op op_b, Given<T> alpha, In<T> a, In<T> b, Given<T> beta, DeviceView<T> c,
          Site site = {});

/// C = alpha A B + beta C
template <Scalar T>
void gemm(Queue& queue, Real<T> alpha, OrientedIn<T> a, OrientedIn<T> b, Real<T> beta, Oriented<T> c,
          Site site = {});

/// C = A^H B + beta C, at full speed even if A and B are very tall and C is small.
template <Scalar T>
void inner_products(Queue& queue, OrientedIn<T> a, OrientedIn<T> b, Real<T> beta, DeviceView<T> c,
                    Site site = {});

/// One of the products of an operation, within `Queue::submit`.
template <Scalar T>
void multiply(Queue& queue, const Product<T>& product);

}  // namespace tandem::gpu
