// The merges of a divide and conquer, all those of a level at once. A block diagonal matrix is stored without
// its zeros: each block keeps its rows, and starts in the first column. An operation's `tables` is the column
// of bytes that holds a level's MergeTables.
#pragma once

#include "gpublas/blas/gemm.hpp"
#include "gpublas/merge/tables.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {

struct MergeLimits {
  Index narrow;     ///< the widest merge for MultiplyNarrow
  Index alignment;  ///< wider ones start at multiples of this, which divides `narrow`
  Index chunk;      ///< GEMM needs this many columns of U at a time
};

inline MergeLimits merge_limits(const Queue& queue) {
  if (hardware_of(queue) == nullptr) return {.narrow = 12, .alignment = 1, .chunk = 5};
  return {.narrow = 256, .alignment = 8, .chunk = 512};
}

/// In double precision, whatever the matrix is.
template <SecularStep Step>
struct TakeSecularStep {
  MergeLevel level;
  MergeTables tables;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index i = 0; i < level.n; ++i) take_secular_step<Step>(math::OneThread{}, level, tables, i);
  }
};

/// Takes every SecularStep but the last.
inline void solve_secular(Queue& queue, MergeLevel level, DeviceView<std::byte> tables, Site site = {}) {
  require(tables.rows() == MergeTables::size(level.n), "solve_secular: the shapes do not agree", site);
  submit(queue, {"secular", site, {writes(tables)}}, [&](Stream& stream) {
    const MergeTables parts(tables.data(), level.n);
    run(stream, TakeSecularStep<SecularStep::root>{level, parts});
    run(stream, TakeSecularStep<SecularStep::correction>{level, parts});
    run(stream, TakeSecularStep<SecularStep::column>{level, parts});
  });
}

/// Takes the last.
inline void find_left_norms(Queue& queue, MergeLevel level, DeviceView<std::byte> tables, Site site = {}) {
  require(tables.rows() == MergeTables::size(level.n), "find_left_norms: the shapes do not agree", site);
  run(queue, {"left norms", site, {writes(tables)}},
      TakeSecularStep<SecularStep::left_norm>{level, {tables.data(), level.n}});
}

template <std::floating_point R>
struct ExpandMerges {
  Side side;
  MergeLevel level;
  MergeTables tables;
  DeviceView<const Index> cols;
  DeviceView<R> u;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index i = 0; i < u.rows(); ++i) {
      const MergeRow row(side, level, tables, i);
      for (Index j = 0; j < u.cols(); ++j) sim::at(u, i, j) = static_cast<R>(row[sim::at(cols, j)]);
    }
  }
};

/// Column j of `u` gets column cols[j] of every merge's U.
template <std::floating_point R>
void expand_merges(Queue& queue, Side side, MergeLevel level, DeviceView<std::byte> tables,
                   DeviceView<const Index> cols, DeviceView<R> u, Site site = {}) {
  require(tables.rows() == MergeTables::size(level.n) && u.rows() == level.n && u.cols() == cols.rows(),
          "expand_merges: the shapes do not agree", site);
  if (u.empty()) return;
  run(queue, {"expand", site, {reads(tables), reads(cols), writes(u)}},
      ExpandMerges<R>{side, level, {tables.data(), level.n}, cols, u});
}

template <std::floating_point R>
struct MultiplyNarrow {
  MergeLevel level;
  DeviceView<const R> q;
  DeviceView<const R> u;
  DeviceView<R> z;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index i = 0; i < z.rows(); ++i) {
      const auto [begin, middle, end] = level.around(i);
      const Range half = i < middle ? Range{begin, middle} : Range{middle, end};
      for (Index j = 0; j < z.cols(); ++j) {
        R& sum = sim::at(z, i, j) = 0;
        for (Index k = 0; k < half.size(); ++k) sum += sim::at(q, i, k) * sim::at(u, half.begin + k, j);
      }
    }
  }
};

/// Z = Q U, where Q is block diagonal with the halves of the merges. Those of a wide level are equal but for
/// the last, and so make one batch.
template <std::floating_point R>
void multiply_halves(Queue& queue, MergeLevel level, In<R> q, In<R> u, DeviceView<R> z, Site site = {}) {
  const Index n = level.n;
  const Index half = level.half;
  require(q.rows() == n && q.cols() == half && u.rows() == n && z.rows() == n && u.cols() == z.cols(),
          "multiply_halves: the shapes do not agree", site);
  if (z.empty()) return;
  submit(queue, {"merge", site, {reads(q), reads(u), writes(z)}}, [&](Stream& stream) {
    if (level.width() <= merge_limits(queue).narrow) return run(stream, MultiplyNarrow<R>{level, q, u, z});

    require(level.period == 2 * half, "multiply_halves: a wide level must be regular", site);
    const auto product = [&](Range rows) -> Product<R> {
      return {Op::none, Op::none, 1, q(rows, {0, rows.size()}), u.row_block(rows), 0, z.row_block(rows)};
    };
    run(stream, Gemm<R>{product({0, half}), {n / half, half, half, half}});
    if (const Range last{n - n % half, n}; !last.empty()) run(stream, Gemm<R>{product(last)});
  });
}

template <Scalar T>
struct CopyReal {
  DeviceView<const Real<T>> from;
  Oriented<T> to;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index j = 0; j < from.cols(); ++j) {
      for (Index i = 0; i < from.rows(); ++i)
        (to.plain() ? sim::at(to.stored, i, j) : sim::at(to.stored, j, i)) = sim::at(from, i, j);
    }
  }
};

template <Scalar T>
void copy_real(Queue& queue, In<Real<T>> from, Oriented<T> to, Site site = {}) {
  require(has_shape(from, to.rows(), to.cols()), "copy_real: the shapes differ", site);
  if (!to.empty()) run(queue, {"copy", site, {reads(from), writes(to.stored)}}, CopyReal<T>{from, to});
}

}  // namespace tandem::gpu
