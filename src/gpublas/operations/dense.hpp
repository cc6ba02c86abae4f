// What an algorithm may ask of a device. Each operation checks its shapes, declares what it reads and writes,
// and is queued. One with nothing to do is not.
#pragma once

#include "core/scalar.hpp"
#include "device/copy.hpp"
#include "device/queue.hpp"

namespace tandem::gpu {

using core::Given;

template <class T>
using In = Given<DeviceView<const T>>;

template <class Matrix>
bool has_shape(Matrix a, Index rows, Index cols) {
  return a.rows() == rows && a.cols() == cols;
}

/// A complex matrix as a real one of twice the height.
template <class T>
auto parts_of(DeviceView<T> a) {
  using S = std::remove_const_t<T>;
  using R = std::conditional_t<std::is_const_v<T>, const Real<S>, Real<S>>;
  constexpr Index parts = is_complex<S> ? 2 : 1;
  return DeviceView<R>(reinterpret_cast<R*>(a.data()), parts * a.rows(), a.cols(), parts * a.ld());
}

/// Copies one triangle of a square matrix in device or pinned memory.
template <Scalar T>
void copy_triangle(Queue& queue, Uplo uplo, Given<MatrixView<const T>> from, DeviceView<T> to,
                   Site site = {});

/// C = alpha op(A) op(B) + beta C
template <Scalar T>
void gemm(Queue& queue, Op op_a, Op op_b, Given<T> alpha, In<T> a, In<T> b, Given<T> beta, DeviceView<T> c,
          Site site = {});

/// C += alpha A B^H (Op::none) or alpha A^H B (Op::adjoint), in one triangle of C. The product is Hermitian.
template <Scalar T>
void herk(Queue& queue, Uplo uplo, Op op, Real<T> alpha, In<T> a, In<T> b, DeviceView<T> c, Site site = {});

/// Likewise with B = A.
template <Scalar T>
void herk(Queue& queue, Uplo uplo, Op op, Real<T> alpha, In<T> a, DeviceView<T> c, Site site = {}) {
  herk(queue, uplo, op, alpha, a, a, c, site);
}

/// C = op(A) B or B op(A), for a triangular A. Its other triangle holds zeros. Some are read, but do not
/// spread B's NaN or Inf.
template <Scalar T>
void trmm(Queue& queue, Side side, Uplo uplo, Op op, In<T> a, In<T> b, DeviceView<T> c, Site site = {});

/// Likewise by one GEMM, whose extra flops cost a small A less than further launches would.
template <Scalar T>
void trmm_leaf(Queue& queue, Side side, Uplo uplo, Op op, In<T> a, In<T> b, DeviceView<T> c, Site site = {});

/// One triangle of C = A^H A for a small lower A, or of A A^H for an upper one. Only A's own triangle is
/// read.
template <Scalar T>
void triangle_product(Queue& queue, Uplo uplo, In<T> a, DeviceView<T> c, Site site = {});

/// B = op(A)^-1 B or B op(A)^-1, by substitution.
template <Scalar T>
void trsm(Queue& queue, Side side, Triangular form, In<T> a, DeviceView<T> b, Site site = {});

/// Applies the interchanges, first to last or last to first, to all columns but `except_cols`.
template <Scalar T>
void swap_rows(Queue& queue, DeviceView<T> a, ConstPivots pivots, Direction direction = Direction::forward,
               Range except_cols = {}, Site site = {});

/// Factors the columns `strip` of `panel` with partial pivoting, and interchanges whole rows of the panel.
/// The strip is no wider than it is tall, nor than Kernels::lu_strip_width.
template <Scalar T>
void lu_strip(Queue& queue, DeviceView<T> panel, Range strip, Pivots pivots, InfoView info, Site site = {});

template <Scalar T>
void cholesky_panel(Queue& queue, Uplo uplo, DeviceView<T> a, Index origin, InfoView info, Site site = {});

template <Scalar T>
void find_zero_diagonal(Queue& queue, DeviceView<const T> a, InfoView info, Site site = {});

/// Likewise unless the diagonal is a unit one. `not_finite` becomes 1 if the triangle has NaN or Inf.
template <Scalar T>
void inspect_triangle(Queue& queue, Uplo uplo, Diag diag, DeviceView<const T> a, InfoView info,
                      InfoView not_finite, Site site = {});

/// Where to halve `size` > `leaf` indices so that all leaves but the last are full.
constexpr Index split_point(Index size, Index leaf) { return core::round_up(core::ceil_div(size, 2), leaf); }

}  // namespace tandem::gpu
