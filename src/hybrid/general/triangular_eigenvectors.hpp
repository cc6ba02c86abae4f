// The eigenvectors of a Schur form, by a blocked back-substitution for all of them together.
#pragma once

#include <algorithm>
#include <bit>

#include "device/copy.hpp"
#include "gpublas/blas/gemm.hpp"
#include "gpublas/elementwise/rearrange.hpp"
#include "gpublas/schur/schur.hpp"
#include "hybrid/magnitude.hpp"

namespace tandem::hybrid {

/// All work goes to the panel queue.
template <Scalar T>
class TriangularEigenvectors {
 public:
  /// Reserves all memory.
  TriangularEigenvectors(gpu::Context& ctx, Index n)
      : ctx_(ctx), largest_(ctx, ctx.panel), subdiagonal_(ctx.pinned_memory, 1, is_complex<T> ? 0 : n - 1) {}

  /// Writes the vectors to X at some scale. The right ones are upper triangular and the left ones lower.
  /// `levels` are T's `rounding_levels`, or none. `spare` is as large as T.
  void find(Side side, DeviceView<const T> t, DeviceView<double> levels, DeviceView<T> x,
            DeviceView<T> spare) const {
    if (side == Side::right) {
      back_substitute(t, levels, x);
    } else {
      // The left vectors are J X J for the right ones of J T^H J, where J reverses the rows. The two columns
      // of a pair change places, which makes i conj(x) of x: the vector of the conjugate eigenvalue, as it
      // must be.
      gpu::copy_oriented<T>(ctx_.panel, {t, Op::adjoint}, {spare});
      mirror(spare);
      gpu::reverse_rows<double>(ctx_.panel, {levels});
      back_substitute(spare, levels, x);
      gpu::reverse_rows<double>(ctx_.panel, {levels});
      mirror(x);
    }
  }

 private:
  void back_substitute(DeviceView<const T> t, DeviceView<const double> levels, DeviceView<T> x) const {
    const Index n = t.rows();
    const HostView<T> subdiagonal = subdiagonal_.view();
    gpu::copy(ctx_.panel, DeviceView<const T>(t.data() + 1, 1, subdiagonal.cols(), t.ld() + 1), subdiagonal);
    const int ceiling = ceiling_for(largest_entry<T>(largest_, t), n);
    const auto splits_pair = [&](Index row) {
      return !is_complex<T> && row > 0 && subdiagonal(0, row - 1) != T{};
    };
    const Index block = std::min(ctx_.tuning.eigenvector_block, gpu::substitution_rows - 1);

    gpu::clear(ctx_.panel, x);
    for (Range now{n, n}; now.begin > 0;) {
      now = {(now.begin - 1) / block * block, now.begin};
      if (splits_pair(now.begin)) --now.begin;
      const Range above{0, now.begin};
      const Range begun{now.begin, n};

      gpu::back_substitute<T>(ctx_.panel, t, now, ceiling, levels, x);
      gpu::gemm<T>(ctx_.panel, Op::none, Op::none, -1, t(above, now), x(now, begun), 1, x(above, begun));
    }
  }

  /// While no element of X is much above this power of two, no sum in T X or Z X can overflow. So the GEMMs
  /// need no scaling of their own.
  static int ceiling_for(Real<T> largest, Index n) {
    constexpr int spare_bits = 10;
    return gpu::math::Format<Real<T>>::bias - std::max(gpu::math::exponent(largest), 0) -
           static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n))) - spare_bits;
  }

  void mirror(DeviceView<T> a) const {
    for (const Op op : {Op::none, Op::adjoint}) gpu::reverse_rows<T>(ctx_.panel, {a, op});
  }

  gpu::Context& ctx_;
  ResultCell<Real<T>> largest_;
  gpu::PinnedBuffer<T> subdiagonal_;
};

}  // namespace tandem::hybrid
