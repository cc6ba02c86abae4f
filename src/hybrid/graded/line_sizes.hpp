// How large each row or column of a matrix is. Where they differ widely, the matrix is graded: its small
// values are then determined to many more digits than a method that is stable in norm alone can find.
#pragma once

#include <algorithm>
#include <cmath>
#include <ranges>

#include "device/context.hpp"
#include "device/copy.hpp"
#include "device/oriented.hpp"
#include "gpublas/mixed/convert.hpp"

namespace tandem::hybrid {

/// Of the absolute values in a row or column. Both are NaN if an entry is.
struct LineSize {
  double largest = 0;
  double sum = 0;

  /// Takes in another part of the line.
  void add(LineSize part) {
    sum += part.sum;
    largest = std::isnan(sum) ? sum : std::max(largest, part.largest);
  }

  /// With so few entries that count, their size says little: a bidiagonal matrix of ones and twos has a
  /// singular value of 2^-n.
  template <Scalar T>
  [[nodiscard]] bool is_thin() const {
    return sum > 0 && sum <= (is_complex<T> ? 5 : 3) * largest;
  }
};

/// Sizes that differ by less than this have little more to give than the norm does.
inline constexpr double graded_spread = 64;

/// The sizes of some lines, in the memory of the meter that has found them.
class LineSizes {
 public:
  /// Each of `count` lines has as many rows of the `norms`, which come from gpu::line_norms.
  LineSizes(HostView<const double> norms, Index count)
      : norms_(norms), count_(count), each_(norms.rows() / count) {}

  [[nodiscard]] Index size() const { return count_; }

  LineSize operator[](Index line) const {
    LineSize whole;
    for (Index i = line * each_; i < (line + 1) * each_; ++i)
      whole.add({norms_(i, gpu::largest_modulus), norms_(i, gpu::sum_of_moduli)});
    return whole;
  }

  template <class Predicate>
  [[nodiscard]] bool any_of(Predicate holds) const {
    return std::ranges::any_of(std::views::iota(Index{0}, count_), holds,
                               [this](Index i) { return (*this)[i]; });
  }

  /// The largest entry of all, or NaN.
  [[nodiscard]] double largest() const {
    LineSize all;
    for (Index i = 0; i < count_; ++i) all.add((*this)[i]);
    return all.largest;
  }

  /// That, over the least line's that is not 0.
  [[nodiscard]] double spread() const {
    double least = HUGE_VAL;
    for (Index i = 0; i < count_; ++i) {
      if (const double own = (*this)[i].largest; own > 0) least = std::min(least, own);
    }
    return largest() / least;
  }

 private:
  HostView<const double> norms_;
  Index count_;
  Index each_;
};

/// Measures rows and columns on the panel queue, with one copy to the host for all. No matrix is empty.
class LineMeter {
 public:
  /// For up to that many real lines. A complex row is two.
  LineMeter(gpu::Context& ctx, Index lines) : LineMeter(ctx, ctx.panel, lines) {}

  /// Likewise on another queue.
  LineMeter(gpu::Context& ctx, gpu::Queue& queue, Index lines)
      : queue_(queue),
        device_(ctx.device_memory, lines * gpu::line_norm_count, 1),
        host_(ctx.pinned_memory, lines * gpu::line_norm_count, 1) {}

  /// Of real and imaginary parts, since a finite number's modulus may overflow.
  template <Scalar T>
  [[nodiscard]] LineSizes measure_rows(gpu::Oriented<const T> a) {
    return measure<Real<T>>(a.plain() ? gpu::Lines::rows : gpu::Lines::cols, {gpu::parts_of(a.stored)},
                            a.rows());
  }

  /// The stored lines of `a`, which make up `count` sizes.
  template <Scalar T>
  [[nodiscard]] LineSizes measure(gpu::Lines lines, const gpu::Scaled<T>& a, Index count) {
    const Index stored = lines == gpu::Lines::rows ? a.stored.rows() : a.stored.cols();
    const Range own{used_, used_ + stored * gpu::line_norm_count};
    used_ = own.end;
    gpu::line_norms<T>(queue_, lines, a,
                       {device_.view().row_block(own).data(), stored, gpu::line_norm_count});
    return {{host_.view().row_block(own).data(), stored, gpu::line_norm_count}, count};
  }

  /// The sizes are known after this.
  void wait() const {
    gpu::copy(queue_, device_.view().row_block({0, used_}), host_.view().row_block({0, used_}));
    queue_.synchronize();
  }

 private:
  gpu::Queue& queue_;
  gpu::DeviceBuffer<double> device_;
  gpu::PinnedBuffer<double> host_;
  Index used_ = 0;
};

}  // namespace tandem::hybrid
