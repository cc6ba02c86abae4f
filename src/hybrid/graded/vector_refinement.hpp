// The careful method for graded matrices: it refines all eigenvectors or singular vectors against A itself.
//
// A product with A errs by eps |A| |x|, entry by entry, whatever the order and the units of the variables. So
// once Newton's steps have cleared the large values' vectors out of the others, A projected on those is
// accurate on its own, smaller scale. That matrix is solved in norm, which resolves the next values, and so
// on down.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "device/context.hpp"

namespace tandem::hybrid {

/// What a square problem's refinement needs besides A.
template <Scalar T>
struct RefinedProblem {
  /// Solves a smaller problem in norm and waits. Its matrix, whose largest entry is about 1, is replaced by
  /// its eigenvectors or right vectors. The SVD writes the `left` ones too. Returns no values unless it is
  /// finite.
  std::function<std::vector<double>(DeviceView<T> matrix, DeviceView<T> left)> solve;

  /// Queues Y = B X, for a pencil. `spare` has the shape of both.
  std::function<void(DeviceView<const T> x, DeviceView<T> y, DeviceView<T> spare)> metric = {};
};

/// All its work goes to the panel queue.
template <Scalar T>
class VectorRefinement {
 public:
  enum class Kind : std::uint8_t { hermitian, svd };

  /// Reserves A and the vectors. The rest of the memory is taken on the way.
  VectorRefinement(gpu::Context& ctx, Kind kind, Index n);

  /// For all of A.
  [[nodiscard]] DeviceView<T> matrix() const { return a_.view(); }

  /// Eigenvectors count as right ones.
  [[nodiscard]] DeviceView<T> vectors(Side side) const { return (side == Side::left ? u_ : v_).view(); }

  /// Takes A, and a solution in norm with these values. Returns the new ones, with their vectors in the same
  /// order: ascending for eigenvalues, and descending for singular values. Returns none if a product
  /// overflows. Spends A, and waits.
  [[nodiscard]] std::vector<double> refine(std::span<const double> values, const RefinedProblem<T>& problem);

 private:
  class Iteration;

  gpu::Context& ctx_;
  gpu::DeviceBuffer<T> a_;
  gpu::DeviceBuffer<T> v_;
  gpu::DeviceBuffer<T> u_;  ///< empty for a Hermitian problem
};

}  // namespace tandem::hybrid
