// Products and triangular solves of the members of a batch, without cuBLAS.
#pragma once

#include <optional>

#include "gpublas/batch.hpp"

namespace tandem::gpu::batched {

/// C = alpha op(A) op(B) + beta C, over the first `depth` terms of each sum.
template <Scalar T>
struct Gemm {
  Op op_a;
  Op op_b;
  Index depth;
  T alpha;
  BatchView<const T> a;
  BatchView<const T> b;
  T beta;
  BatchView<T> c;
  std::optional<Uplo> part;  ///< the trapezoid of C, if not all of it
  Unless unless;

  void launch(const Launch& on) const;
  void reference() const;
};

/// A system is narrow if three blocks take its right-hand sides, with a row of them in each thread.
template <class T>
inline constexpr int narrow_block_sides = sizeof(T) > sizeof(double) ? 2 : 4;
template <class T>
inline constexpr int narrow_trsm_sides = 3 * narrow_block_sides<T>;
inline constexpr int narrow_trsm_order = 1024;

/// B = alpha op(A)^-1 B or alpha B op(A)^-1, for an A of up to `tile_order`, or for a narrow system.
template <Scalar T>
struct Substitution {
  Side side;
  Triangular form;
  T alpha;
  BatchView<const T> a;
  BatchView<T> b;
  Unless unless;

  void launch(const Launch& on) const;
  void reference() const;
};

/// C = alpha op(A) op(B) + beta C. Reads neither A nor B if alpha is 0, nor C if beta is.
template <Scalar T>
void gemm(Queue& queue, Op op_a, Op op_b, Given<T> alpha, In<T> a, In<T> b, Given<T> beta, BatchView<T> c,
          Unless unless = {}, Site site = {});

/// C -= A A^H in a lower trapezoid, which is the first columns of that product, or C -= A^H A in an upper
/// one.
template <Scalar T>
void subtract_square(Queue& queue, Uplo uplo, In<T> a, BatchView<T> c, Unless unless = {}, Site site = {});

/// B = alpha op(A)^-1 B or alpha B op(A)^-1, by substitution. Reads neither if alpha is 0.
template <Scalar T>
void trsm(Queue& queue, Side side, Triangular form, Given<T> alpha, In<T> a, BatchView<T> b,
          Unless unless = {}, Site site = {});

}  // namespace tandem::gpu::batched
