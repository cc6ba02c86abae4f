// The panel policies of LU: who factors the narrow strips at the bottom of the panel's recursion.
#pragma once

#include <memory>

#include "device/context.hpp"
#include "gpublas/lu/swap_rows.hpp"

namespace tandem::hybrid {

template <Scalar T>
class LuLeaf {
 public:
  /// The policy that `ctx.tuning` names, with all its memory, for a matrix of that shape.
  static std::unique_ptr<LuLeaf> make(gpu::Context& ctx, Index rows, Index cols);

  virtual ~LuLeaf() = default;

  /// The most columns of that height that `factor` takes.
  [[nodiscard]] virtual Index width(Index rows) const = 0;

  /// Factors the columns `strip` of `panel` and interchanges whole rows of the panel, on the panel queue.
  virtual void factor(DeviceView<T> panel, Range strip, gpu::Pivots pivots) = 0;

  /// The first zero pivot. May wait for the panel queue.
  virtual core::Info info() = 0;
};

}  // namespace tandem::hybrid
