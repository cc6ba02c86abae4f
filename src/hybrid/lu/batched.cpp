#include "hybrid/lu/batched.hpp"

#include "gpublas/blas/batched.hpp"
#include "gpublas/elementwise/batched.hpp"
#include "gpublas/lu/batched_solve.hpp"

namespace tandem::hybrid::batched {
namespace {

/// Factors those columns from their diagonal down, by halves as in LAPACK's getrf2, and interchanges their
/// own rows. The earlier columns have been applied to them.
template <Scalar T>
void factor_lu_columns(gpu::Queue& queue, gpu::BatchView<T> a, gpu::BatchView<Index> ipiv, Range cols,
                       DeviceView<Index> info) {
  const auto pivots = [&](Range steps) { return ipiv(steps, {0, 1}); };
  const Range rows{cols.begin, a.rows()};
  const Index width = gpu::batched::lu_panel_width<T>(queue, rows.size());
  if (cols.size() <= std::min(width, rows.size()))
    return gpu::batched::lu_panel(queue, a(rows, cols), pivots(cols), cols.begin, info);

  const Range left{cols.begin,
                   cols.size() > rows.size() ? rows.end : cols.begin + gpu::split_point(cols.size(), width)};
  const Range right{left.end, cols.end};
  const Range below{left.end, rows.end};
  factor_lu_columns(queue, a, ipiv, left, info);
  gpu::batched::swap_rows(queue, a(rows, right), pivots(left), rows.begin, gpu::Direction::forward);
  gpu::batched::trsm(queue, Side::left, {Uplo::lower, Op::none, Diag::unit}, 1, a(left, left),
                     a(left, right));
  if (below.empty()) return;
  gpu::batched::gemm(queue, Op::none, Op::none, -1, a(below, left), a(left, right), 1, a(below, right));
  factor_lu_columns(queue, a, ipiv, right, info);
  gpu::batched::swap_rows(queue, a(below, left), pivots(right), below.begin, gpu::Direction::forward);
}

}  // namespace

template <Scalar T>
void getrf(gpu::BatchContext& ctx, gpu::BatchView<T> a, gpu::BatchView<Index> ipiv, DeviceView<Index> info) {
  factor_lu_columns(ctx.queue, a, ipiv, {0, a.cols()}, info);
}

template <Scalar T>
void getrs(gpu::BatchContext& ctx, Op op, gpu::BatchView<const T> a, gpu::BatchView<const Index> ipiv,
           gpu::BatchView<T> b, DeviceView<Index> info) {
  gpu::batched::inspect_lu<T>(ctx.queue, ipiv, -getrs_pivots_position, {}, info);
  gpu::batched::solve(ctx.queue, gpu::batched::Factors<T>::of_lu(op, a, ipiv), b, {info});
}

template <Scalar T>
void gesv(gpu::BatchContext& ctx, gpu::BatchView<T> a, gpu::BatchView<Index> ipiv, gpu::BatchView<T> b,
          DeviceView<Index> info) {
  getrf(ctx, a, ipiv, info);
  gpu::batched::solve(ctx.queue, gpu::batched::Factors<T>::of_lu(Op::none, a, ipiv), b, {info});
}

template <Scalar T>
void getri(gpu::BatchContext& ctx, gpu::BatchView<T> a, gpu::BatchView<const Index> ipiv,
           DeviceView<Index> info) {
  const bool in_place = a.rows() <= gpu::batched::tile_order<T>(ctx.queue);
  const auto lu = in_place ? a : ctx.workspace<T>(a.rows(), a.cols(), a.count);
  gpu::batched::inspect_lu<T>(ctx.queue, ipiv, -getri_pivots_position, a, info);
  if (in_place) return gpu::batched::invert_tile(ctx.queue, a, ipiv, {info});

  gpu::batched::copy(ctx.queue, a, lu);
  gpu::batched::fill(ctx.queue, 0, 1, a, {info});
  gpu::batched::solve(ctx.queue, gpu::batched::Factors<T>::of_lu(Op::none, lu, ipiv), a, {info});
}

#define TANDEM_INSTANTIATE_BATCHED_LU(T) \
  template decltype(getrf<T>) getrf<T>;  \
  template decltype(getrs<T>) getrs<T>;  \
  template decltype(gesv<T>) gesv<T>;    \
  template decltype(getri<T>) getri<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE_BATCHED_LU)

}  // namespace tandem::hybrid::batched
