// General systems: LU with partial pivoting.
#pragma once

#include "checks/residual.hpp"
#include "support/flops.hpp"
#include "support/host_lapack.hpp"
#include "tandem/routines.hpp"
#include "testers/problem.hpp"
#include "testers/problems/factors.hpp"

namespace tandem::testing {

template <Scalar T>
class Getrf final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::getrf<T>(spec().m, spec().n); }
  Info run_tandem() override { return getrf(a_.view(), ipiv_.span()); }
  Index run_host_lapack() override { return host::getrf(a_.host_view(), ipiv_.host_view()); }
  double error() override { return lu_error<T>(a_.original(), a_.result(), ipiv_.result()); }

 private:
  Operand<T>& a_ = add("a", Intent::inout, matrix<T>(Form::general));
  Operand<Index>& ipiv_ = add("ipiv", Intent::out, one_per_step<Index>());
};

template <Scalar T>
class Getrs final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::getrs<T>(spec().n, spec().nrhs); }
  Info run_tandem() override { return getrs(spec().trans, a_.view(), ipiv_.span(), b_.view()); }
  Index run_host_lapack() override {
    return host::getrs(spec().trans, a_.host_view(), ipiv_.host_view(), b_.host_view());
  }
  double error() override { return solve_error<T>(spec().trans, system_, b_.result(), b_.original()); }

 private:
  Matrix<T> system_ = matrix<T>(Form::general);
  LuFactors<T> factors_{system_};
  Operand<T>& a_ = add("a", Intent::in, std::move(factors_.lu));
  Operand<Index>& ipiv_ = add("ipiv", Intent::in, std::move(factors_.ipiv));
  Operand<T>& b_ = add("b", Intent::inout, right_hand_sides<T>());
};

template <Scalar T>
class Gesv final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override {
    return flops::getrf<T>(spec().n, spec().n) + flops::getrs<T>(spec().n, spec().nrhs);
  }
  Info run_tandem() override { return gesv(a_.view(), ipiv_.span(), b_.view()); }
  Index run_host_lapack() override { return host::gesv(a_.host_view(), ipiv_.host_view(), b_.host_view()); }
  double error() override {
    return worse(lu_error<T>(a_.original(), a_.result(), ipiv_.result()),
                 solve_error<T>(Op::none, a_.original(), b_.result(), b_.original()));
  }

 private:
  Operand<T>& a_ = add("a", Intent::inout, matrix<T>(Form::general));
  Operand<Index>& ipiv_ = add("ipiv", Intent::out, one_per_step<Index>());
  Operand<T>& b_ = add("b", Intent::inout, right_hand_sides<T>());
};

}  // namespace tandem::testing
