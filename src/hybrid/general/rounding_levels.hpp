// How much of a Schur form is rounding. Between equal eigenvalues, an entry that is no more than that must
// not be divided by their difference, or the vectors of a repeated eigenvalue would all be nearly parallel.
#pragma once

#include <algorithm>
#include <complex>
#include <limits>
#include <vector>

#include "core/blocks.hpp"
#include "device/context.hpp"
#include "device/copy.hpp"
#include "gpublas/blas/gemm.hpp"
#include "gpublas/mixed/convert.hpp"

namespace tandem::hybrid {

/// Whether two of the eigenvalues differ by little more than the rounding of the largest. `wi` is empty for
/// complex ones.
template <Scalar T>
bool has_repeated(HostView<const T> w, HostView<const Real<T>> wi) {
  using C = std::complex<double>;
  std::vector<C> values(w.data(), w.data() + w.rows());
  for (Index i = 0; i < wi.rows(); ++i) values[i].imag(wi(i, 0));
  const auto size = [](C z) { return std::abs(z.real()) + std::abs(z.imag()); };
  const double near = 64 * std::numeric_limits<Real<T>>::epsilon() * size(std::ranges::max(values, {}, size));

  // Along a line to which no usual spectrum is perpendicular.
  const auto position = [](C z) { return z.real() + 0.618 * z.imag(); };
  std::ranges::sort(values, {}, position);
  for (auto one = values.begin(); one != values.end(); ++one) {
    for (auto other = one + 1; other != values.end() && position(*other - *one) <= near; ++other) {
      if (size(*other - *one) <= near) return true;
    }
  }
  return false;
}

/// A column whose element k is |z|^T |A| |z| for column k of Z. In Z^H A Z, the entry (i, k) has an error of
/// about eps times the geometric mean of two of them. Waits for the panel queue.
template <Scalar T>
gpu::DeviceBuffer<double> rounding_levels(gpu::Context& ctx, gpu::In<T> a, gpu::In<T> z) {
  gpu::Queue& queue = ctx.panel;
  const Index n = a.rows();
  const Index width = std::min(n, ctx.tuning.refinement_slab);
  gpu::DeviceBuffer<double> levels(ctx.device_memory, n, 1);
  const gpu::DeviceBuffer<double> of_a(ctx.device_memory, n, n);
  const gpu::DeviceBuffer<double> slabs(ctx.device_memory, n, 2 * width);
  const gpu::DeviceBuffer<double> square(ctx.device_memory, width, width);

  gpu::moduli<T>(queue, {a}, of_a.view());
  for (const Range cols : core::Blocks(n, width)) {
    const Range own{0, cols.size()};
    const DeviceView<double> of_z = slabs.view().col_block(own);
    const DeviceView<double> az = slabs.view().col_block({width, width + own.end});
    const DeviceView<double> zaz = square.view()(own, own);
    gpu::moduli<T>(queue, {z.col_block(cols)}, of_z);
    gpu::gemm<double>(queue, Op::none, Op::none, 1, of_a.view(), of_z, 0, az);
    gpu::gemm<double>(queue, Op::adjoint, Op::none, 1, of_z, az, 0, zaz);
    gpu::copy(queue, zaz.diagonal(), DeviceView<double>(levels.view().row_block(cols).data(), 1, own.end));
  }
  queue.synchronize();
  return levels;
}

}  // namespace tandem::hybrid
