// The host's view of our kernels for Hermitian matrices.
#pragma once

#include "gpublas/cuda/launch.hpp"
#include "gpublas/kernels/hermitian.hpp"

namespace tandem::gpu::cuda {

template <class T>
void hemv(const Launch& on, Uplo uplo, T alpha, DeviceView<const T> a, DeviceView<const T> x, T beta,
          DeviceView<T> y);

/// The panel kernel has a warp for every eight columns.
inline constexpr int tridiagonal_panel_cols = 64;

template <class T>
void reduce_panel(const Launch& on, const TridiagonalPanel<T>& panel);

/// The largest matrix that fits the registers.
template <class T>
Index tridiagonalize_order(const Hardware& hardware);

template <class T>
void tridiagonalize(const Launch& on, const Tridiagonalization<T>& whole);

template <class T>
void expand_hermitian(const Launch& on, std::optional<Uplo> uplo, DeviceView<const T> from, DeviceView<T> to);

template <class T>
void swap_pairs(const Launch& on, DeviceView<const T> from, DeviceView<T> to);

template <class T>
void reverse_rows(const Launch& on, Oriented<T> a);

template <class T>
class CudaHermitianKernels final : public HermitianKernels<T> {
 public:
  explicit CudaHermitianKernels(const Launch& on) : on_(on) {}

  [[nodiscard]] Index panel_width() const override {
    return on_.hardware.cooperative && on_.hardware.multiprocessors > 1 ? tridiagonal_panel_cols : 0;
  }

  [[nodiscard]] Index resident_order() const override { return tridiagonalize_order<T>(on_.hardware); }

  void hemv(Uplo uplo, T alpha, DeviceView<const T> a, DeviceView<const T> x, T beta,
            DeviceView<T> y) override {
    cuda::hemv(on_, uplo, alpha, a, x, beta, y);
  }

  void reduce_panel(const TridiagonalPanel<T>& panel) override { cuda::reduce_panel(on_, panel); }
  void tridiagonalize(const Tridiagonalization<T>& whole) override { cuda::tridiagonalize(on_, whole); }

  void expand(std::optional<Uplo> uplo, DeviceView<const T> from, DeviceView<T> to) override {
    expand_hermitian(on_, uplo, from, to);
  }

  void swap_pairs(DeviceView<const T> from, DeviceView<T> to) override { cuda::swap_pairs(on_, from, to); }

  void reverse_rows(Oriented<T> a) override { cuda::reverse_rows(on_, a); }

 private:
  const Launch& on_;
};

}  // namespace tandem::gpu::cuda
