// Inverses, and the product of triangles that potri ends with.
#pragma once

#include "checks/inverse_error.hpp"
#include "support/flops.hpp"
#include "support/host_lapack.hpp"
#include "tandem/routines.hpp"
#include "testers/problem.hpp"
#include "testers/problems/factors.hpp"

namespace tandem::testing {

template <Scalar T>
class Getri final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::getri<T>(spec().n); }
  Info run_tandem() override { return getri(a_.view(), ipiv_.span()); }
  Index run_host_lapack() override { return host::getri(a_.host_view(), ipiv_.host_view()); }
  double error() override { return inverse_error<T>(system_, a_.result()); }

 private:
  Matrix<T> system_ = matrix<T>(Form::general);
  LuFactors<T> factors_{system_};
  Operand<T>& a_ = add("a", Intent::inout, std::move(factors_.lu));
  Operand<Index>& ipiv_ = add("ipiv", Intent::in, std::move(factors_.ipiv));
};

template <Scalar T>
class Trtri final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::trtri<T>(spec().n); }
  Info run_tandem() override { return trtri(spec().uplo, spec().diag, a_.view()); }
  Index run_host_lapack() override { return host::trtri(spec().uplo, spec().diag, a_.host_view()); }
  double error() override {
    return triangular_inverse_error<T>(spec().uplo, spec().diag, a_.original(), a_.result());
  }

 private:
  Operand<T>& a_ = add("a", Intent::inout, matrix<T>(Form::triangular));
};

template <Scalar T>
class Lauum final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::lauum<T>(spec().n); }
  Info run_tandem() override { return lauum(spec().uplo, a_.view()); }
  Index run_host_lapack() override { return host::lauum(spec().uplo, a_.host_view()); }
  double error() override { return lauum_error<T>(spec().uplo, a_.original(), a_.result()); }

 private:
  /// Either triangle of this form has the real diagonal of a Cholesky factor.
  Operand<T>& a_ = add("a", Intent::inout, matrix<T>(Form::positive_definite));
};

template <Scalar T>
class Potri final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override {
    return flops::trtri<T>(spec().n) + flops::lauum<T>(spec().n);
  }
  Info run_tandem() override { return potri(spec().uplo, a_.view()); }
  Index run_host_lapack() override { return host::potri(spec().uplo, a_.host_view()); }
  double error() override { return hermitian_inverse_error<T>(spec().uplo, system_, a_.result()); }

 private:
  Matrix<T> system_ = matrix<T>(Form::positive_definite);
  Operand<T>& a_ = add("a", Intent::inout, cholesky_factor(spec().uplo, system_));
};

}  // namespace tandem::testing
