// Which kernel, ours or cuBLAS's, serves each request about reflectors.
#pragma once

#include <bit>

#include "core/scalar.hpp"
#include "gpublas/cuda/cublas.hpp"
#include "gpublas/cuda/reflector_launch.hpp"

namespace tandem::gpu::cuda {

template <class T>
class CudaReflectorKernels final : public ReflectorKernels<T> {
 public:
  CudaReflectorKernels(const Launch& on, Cublas& cublas) : on_(on), cublas_(cublas) {}

  [[nodiscard]] ReflectorLimits limits() const override {
    return {.strip_cols = householder_cols<T>, .strip_rows = 65536};
  }

  // For a small C, a batch over slices of the inner dimension is up to twice as quick as cuBLAS's own split.
  void long_gemm(const Product<T>& product) override {
    const auto& [op_a, op_b, alpha, a, b, beta, c] = product;
    const Oriented<const T> left{a, op_a};
    const Oriented<const T> right{b, op_b};
    const Index inner = left.cols();
    const Index depth = slice_depth(c.rows(), c.cols(), inner);
    const Index count = inner / depth;
    if (count < 2) return cublas_.gemm(product, {});

    const auto part = [&](Range range, T times, DeviceView<T> to) -> Product<T> {
      return {left.op, right.op, product.alpha, left.col_block(range).stored, right.row_block(range).stored,
              times,   to};
    };
    auto* const slices = reinterpret_cast<T*>(on_.scratch);
    cublas_.gemm(part({0, depth}, 0, {slices, c.rows(), c.cols()}),
                 {count, depth * (left.plain() ? a.ld() : 1), depth * (right.plain() ? 1 : b.ld()),
                  c.rows() * c.cols()});
    sum_slices(on_, slices, count, beta, c);
    if (const Range rest{count * depth, inner}; !rest.empty()) cublas_.gemm(part(rest, 1, c), {});
  }

  void unpack(Oriented<const T> v, Index first_row, DeviceView<T> to) override {
    unpack_reflectors(on_, v, first_row, to);
  }

  void weigh_gram(DeviceView<const T> tau, DeviceView<T> gram, DeviceView<T> t) override {
    cuda::weigh_gram(on_, tau, gram, t);
  }

  void householder_strip(Oriented<T> a, DeviceView<T> tau) override { cuda::householder_strip(on_, a, tau); }

  void reconstruct(const Reconstruction<T>& panel) override { cuda::reconstruct(on_, panel); }

  void multiply_upper(Oriented<T> a, DeviceView<const T> r) override { cuda::multiply_upper(on_, a, r); }

 private:
  /// Aims at two tiles of 64 x 64 for each multiprocessor. A power of two leaves no rest at the usual sizes.
  [[nodiscard]] Index slice_depth(Index rows, Index cols, Index inner) const {
    constexpr Index tile = 64;
    constexpr Index least = 128;
    const Index tiles = core::ceil_div(rows, tile) * core::ceil_div(cols, tile);
    const Index room = Launch::scratch_bytes / (rows * cols * static_cast<Index>(sizeof(T)));
    const Index slices = std::min(2 * on_.hardware.multiprocessors / tiles, room);
    if (slices < 2 || inner < 8 * least) return inner + 1;
    return std::max(least, static_cast<Index>(std::bit_ceil<std::uint64_t>(core::ceil_div(inner, slices))));
  }

  const Launch& on_;
  Cublas& cublas_;
};

}  // namespace tandem::gpu::cuda
