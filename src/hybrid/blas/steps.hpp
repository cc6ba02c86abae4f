// The device's work on one part of a BLAS call, apart from plain products.
#pragma once

#include "device/queue.hpp"
#include "gpublas/blas/gemm.hpp"
#include "gpublas/elementwise/elementwise.hpp"
#include "gpublas/elementwise/rearrange.hpp"
#include "gpublas/elementwise/triangle.hpp"

namespace tandem::hybrid::level3 {

/// Of a complex row.
template <Scalar T>
DeviceView<Real<T>> imaginary_parts_of(DeviceView<T> row) {
  return gpu::parts_of(row).row_block({1, 2});
}

template <Scalar T>
void make_diagonal_real(gpu::Queue& queue, DeviceView<T> a) {
  if constexpr (is_complex<T>) gpu::fill(queue, 0, 0, imaginary_parts_of(a.diagonal()));
}

/// C = beta C, which is not read for a beta of 0.
template <Scalar T>
void rescale(gpu::Queue& queue, T beta, DeviceView<T> c) {
  if (beta == T{}) {
    gpu::fill(queue, 0, 0, c);
  } else if (std::imag(beta) != 0) {
    gpu::gemm(queue, Op::none, Op::none, 0, c.col_block({}), c.row_block({}), beta, c);
  } else if (beta != T{1}) {
    gpu::scale(queue, std::real(beta), c);
  }
}

/// Writes the whole symmetric matrix of which `from` has a triangle. `to` has no padding.
template <Scalar T>
void expand_symmetric(gpu::Queue& queue, Uplo uplo, gpu::In<T> from, DeviceView<T> to) {
  gpu::expand_hermitian(queue, uplo, from, to);
  if constexpr (is_complex<T>) {
    // The conjugate of the Hermitian matrix is right in the other triangle.
    gpu::scale(queue, -1, imaginary_parts_of(DeviceView<T>(to.data(), 1, to.rows() * to.cols())));
    gpu::copy_triangle(queue, uplo, from, to);
  }
}

/// Writes the triangular matrix with its zeros, and with its ones if it has a unit diagonal.
template <Scalar T>
void expand_triangular(gpu::Queue& queue, gpu::Triangular form, gpu::In<T> from, DeviceView<T> to) {
  gpu::copy_as_triangular(queue, form.uplo, from, to);
  if (form.diag == Diag::unit) gpu::fill(queue, 1, 1, to.diagonal());
}

}  // namespace tandem::hybrid::level3
