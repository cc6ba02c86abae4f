#include "hybrid/hermitian/pencil_factor.hpp"

#include "gpublas/blas/trmm.hpp"
#include "gpublas/blas/trsm.hpp"
#include "gpublas/elementwise/elementwise.hpp"
#include "gpublas/elementwise/triangle.hpp"
#include "hybrid/cholesky/factor.hpp"

namespace tandem::hybrid {

template <Scalar T>
PencilFactor<T>::PencilFactor(gpu::Context& ctx, Pencil pencil, Uplo uplo, MatrixView<T> b,
                              DeviceView<T> room)
    : ctx_(ctx),
      pencil_(pencil),
      uplo_(uplo),
      b_(ctx, b, uplo),
      leaf_(CholeskyLeaf<T>::make(ctx)),
      factor_(b_.on_host() ? b_.view() : room) {
  b_.withheld = true;
}

template <Scalar T>
core::Info PencilFactor<T>::factor() {
  gpu::Staged<T> in_room(ctx_, b_.on_host() ? DeviceView<T>() : factor_, uplo_);
  if (!b_.on_host()) gpu::copy_triangle<T>(ctx_.panel, uplo_, b_.view(), factor_);
  factor_cholesky(ctx_, uplo_, b_.on_host() ? b_ : in_room, *leaf_);
  return leaf_->info();
}

template <Scalar T>
DeviceView<T> PencilFactor<T>::reserve_home(bool deferred) {
  if (b_.on_host() || !deferred) return b_.view();
  own_ = {ctx_.device_memory, factor_.rows(), factor_.cols()};
  return own_.view();
}

template <Scalar T>
void PencilFactor<T>::move_home() {
  if (own_.view().empty()) return;
  gpu::copy_triangle<T>(ctx_.panel, uplo_, factor_, own_.view());
  factor_ = own_.view();
}

template <Scalar T>
void PencilFactor<T>::deliver() {
  if (!std::exchange(b_.withheld, false)) return;
  if (!b_.on_host()) gpu::copy_triangle<T>(ctx_.panel, uplo_, factor_, b_.view());
  b_.deliver_strip({0, factor_.rows()});
}

template <Scalar T>
void PencilFactor<T>::from_standard_form(DeviceView<T> y, DeviceView<T> spare) const {
  const auto [l, l_adjoint] = cholesky_triangles(uplo_);
  const Range first{0, factor_.rows() - 1};
  const Range last{1, factor_.rows()};
  // trmm reads the zeros.
  if (uplo_ == Uplo::lower) gpu::clear_triangle(ctx_.panel, Uplo::upper, factor_(first, last));
  if (uplo_ == Uplo::upper) gpu::clear_triangle(ctx_.panel, Uplo::lower, factor_(last, first));

  if (pencil_ == Pencil::ax_lbx) return gpu::trsm<T>(ctx_.panel, Side::left, l_adjoint, factor_, y);
  gpu::copy(ctx_.panel, y, spare);
  gpu::trmm<T>(ctx_.panel, Side::left, uplo_, l.op, factor_, spare, y);
}

template <Scalar T>
void PencilFactor<T>::multiply_by_metric(DeviceView<const T> z, DeviceView<T> product,
                                         DeviceView<T> spare) const {
  const auto [l, l_adjoint] = cholesky_triangles(uplo_);
  if (pencil_ == Pencil::ax_lbx) {
    gpu::trmm<T>(ctx_.panel, Side::left, uplo_, l_adjoint.op, factor_, z, spare);
    gpu::trmm<T>(ctx_.panel, Side::left, uplo_, l.op, factor_, spare, product);
  } else {
    gpu::copy(ctx_.panel, z, product);
    solve_with_b(ctx_.panel, product);
  }
}

template <Scalar T>
void PencilFactor<T>::to_eigenvectors(gpu::Queue& queue, DeviceView<T> z) const {
  if (pencil_ == Pencil::abx_lx) solve_with_b(queue, z);
}

template <Scalar T>
void PencilFactor<T>::solve_with_b(gpu::Queue& queue, DeviceView<T> x) const {
  for (const gpu::Triangular form : cholesky_triangles(uplo_))
    gpu::trsm<T>(queue, Side::left, form, factor_, x);
}

#define TANDEM_INSTANTIATE(T) template class PencilFactor<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
