// The eigenvalues and singular values in which an error of eps ||A|| is many digits, and bisection for them.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "device/context.hpp"
#include "device/copy.hpp"
#include "gpublas/graded/graded.hpp"

namespace tandem::hybrid {

/// The values of 2^exponent A, in order.
struct ScaledValues {
  std::span<const double> values;
  int exponent;

  /// The greatest in size.
  [[nodiscard]] double norm() const { return std::max(std::abs(values.front()), std::abs(values.back())); }

  /// From this size on, a few eps ||A|| are less than 100 n eps of the value. Few random matrices have less.
  [[nodiscard]] double least_accurate() const { return norm() / (16 * static_cast<double>(values.size())); }

  /// The places of the values below that.
  [[nodiscard]] Range small() const {
    const auto is_small = [bound = least_accurate()](double value) { return std::abs(value) < bound; };
    const Index begin = std::ranges::find_if(values, is_small) - values.begin();
    return {begin, begin + std::ranges::count_if(values, is_small)};
  }

  template <class R>
  [[nodiscard]] R unscaled(Index place) const {
    return static_cast<R>(std::ldexp(values[place], -exponent));
  }
};

enum class TwoDiagonals : std::uint8_t { tridiagonal, bidiagonal };

/// Returns the values of the matrix with the diagonals `d` and `e`, in which those at the places `which` have
/// all the digits that its entries determine. Eigenvalues ascend, and singular values descend. Waits.
template <std::floating_point R>
std::vector<double> bisect(gpu::Context& ctx, TwoDiagonals kind, gpu::In<R> d, gpu::In<R> e,
                           const ScaledValues& rough, Range which) {
  const bool bidiagonal = kind == TwoDiagonals::bidiagonal;
  const gpu::DeviceBuffer<double> on_device(ctx.device_memory, which.size(), 1);
  const gpu::PinnedBuffer<double> on_host(ctx.pinned_memory, which.size(), 1);
  const auto scale = gpu::math::power_of_two<double>(-gpu::math::exponent(std::min(rough.norm(), DBL_MAX)));
  gpu::bisect<R>(ctx.panel, d, e, bidiagonal, scale, bidiagonal ? 2 * d.rows() - which.end : which.begin,
                 on_device.view());
  gpu::copy(ctx.panel, on_device.view(), on_host.view());
  ctx.panel.synchronize();

  std::vector<double> values(rough.values.begin(), rough.values.end());
  std::copy_n(on_host.view().data(), which.size(), values.begin() + which.begin);
  std::ranges::sort(values);
  if (bidiagonal) std::ranges::reverse(values);
  return values;
}

}  // namespace tandem::hybrid
