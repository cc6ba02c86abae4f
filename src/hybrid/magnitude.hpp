// What the drivers ask about the size of a matrix's entries before they begin.
#pragma once

#include <cmath>
#include <optional>

#include "gpublas/elementwise/norms.hpp"
#include "gpublas/math/householder.hpp"
#include "hybrid/result_cell.hpp"

namespace tandem::hybrid {

/// The largest modulus in `a`, or NaN if there is one. Waits for the cell's queue.
template <Scalar T>
Real<T> largest_entry(const ResultCell<Real<T>>& cell, gpu::In<T> a) {
  gpu::largest_magnitude<T>(cell.queue(), a, cell.view());
  return cell.read();
}

/// The largest real or imaginary part, since a finite number's modulus may overflow, unless a NaN or an
/// infinity is there.
template <Scalar T>
std::optional<Real<T>> finite_norm(const ResultCell<Real<T>>& cell, gpu::In<T> a) {
  const Real<T> largest = largest_entry<Real<T>>(cell, gpu::parts_of(a));
  return std::isfinite(largest) ? std::optional(largest) : std::nullopt;
}

/// Whether that triangle of a square matrix has only zeros beyond so many diagonals beside the main one.
template <Scalar T>
bool is_within_band(const ResultCell<Real<T>>& cell, Uplo uplo, gpu::In<T> a, Index diagonals) {
  const Index order = std::max<Index>(a.rows() - diagonals - 1, 0);
  const Range first{0, order};
  const Range last{a.rows() - order, a.rows()};
  gpu::triangle_one_norm<T>(cell.queue(), {uplo}, 1, uplo == Uplo::lower ? a(last, first) : a(first, last),
                            cell.view());
  return cell.read() == 0;
}

/// The power of two by which a matrix with that largest entry is multiplied. Nothing squares an entry
/// unscaled, so a large matrix needs only room for its sums, and keeps its small entries.
template <class R>
int scaling_exponent(R largest) {
  constexpr int limit = gpu::math::Format<R>::bias;
  constexpr int headroom = 32;
  const int exponent = gpu::math::exponent(largest);
  if (exponent > limit - headroom) return -headroom;
  return exponent < -limit / 4 ? -exponent : 0;
}

template <Scalar T>
void scale_by(gpu::Queue& queue, int exponent, DeviceView<T> a) {
  if (exponent != 0) gpu::scale(queue, std::ldexp(Real<T>{1}, exponent), a);
}

}  // namespace tandem::hybrid
