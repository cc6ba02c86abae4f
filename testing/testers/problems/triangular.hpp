// Triangular systems.
#pragma once

#include "checks/residual.hpp"
#include "support/flops.hpp"
#include "support/host_lapack.hpp"
#include "tandem/routines.hpp"
#include "testers/problem.hpp"

namespace tandem::testing {

template <Scalar T>
class Trtrs final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::trtrs<T>(spec().n, spec().nrhs); }
  Info run_tandem() override { return trtrs(spec().uplo, spec().trans, spec().diag, a_.view(), b_.view()); }
  Index run_host_lapack() override {
    return host::trtrs(spec().uplo, spec().trans, spec().diag, a_.host_view(), b_.host_view());
  }
  double error() override {
    return triangular_solve_error<T>(spec().uplo, spec().trans, spec().diag, a_.original(), b_.result(),
                                     b_.original());
  }

 private:
  Operand<T>& a_ = add("a", Intent::in, matrix<T>(Form::triangular));
  Operand<T>& b_ = add("b", Intent::inout, right_hand_sides<T>());
};

}  // namespace tandem::testing
