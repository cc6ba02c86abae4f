// The host's view of our kernels for the reductions of general matrices.
#pragma once

#include <algorithm>

#include "gpublas/cuda/launch.hpp"
#include "gpublas/kernels/reduction.hpp"

namespace tandem::gpu::cuda {

/// The panel kernels move A in pieces of this size.
inline constexpr int piece_bytes = 16;

/// What one block of `reduce_whole` keeps of A, and again of A^H. 128 blocks make a square.
template <class T>
inline constexpr int twin_cols = sizeof(T) == 4 ? 12 : (sizeof(T) == 8 ? 8 : 4);
template <class T>
inline constexpr int twin_rows = 128 * twin_cols<T>;

template <class T>
Index hessenberg_width(const Hardware& hardware, Index rows);

template <class T>
Index bidiagonal_width(const Hardware& hardware, Index rows);

template <class T>
void reduce_panel(const Launch& on, const HessenbergPanel<T>& panel);

template <class T>
void reduce_panel(const Launch& on, const BidiagonalPanel<T>& panel);

template <class T>
void reduce_whole(const Launch& on, const WholeHessenberg<T>& whole);

template <class T>
void reduce_whole(const Launch& on, const WholeBidiagonal<T>& whole);

template <class T>
void gemv(const Launch& on, Op op, DeviceView<const T> a, DeviceView<const T> x, DeviceView<T> y);

template <class T>
void copy_adjoint(const Launch& on, DeviceView<const T> from, DeviceView<T> to);

template <class T>
class CudaReductionKernels final : public ReductionKernels<T> {
 public:
  explicit CudaReductionKernels(const Launch& on) : on_(on) {}

  [[nodiscard]] Index alignment() const override { return piece_bytes / sizeof(T); }
  [[nodiscard]] Index hessenberg_width(Index rows) const override {
    return cuda::hessenberg_width<T>(on_.hardware, rows);
  }
  [[nodiscard]] Index bidiagonal_width(Index rows) const override {
    return cuda::bidiagonal_width<T>(on_.hardware, rows);
  }

  void reduce_panel(const HessenbergPanel<T>& panel) override { cuda::reduce_panel(on_, panel); }
  void reduce_panel(const BidiagonalPanel<T>& panel) override { cuda::reduce_panel(on_, panel); }

  [[nodiscard]] Index resident_order() const override {
    return on_.hardware.cooperative ? std::min(twin_rows<T>, on_.hardware.multiprocessors * twin_cols<T>) : 0;
  }
  void reduce_whole(const WholeHessenberg<T>& whole) override { cuda::reduce_whole(on_, whole); }
  void reduce_whole(const WholeBidiagonal<T>& whole) override { cuda::reduce_whole(on_, whole); }

  void gemv(Op op, DeviceView<const T> a, DeviceView<const T> x, DeviceView<T> y) override {
    cuda::gemv(on_, op, a, x, y);
  }

  void copy_adjoint(DeviceView<const T> from, DeviceView<T> to) override {
    cuda::copy_adjoint(on_, from, to);
  }

 private:
  const Launch& on_;
};

}  // namespace tandem::gpu::cuda
