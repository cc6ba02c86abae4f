#include "hybrid/qr/batched.hpp"

#include "gpublas/blas/batched.hpp"
#include "gpublas/elementwise/batched.hpp"
#include "gpublas/qr/batched.hpp"
#include "hybrid/graded/line_sizes.hpp"

namespace tandem::hybrid::batched {
namespace {

using gpu::BatchView;
using gpu::batched::GelsStep;
using gpu::batched::QProduct;
using gpu::batched::Unless;

/// Beyond this, the single routine takes one member in less time than it would have in a short batch.
template <Scalar T>
bool is_small_for_qr(Index m, Index n) {
  constexpr Index most_elements = Index{1} << 20;
  constexpr Index most_cols_in_memory = 128;
  return m <= most_elements && n <= most_elements && m * n <= most_elements &&
         (m <= gpu::batched::resident_rows<T> || n <= most_cols_in_memory);
}

/// Each panel is as wide as registers hold, so the panels widen as they shorten.
template <Scalar T>
void factor_qr_by_panels(gpu::Queue& queue, BatchView<T> a, BatchView<T> tau, Unless unless = {}) {
  for (Range now; now.end < tau.rows();) {
    const Range below{now.end, a.rows()};
    now = now.following(gpu::batched::qr_panel_cols<T>(queue, below.size()), a.cols());
    const Range made{now.begin, std::min(now.end, tau.rows())};
    const Range rest{now.end, a.cols()};

    gpu::batched::factor_panel(queue, a(below, now), tau(made, {0, 1}), unless);
    gpu::batched::apply_reflectors(queue, QProduct::adjoint, a(below, made), tau(made, {0, 1}),
                                   a(below, rest), unless);
  }
}

/// With the factors of a tall matrix: the least-squares solution, or the shortest solution for its adjoint.
template <Scalar T>
void solve_with_qr_factors(gpu::Queue& queue, bool overdetermined, BatchView<T> qr, BatchView<T> tau,
                           BatchView<T> b, Unless unless) {
  const Range top{0, qr.cols()};
  if (overdetermined) gpu::batched::apply_reflectors(queue, QProduct::adjoint, qr, tau, b, unless);
  gpu::batched::trsm(queue, Side::left, {Uplo::upper, overdetermined ? Op::none : Op::adjoint}, 1,
                     qr(top, top), b(top, {0, b.cols()}), unless);
  if (!overdetermined) gpu::batched::apply_reflectors(queue, QProduct::plain, qr, tau, b, unless);
}

}  // namespace

template <Scalar T>
bool geqrf_fits(const gpu::Queue& /*queue*/, Index m, Index n) {
  return is_small_for_qr<T>(m, n);
}

template <Scalar T>
bool ungqr_fits(const gpu::Queue& /*queue*/, Index m, Index n) {
  return is_small_for_qr<T>(m, n);
}

template <Scalar T>
bool gels_fits(const gpu::Queue& /*queue*/, Index m, Index n) {
  return is_small_for_qr<T>(std::max(m, n), std::min(m, n));
}

template <Scalar T>
void geqrf(gpu::BatchContext& ctx, BatchView<T> a, BatchView<T> tau, DeviceView<Index> info) {
  gpu::batched::clear_info(ctx.queue, info);
  factor_qr_by_panels(ctx.queue, a, tau);
}

// With the reflectors in a copy, all columns of Q can be formed at once.
template <Scalar T>
void ungqr(gpu::BatchContext& ctx, BatchView<T> a, BatchView<const T> tau, DeviceView<Index> info) {
  const BatchView<T> v = ctx.workspace<T>(a.rows(), tau.rows(), a.count);
  gpu::batched::clear_info(ctx.queue, info);
  gpu::batched::copy(ctx.queue, a({0, a.rows()}, {0, v.cols()}), v);
  gpu::batched::apply_reflectors(ctx.queue, QProduct::alone, v, tau, a);
}

// As in the single routine, a member with graded rows is solved with the factors of a sorted copy. Which
// members those are is known only on the device, so both ways are queued, and each leaves out the other's.
template <Scalar T>
void gels(gpu::BatchContext& ctx, Op op, BatchView<T> a, BatchView<T> b, DeviceView<Index> info) {
  gpu::Queue& queue = ctx.queue;
  if (b.cols() == 0) return gpu::batched::clear_info(queue, info);

  const bool wide = a.rows() < a.cols();
  const bool overdetermined = (op == Op::none) != wide;
  const Index m = std::max(a.rows(), a.cols());
  const Index n = std::min(a.rows(), a.cols());
  const Index sortable = n > 1 ? n : 0;
  const gpu::batched::GelsArrays<T> arrays{.shape = {m, n, b.cols(), wide, overdetermined, graded_spread},
                                           .a = a,
                                           .b = b,
                                           .tall = wide ? ctx.workspace<T>(m, n, a.count) : a,
                                           .sorted = ctx.workspace<T>(m, sortable, a.count),
                                           .pivots = ctx.workspace<std::int32_t>(2, sortable, a.count),
                                           .scale = ctx.workspace<Real<T>>(a.count, 1, 1).first,
                                           .info = info,
                                           .skip_plain = ctx.workspace<Index>(a.count, 1, 1).first,
                                           .skip_sorted = ctx.workspace<Index>(a.count, 1, 1).first};
  const BatchView<T> tau = ctx.workspace<T>(n, 1, a.count);
  const BatchView<T> sorted_tau = ctx.workspace<T>(sortable, std::min<Index>(sortable, 1), a.count);

  gpu::batched::take_gels_step(queue, GelsStep::prepare_a, arrays);
  factor_qr_by_panels(queue, arrays.tall, tau);
  factor_qr_by_panels(queue, arrays.sorted, sorted_tau, {arrays.skip_sorted});
  gpu::batched::take_gels_step(queue, GelsStep::prepare_b, arrays);
  solve_with_qr_factors(queue, overdetermined, arrays.tall, tau, b, {arrays.skip_plain});
  if (sortable > 0)
    solve_with_qr_factors(queue, overdetermined, arrays.sorted, sorted_tau, b, {arrays.skip_sorted});
  gpu::batched::take_gels_step(queue, GelsStep::finish, arrays);
}

#define TANDEM_INSTANTIATE_BATCHED_QR(T)          \
  template decltype(geqrf_fits<T>) geqrf_fits<T>; \
  template decltype(ungqr_fits<T>) ungqr_fits<T>; \
  template decltype(gels_fits<T>) gels_fits<T>;   \
  template decltype(geqrf<T>) geqrf<T>;           \
  template decltype(ungqr<T>) ungqr<T>;           \
  template decltype(gels<T>) gels<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE_BATCHED_QR)

}  // namespace tandem::hybrid::batched
