// The one pass over a host matrix that comes before a routine. On one thread it would take several times as
// long as a GPU takes for the routine itself.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <complex>
#include <cstddef>
#include <span>
#include <vector>

#include "core/threads.hpp"
#include "tandem/view.hpp"

namespace tandem::python {

/// A host matrix whose strides, in elements, may have any value.
template <class T>
struct Strided {
  T& operator()(Index i, Index j) const { return data[i * row_stride + j * col_stride]; }

  T* data;
  Index rows, cols, row_stride, col_stride;
};

/// So many diagonals on each side of the main one.
struct Band {
  Index below, above;
};

/// What becomes of the elements outside the band.
struct Outside {
  bool checked, cleared;
};

template <Scalar T>
double magnitude(T v) {
  if constexpr (is_complex<T>) {
    const double re = v.real();
    const double im = v.imag();
    const double square = re * re + im * im;
    return std::isnormal(square) || v == T{} ? std::sqrt(square) : std::hypot(re, im);
  } else {
    return std::abs(v);
  }
}

template <Scalar T>
double sum_of_magnitudes(std::span<const T> x) {
  // Independent sums, which the compiler can keep in vector registers.
  constexpr std::size_t lanes = 8;
  std::array<double, lanes> partial{};
  std::size_t i = 0;
  for (; i + lanes <= x.size(); i += lanes) {
#pragma GCC unroll lanes
    for (std::size_t lane = 0; lane < lanes; ++lane) partial[lane] += magnitude(x[i + lane]);
  }
  double sum = 0;
  for (; i < x.size(); ++i) sum += magnitude(x[i]);
  for (const double part : partial) sum += part;
  return sum;
}

/// A sum has no branches, and so keeps up with memory. Only one that is not finite needs a closer look.
template <Scalar T>
bool all_finite(std::span<const T> x) {
  const std::span parts(reinterpret_cast<const Real<T>*>(x.data()), x.size_bytes() / sizeof(Real<T>));
  return std::isfinite(sum_of_magnitudes(parts)) ||
         std::ranges::all_of(parts, [](Real<T> part) { return std::isfinite(part); });
}

/// What `gather` does to some columns. Strided ones pass through a tile that stays in the cache.
template <Scalar T>
bool gather_columns(Strided<T> from, MatrixView<T> to, Band band, Outside outside, std::span<double> sums,
                    Range cols, std::span<T> tile) {
  const bool contiguous = from.row_stride == 1;
  const Index height = contiguous ? from.rows : std::ssize(tile) / cols.size();
  bool finite = true;
  std::fill(sums.begin() + cols.begin, sums.begin() + cols.end, 0.0);

  for (Index top = 0; top < from.rows; top += height) {
    const Index rows = std::min(height, from.rows - top);
    const T* const corner = from.data + top * from.row_stride + cols.begin * from.col_stride;
    if (!contiguous) {
      for (Index i = 0; i < rows; ++i) {
        for (Index j = 0; j < cols.size(); ++j)
          tile[i + j * height] = corner[i * from.row_stride + j * from.col_stride];
      }
    }
    for (Index j = cols.begin; j < cols.end; ++j) {
      const Index local = j - cols.begin;
      const std::span<const T> column(contiguous ? corner + local * from.col_stride : &tile[local * height],
                                      rows);
      const Index begin = std::clamp<Index>(j - band.above - top, 0, rows);
      const Index end = std::clamp<Index>(j + band.below + 1 - top, begin, rows);
      const auto kept = column.subspan(begin, end - begin);

      const double sum = sum_of_magnitudes(kept);
      sums[j] += sum;
      finite = finite && (std::isfinite(sum) || all_finite(kept));
      if (outside.checked)
        finite = finite && all_finite(column.first(begin)) && all_finite(column.subspan(end));
      if (to.empty()) continue;
      T* const target = to.data() + top + j * to.ld();
      if (target != column.data()) std::ranges::copy(kept, target + begin);
      if (!outside.cleared) continue;
      std::fill(target, target + begin, T{});
      std::fill(target + end, target + rows, T{});
    }
  }
  return finite;
}

/// Copies the band of `from` to `to`, unless `to` is empty. It may be `from` itself.
/// `sums` gets the 1-norm of each column of the band. Returns whether all that it checked is finite.
///
/// Threads take whole columns, so the page faults of a fresh `to` are shared out with the copying.
template <Scalar T>
bool gather(Strided<T> from, MatrixView<T> to, Band band, Outside outside, std::span<double> sums,
            Index most_threads) {
  constexpr Index widest = 64;
  constexpr Index tile_height = 136;  // not a power of two, whose columns would compete for cache sets
  const Index threads = std::clamp<Index>(most_threads, 1, std::max<Index>(from.cols, 1));
  const Index width = std::clamp<Index>(from.cols / threads, 1, widest);
  const Index tile_size = from.row_stride == 1 ? 0 : width * std::min(tile_height, from.rows);
  std::vector<T> tiles(threads * tile_size);

  std::atomic<bool> finite = true;
  core::ThreadPool().for_blocks(from.cols, width, threads, [&](Range cols, Index thread) {
    const auto tile = std::span(tiles).subspan(thread * tile_size, tile_size);
    if (!gather_columns(from, to, band, outside, sums, cols, tile)) finite = false;
  });
  return finite;
}

}  // namespace tandem::python
