// A = D^-1 P^T A P D, as by LAPACK's gebal. P isolates eigenvalues, and the powers of two in D give each
// other row about the length of its column.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "device/context.hpp"
#include "device/copy.hpp"
#include "gpublas/elementwise/elementwise.hpp"
#include "gpublas/elementwise/rearrange.hpp"
#include "gpublas/schur/schur.hpp"
#include "tandem/eigen.hpp"

namespace tandem::hybrid {

/// All work goes to the panel queue, and the host waits for it.
template <Scalar T>
class Balancing {
 public:
  /// Reserves all memory.
  Balancing(gpu::Context& ctx, Index n)
      : ctx_(ctx),
        lines_(ctx.device_memory, n, 1),
        seen_(ctx.pinned_memory, n, 1),
        places_(ctx.device_memory, n, 1),
        known_places_(ctx.pinned_memory, n, 1) {}

  /// Returns the rows and columns outside which A is now triangular. The sum of A's squares is finite.
  Range balance(Balance job, DeviceView<T> a) const {
    using enum gpu::BalancingStep;
    Range active{0, a.rows()};
    const auto take = [&](gpu::BalancingStep step) {
      gpu::balance(ctx_.panel, step, a, active, lines_.view());
    };

    take(survey);
    if (job == Balance::permute || job == Balance::both) take(isolate);
    const auto lines = read_lines();
    // The kernel has told each isolated line which one it changed places with.
    const auto is_active = [](const Line& line) { return line.partner < 0; };
    active.begin = std::ranges::find_if(lines, is_active) - lines.begin();
    active.end = active.begin + std::ranges::count_if(lines, is_active);
    if (job == Balance::none || job == Balance::permute) return active;

    // A sweep is sequential, and the whole device can tell far sooner whether it would change anything.
    for (int sweeps = 0;; ++sweeps) {
      take(propose);
      const bool balanced =
          std::ranges::all_of(read_lines(), [](const Line& line) { return line.proposal == 0; });
      if (balanced || sweeps == most_sweeps) return active;
      take(sweep);
    }
  }

  [[nodiscard]] DeviceView<const gpu::BalancedLine> lines() const { return lines_.view(); }

  /// P and D as LAPACK's `scale`, which may be empty.
  void describe(HostView<Real<T>> scale) const {
    for (Index i = 0; i < scale.rows(); ++i) {
      const Line& line = seen_.view()(i, 0);
      scale(i, 0) =
          line.partner < 0 ? std::ldexp(Real<T>{1}, line.exponent) : static_cast<Real<T>>(line.partner + 1);
    }
  }

  /// Z = P Z. `spare` is as large as Z.
  void restore_rows(DeviceView<T> z, DeviceView<T> spare) const {
    for (Index i = 0; i < z.rows(); ++i) known_places_.view()(seen_.view()(i, 0).origin, 0) = i;
    gpu::copy(ctx_.panel, known_places_.view(), places_.view());
    gpu::copy_oriented<T>(ctx_.panel, {z, Op::adjoint}, {spare});
    gpu::permute_columns<T>(ctx_.panel, places_.view(), spare);
    gpu::copy_oriented<T>(ctx_.panel, {spare, Op::adjoint}, {z});
  }

 private:
  using Line = gpu::BalancedLine;

  /// Most matrices take a few. Any D is a similarity, so to stop early is safe.
  static constexpr int most_sweeps = 256;

  [[nodiscard]] std::span<const Line> read_lines() const {
    gpu::copy(ctx_.panel, lines_.view(), seen_.view());
    ctx_.panel.synchronize();
    return {seen_.view().data(), static_cast<std::size_t>(seen_.view().rows())};
  }

  gpu::Context& ctx_;
  gpu::DeviceBuffer<Line> lines_;
  gpu::PinnedBuffer<Line> seen_;
  gpu::DeviceBuffer<Index> places_;  ///< where each line of the original matrix has gone
  gpu::PinnedBuffer<Index> known_places_;
};

}  // namespace tandem::hybrid
