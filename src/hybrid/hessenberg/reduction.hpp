// A = Q H Q^H with an upper Hessenberg H, in LAPACK's storage.
#pragma once

#include <memory>
#include <optional>

#include "hybrid/hessenberg/panel.hpp"
#include "hybrid/qr/block_reflector.hpp"

namespace tandem::hybrid {

/// It works in a matrix of its own, whose active block is aligned as the panels need it.
template <Scalar T>
class HessenbergReduction {
 public:
  /// Reserves all memory. Outside the rows and columns `active`, A counts as upper triangular already.
  HessenbergReduction(gpu::Context& ctx, Index n, Range active);

  /// For A, and then H and the reflectors.
  [[nodiscard]] DeviceView<T> matrix() const { return a_; }

  /// It has n - 1 rows, which are 0 outside the active block.
  [[nodiscard]] DeviceView<T> tau() const { return tau_.view(); }

  /// On ctx.panel.
  void reduce();

 private:
  /// What it takes to apply the reflectors of the last block to the rest of A.
  struct Outside {
    ReflectorQueue<T> queue;
    gpu::DeviceBuffer<T> t;
  };

  void reduce_panel(Range now);
  void reduce_last();

  gpu::Context& ctx_;
  Range active_;
  gpu::DeviceBuffer<T> storage_;
  DeviceView<T> a_;
  gpu::DeviceBuffer<T> tau_;
  std::unique_ptr<HessenbergReducer<T>> panels_;
  Range last_;  ///< of the active block, which one kernel reduces unless it has no reflector
  std::optional<Outside> outside_;
  gpu::DeviceBuffer<T> work_;
  gpu::DeviceBuffer<T> square_;
};

}  // namespace tandem::hybrid
