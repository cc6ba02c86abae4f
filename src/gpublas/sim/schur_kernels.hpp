// The simulated device's kernels around a Schur form.
#pragma once

#include <array>

#include "gpublas/eigenvector_steps.hpp"
#include "gpublas/schur_kernels.hpp"
#include "gpublas/sim/deferred.hpp"

namespace tandem::gpu::sim {

template <class T>
class SimSchurKernels final : public SchurKernels<T> {
 public:
  explicit SimSchurKernels(Deferred& stream) : stream_(stream) {}

  void balance(BalancingStep step, DeviceView<T> a, Range active, DeviceView<BalancedLine> lines) override {
    stream_.defer([=] {
      math::Balancer<OneThread, HostView<T>> balancer{{}, open(a), a.rows(), active, lines.data()};
      if (!is_line_by_line(step)) return balancer.take(step, 0);
      for (Index line = active.begin; line < active.end; ++line) balancer.take(step, line);
    });
  }

  void back_substitute(DeviceView<const T> t, Range rows, int ceiling, DeviceView<T> x) override {
    stream_.defer([t = open(t), rows, ceiling, x = open(x)] {
      std::array<std::complex<Real<T>>, substitution_rows> room;
      for (Index k = rows.begin; k < x.cols(); ++k)
        math::back_substitute(OneThread{}, t, t.rows(), rows, ceiling, x, k, room.data());
    });
  }

  void normalize(DeviceView<const T> t, const BalancedVectors<T>& from, DeviceView<T> to) override {
    stream_.defer([t = open(t), from, to = open(to)] {
      const math::Unbalancing back{from.lines.data(), from.side};
      for (Index k = 0; k < to.cols(); ++k)
        math::normalize<std::complex<double>>(OneThread{}, t, t.rows(), open(from.vectors), back, to, k);
    });
  }

 private:
  struct OneThread {
    static constexpr int size = 1;

    static Index rank() { return 0; }
    static void sync() {}
    static double sum(double x) { return x; }
    static double max(double x) { return x; }
  };

  Deferred& stream_;
};

}  // namespace tandem::gpu::sim
