// Hermitian positive definite systems.
#pragma once

#include "checks/residual.hpp"
#include "support/flops.hpp"
#include "support/host_lapack.hpp"
#include "tandem/routines.hpp"
#include "testers/problem.hpp"
#include "testers/problems/factors.hpp"

namespace tandem::testing {

template <Scalar T>
class Potrf final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::potrf<T>(spec().n); }
  Info run_tandem() override { return potrf(spec().uplo, a_.view()); }
  Index run_host_lapack() override { return host::potrf(spec().uplo, a_.host_view()); }
  double error() override { return cholesky_error<T>(spec().uplo, a_.original(), a_.result()); }

 private:
  Operand<T>& a_ = add("a", Intent::inout, matrix<T>(Form::positive_definite));
};

template <Scalar T>
class Potrs final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::potrs<T>(spec().n, spec().nrhs); }
  Info run_tandem() override { return potrs(spec().uplo, a_.view(), b_.view()); }
  Index run_host_lapack() override { return host::potrs(spec().uplo, a_.host_view(), b_.host_view()); }
  double error() override {
    return hermitian_solve_error<T>(spec().uplo, system_, b_.result(), b_.original());
  }

 private:
  Matrix<T> system_ = matrix<T>(Form::positive_definite);
  Operand<T>& a_ = add("a", Intent::in, cholesky_factor(spec().uplo, system_));
  Operand<T>& b_ = add("b", Intent::inout, right_hand_sides<T>());
};

template <Scalar T>
class Posv final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override {
    return flops::potrf<T>(spec().n) + flops::potrs<T>(spec().n, spec().nrhs);
  }
  Info run_tandem() override { return posv(spec().uplo, a_.view(), b_.view()); }
  Index run_host_lapack() override { return host::posv(spec().uplo, a_.host_view(), b_.host_view()); }
  double error() override {
    return worse(cholesky_error<T>(spec().uplo, a_.original(), a_.result()),
                 hermitian_solve_error<T>(spec().uplo, a_.original(), b_.result(), b_.original()));
  }

 private:
  Operand<T>& a_ = add("a", Intent::inout, matrix<T>(Form::positive_definite));
  Operand<T>& b_ = add("b", Intent::inout, right_hand_sides<T>());
};

}  // namespace tandem::testing
