#include "hybrid/hermitian/batched.hpp"

#include "gpublas/spectra/spectra.hpp"
#include "hybrid/blas/batched.hpp"
#include "hybrid/cholesky/batched.hpp"

namespace tandem::hybrid::batched {
namespace {

using gpu::spectra::PencilStage;

/// Takes the workspace.
template <Scalar T>
gpu::spectra::Eigenproblems<T> eigenproblems(gpu::BatchContext& ctx, Job jobz, Uplo uplo, gpu::BatchView<T> a,
                                             gpu::BatchView<Real<T>> w, DeviceView<Index> info) {
  const Index n = a.rows();
  return {.uplo = uplo,
          .a = a,
          .w = w,
          .info = info,
          .skips_failed = false,
          .reflectors = ctx.workspace<T>(n, n, a.count),
          .tau = ctx.workspace<T>(n, 1, a.count),
          .e = ctx.workspace<Real<T>>(n, 1, a.count),
          .vectors =
              jobz == Job::vectors ? ctx.workspace<Real<T>>(n, 2 * n, a.count) : gpu::BatchView<Real<T>>{}};
}

}  // namespace

template <Scalar T>
bool heevd_fits(const gpu::Queue& queue, Index /*m*/, Index n) {
  return n <= gpu::spectra::eigen_order<T>(gpu::hardware_of(queue));
}

template <Scalar T>
bool hegvd_fits(const gpu::Queue& queue, Index m, Index n) {
  return heevd_fits<T>(queue, m, n);
}

template <Scalar T>
void heevd(gpu::BatchContext& ctx, Job jobz, Uplo uplo, gpu::BatchView<T> a, gpu::BatchView<Real<T>> w,
           DeviceView<Index> info) {
  gpu::spectra::solve(ctx.queue, eigenproblems(ctx, jobz, uplo, a, w, info));
}

template <Scalar T>
void hegvd(gpu::BatchContext& ctx, Pencil itype, Job jobz, Uplo uplo, gpu::BatchView<T> a,
           gpu::BatchView<T> b, gpu::BatchView<Real<T>> w, DeviceView<Index> info) {
  const Index n = a.rows();
  const gpu::BatchView<T> c = ctx.workspace<T>(n, n, a.count);
  const gpu::BatchView<T> l = ctx.workspace<T>(n, n, a.count);
  const DeviceView<Index> info_of_l = ctx.workspace<Index>(a.count, 1, 1).first;
  gpu::spectra::Pencils<T> pencils{uplo, a, b, info, c, l, ctx.workspace<int>(n, 1, a.count), info_of_l};
  gpu::spectra::Eigenproblems<T> standard = eigenproblems(ctx, jobz, Uplo::lower, c, w, info);
  standard.skips_failed = true;
  const gpu::BatchView<T> spare = standard.reflectors;
  const auto solve_with_l = [&](Side side, Op op) {
    trsm<T>(ctx, side, Uplo::lower, op, Diag::non_unit, 1, l, c);
  };

  const bool quotient = itype == Pencil::ax_lbx;
  gpu::spectra::move(ctx.queue, quotient ? PencilStage::sort_quotient : PencilStage::sort_product, pencils);
  potrf<T>(ctx, Uplo::lower, l, info_of_l);
  potrf<T>(ctx, uplo, b, info);
  gpu::spectra::move(ctx.queue, PencilStage::copy_a, pencils);

  if (quotient) {
    solve_with_l(Side::left, Op::none);
    solve_with_l(Side::right, Op::adjoint);
  } else {
    gemm<T>(ctx, Op::none, Op::none, 1, c, l, 0, spare);
    gemm<T>(ctx, Op::adjoint, Op::none, 1, l, spare, 0, c);
  }
  gpu::spectra::solve(ctx.queue, standard);
  if (jobz == Job::values) return;

  if (itype == Pencil::bax_lx) {
    gemm<T>(ctx, Op::none, Op::none, 1, l, c, 0, spare);
    pencils.sorted_a = spare;
  } else {
    solve_with_l(Side::left, Op::adjoint);
  }
  gpu::spectra::move(ctx.queue, PencilStage::deliver, pencils);
}

#define TANDEM_INSTANTIATE_BATCHED_EIGEN(T)                                                           \
  template bool heevd_fits<T>(const gpu::Queue&, Index, Index);                                       \
  template bool hegvd_fits<T>(const gpu::Queue&, Index, Index);                                       \
  template void heevd<T>(gpu::BatchContext&, Job, Uplo, gpu::BatchView<T>, gpu::BatchView<Real<T>>,   \
                         DeviceView<Index>);                                                          \
  template void hegvd<T>(gpu::BatchContext&, Pencil, Job, Uplo, gpu::BatchView<T>, gpu::BatchView<T>, \
                         gpu::BatchView<Real<T>>, DeviceView<Index>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE_BATCHED_EIGEN)

}  // namespace tandem::hybrid::batched
