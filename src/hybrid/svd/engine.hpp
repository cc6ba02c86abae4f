// The engine of gesvd, gesdd and gelsd: scale, factor, solve in norm, refine if A is graded, and
// back-transform what is wanted.
#pragma once

#include <memory>
#include <optional>

#include "hybrid/graded/interchanges.hpp"
#include "hybrid/graded/survey.hpp"
#include "hybrid/graded/vector_refinement.hpp"
#include "hybrid/qr/panel.hpp"
#include "hybrid/svd/bidiagonal_svd.hpp"
#include "hybrid/svd/square_factor.hpp"

namespace tandem::hybrid {

/// For an m x n matrix with m >= n > 0: A = Q U S V^H P^H, where U and V are n x n. The left side is Q and U,
/// and the right one P and V. The steps to S depend on A alone.
template <Scalar T>
class SvdEngine {
 public:
  /// Reserves all memory but the refinement's. Q and P will be applied to at most `cols` columns; with 0
  /// there are no vectors.
  SvdEngine(gpu::Context& ctx, Oriented<T> a, const Survey& survey, MatrixView<Real<T>> s, Index cols);

  /// Delivers the singular values, unless they are not finite. Waits. A graded A stays as it is, since the
  /// refinement may lack memory. Any other may be destroyed.
  [[nodiscard]] std::optional<ScaledValues> find_values();

  /// Whether A holds a part of Q. Otherwise it is free once S is known.
  [[nodiscard]] bool holds_a() const { return factors_first() && !graded_; }

  /// Whether `find_values` has refined the vectors.
  [[nodiscard]] bool refined() const { return refinement_.has_value(); }

  /// Writes the first columns of Q U or P V, at least n of them, and delivers them.
  void find_vectors(Side side, gpu::Staged<T>& z);

  /// Likewise Q U in the place of an A that the engine holds. `square` is made for the adjoint of A.
  void replace_with_left_vectors(gpu::Staged<T>& a, const SquareFactor<T>& square);

  /// Queues U or V on the panel queue.
  void find_inner_vectors(Side side, Oriented<T> z);

  /// C = op(Q) C or op(P) C
  void apply(gpu::Queue& queue, Side side, Op op, Oriented<T> c);

 private:
  [[nodiscard]] bool factors_first() const { return !tau_.view().empty(); }
  [[nodiscard]] Range top() const { return {0, a_.cols()}; }

  void factor();
  void load(DeviceView<T> reduced);
  [[nodiscard]] std::span<const double> refine(const ScaledValues& rough);
  void apply_outer(gpu::Queue& queue, Side side, Op op, Oriented<T> c);

  gpu::Context& ctx_;
  Oriented<T> a_;
  bool graded_;
  bool wants_vectors_;
  int exponent_;
  gpu::DeviceBuffer<T> tau_;
  Range reduced_rows_;         ///< of A, or of its R
  gpu::DeviceBuffer<T> copy_;  ///< in which a graded A is factored
  Oriented<T> qr_;
  Interchanges rows_;
  Interchanges cols_;
  std::shared_ptr<ReflectorWorkspace<T>> workspace_;
  Reflectors<T> outer_q_;  ///< from QR, and without it the identity
  std::unique_ptr<QrPanel<T>> qr_panel_;
  std::optional<BidiagonalSvd<T>> in_norm_;  ///< until the refinement takes over
  std::optional<VectorRefinement<T>> refinement_;
  std::vector<double> improved_;
  gpu::Staged<Real<T>> s_;
  gpu::PinnedBuffer<Real<T>> values_;
};

}  // namespace tandem::hybrid
