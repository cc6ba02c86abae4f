// The engine of gesvd, gesdd and gelsd: scale, reduce, divide and conquer, and back-transform what is wanted.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "hybrid/bidiagonal/solver.hpp"
#include "hybrid/qr/panel.hpp"
#include "hybrid/result_cell.hpp"
#include "hybrid/svd/reduction.hpp"
#include "hybrid/svd/square_factor.hpp"

namespace tandem::hybrid {

/// The singular values of 2^exponent A, in descending order.
struct ScaledValues {
  std::span<const double> values;
  int exponent;
};

/// For an m x n matrix with m >= n > 0: A = Q B P^H with a bidiagonal B, and B = U S V^T. The left side is
/// Q and U, and the right one P and V. The steps to S depend on the shape alone.
template <Scalar T>
class SvdEngine {
 public:
  /// Reserves all memory. Q and P will be applied to at most `cols` columns; with 0 there are no vectors.
  SvdEngine(gpu::Context& ctx, Oriented<T> a, MatrixView<Real<T>> s, Index cols);

  /// Destroys A, which is ready in the order of the panel queue, and delivers the singular values. If A is
  /// not finite, nothing is written. Waits.
  [[nodiscard]] std::optional<ScaledValues> find_values();

  /// Whether A goes through QR first. It then holds a part of Q, and else it is free once S is known.
  [[nodiscard]] bool factors_first() const { return qr_panel_ != nullptr; }

  /// Writes the first columns of Q U or P V, at least n of them, and delivers them.
  void find_vectors(Side side, gpu::Staged<T>& z);

  /// Likewise Q U in the place of an A that `factors_first`. `square` is made for the adjoint of A.
  void replace_with_left_vectors(gpu::Staged<T>& a, const SquareFactor<T>& square);

  /// Queues U or V on the panel queue.
  void find_bidiagonal_vectors(Side side, DeviceView<T> z) { solver_.singular_vectors(side, {z}); }

  /// C = op(Q) C or op(P) C
  void apply(gpu::Queue& queue, Side side, Op op, Oriented<T> c);

  /// Makes the panel queue wait for the slabs that have been queued.
  void await_slabs();

 private:
  [[nodiscard]] Range top() const { return {0, a_.cols()}; }
  [[nodiscard]] Range reduced_rows() const { return {0, reduction_.matrix().rows()}; }

  void reduce();

  gpu::Context& ctx_;
  Oriented<T> a_;
  BidiagonalReduction<T> reduction_;  ///< of A, or of its R
  BidiagonalSolver<T> solver_;
  std::shared_ptr<ReflectorWorkspace<T>> workspace_;
  gpu::DeviceBuffer<T> tau_;
  Reflectors<T> outer_q_;  ///< from QR, and without it the identity
  std::unique_ptr<QrPanel<T>> qr_panel_;
  Reflectors<T> inner_q_;
  Reflectors<T> trailing_p_;  ///< without the first row and column, which are those of the identity
  ResultCell<Real<T>> norm_;
  gpu::Staged<Real<T>> s_;
  gpu::PinnedBuffer<Real<T>> values_;
};

}  // namespace tandem::hybrid
