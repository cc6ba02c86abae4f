// gecon, pocon and trcon.
#include "hybrid/routines.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/conventions.hpp"
#include "device/transfer/staged.hpp"
#include "gpublas/elementwise/norms.hpp"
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
Real<T> one_norm(const ResultCell<Real<T>>& cell, Triangular form, gpu::In<T> a, Real<T> factor = 1) {
  gpu::triangle_one_norm<T>(cell.queue(), form, factor, a, cell.view());
  return cell.read();
}

template <Scalar T>
Real<T> condition_of_factored(Context& ctx, Norm norm, MatrixView<const T> a, std::optional<Uplo> triangle,
                              const std::vector<Triangular>& factors, Real<T> anorm) {
  if (std::isnan(anorm)) return anorm;
  if (anorm == 0 || std::isinf(anorm)) return 0;
  Staged factored(ctx, a, triangle);
  VectorSolver<T> solver(ctx, ctx.update, factored.view(), factors, largest_solution<T>);
  solver.expect_norm(anorm);
  const ResultCell<Real<T>> cell(ctx, ctx.update);

  factored.fetch();
  const Real<T> inverse_norm = estimate_inverse_norm(solver, norm);
  const auto has_nan = [&](Triangular factor) {
    return std::isnan(one_norm<T>(cell, factor, factored.view()));
  };
  const bool spoiled = !std::isfinite(inverse_norm) && std::ranges::any_of(factors, has_nan);
  ctx.finish();
  if (spoiled) return std::numeric_limits<Real<T>>::quiet_NaN();
  return inverse_norm == 0 ? 0 : 1 / inverse_norm / (anorm / solver.unit());
}

}  // namespace

// The interchanges do not change either norm of the inverse.
template <Scalar T>
Info gecon(Context& ctx, Norm norm, MatrixView<const T> a, Real<T> anorm, Real<T>& rcond) {
  const Triangular l{Uplo::lower, Op::none, Diag::unit};
  const Triangular u{Uplo::upper, Op::none, Diag::non_unit};
  rcond = condition_of_factored(ctx, norm, a, {}, {l, u}, anorm);
  return core::gecon_result(rcond);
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
  using Limits = std::numeric_limits<R>;
  Staged triangle(ctx, a, uplo);
  VectorSolver<T> solver(ctx, ctx.update, triangle.view(), {{uplo, Op::none, diag}},
                         largest_solution<T> / static_cast<R>(a.rows()));
  const ResultCell<R> cell(ctx, ctx.update);

  triangle.fetch();
  const Triangular form{uplo, norm == Norm::one ? Op::none : Op::adjoint, diag};
  const R rough_norm = one_norm<T>(cell, form, triangle.view());
  // A norm that has overflowed, or is a sum of subnormal moduli, is taken again of a multiple of the
  // triangle.
  R factor = 1;
  if (std::isinf(rough_norm)) factor = 0x1p-32;
  if (rough_norm < Limits::min() / Limits::epsilon()) factor = 0x1p64;
  const R anorm = factor == 1 ? rough_norm : one_norm<T>(cell, form, triangle.view(), factor);

  rcond = 0;
  if (anorm > 0 && std::isfinite(anorm)) {
    solver.expect_norm(std::min(rough_norm, Limits::max()));
    const R inverse_norm = estimate_inverse_norm(solver, norm);
    if (inverse_norm > 0) rcond = 1 / (anorm / (factor * solver.unit())) / inverse_norm;
  }
  ctx.finish();
  return {};
}

TANDEM_INSTANTIATE_ROUTINE(gecon)
TANDEM_INSTANTIATE_ROUTINE(pocon)
TANDEM_INSTANTIATE_ROUTINE(trcon)

}  // namespace tandem::hybrid
