// The kernels for the divide and conquer that each back end provides. operations/merge.hpp checks
// their arguments. A block diagonal matrix is stored without its zeros: each block keeps its rows, and starts
// in the first column.
#pragma once

#include "device/oriented.hpp"
#include "gpublas/kernels/dense.hpp"
#include "gpublas/kernels/merge_tables.hpp"

namespace tandem::gpu {

struct MergeLimits {
  Index narrow;     ///< the widest merge for `multiply_narrow`
  Index alignment;  ///< wider ones start at multiples of this, which divides `narrow`
  Index chunk;      ///< GEMM needs this many columns of U at a time
};

template <Scalar T>
class MergeKernels {
 public:
  using R = Real<T>;

  virtual ~MergeKernels() = default;

  [[nodiscard]] virtual MergeLimits limits() const = 0;

  /// Takes every SecularStep but the last for all merges, in double precision whatever T is.
  virtual void solve_secular(MergeLevel level, const MergeTables& tables) = 0;

  /// Takes the last.
  virtual void find_left_norms(MergeLevel level, const MergeTables& tables) = 0;

  /// Column j of `u` gets column cols[j] of every merge's U.
  virtual void expand(Side side, MergeLevel level, const MergeTables& tables, DeviceView<const Index> cols,
                      DeviceView<R> u) = 0;

  /// Z = Q U, where Q is block diagonal with the halves of the merges.
  virtual void multiply_narrow(MergeLevel level, DeviceView<const R> q, DeviceView<const R> u,
                               DeviceView<R> z) = 0;

  virtual void copy_real(DeviceView<const R> from, Oriented<T> to) = 0;
};

}  // namespace tandem::gpu
