// A = Q B P^H with a real upper bidiagonal B, in LAPACK's storage.
#pragma once

#include <memory>

#include "hybrid/qr/reflectors.hpp"
#include "hybrid/svd/panel.hpp"

namespace tandem::hybrid {

/// It works in a matrix of its own, which is aligned as the panels need it. A wide matrix is reduced as its
/// adjoint, with Q and P exchanged.
template <Scalar T>
class BidiagonalReduction {
 public:
  /// Reserves all memory, for m >= n > 0.
  BidiagonalReduction(gpu::Context& ctx, Index m, Index n);

  /// For A, and then B and the reflectors.
  [[nodiscard]] DeviceView<T> matrix() const { return a_; }

  /// On ctx.panel.
  void reduce();

  /// `e` has n - 1 rows, and the others n.
  [[nodiscard]] DeviceView<Real<T>> d() const { return diagonals_.view().col_block({0, 1}); }
  [[nodiscard]] DeviceView<Real<T>> e() const { return diagonals_.view()({0, a_.cols() - 1}, {1, 2}); }
  [[nodiscard]] DeviceView<T> tauq() const { return tau_.view().col_block({0, 1}); }
  [[nodiscard]] DeviceView<T> taup() const { return tau_.view().col_block({1, 2}); }

 private:
  gpu::Context& ctx_;
  gpu::DeviceBuffer<T> storage_;
  DeviceView<T> a_;
  gpu::DeviceBuffer<Real<T>> diagonals_;
  gpu::DeviceBuffer<T> tau_;
  std::unique_ptr<BidiagonalReducer<T>> panels_;
  gpu::DeviceBuffer<T> vx_;
  gpu::DeviceBuffer<T> yu_;
};

}  // namespace tandem::hybrid
