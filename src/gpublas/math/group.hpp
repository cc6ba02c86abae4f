// The steps that kernels and their references share are written for a `Group`: some threads that all make the
// same call, such as a warp, a block (cuda/groups.cuh) or one thread of the host.
//
// Each has a `rank()` below `size`. `sum`, `product` and `max` give all of them the same bits, so that they
// take the same branches. `sync()` orders their accesses to memory, and so do the sums and maxima of a block.
#pragma once

#include "gpublas/math/arithmetic.hpp"
#include "tandem/view.hpp"

namespace tandem::gpu::math {

struct OneThread {
  static constexpr int size = 1;

  static TANDEM_SHARED Index rank() { return 0; }
  static TANDEM_SHARED void sync() {}
  static TANDEM_SHARED double sum(double x) { return x; }
  static TANDEM_SHARED double product(double x) { return x; }
  static TANDEM_SHARED double max(double x) { return x; }
};

}  // namespace tandem::gpu::math
