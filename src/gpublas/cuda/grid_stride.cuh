// A walk over all elements of a matrix in the order of storage, so that no shape leaves threads idle.
#pragma once

#include "gpublas/cuda/common.cuh"

namespace tandem::gpu::cuda {

/// Counted down the columns, element k belongs to thread k modulo the size of the grid.
class GridStride {
 public:
  static constexpr int threads = 256;

  /// The matrix is not empty.
  GridStride(const Launch& on, Index rows, Index cols)
      : rows_(rows),
        cols_(cols),
        blocks_(std::min(ceil_div(rows * cols, Index{threads} * batch),
                         Index{blocks_per_multiprocessor} * on.hardware.multiprocessors)),
        step_{blocks_ * threads % rows, blocks_ * threads / rows} {}

  [[nodiscard]] Shape shape() const { return {static_cast<unsigned>(blocks_), threads}; }

  /// Calls use(row, col, load(row, col)) for this thread's elements, with several loads in flight.
  template <class Load, class Use>
  __device__ void for_each(Load load, Use use) const {
    const Index first = Index{blockIdx.x} * threads + threadIdx.x;
    for (Position next{first % rows_, first / rows_}; next.col < cols_;) {
      Position at[batch];
      decltype(load(0, 0)) values[batch];
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        at[k] = next;
        if (next.col < cols_) values[k] = load(next.row, next.col);
        next = after(next);
      }
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        if (at[k].col < cols_) use(at[k].row, at[k].col, values[k]);
      }
    }
  }

 private:
  static constexpr int batch = 4;
  static constexpr int blocks_per_multiprocessor = 32;

  struct Position {
    Index row;
    Index col;
  };

  [[nodiscard]] __device__ Position after(Position at) const {
    const Position moved{at.row + step_.row, at.col + step_.col};
    return moved.row < rows_ ? moved : Position{moved.row - rows_, moved.col + 1};
  }

  Index rows_;
  Index cols_;
  Index blocks_;
  Position step_;
};

}  // namespace tandem::gpu::cuda
