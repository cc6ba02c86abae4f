// The standard and the generalized eigenvalue drivers, and hegst.
#include "hybrid/routines.hpp"

#include "gpublas/elementwise/rearrange.hpp"
#include "gpublas/elementwise/triangle.hpp"
#include "hybrid/hermitian/driver.hpp"
#include "hybrid/hermitian/standard_form.hpp"

namespace tandem::hybrid {

using gpu::Staged;

template <Scalar T>
Info heevd(Context& ctx, Job jobz, Uplo uplo, MatrixView<T> a, MatrixView<Real<T>> w) {
  Staged matrix(ctx, a, uplo);
  return solve_standard<T>(ctx, {jobz, All{}, uplo, matrix, w, matrix}).info;
}

template <Scalar T>
Info heevx(Context& ctx, Job jobz, const Subset& subset, Uplo uplo, MatrixView<T> a, Index& found,
           MatrixView<Real<T>> w, MatrixView<T> z) {
  Staged matrix(ctx, a, uplo);
  Staged vectors(ctx, z, matrix);
  const EigenOutcome outcome = solve_standard<T>(ctx, {jobz, subset, uplo, matrix, w, vectors});
  found = outcome.found;
  return outcome.info;
}

template <Scalar T>
Info hegvd(Context& ctx, Pencil itype, Job jobz, Uplo uplo, MatrixView<T> a, MatrixView<T> b,
           MatrixView<Real<T>> w) {
  Staged matrix(ctx, a, uplo);
  return solve_generalized<T>(ctx, itype, b, {jobz, All{}, uplo, matrix, w, matrix}).info;
}

template <Scalar T>
Info hegvx(Context& ctx, Pencil itype, Job jobz, const Subset& subset, Uplo uplo, MatrixView<T> a,
           MatrixView<T> b, Index& found, MatrixView<Real<T>> w, MatrixView<T> z) {
  Staged matrix(ctx, a, uplo);
  Staged vectors(ctx, z, matrix);
  const EigenOutcome outcome = solve_generalized<T>(ctx, itype, b, {jobz, subset, uplo, matrix, w, vectors});
  found = outcome.found;
  return outcome.info;
}

template <Scalar T>
Info hegst(Context& ctx, Pencil itype, Uplo uplo, MatrixView<T> a, Given<MatrixView<const T>> b) {
  Staged matrix(ctx, a, uplo);
  Staged factor(ctx, b, uplo);
  const gpu::DeviceBuffer<T> whole(ctx.device_memory, a.rows(), a.cols());
  const StandardForm<T> form(ctx, itype, uplo, factor.view());

  gpu::fetch(factor, matrix);
  gpu::expand_hermitian<T>(ctx.panel, uplo, matrix.view(), whole.view());
  form.transform(whole.view());
  gpu::copy_triangle<T>(ctx.panel, uplo, whole.view(), matrix.view());
  matrix.deliver_strip({0, a.rows()});
  ctx.finish();
  return {};
}

TANDEM_INSTANTIATE_ROUTINE(heevd)
TANDEM_INSTANTIATE_ROUTINE(heevx)
TANDEM_INSTANTIATE_ROUTINE(hegvd)
TANDEM_INSTANTIATE_ROUTINE(hegvx)
TANDEM_INSTANTIATE_ROUTINE(hegst)

}  // namespace tandem::hybrid
