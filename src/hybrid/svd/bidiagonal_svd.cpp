#include "hybrid/svd/bidiagonal_svd.hpp"

#include "hybrid/solve.hpp"

namespace tandem::hybrid {

template <Scalar T>
BidiagonalSvd<T>::BidiagonalSvd(gpu::Context& ctx, Index m, Index n, bool vectors,
                                const std::shared_ptr<ReflectorWorkspace<T>>& workspace)
    : ctx_(ctx),
      reduction_(ctx, m, n),
      solver_(ctx, n, vectors),
      q_(ctx, {matrix()}, reduction_.tauq(), workspace),
      trailing_p_(ctx, {matrix()({0, n - 1}, {1, n}), Op::adjoint}, reduction_.taup().row_block({0, n - 1}),
                  workspace, 1) {}

template <Scalar T>
std::span<const double> BidiagonalSvd<T>::find_values() {
  reduction_.reduce();
  return solver_.singular_values(reduction_.d(), reduction_.e());
}

template <Scalar T>
std::vector<double> BidiagonalSvd<T>::bisect(const ScaledValues& rough) const {
  return hybrid::bisect<Real<T>>(ctx_, TwoDiagonals::bidiagonal, reduction_.d(), reduction_.e(), rough,
                                 {0, matrix().cols()});
}

template <Scalar T>
void BidiagonalSvd<T>::apply(gpu::Queue& queue, Side side, Op op, Oriented<T> c) {
  side == Side::left ? q_.apply(queue, op, c) : trailing_p_.apply(queue, op, c.row_block({1, c.rows()}));
}

template <Scalar T>
void BidiagonalSvd<T>::find_vectors(DeviceView<T> left, DeviceView<T> right) {
  for (const Side side : {Side::left, Side::right}) {
    gpu::Staged<T> z(ctx_, side == Side::left ? left : right);
    find_bidiagonal_vectors(side, z.oriented());
    solve_by_slabs(ctx_, z,
                   [&](gpu::Queue& queue, DeviceView<T> slab) { apply(queue, side, Op::none, {slab}); });
  }
  ctx_.finish();
}

#define TANDEM_INSTANTIATE(T) template class BidiagonalSvd<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
