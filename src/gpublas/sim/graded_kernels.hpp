// The simulated device's kernels for graded matrices.
#pragma once

#include <algorithm>

#include "device/sim/deferred.hpp"
#include "gpublas/kernels/graded.hpp"
#include "gpublas/math/secular.hpp"

namespace tandem::gpu::sim {

template <class T>
class SimGradedKernels final : public GradedKernels<T> {
 public:
  explicit SimGradedKernels(Deferred& stream) : stream_(stream) {}

  void find_corrections(const Corrections<T>& corrections) override {
    stream_.defer([corrector = corrections.template corrector<T>([](DeviceView<T> a) { return open(a); })] {
      for (Index j = corrector.plan.cols.begin; j < corrector.plan.cols.end; ++j) {
        corrector.template take<CorrectionStep::quotient>(math::Alone{}, j);
        corrector.template take<CorrectionStep::correct>(math::Alone{}, j);
      }
    });
  }

  void bisect(const math::SturmMatrix<Real<T>>& t, Index first, DeviceView<double> values) override {
    stream_.defer([t, first, values = open(values)] {
      for (Index k = 0; k < values.rows(); ++k) values(k, 0) = t.eigenvalue(math::Alone{}, first + k);
    });
  }

  void swap_columns(DeviceView<T> a, ConstPivots pivots, Direction direction) override {
    stream_.defer([a = open(a), pivots, direction] {
      for (Index step = 0; step < pivots.size(); ++step) {
        const Index k = direction == Direction::forward ? step : pivots.size() - 1 - step;
        const Index other = open(pivots.rows)(k, 0) - 1 - pivots.origin;
        if (other != k) std::swap_ranges(&a(0, k), &a(0, k) + a.rows(), &a(0, other));
      }
    });
  }

 private:
  Deferred& stream_;
};

}  // namespace tandem::gpu::sim
