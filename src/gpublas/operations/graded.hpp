// The operations for graded matrices, in the manner of operations/dense.hpp. kernels/graded.hpp says what
// they compute.
#pragma once

#include "device/oriented.hpp"
#include "gpublas/kernels/graded.hpp"
#include "gpublas/operations/dense.hpp"

namespace tandem::gpu {

template <Scalar T>
void find_corrections(Queue& queue, const Corrections<T>& c, Site site = {}) {
  const auto fits = [plan = c.plan](const auto& side) {
    return has_shape(side.e, plan.n, plan.n) && has_shape(side.gram, plan.cols.end, plan.cols.size());
  };
  core::require(fits(c.right) && fits(c.left) && c.reports.rows() == c.plan.n && !c.plan.cols.empty(),
                "find_corrections: the shapes do not agree", site);
  queue.submit(
      {"corrections",
       site,
       {reads(c.right.gram), reads(c.left.gram), writes(c.right.e), writes(c.left.e), writes(c.reports)}},
      [&](Stream& stream) { stream.kernels<T>().graded().find_corrections(c); });
}

/// For the matrix with the diagonals `d` and `e`, as in math::SturmMatrix.
template <std::floating_point R>
void bisect(Queue& queue, In<R> d, In<R> e, bool bidiagonal, double scale, Index first,
            DeviceView<double> values, Site site = {}) {
  core::require(e.rows() == d.rows() - 1 && first + values.rows() <= (bidiagonal ? 2 : 1) * d.rows(),
                "bisect: the shapes do not agree", site);
  if (values.empty()) return;
  queue.submit({"bisect", site, {reads(d), reads(e), writes(values)}}, [&](Stream& stream) {
    stream.kernels<R>().graded().bisect({d.data(), e.data(), d.rows(), bidiagonal, scale}, first, values);
  });
}

/// Applies the interchanges to the rows of a matrix that may be stored as its adjoint.
template <Scalar T>
void swap_rows(Queue& queue, Oriented<T> a, ConstPivots pivots, Direction direction, Site site = {}) {
  if (a.plain()) return swap_rows<T>(queue, a.stored, pivots, direction, {}, site);
  core::require(pivots.size() <= a.rows(), "swap_rows: there are more pivots than rows", site);
  if (a.empty() || pivots.size() == 0) return;
  queue.submit({"swap columns", site, {reads(pivots.rows), writes(a.stored)}}, [&](Stream& stream) {
    stream.kernels<T>().graded().swap_columns(a.stored, pivots, direction);
  });
}

}  // namespace tandem::gpu
