#include "hybrid/hermitian/standard_form.hpp"

#include "core/blocks.hpp"
#include "device/copy.hpp"
#include "gpublas/blas/herk.hpp"
#include "gpublas/blas/trmm.hpp"
#include "gpublas/blas/trsm.hpp"
#include "gpublas/elementwise/rearrange.hpp"
#include "hybrid/cholesky/factor.hpp"

namespace tandem::hybrid {

using gpu::Oriented;
using gpu::Queue;

template <Scalar T>
StandardForm<T>::StandardForm(gpu::Context& ctx, Pencil pencil, Uplo uplo, DeviceView<const T> factor)
    : ctx_(ctx),
      pencil_(pencil),
      uplo_(uplo),
      l_{factor, cholesky_triangles(uplo)[0].op},
      block_(std::min(ctx.tuning.tridiagonal.standard_form_block, order())) {
  if (pencil == Pencil::ax_lbx) return;
  diagonal_blocks_ = {ctx.device_memory, block_, order()};
  rows_ = {ctx.device_memory, block_, order()};
  cols_ = {ctx.device_memory, order(), block_};
}

template <Scalar T>
void StandardForm<T>::transform(DeviceView<T> a) const {
  if (pencil_ == Pencil::ax_lbx) return solve_both_sides({a, l_.op});
  multiply_both_sides(a);
}

template <Scalar T>
void StandardForm<T>::solve_rows(Range block, Oriented<T> x) const {
  const gpu::Triangular form = cholesky_triangles(uplo_)[x.plain() ? 0 : 1];
  gpu::trsm(ctx_.panel, x.plain() ? Side::left : Side::right, form, l_.stored(block, block), x.stored);
}

// Two one-sided solves would leave an error that is not Hermitian and grows with the condition of B, so that
// keeping one triangle would not be backward stable. These are LAPACK's symmetric steps, but for the solves
// with the rest of L, which come last and so are wide.
template <Scalar T>
void StandardForm<T>::solve_both_sides(Oriented<T> a) const {
  Queue& queue = ctx_.panel;
  for (const Range now : core::Blocks(order(), block_)) {
    const Range rest{now.end, order()};
    const Oriented<T> diagonal = a(now, now);
    const Oriented<T> below = a(rest, now);
    const DeviceView<const T> l_below = l_(rest, now).stored;

    gpu::expand_hermitian<T>(queue, uplo_, diagonal.stored, diagonal.stored);
    solve_rows(now, diagonal);
    solve_rows(now, diagonal.adjoint());
    gpu::expand_hermitian<T>(queue, std::nullopt, diagonal.stored, diagonal.stored);

    solve_rows(now, below.adjoint());
    gpu::gemm<T>(queue, -0.5, l_(rest, now), diagonal, 1, below);
    gpu::herk<T>(queue, uplo_, a.op, -1, below.stored, l_below, a(rest, rest).stored);
    gpu::herk<T>(queue, uplo_, a.op, -1, l_below, below.stored, a(rest, rest).stored);
    gpu::gemm<T>(queue, -0.5, l_(rest, now), diagonal, 1, below);
  }
  for (const Range now : core::Blocks(order(), block_)) {
    const Range done{0, now.begin};
    const Range rest{now.end, order()};
    solve_rows(now, a(now, done));
    gpu::gemm<T>(queue, -1, l_(rest, now), a(now, done), 1, a(rest, done));
  }
  gpu::expand_hermitian<T>(queue, uplo_, a.stored, a.stored);
}

template <Scalar T>
void StandardForm<T>::multiply_both_sides(DeviceView<T> a) const {
  gpu::clear(ctx_.panel, diagonal_blocks_.view());
  for (const Range now : core::Blocks(order(), block_)) {
    gpu::copy_triangle<T>(ctx_.panel, uplo_, l_.stored(now, now),
                          diagonal_blocks_.view()({0, now.size()}, now));
    multiply_rows(ctx_.panel, Op::adjoint, now, {a}, {rows_.view()});
  }
  for (const Range now : core::Blocks(order(), block_)) {
    multiply_rows(ctx_.panel, Op::adjoint, now, {a.row_block({now.begin, order()}), Op::adjoint},
                  {cols_.view(), Op::adjoint});
  }
  gpu::expand_hermitian<T>(ctx_.panel, Uplo::lower, a, a);
}

template <Scalar T>
void StandardForm<T>::multiply_rows(Queue& queue, Op op, Range rows, Oriented<T> x, Oriented<T> room) const {
  const auto applied = [op](Oriented<const T> l) { return op == Op::none ? l : l.adjoint(); };
  const Oriented<const T> diagonal = applied({diagonal_blocks_.view()({0, rows.size()}, rows), l_.op});
  const Range others = op == Op::none ? Range{0, rows.begin} : Range{rows.end, order()};
  const Oriented<T> old = room({0, rows.size()}, {0, x.cols()});

  gpu::copy(queue, x.row_block(rows).stored, old.stored);
  gpu::trmm_leaf<T>(queue, x.plain() ? Side::left : Side::right, uplo_,
                    (x.plain() ? diagonal : diagonal.adjoint()).op, diagonal.stored, old.stored,
                    x.row_block(rows).stored);
  gpu::gemm<T>(queue, 1, applied(l_)(rows, others), x.row_block(others), 1, x.row_block(rows));
}

template <Scalar T>
void StandardForm<T>::back_transform(Queue& queue, DeviceView<T> y, Range cols) const {
  if (pencil_ != Pencil::bax_lx)
    return gpu::trsm(queue, Side::left, cholesky_triangles(uplo_)[1], l_.stored, y.col_block(cols));
  for (Index top = (order() - 1) / block_ * block_; top >= 0; top -= block_) {
    multiply_rows(queue, Op::none, Range{0, top}.following(block_, order()), {y.col_block(cols)},
                  {rows_.view().col_block(cols)});
  }
}

#define TANDEM_INSTANTIATE(T) template class StandardForm<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
