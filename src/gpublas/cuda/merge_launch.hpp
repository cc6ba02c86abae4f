// The host's view of our kernels for the divide and conquer. gpublas/kernels/merge.hpp says what they
// compute.
#pragma once

#include "gpublas/cuda/launch.hpp"
#include "gpublas/kernels/merge.hpp"

namespace tandem::gpu::cuda {

void solve_secular(const Launch& on, MergeLevel level, const MergeTables& tables);
void find_left_norms(const Launch& on, MergeLevel level, const MergeTables& tables);

template <class R>
void expand_merges(const Launch& on, Side side, MergeLevel level, const MergeTables& tables,
                   DeviceView<const Index> cols, DeviceView<R> u);

template <class R>
void multiply_narrow(const Launch& on, MergeLevel level, DeviceView<const R> q, DeviceView<const R> u,
                     DeviceView<R> z);

template <class T>
void copy_real(const Launch& on, DeviceView<const Real<T>> from, Oriented<T> to);

}  // namespace tandem::gpu::cuda
