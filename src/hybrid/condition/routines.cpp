// gecon, pocon and trcon.
#include "hybrid/routines.hpp"

#include <algorithm>
#include <cmath>

#include "gpublas/operations/elementwise.hpp"
#include "gpublas/staged.hpp"
#include "hybrid/cholesky/factor.hpp"
#include "hybrid/condition/estimator.hpp"
#include "hybrid/result_cell.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Staged;
using gpu::Triangular;

/// LAPACK gives up on a solution with a larger element.
template <Scalar T>
constexpr Real<T> largest_solution = 1 / std::numeric_limits<Real<T>>::min();

template <Scalar T>
Real<T> one_norm(const ResultCell<Real<T>>& cell, Triangular form, gpu::In<T> a) {
  gpu::triangle_one_norm<T>(cell.queue(), form, a, cell.view());
  return cell.read();
}

template <Scalar T>
Real<T> condition_of_factored(Context& ctx, Norm norm, MatrixView<const T> a, std::optional<Uplo> triangle,
                              const std::vector<Triangular>& factors, Real<T> anorm) {
  if (std::isnan(anorm)) return anorm;
  if (anorm == 0 || std::isinf(anorm)) return 0;
  Staged factored(ctx, a, triangle);
  const VectorSolver<T> solver(ctx, ctx.update, factored.view(), factors, largest_solution<T>);
  const ResultCell<Real<T>> cell(ctx, ctx.update);

  factored.fetch();
  factored.await_all(ctx.update);
  const Real<T> inverse_norm = estimate_inverse_norm(solver, norm);
  const auto has_nan = [&](Triangular factor) {
    return std::isnan(one_norm<T>(cell, factor, factored.view()));
  };
  const bool spoiled = !std::isfinite(inverse_norm) && std::ranges::any_of(factors, has_nan);
  ctx.finish();
  if (spoiled) return std::numeric_limits<Real<T>>::quiet_NaN();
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
  const auto [lower, upper] = cholesky_triangles(uplo);
  rcond = condition_of_factored(ctx, Norm::one, a, uplo, {lower, upper}, anorm);
  return {};
}

template <Scalar T>
Info trcon(Context& ctx, Norm norm, Uplo uplo, Diag diag, MatrixView<const T> a, Real<T>& rcond) {
  using R = Real<T>;
  Staged triangle(ctx, a, uplo);
  const VectorSolver<T> solver(ctx, ctx.update, triangle.view(), {{uplo, Op::none, diag}},
                               largest_solution<T> / static_cast<R>(a.rows()));
  const ResultCell<R> cell(ctx, ctx.update);

  triangle.fetch();
  triangle.await_all(ctx.update);
  const R anorm =
      one_norm<T>(cell, {uplo, norm == Norm::one ? Op::none : Op::adjoint, diag}, triangle.view());
  const R inverse_norm = estimate_inverse_norm(solver, norm);
  ctx.finish();

  rcond = anorm > 0 && inverse_norm > 0 && std::isfinite(inverse_norm) ? 1 / anorm / inverse_norm : 0;
  return {};
}

#define TANDEM_INSTANTIATE(T)                                                     \
  template Info gecon<T>(Context&, Norm, MatrixView<const T>, Real<T>, Real<T>&); \
  template Info pocon<T>(Context&, Uplo, MatrixView<const T>, Real<T>, Real<T>&); \
  template Info trcon<T>(Context&, Norm, Uplo, Diag, MatrixView<const T>, Real<T>&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
