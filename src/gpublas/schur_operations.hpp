// The operations around a Schur form, in the manner of operations.hpp. schur_kernels.hpp says what they
// compute.
#pragma once

#include "gpublas/operations.hpp"
#include "gpublas/schur_kernels.hpp"

namespace tandem::gpu {

template <Scalar T>
void balance(Queue& queue, BalancingStep step, DeviceView<T> a, Range active, DeviceView<BalancedLine> lines,
             Site site = {}) {
  const Index n = lines.rows();
  core::require(has_shape(a, n, n) && 0 <= active.begin && active.end <= n,
                "balance: the shapes do not agree", site);
  if (active.empty()) return;
  queue.submit({"balance", site, {is_line_by_line(step) ? reads(a) : writes(a), writes(lines)}},
               [&](Stream& stream) { stream.kernels<T>().schur().balance(step, a, active, lines); });
}

template <Scalar T>
void back_substitute(Queue& queue, In<T> t, Range rows, int ceiling, DeviceView<T> x, Site site = {}) {
  const Index n = t.rows();
  core::require(t.cols() == n && has_shape(x, n, n) && rows.end <= n && rows.size() <= substitution_rows,
                "back_substitute: the rows do not fit", site);
  if (rows.empty()) return;
  queue.submit({"back substitute", site, {reads(t), writes(x.col_block({rows.begin, n}))}},
               [&](Stream& stream) { stream.kernels<T>().schur().back_substitute(t, rows, ceiling, x); });
}

/// Between matrices that do not overlap.
template <Scalar T>
void normalize(Queue& queue, In<T> t, const Given<BalancedVectors<T>>& from, DeviceView<T> to,
               Site site = {}) {
  const Index n = t.rows();
  core::require(t.cols() == n && has_shape(from.vectors, n, n) && has_shape(to, n, n) &&
                    (from.lines.empty() || from.lines.rows() == n),
                "normalize: the shapes do not agree", site);
  if (to.empty()) return;
  queue.submit({"normalize", site, {reads(t), reads(from.vectors), reads(from.lines), writes(to)}},
               [&](Stream& stream) { stream.kernels<T>().schur().normalize(t, from, to); });
}

}  // namespace tandem::gpu
