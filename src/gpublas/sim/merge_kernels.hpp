// The simulated device's kernels for the divide and conquer.
#pragma once

#include "device/sim/deferred.hpp"
#include "gpublas/kernels/merge.hpp"

namespace tandem::gpu::sim {

template <class T>
class SimMergeKernels final : public MergeKernels<T> {
 public:
  using R = Real<T>;

  explicit SimMergeKernels(Deferred& stream) : stream_(stream) {}

  [[nodiscard]] MergeLimits limits() const override { return {.narrow = 12, .alignment = 1, .chunk = 5}; }

  void solve_secular(MergeLevel level, const MergeTables& tables) override {
    stream_.defer([level, tables] {
      take_step<SecularStep::root>(level, tables);
      take_step<SecularStep::correction>(level, tables);
      take_step<SecularStep::column>(level, tables);
    });
  }

  void find_left_norms(MergeLevel level, const MergeTables& tables) override {
    stream_.defer([level, tables] { take_step<SecularStep::left_norm>(level, tables); });
  }

  void expand(Side side, MergeLevel level, const MergeTables& tables, DeviceView<const Index> cols,
              DeviceView<R> u) override {
    stream_.defer([side, level, tables, cols = open(cols), u = open(u)] {
      for (Index i = 0; i < u.rows(); ++i) {
        const MergeRow row(side, level, tables, i);
        for (Index j = 0; j < u.cols(); ++j) u(i, j) = static_cast<R>(row[cols(j, 0)]);
      }
    });
  }

  void multiply_narrow(MergeLevel level, DeviceView<const R> q, DeviceView<const R> u,
                       DeviceView<R> z) override {
    stream_.defer([level, q = open(q), u = open(u), z = open(z)] {
      for (Index i = 0; i < z.rows(); ++i) {
        const auto [begin, middle, end] = level.around(i);
        const Range half = i < middle ? Range{begin, middle} : Range{middle, end};
        for (Index j = 0; j < z.cols(); ++j) {
          z(i, j) = 0;
          for (Index k = 0; k < half.size(); ++k) z(i, j) += q(i, k) * u(half.begin + k, j);
        }
      }
    });
  }

  void copy_real(DeviceView<const R> from, Oriented<T> to) override {
    stream_.defer([from = open(from), plain = to.plain(), to = open(to.stored)] {
      for (Index j = 0; j < from.cols(); ++j) {
        for (Index i = 0; i < from.rows(); ++i) (plain ? to(i, j) : to(j, i)) = from(i, j);
      }
    });
  }

 private:
  template <SecularStep Step>
  static void take_step(MergeLevel level, const MergeTables& tables) {
    for (Index i = 0; i < level.n; ++i) take_secular_step<Step>(math::Alone{}, level, tables, i);
  }

  Deferred& stream_;
};

}  // namespace tandem::gpu::sim
