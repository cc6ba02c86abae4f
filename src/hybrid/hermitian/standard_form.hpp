// From a generalized eigenproblem with B = L L^H to the standard one, C y = lambda y, and back.
//
//   A x = lambda B x    C = L^-1 A L^-H    x = L^-H y
//   A B x = lambda x    C = L^H A L        x = L^-H y
//   B A x = lambda x    C = L^H A L        x = L y
#pragma once

#include "device/context.hpp"
#include "device/oriented.hpp"
#include "tandem/eigen.hpp"

namespace tandem::hybrid {

template <Scalar T>
class StandardForm {
 public:
  /// Reserves all memory. `factor` has L, or L^H in its upper triangle, by the time of `transform`.
  StandardForm(gpu::Context& ctx, Pencil pencil, Uplo uplo, DeviceView<const T> factor);

  /// Replaces both triangles of A by those of C, on the panel queue.
  void transform(DeviceView<T> a) const;

  /// Turns the columns `cols` of Y into those of X, after `transform`.
  void back_transform(gpu::Queue& queue, DeviceView<T> y, Range cols) const;

 private:
  /// `a` is stored as the factor is.
  void solve_both_sides(gpu::Oriented<T> a) const;
  void multiply_both_sides(DeviceView<T> a) const;

  /// X = L(block, block)^-1 X
  void solve_rows(Range block, gpu::Oriented<T> x) const;

  /// Replaces some `rows` of X by those of op(L) X, through `room`, which is at least their size.
  void multiply_rows(gpu::Queue& queue, Op op, Range rows, gpu::Oriented<T> x, gpu::Oriented<T> room) const;

  [[nodiscard]] Index order() const { return l_.rows(); }

  gpu::Context& ctx_;
  Pencil pencil_;
  Uplo uplo_;
  gpu::Oriented<const T> l_;
  Index block_;
  gpu::DeviceBuffer<T> diagonal_blocks_;  ///< of the factor, side by side, with their zeros
  gpu::DeviceBuffer<T> rows_;
  gpu::DeviceBuffer<T> cols_;
};

}  // namespace tandem::hybrid
