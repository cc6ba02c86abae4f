// Passes over a host matrix that make no copy of it.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <complex>
#include <span>

#include "core/scalar.hpp"
#include "core/threads.hpp"
#include "gather.hpp"

namespace tandem::python {

/// norms = |A| weights, where no weights stand for ones. Threads take whole rows, so the sums do not depend
/// on how many there are.
template <Scalar T>
void row_norms(MatrixView<T> a, std::span<const double> weights, std::span<double> norms, Index threads) {
  constexpr Index tallest = 2048;
  const Index height = std::clamp<Index>((a.rows() + threads - 1) / threads, 1, tallest);
  core::ThreadPool().for_blocks(a.rows(), height, threads, [&](Range rows, Index /*thread*/) {
    constexpr Index lanes = 8;
    std::array<double, tallest> sums;  // NOLINT(cppcoreguidelines-pro-type-member-init): few may be needed
    std::fill_n(sums.begin(), rows.size(), 0.0);
    for (Index j = 0; j < a.cols(); ++j) {
      const T* const column = a.data() + rows.begin + j * a.ld();
      const double weight = weights.empty() ? 1 : weights[j];
      Index i = 0;
      for (; i + lanes <= rows.size(); i += lanes) {
#pragma GCC unroll 8
        for (Index lane = 0; lane < lanes; ++lane) sums[i + lane] += weight * magnitude(column[i + lane]);
      }
      for (; i < rows.size(); ++i) sums[i] += weight * magnitude(column[i]);
    }
    std::copy_n(sums.begin(), rows.size(), norms.begin() + rows.begin);
  });
}

/// Calls `visit(a(i, j), a(j, i))` for i >= j, until it returns false. The second element passes through a
/// tile that stays in the cache. Returns whether all were visited.
template <Scalar T, class Visit>
bool all_mirror_pairs(Strided<T> a, Index threads, Visit visit) {
  constexpr Index side = 32;
  std::atomic<bool> all = true;
  core::ThreadPool().for_blocks(a.cols, side, threads, [&](Range cols, Index /*thread*/) {
    std::array<T, side * side> tile;  // NOLINT(cppcoreguidelines-pro-type-member-init): written before use
    for (Index top = cols.begin; top < a.rows && all; top += side) {
      const Index bottom = std::min(top + side, a.rows);
      for (Index i = top; i < bottom; ++i) {
        for (Index j = cols.begin; j < cols.end; ++j) tile[i - top + (j - cols.begin) * side] = a(j, i);
      }
      for (Index j = cols.begin; j < cols.end; ++j) {
        for (Index i = std::max(top, j); i < bottom; ++i) {
          if (!visit(a(i, j), tile[i - top + (j - cols.begin) * side])) all = false;
        }
      }
    }
  });
  return all;
}

/// Whether a square matrix equals its transpose, or with `hermitian` its adjoint.
template <Scalar T>
bool is_symmetric(Strided<T> a, bool hermitian, Index threads) {
  return all_mirror_pairs(a, threads, [=](T x, T y) { return x == (hermitian ? core::conjugate(y) : y); });
}

/// Makes the lower triangle of a square matrix the adjoint of the upper one.
template <Scalar T>
void mirror(Strided<T> a, Index threads) {
  all_mirror_pairs(a, threads, [](T& below, T above) {
    below = core::conjugate(above);
    return true;
  });
}

}  // namespace tandem::python
