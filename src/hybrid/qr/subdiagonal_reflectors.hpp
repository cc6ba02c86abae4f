// Room for the reflectors that a two-sided reduction leaves below the subdiagonal of a square matrix.
#pragma once

#include "hybrid/qr/reflectors.hpp"

namespace tandem::hybrid {

/// With a trivial reflector before them they are those of an n x n QR, and GEMM's operands stay aligned.
template <Scalar T>
class SubdiagonalReflectors {
 public:
  /// Reserves the memory for an order `n` > 0, and queues on ctx.panel.
  SubdiagonalReflectors(gpu::Context& ctx, Index n)
      : ctx_(ctx), v_(ctx.device_memory, n, n + 1), tau_(ctx.device_memory, n, 1) {
    gpu::clear(ctx.panel, v_.view().col_block({0, 1}));
    gpu::clear(ctx.panel, tau_.view().row_block({0, 1}));
  }

  [[nodiscard]] Index order() const { return v_.view().rows(); }

  /// The reduced matrix and its n - 1 scalars, as LAPACK stores them.
  [[nodiscard]] DeviceView<T> matrix() const { return v_.view().col_block({1, order() + 1}); }
  [[nodiscard]] DeviceView<T> tau() const { return tau_.view().row_block({1, order()}); }

  /// Where Q's reflectors lie, and where `Reflectors::generate` leaves it.
  [[nodiscard]] DeviceView<T> q() const { return v_.view().col_block({0, order()}); }

  /// Reserves what it takes to apply Q to that many columns.
  [[nodiscard]] Reflectors<T> reflectors(Index cols) const { return {ctx_, {q()}, tau_.view(), cols}; }

  /// Likewise, with that many bytes of workspace for each queue.
  [[nodiscard]] Reflectors<T> reflectors(Index cols, Index bytes) const {
    const typename ReflectorWorkspace<T>::Demand demand{order(), order(), cols, bytes};
    return {ctx_, {q()}, tau_.view(), std::make_shared<ReflectorWorkspace<T>>(ctx_, demand)};
  }

 private:
  gpu::Context& ctx_;
  gpu::DeviceBuffer<T> v_;
  gpu::DeviceBuffer<T> tau_;
};

}  // namespace tandem::hybrid
