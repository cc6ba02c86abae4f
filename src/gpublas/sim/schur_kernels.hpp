// The simulated device's kernels around a Schur form.
#pragma once

#include <array>
#include <vector>

#include "core/blocks.hpp"
#include "cpu/blas.hpp"
#include "cpu/host_library.hpp"
#include "device/sim/deferred.hpp"
#include "gpublas/kernels/schur.hpp"
#include "gpublas/math/eigenvector_steps.hpp"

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

  void fetch_windows(Windows windows, DeviceView<const T> h, HostView<T> packed) override {
    for_each(windows, [h = open(h), packed](Range window, Range cols) {
      copy_with_bulges(h(window, window), packed.col_block(cols));
    });
  }

  void return_windows(Windows windows, HostView<const T> packed, HostView<const T> u, DeviceView<T> h,
                      DeviceView<T> transposes) override {
    for_each(windows, [packed, u, h = open(h), transposes = open(transposes)](Range window, Range cols) {
      copy_with_bulges(packed.col_block(cols), h(window, window));
      for (Index j = 0; j < cols.size(); ++j) {
        for (Index i = 0; i < cols.size(); ++i) transposes(j, cols.begin + i) = u(i, cols.begin + j);
      }
    });
  }

  void transform_strips(Windows windows, DeviceView<const T> transposes, const Strips<T>& strips) override {
    for_each(windows, [transposes = open(transposes), strips](Range window, Range cols) {
      const HostView<const T> transpose = transposes({0, cols.size()}, cols);
      const HostView<T> h = open(strips.h);
      transform(Side::left, transpose, h(window, after(window, strips.cols)));
      transform(Side::right, transpose, h(before(window, strips.rows), window));
      if (!strips.z.empty()) transform(Side::right, transpose, open(strips.z).col_block(window));
    });
  }

  void back_substitute(DeviceView<const T> t, Range rows, math::SubstitutionBounds bounds,
                       DeviceView<T> x) override {
    stream_.defer([t = open(t), rows, bounds, x = open(x)] {
      std::array<std::complex<Real<T>>, substitution_rows> room;
      for (Index k = rows.begin; k < x.cols(); ++k)
        math::back_substitute(OneThread{}, t, t.rows(), rows, bounds, x, k, room.data());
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

  /// Defers `work(window, its columns in a packed matrix)`.
  template <class Work>
  void for_each(Windows windows, Work work) {
    stream_.defer([=] {
      for (Index k = 0; k < windows.count(); ++k) work(windows[k], windows.packed(k));
    });
  }

  static void copy_with_bulges(HostView<const T> from, HostView<T> to) {
    const Index n = to.cols();
    for (Index j = 0; j < n; ++j) std::copy_n(&from(0, j), std::min(n, j + bulge_depth + 1), &to(0, j));
  }

  /// A = U^H A or A U. Through copies, since a BLAS may round differently at another stride.
  static void transform(Side side, HostView<const T> transpose, HostView<T> a) {
    if (a.empty()) return;
    const bool left = side == Side::left;
    const auto copy = [left](HostView<const T> from, HostView<T> to) {
      for (Index j = 0; j < to.cols(); ++j) {
        T* const column = &to(0, j);
        std::copy_n(&from(0, j), to.rows(), column);
        if (left && is_complex<T>) std::transform(column, column + to.rows(), column, math::conj<T>);
      }
    };
    constexpr Index lines = 128;
    const Index order = transpose.rows();
    const Index all = left ? a.cols() : a.rows();
    std::vector<T> storage(2 * order * std::min(lines, all));
    const cpu::ThreadCap cap(1);
    for (const Range some : core::Blocks(all, lines)) {
      const HostView<T> part = left ? a.col_block(some) : a.row_block(some);
      const HostView<T> old(storage.data(), part.rows(), part.cols());
      const HostView<T> product(storage.data() + storage.size() / 2, part.rows(), part.cols());
      copy(part, old);
      cpu::gemm<T>(Op::none, left ? Op::none : Op::transpose, 1, left ? transpose : old,
                   left ? old : transpose, 0, product);
      copy(product, part);
    }
  }

  Deferred& stream_;
};

}  // namespace tandem::gpu::sim
