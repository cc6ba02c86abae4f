// The operations of the divide and conquer, in the manner of operations/dense.hpp. kernels/merge.hpp
// says what they compute. `tables` is the column of bytes that holds a level's MergeTables.
#pragma once

#include "gpublas/kernels/merge.hpp"
#include "gpublas/operations/dense.hpp"

namespace tandem::gpu {

inline void solve_secular(Queue& queue, MergeLevel level, DeviceView<std::byte> tables, Site site = {}) {
  core::require(tables.rows() == MergeTables::size(level.n), "solve_secular: the shapes do not agree", site);
  queue.submit({"secular", site, {writes(tables)}}, [&](Stream& stream) {
    stream.kernels<double>().merges().solve_secular(level, {tables.data(), level.n});
  });
}

inline void find_left_norms(Queue& queue, MergeLevel level, DeviceView<std::byte> tables, Site site = {}) {
  core::require(tables.rows() == MergeTables::size(level.n), "find_left_norms: the shapes do not agree",
                site);
  queue.submit({"left norms", site, {writes(tables)}}, [&](Stream& stream) {
    stream.kernels<double>().merges().find_left_norms(level, {tables.data(), level.n});
  });
}

template <std::floating_point R>
void expand_merges(Queue& queue, Side side, MergeLevel level, DeviceView<std::byte> tables,
                   DeviceView<const Index> cols, DeviceView<R> u, Site site = {}) {
  core::require(tables.rows() == MergeTables::size(level.n) && u.rows() == level.n && u.cols() == cols.rows(),
                "expand_merges: the shapes do not agree", site);
  if (u.empty()) return;
  queue.submit({"expand", site, {reads(tables), reads(cols), writes(u)}}, [&](Stream& stream) {
    stream.kernels<R>().merges().expand(side, level, {tables.data(), level.n}, cols, u);
  });
}

/// Z = Q U, where Q is block diagonal with the halves of the merges. Those of a wide level are equal but for
/// the last, and so make one batch.
template <std::floating_point R>
void multiply_halves(Queue& queue, MergeLevel level, In<R> q, In<R> u, DeviceView<R> z, Site site = {}) {
  const Index n = level.n;
  const Index half = level.half;
  core::require(q.rows() == n && q.cols() == half && u.rows() == n && z.rows() == n && u.cols() == z.cols(),
                "multiply_halves: the shapes do not agree", site);
  if (z.empty()) return;
  queue.submit({"merge", site, {reads(q), reads(u), writes(z)}}, [&](Stream& stream) {
    Kernels<R>& kernels = stream.kernels<R>();
    if (level.width() <= kernels.merges().limits().narrow)
      return kernels.merges().multiply_narrow(level, q, u, z);

    core::require(level.period == 2 * half, "multiply_halves: a wide level must be regular", site);
    const auto product = [&](Range rows) -> Product<R> {
      return {Op::none, Op::none, 1, q(rows, {0, rows.size()}), u.row_block(rows), 0, z.row_block(rows)};
    };
    kernels.gemm(product({0, half}), {n / half, half, half, half});
    if (const Range last{n - n % half, n}; !last.empty()) kernels.gemm(product(last), {});
  });
}

template <Scalar T>
void copy_real(Queue& queue, In<Real<T>> from, Oriented<T> to, Site site = {}) {
  core::require(from.rows() == to.rows() && from.cols() == to.cols(), "copy_real: the shapes differ", site);
  if (to.empty()) return;
  queue.submit({"copy", site, {reads(from), writes(to.stored)}},
               [&](Stream& stream) { stream.kernels<T>().merges().copy_real(from, to); });
}

}  // namespace tandem::gpu
