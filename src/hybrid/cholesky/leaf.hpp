// The panel policies of Cholesky: who factors the blocks on the diagonal.
#pragma once

#include <memory>

#include "device/context.hpp"

namespace tandem::hybrid {

template <Scalar T>
class CholeskyLeaf {
 public:
  /// The policy that `ctx.tuning` names, with all its memory.
  static std::unique_ptr<CholeskyLeaf> make(gpu::Context& ctx);

  virtual ~CholeskyLeaf() = default;

  /// The blocks that `factor` should get. Only a `tall` one has rows below its square.
  [[nodiscard]] virtual gpu::CholeskyPanelTuning sizes() const = 0;

  /// Factors the block that starts at column `origin`, on the panel queue.
  virtual void factor(Uplo uplo, DeviceView<T> block, Index origin) = 0;

  /// The first leading minor that is not positive. May wait for the panel queue.
  virtual core::Info info() = 0;
};

}  // namespace tandem::hybrid
