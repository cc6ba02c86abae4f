#include "hybrid/lu/batched.hpp"

#include "gpublas/blas/batched.hpp"
#include "gpublas/elementwise/batched.hpp"
#include "gpublas/lu/batched.hpp"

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

template <Scalar T>
void solve_with_lu_factors(gpu::Queue& queue, Op op, gpu::batched::In<T> lu, gpu::BatchView<const Index> ipiv,
                           gpu::BatchView<T> b, gpu::batched::Unless unless) {
  const gpu::Triangular l{Uplo::lower, op, Diag::unit};
  const gpu::Triangular u{Uplo::upper, op, Diag::non_unit};
  if (op == Op::none) {
    gpu::batched::swap_rows(queue, b, ipiv, 0, gpu::Direction::forward, unless);
    gpu::batched::trsm(queue, Side::left, l, 1, lu, b, unless);
    gpu::batched::trsm(queue, Side::left, u, 1, lu, b, unless);
  } else {
    gpu::batched::trsm(queue, Side::left, u, 1, lu, b, unless);
    gpu::batched::trsm(queue, Side::left, l, 1, lu, b, unless);
    gpu::batched::swap_rows(queue, b, ipiv, 0, gpu::Direction::backward, unless);
  }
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
  solve_with_lu_factors(ctx.queue, op, a, ipiv, b, {info});
}

template <Scalar T>
void gesv(gpu::BatchContext& ctx, gpu::BatchView<T> a, gpu::BatchView<Index> ipiv, gpu::BatchView<T> b,
          DeviceView<Index> info) {
  getrf(ctx, a, ipiv, info);
  solve_with_lu_factors(ctx.queue, Op::none, a, ipiv, b, {info});
}

template <Scalar T>
void getri(gpu::BatchContext& ctx, gpu::BatchView<T> a, gpu::BatchView<const Index> ipiv,
           DeviceView<Index> info) {
  const gpu::BatchView<T> lu = ctx.workspace<T>(a.rows(), a.cols(), a.count);
  gpu::batched::inspect_lu<T>(ctx.queue, ipiv, -getri_pivots_position, a, info);
  gpu::batched::copy(ctx.queue, a, lu);
  gpu::batched::fill(ctx.queue, 0, 1, a, {info});
  solve_with_lu_factors(ctx.queue, Op::none, lu, ipiv, a, {info});
}

#define TANDEM_INSTANTIATE_BATCHED_LU(T) \
  template decltype(getrf<T>) getrf<T>;  \
  template decltype(getrs<T>) getrs<T>;  \
  template decltype(gesv<T>) gesv<T>;    \
  template decltype(getri<T>) getri<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE_BATCHED_LU)

}  // namespace tandem::hybrid::batched
