// For tests of the device layer itself: a context on the suite's back end, and matrices in its memory.
#pragma once

#include "device/context.hpp"
#include "device/lease.hpp"
#include "support/matrix.hpp"

namespace tandem::suite {

inline bool inside(Uplo uplo, Index i, Index j) { return uplo == Uplo::lower ? i >= j : i <= j; }

/// With padding, in which a stray write shows.
template <class T, class Entry>
testing::Matrix<T> matrix_of(Index rows, Index cols, Entry entry) {
  testing::Matrix<T> a(rows, cols, 3);
  testing::fill_with(a.view(), entry);
  return a;
}

class OnDevice {
 public:
  OnDevice()
      : lease_(gpu::card_for_host_arrays(core::settings()), core::settings(), "test"),
        ctx(lease_.context()) {}

  /// With the padding, so that `download` shows a stray write.
  template <class T>
  DeviceView<T> upload(const testing::Matrix<T>& a) {
    blocks_.push_back(ctx.device_memory.take(a.ld() * a.cols() * Index{sizeof(T)}));
    const DeviceView<T> padded(reinterpret_cast<T*>(blocks_.back().get()), a.ld(), a.cols());
    lease_.copy(gpu::as_bytes(a.padded()), gpu::as_bytes(padded));
    return padded.row_block({0, a.rows()});
  }

  template <class T>
  testing::Matrix<T> download(DeviceView<T> a) {
    ctx.finish();
    testing::Matrix<T> result(a.rows(), a.cols(), a.ld() - a.rows());
    lease_.copy(gpu::as_bytes(DeviceView<T>(a.data(), a.ld(), a.cols())), gpu::as_bytes(result.padded()));
    return result;
  }

 private:
  gpu::Lease lease_;
  std::vector<gpu::Pool::Block> blocks_;

 public:
  gpu::Context& ctx;
};

}  // namespace tandem::suite
