// gecon, pocon and trcon.
#include "hybrid/routines.hpp"

#include <cmath>

#include "gpublas/elementwise.hpp"
#include "gpublas/staged.hpp"
#include "hybrid/condition/estimator.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Staged;
using gpu::Triangular;

/// LAPACK gives up on a solution with a larger element.
template <Scalar T>
constexpr Real<T> largest_solution = 1 / std::numeric_limits<Real<T>>::min();

template <Scalar T>
Real<T> condition_of_factored(Context& ctx, Norm norm, MatrixView<const T> a, std::optional<Uplo> triangle,
                              std::vector<Triangular> factors, Real<T> anorm) {
  if (std::isnan(anorm)) return anorm;
  if (anorm == 0 || std::isinf(anorm)) return 0;
  Staged factored(ctx, a, triangle);
  const VectorSolver<T> solver(ctx, ctx.update, factored.view(), std::move(factors), largest_solution<T>);

  factored.fetch();
  factored.await_all(ctx.update);
  const Real<T> inverse_norm = estimate_inverse_norm(solver, norm);
  ctx.finish();
  return inverse_norm == 0 ? 0 : 1 / inverse_norm / anorm;
}

}  // namespace

// The interchanges do not change either norm of the inverse.
template <Scalar T>
Info gecon(Context& ctx, Norm norm, MatrixView<const T> a, Real<T> anorm, Real<T>& rcond) {
  const Triangular l{Uplo::lower, Op::none, Diag::unit};
  const Triangular u{Uplo::upper, Op::none, Diag::non_unit};
  rcond = condition_of_factored(ctx, norm, a, {}, {l, u}, anorm);
  return {};
}

template <Scalar T>
Info pocon(Context& ctx, Uplo uplo, MatrixView<const T> a, Real<T> anorm, Real<T>& rcond) {
  const Triangular lower{uplo, uplo == Uplo::lower ? Op::none : Op::adjoint, Diag::non_unit};
  const Triangular upper{uplo, uplo == Uplo::lower ? Op::adjoint : Op::none, Diag::non_unit};
  rcond = condition_of_factored(ctx, Norm::one, a, uplo, {lower, upper}, anorm);
  return {};
}

template <Scalar T>
Info trcon(Context& ctx, Norm norm, Uplo uplo, Diag diag, MatrixView<const T> a, Real<T>& rcond) {
  using R = Real<T>;
  Staged triangle(ctx, a, uplo);
  const VectorSolver<T> solver(ctx, ctx.update, triangle.view(), {{uplo, Op::none, diag}},
                               largest_solution<T> / static_cast<R>(a.rows()));
  const gpu::DeviceBuffer<R> device_norm(ctx.device_memory, 1, 1);
  const gpu::PinnedBuffer<R> host_norm(ctx.pinned_memory, 1, 1);

  triangle.fetch();
  triangle.await_all(ctx.update);
  gpu::triangle_one_norm<T>(ctx.update, {uplo, norm == Norm::one ? Op::none : Op::adjoint, diag},
                            triangle.view(), device_norm.view());
  gpu::copy(ctx.update, device_norm.view(), host_norm.view());
  const R inverse_norm = estimate_inverse_norm(solver, norm);
  ctx.finish();

  const R anorm = host_norm.view()(0, 0);
  rcond = anorm > 0 && inverse_norm > 0 && std::isfinite(inverse_norm) ? 1 / anorm / inverse_norm : 0;
  return {};
}

#define TANDEM_INSTANTIATE(T)                                                     \
  template Info gecon<T>(Context&, Norm, MatrixView<const T>, Real<T>, Real<T>&); \
  template Info pocon<T>(Context&, Uplo, MatrixView<const T>, Real<T>, Real<T>&); \
  template Info trcon<T>(Context&, Norm, Uplo, Diag, MatrixView<const T>, Real<T>&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
