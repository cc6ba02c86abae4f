// A square matrix that multiplies a long one in place.
#pragma once

#include <algorithm>

#include "core/blocks.hpp"
#include "device/context.hpp"
#include "device/copy.hpp"
#include "gpublas/blas/gemm.hpp"

namespace tandem::hybrid {

/// Its work goes to ctx.panel.
template <Scalar T>
class SquareFactor {
 public:
  /// Reserves the memory for operands that are shaped and stored as `x`, which is not empty.
  SquareFactor(gpu::Context& ctx, gpu::Oriented<T> x)
      : queue_(ctx.panel), matrix_(ctx.device_memory, x.rows(), x.rows()), width_(slab_of(ctx.tuning, x)) {
    const auto slab = x.col_block({0, width_}).stored;
    product_ = {ctx.device_memory, slab.rows(), slab.cols()};
  }

  [[nodiscard]] DeviceView<T> matrix() const { return matrix_.view(); }

  /// X = op(F) X, in slabs of columns. Calls `queued(slab)` after each.
  template <class Queued>
  void multiply(Op op, gpu::Oriented<T> x, Queued queued) const {
    for (const Range slab : core::Blocks(x.cols(), width_)) {
      const auto product = gpu::Oriented<T>{product_.view(), x.op}.col_block({0, slab.size()});
      gpu::gemm<T>(queue_, 1, {matrix(), op}, x.col_block(slab), 0, product);
      gpu::copy(queue_, product.stored, x.col_block(slab).stored);
      queued(slab);
    }
  }

  void multiply(Op op, gpu::Oriented<T> x) const {
    multiply(op, x, [](Range) {});
  }

 private:
  /// An eighth of the square, or more if that would not keep the device busy. Slabs start aligned.
  static Index slab_of(const gpu::Tuning& tuning, gpu::Oriented<T> x) {
    constexpr Index tile = 128;
    const Index column_bytes = x.rows() * static_cast<Index>(sizeof(T));
    const Index fit =
        std::max({x.rows() / 8, tuning.reflectors.workspace_bytes / 4 / column_bytes, Index{1}});
    return std::min(x.cols(), fit < tile ? fit : fit - fit % tile);
  }

  gpu::Queue& queue_;
  gpu::DeviceBuffer<T> matrix_;
  Index width_;
  gpu::DeviceBuffer<T> product_;
};

}  // namespace tandem::hybrid
