// Which kernel serves each request of the divide and conquer.
#pragma once

#include "gpublas/cuda/merge_launch.hpp"

namespace tandem::gpu::cuda {

template <class T>
class CudaMergeKernels final : public MergeKernels<T> {
 public:
  using R = Real<T>;

  explicit CudaMergeKernels(const Launch& on) : on_(on) {}

  [[nodiscard]] MergeLimits limits() const override { return {.narrow = 256, .alignment = 8, .chunk = 512}; }

  void solve_secular(MergeLevel level, const MergeTables& tables) override {
    cuda::solve_secular(on_, level, tables);
  }

  void find_left_norms(MergeLevel level, const MergeTables& tables) override {
    cuda::find_left_norms(on_, level, tables);
  }

  void expand(Side side, MergeLevel level, const MergeTables& tables, DeviceView<const Index> cols,
              DeviceView<R> u) override {
    expand_merges(on_, side, level, tables, cols, u);
  }

  void multiply_narrow(MergeLevel level, DeviceView<const R> q, DeviceView<const R> u,
                       DeviceView<R> z) override {
    cuda::multiply_narrow(on_, level, q, u, z);
  }

  void copy_real(DeviceView<const R> from, Oriented<T> to) override { cuda::copy_real(on_, from, to); }

 private:
  const Launch& on_;
};

}  // namespace tandem::gpu::cuda
