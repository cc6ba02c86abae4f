// B = L L^H in a generalized eigenproblem. The careful method takes its memory late, so the factor reaches
// the caller's B only once that can no longer fail.
#pragma once

#include <memory>

#include "device/transfer/staged.hpp"
#include "hybrid/cholesky/leaf.hpp"
#include "tandem/eigen.hpp"

namespace tandem::hybrid {

/// Its work goes to the panel queue.
template <Scalar T>
class PencilFactor {
 public:
  /// A B that lives on the device is factored in `room`, which is as large.
  PencilFactor(gpu::Context& ctx, Pencil pencil, Uplo uplo, MatrixView<T> b, DeviceView<T> room);

  void fetch() { b_.fetch(); }

  /// Returns Cholesky's `info`.
  core::Info factor();

  /// L, or L^H in its upper triangle.
  [[nodiscard]] DeviceView<T> view() const { return factor_; }

  /// Where the factor will be once it has left `room`: in B, or if that is `deferred`, in memory of ours.
  [[nodiscard]] DeviceView<T> reserve_home(bool deferred);
  void move_home();

  /// Writes it to B, unless that has been done.
  void deliver();

  // For the careful method, which needs a deferred factor. It works on A z = lambda M z, where M is B for
  // A x = lambda B x, and its inverse for the other two pencils.

  /// Z from the vectors Y of the standard form. `spare` is as large.
  void from_standard_form(DeviceView<T> y, DeviceView<T> spare) const;

  /// As RefinedProblem::metric.
  void multiply_by_metric(DeviceView<const T> z, DeviceView<T> product, DeviceView<T> spare) const;

  /// X from Z, on any queue.
  void to_eigenvectors(gpu::Queue& queue, DeviceView<T> z) const;

 private:
  void solve_with_b(gpu::Queue& queue, DeviceView<T> x) const;

  gpu::Context& ctx_;
  Pencil pencil_;
  Uplo uplo_;
  gpu::Staged<T> b_;
  std::unique_ptr<CholeskyLeaf<T>> leaf_;
  DeviceView<T> factor_;
  gpu::DeviceBuffer<T> own_;
};

}  // namespace tandem::hybrid
