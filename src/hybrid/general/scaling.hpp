// Brings a matrix into the range in which its Schur form is found, and the results back.
#pragma once

#include <span>

#include "cpu/schur/scaling.hpp"
#include "hybrid/general/caller_arrays.hpp"
#include "hybrid/magnitude.hpp"

namespace tandem::hybrid {

/// All work goes to the panel queue.
template <Scalar T>
class Scaling {
  using R = Real<T>;

 public:
  /// Reserves all memory.
  Scaling(gpu::Context& ctx, Index n)
      : ctx_(ctx), largest_(ctx, ctx.panel), diagonal_(ctx.pinned_memory, is_complex<T> ? 0 : n - 1, 1) {}

  /// False if A is not finite.
  [[nodiscard]] bool apply(DeviceView<T> a, int ceiling = cpu::SchurScaling<R>::limit) {
    const std::optional<R> largest = finite_norm<T>(largest_, a);
    if (!largest) return false;
    factors_ = cpu::SchurScaling<R>(*largest, ceiling);
    if (factors_.needed()) gpu::scale(ctx_.panel, factors_.there(), a);
    return true;
  }

  [[nodiscard]] R back() const { return factors_.back(); }

  void deliver(ResultColumn<T>& w, ResultColumn<R>& wi) const {
    for (R& part : std::span(wi.view().data(), wi.view().rows())) factors_.protect(part);
    w.deliver(back());
    wi.deliver(back());
  }

  /// For the Schur form. `wi` says where its pairs are.
  void undo(DeviceView<T> t, HostView<const R> wi) const {
    if (!factors_.needed()) return;
    if constexpr (!is_complex<T>) {
      for (const Index offset : {Index{1}, t.ld()})
        protect_pairs({t.data() + offset, 1, t.rows() - 1, t.ld() + 1}, wi);
    }
    gpu::scale(ctx_.panel, back(), t);
  }

 private:
  void protect_pairs(DeviceView<R> off_diagonal, HostView<const R> wi) const {
    const HostView<R> parts(diagonal_.view().data(), 1, off_diagonal.cols());
    gpu::copy(ctx_.panel, off_diagonal, parts);
    ctx_.panel.synchronize();
    for (Index i = 0; i < parts.cols(); ++i) {
      if (wi(i, 0) > 0) factors_.protect(parts(0, i));
    }
    gpu::copy(ctx_.panel, parts, off_diagonal);
  }

  gpu::Context& ctx_;
  ResultCell<R> largest_;
  gpu::PinnedBuffer<R> diagonal_;
  cpu::SchurScaling<R> factors_;
};

}  // namespace tandem::hybrid
