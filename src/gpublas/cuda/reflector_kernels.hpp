// Which kernel, ours or cuBLAS's, serves each request about reflectors.
#pragma once

#include <bit>
#include <cmath>
#include <utility>

#include "core/blocks.hpp"
#include "core/scalar.hpp"
#include "device/cuda/cublas.hpp"
#include "gpublas/cuda/reflector_launch.hpp"

namespace tandem::gpu::cuda {

template <class T>
class CudaReflectorKernels final : public ReflectorKernels<T> {
 public:
  CudaReflectorKernels(const Launch& on, Cublas& cublas) : on_(on), cublas_(cublas) {}

  // The registers hold taller panels of the narrower types, but Cholesky-QR is quicker for those.
  [[nodiscard]] ReflectorLimits limits() const override {
    return {.strip_cols = householder_cols<T>,
            .strip_rows = 65536,
            .panel_cols = householder_panel_cols,
            .panel_rows = 1024};
  }

  // For a small C, a batch over slices of the inner dimension is up to twice as quick as cuBLAS's own split.
  void long_gemm(const Product<T>& product) override {
    const DeviceView<T> c = product.c;
    const Oriented<const T> a{product.a, product.op_a};
    const Oriented<const T> b{product.b, product.op_b};
    const Index size = c.rows() * c.cols();
    const Index room = Launch::scratch_bytes / (size * static_cast<Index>(sizeof(T)));
    if (room < 2 || a.cols() < 8 * least_depth || fills_device(c)) return cublas_.gemm(product, {});

    const auto part = [&](Range inner, T beta, DeviceView<T> to) -> Product<T> {
      return {a.op, b.op, product.alpha, a.col_block(inner).stored, b.row_block(inner).stored, beta, to};
    };
    const Index depth = slice_depth(a.cols(), room);
    const Index count = a.cols() / depth;
    auto* const slices = reinterpret_cast<T*>(on_.scratch);
    T beta = product.beta;
    for (const Range round : core::Blocks(count, room)) {
      cublas_.gemm(part({round.begin * depth, (round.begin + 1) * depth}, 0, {slices, c.rows(), c.cols()}),
                   {round.size(), depth * (a.plain() ? product.a.ld() : 1),
                    depth * (b.plain() ? 1 : product.b.ld()), size});
      sum_slices(on_, slices, round.size(), std::exchange(beta, 1), c);
    }
    if (const Range rest{count * depth, a.cols()}; !rest.empty()) cublas_.gemm(part(rest, beta, c), {});
  }

  void unpack(Oriented<const T> v, Index first_row, DeviceView<T> to) override {
    unpack_reflectors(on_, v, first_row, to);
  }

  void weigh_gram(DeviceView<const T> tau, DeviceView<T> gram, DeviceView<T> t) override {
    cuda::weigh_gram(on_, tau, gram, t);
  }

  void householder_strip(Oriented<T> a, DeviceView<T> tau) override { cuda::householder_strip(on_, a, tau); }

  void householder_panel(Oriented<T> a, DeviceView<T> tau) override { cuda::householder_panel(on_, a, tau); }

  void reconstruct(const Reconstruction<T>& panel) override { cuda::reconstruct(on_, panel); }

  void multiply_upper(Oriented<T> a, DeviceView<const T> r) override { cuda::multiply_upper(on_, a, r); }

 private:
  static constexpr Index least_depth = 128;

  [[nodiscard]] bool fills_device(DeviceView<T> c) const {
    constexpr Index tile = 64;
    return core::ceil_div(c.rows(), tile) * core::ceil_div(c.cols(), tile) > on_.hardware.multiprocessors;
  }

  /// Equal terms, as from a constant column, round the same way, so the error grows with the length of a sum.
  /// Slices of the square root keep both levels short, as far as each round of `room` slices stays worth its
  /// launches. A power of two leaves no rest at the usual sizes.
  static Index slice_depth(Index inner, Index room) {
    constexpr Index least_round = 16384;
    const Index depth = std::max({least_depth, static_cast<Index>(std::sqrt(inner)),
                                  core::ceil_div(std::min(inner, least_round), room)});
    return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(depth)));
  }

  const Launch& on_;
  Cublas& cublas_;
};

}  // namespace tandem::gpu::cuda
