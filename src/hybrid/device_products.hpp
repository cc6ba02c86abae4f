// The device's part of a Hessenberg or bidiagonal panel whose vector steps the host takes.
#pragma once

#include <algorithm>

#include "cpu/library/host_library.hpp"
#include "device/context.hpp"
#include "device/copy.hpp"
#include "gpublas/blas/gemv.hpp"
#include "gpublas/reductions/host_panels.hpp"

namespace tandem::hybrid {

template <Scalar T>
class DeviceProducts final : public gpu::TrailingMatrix<T> {
 public:
  /// Reserves all memory, for vectors of up to that length.
  DeviceProducts(gpu::Context& ctx, Index length)
      : ctx_(ctx), host_(ctx.pinned_memory, length, 2), device_(ctx.device_memory, length, 2) {
    cpu::host_library();  // Its absence must show before the matrix is written.
  }

  /// From now on, the products are with `a`.
  DeviceProducts& with(DeviceView<const T> a) {
    a_ = a;
    return *this;
  }

  void multiply(Op op, Range rows, Range cols, HostView<const T> x) override {
    const Range from{0, x.rows()};
    const Range to{0, (op == Op::none ? rows : cols).size()};
    const HostView<T> sent = host_.view()(from, {0, 1});
    product_ = host_.view()(to, {1, 2});

    ctx_.host.run({"cpu vector", {}, {gpu::writes(sent)}},
                  [&] { std::copy_n(x.data(), x.rows(), sent.data()); });
    gpu::copy(ctx_.panel, sent, device_.view()(from, {0, 1}));
    gpu::gemv<T>(ctx_.panel, op, a_(rows, cols), device_.view()(from, {0, 1}), device_.view()(to, {1, 2}));
    gpu::copy(ctx_.panel, device_.view()(to, {1, 2}), product_);
  }

  [[nodiscard]] HostView<const T> product() override {
    ctx_.panel.synchronize();
    ctx_.host.run({"cpu vector", {}, {gpu::reads(product_)}}, [] {});
    return product_;
  }

 private:
  gpu::Context& ctx_;
  gpu::PinnedBuffer<T> host_;
  gpu::DeviceBuffer<T> device_;
  DeviceView<const T> a_;
  HostView<T> product_;
};

}  // namespace tandem::hybrid
