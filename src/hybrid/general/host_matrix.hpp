// A matrix of our own in pageable memory, for steps that the host LAPACK takes on whole matrices.
#pragma once

#include <memory>
#include <new>

#include "cpu/library/padding.hpp"
#include "device/context.hpp"

namespace tandem::hybrid {

/// Its layout depends on its shape alone, since a BLAS may round differently at another alignment.
template <Scalar T>
class HostMatrix {
 public:
  /// The elements start unwritten.
  HostMatrix(gpu::Context& ctx, Index rows, Index cols) : ctx_(ctx) {
    if (rows == 0 || cols == 0) return;
    // With an odd number of cache lines in a column, a row is spread over all sets of the cache.
    constexpr Index per_line = line_bytes / sizeof(T);
    const Index ld = (core::ceil_div(rows, per_line) / 2 * 2 + 1) * per_line;
    const Index length = ld * cols + cpu::padding_after<T>(ld);
    storage_.reset(static_cast<T*>(::operator new(length * sizeof(T), std::align_val_t{line_bytes})));
    view_ = {storage_.get(), rows, cols, ld};
    ctx.transfers.reserve(ctx.tuning.transfers);
  }

  [[nodiscard]] HostView<T> view() const { return view_; }

  /// Both wait for all earlier work, and return when the copy is complete.
  void download(DeviceView<T> from) const {
    copy([&] { ctx_.transfers.download(transfer(from)); });
  }
  void upload(DeviceView<T> to) const {
    copy([&] { ctx_.transfers.upload(transfer(to)); });
  }

 private:
  static constexpr std::size_t line_bytes = 64;

  struct Free {
    void operator()(T* data) const { ::operator delete(data, std::align_val_t{line_bytes}); }
  };

  [[nodiscard]] gpu::Transfer transfer(DeviceView<T> device) const {
    return {.host = gpu::as_bytes(view_), .device = gpu::as_bytes(device), .triangle = {}, .callers = false};
  }

  template <class Start>
  void copy(Start start) const {
    if (view_.empty()) return;
    ctx_.finish();
    start();
    // Before a queue can throw: no worker may outlive the storage.
    ctx_.transfers.finish();
    ctx_.finish();
  }

  gpu::Context& ctx_;
  std::unique_ptr<T, Free> storage_;
  HostView<T> view_;
};

}  // namespace tandem::hybrid
