// The caller's arrays in the routines that find a Schur form, which write none of them before the end.
#pragma once

#include <algorithm>

#include "device/transfer/staged.hpp"

namespace tandem::hybrid {

/// A matrix of the caller's, and one of ours to work in. For a host array they share their device memory.
template <Scalar T>
class WorkedMatrix : public gpu::Staged<T> {
 public:
  WorkedMatrix(gpu::Context& ctx, MatrixView<T> array)
      : gpu::Staged<T>(ctx, array),
        ctx_(ctx),
        own_(ctx.device_memory, array.rows(), this->on_host() ? 0 : array.cols()) {}

  [[nodiscard]] DeviceView<T> ours() const { return this->on_host() ? this->view() : own_.view(); }

  void load() {
    this->fetch();
    if (!this->on_host()) gpu::copy(ctx_.panel, this->view(), ours());
  }

  void store() {
    if (!this->on_host()) gpu::copy(ctx_.panel, ours(), this->view());
    this->deliver();
  }

 private:
  gpu::Context& ctx_;
  gpu::DeviceBuffer<T> own_;
};

/// A column of the caller's that the host computes. It starts as zeros.
template <Scalar T>
class ResultColumn {
 public:
  ResultColumn(gpu::Context& ctx, MatrixView<T> column)
      : ctx_(ctx), theirs_(ctx, column), ours_(ctx.pinned_memory, column.empty() ? 0 : column.rows(), 1) {
    std::fill_n(view().data(), view().rows(), T{});
  }

  [[nodiscard]] HostView<T> view() const { return ours_.view(); }

  void deliver(Real<T> factor = 1) {
    if (view().empty()) return;
    for (Index i = 0; i < view().rows(); ++i) view()(i, 0) *= factor;
    theirs_.deliver_copy(ctx_.panel, view());
  }

 private:
  gpu::Context& ctx_;
  gpu::Staged<T> theirs_;
  gpu::PinnedBuffer<T> ours_;
};

}  // namespace tandem::hybrid
