// What gels, gelsd and the mixed-precision gels share.
#pragma once

#include "checks/qr_error.hpp"
#include "problems/description.hpp"
#include "support/host_lapack.hpp"
#include "support/random.hpp"

namespace tandem::testing {

struct LeastSquares : Defaults {
  static constexpr Shapes shapes = Shapes::any;

  /// The other rows are only room for the solution.
  static bool reads_b(const Call& c, Index i, Index) { return i < c.equations(); }

  static Calls variants(Routine routine, Index n, Index nrhs) {
    return with_every_option({{routine, n, nrhs, longer(n)}, {routine, longer(n), nrhs, n}});
  }

  /// Noise alone is almost orthogonal to a very tall matrix, and x = 0 would pass for its solution. So each
  /// column of B also gets a part, of about the same size, that op(A) can fit.
  template <Scalar T>
  static void pose(Draft<T>& p) {
    const Index rows = p.call.equations();
    const Matrix<T> weights = p.random({.rows = p.call.unknowns(), .cols = 1}, 2);
    Matrix<T> fitted(rows, 1);
    fill(fitted.view(), 0);
    host::gemm(p.call.trans == Op::none ? Op::none : Op::adjoint, Op::none, 1, p.a, weights, 0,
               fitted.view());
    Real<T> largest = std::numeric_limits<Real<T>>::min();
    for (Index i = 0; i < rows; ++i) largest = std::max(largest, std::abs(fitted(i)));

    const RandomEntries<T> noise(p.recipe.seed + 1);
    p.b = Matrix<T>(p.arguments.b.rows, p.call.nrhs);
    fill_with(p.b.view(), [&](Index i, Index j) {
      return i < rows ? noise(i, j) + fitted(i) / largest * static_cast<Real<T>>(2 + j % 3) : poison<T>();
    });
  }

  template <Scalar T>
  static bool all_zero(HostView<const T> a) {
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) {
        if (a(i, j) != T(0)) return false;
      }
    }
    return true;
  }

  /// Without tau, only the triangle can be checked. Without right-hand sides, A is not even factored.
  template <Scalar T>
  static void check_factors(const Result<T>& r, Errors& errors) {
    if (r.call.nrhs > 0 && !all_zero(r.matrix))
      errors.add("the factors", gels_triangle_error<T>(r.matrix, r.out.a));
  }

  template <Scalar T>
  static void check_solution(const Result<T>& r, Input<T> factors, Input<T> x, Errors& errors) {
    const Call& c = r.call;
    if (all_zero(r.matrix)) {
      errors.require("X", all_zero(x));
    } else {
      errors.add("X", gels_error<T>(c.trans, r.matrix, factors, x.row_block({0, c.unknowns()}),
                                    r.in.b.row_block({0, c.equations()})));
    }
  }
};

}  // namespace tandem::testing
