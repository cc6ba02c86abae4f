// The operations on a Hermitian band, in the manner of operations/dense.hpp. kernels/band.hpp says what they
// compute.
#pragma once

#include "gpublas/kernels/band.hpp"
#include "gpublas/operations/dense.hpp"

namespace tandem::gpu {

template <Scalar T>
void chase(Queue& queue, const Band<T>& band, Site site = {}) {
  const Index n = band.a.rows();
  core::require(0 < band.width && band.width <= widest_band && band.a.cols() == n &&
                    has_shape(band.work, 2 * band.width, n) && band.d.rows() == n && band.e.rows() == n - 1,
                "chase: the band does not fit", site);
  queue.submit({"chase", site, {writes(band.a), writes(band.work), writes(band.d), writes(band.e)}},
               [&](Stream& stream) { stream.kernels<T>().band().chase(band); });
}

template <Scalar T>
void apply_sweeps(Queue& queue, In<T> a, Index width, DeviceView<T> z, Site site = {}) {
  core::require(0 < width && width <= widest_band && has_shape(a, z.rows(), z.rows()),
                "apply_sweeps: the band does not fit", site);
  if (z.empty() || z.rows() == 1) return;
  queue.submit({"apply sweeps", site, {reads(a), writes(z)}},
               [&](Stream& stream) { stream.kernels<T>().band().apply_sweeps(a, width, z); });
}

}  // namespace tandem::gpu
