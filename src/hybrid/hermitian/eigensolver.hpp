// The engine of all Hermitian drivers: scale, reduce, divide and conquer, and back-transform what is wanted.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "hybrid/hermitian/reduction.hpp"
#include "hybrid/result_cell.hpp"
#include "hybrid/tridiagonal/solver.hpp"
#include "tandem/eigen.hpp"

namespace tandem::hybrid {

template <Scalar T>
class Eigensolver {
 public:
  /// Reserves all memory. `w` has room for every eigenvalue that may be found.
  Eigensolver(gpu::Context& ctx, Uplo uplo, Index n, MatrixView<Real<T>> w, Index most_vectors);

  /// Where the matrix goes, with both triangles, in the order of the panel queue.
  [[nodiscard]] const WorkingCopy<T>& input() const { return a_; }

  /// The largest modulus in `x`, unless a NaN or an infinity is there. Waits for the panel queue.
  [[nodiscard]] std::optional<Real<T>> finite_norm(gpu::In<T> x) const;

  /// Delivers the eigenvalues in the subset and returns their places, unless the matrix is not finite.
  [[nodiscard]] std::optional<Range> find_values(const Subset& subset);

  /// Writes the vectors for those places to the first columns of Z, and delivers them. Before a slab of
  /// columns leaves, `last_step(queue, slab)` may change it.
  void find_vectors(Range places, gpu::Staged<T>& z,
                    const std::function<void(gpu::Queue&, Range)>& last_step);

 private:
  gpu::Context& ctx_;
  WorkingCopy<T> a_;
  std::unique_ptr<Reduction<T>> reduction_;
  TridiagonalSolver<T> tridiagonal_;
  ResultCell<Real<T>> norm_;
  gpu::Staged<Real<T>> w_;
  gpu::PinnedBuffer<Real<T>> values_;
};

}  // namespace tandem::hybrid
