// The steps of the Hermitian eigensolvers: the product with a vector, the reduction, its Q, and stedc.
#pragma once

#include <utility>

#include "checks/eigen_error.hpp"
#include "support/flops.hpp"
#include "support/hermitian_matrices.hpp"
#include "support/host_lapack.hpp"
#include "tandem/routines.hpp"
#include "testers/problem.hpp"
#include "testers/problems/factors.hpp"
#include "testers/problems/qr.hpp"

namespace tandem::testing {

template <Scalar T>
class Hemv final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::hemv<T>(spec().n); }
  Info run_tandem() override { return hemv(spec().uplo, alpha, a_.view(), x_.span(), beta, y_.span()); }
  Index run_host_lapack() override {
    host::hemv(spec().uplo, alpha, a_.host_view(), x_.host_view(), beta, y_.host_view());
    return 0;
  }
  double error() override {
    return hemv_error<T>(spec().uplo, alpha, a_.original(), x_.original(), beta, y_.original(), y_.result());
  }

 private:
  static constexpr T alpha = hemv_alpha;
  static constexpr T beta = hemv_beta;

  Operand<T>& a_ = add("a", Intent::in, matrix<T>(Form::hermitian));
  Operand<T>& x_ = add("x", Intent::in, generate<T>(spec().n, 1, {.seed = spec().matrix.seed + 1}));
  Operand<T>& y_ = add("y", Intent::inout, generate<T>(spec().n, 1, {.seed = spec().matrix.seed + 2}));
};

template <Scalar T>
class Hetrd final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::hetrd<T>(spec().n); }
  Info run_tandem() override {
    promises_band_ = true;
    return hetrd(spec().uplo, a_.view(), d_.span(), e_.span(), tau_.span());
  }
  Index run_host_lapack() override {
    promises_band_ = true;
    return host::hetrd(spec().uplo, a_.host_view(), d_.host_view(), e_.host_view(), tau_.host_view());
  }
  double error() override {
    const HostView<const T> factors = a_.result();
    const HostView<const Real<T>> d = d_.result();
    const HostView<const Real<T>> e = e_.result();
    if (std::exchange(promises_band_, false) && !holds_tridiagonal<T>(spec().uplo, factors, d, e))
      return std::numeric_limits<double>::infinity();
    return hetrd_error<T>(spec().uplo, a_.original(), factors, d, e, tau_.result());
  }

 private:
  Operand<T>& a_ = add("a", Intent::inout, matrix<T>(Form::hermitian));
  Operand<Real<T>>& d_ = add("d", Intent::out, one_per_step<Real<T>>());
  Operand<Real<T>>& e_ = add("e", Intent::out, one_per_step<Real<T>>());
  Operand<T>& tau_ = add("tau", Intent::out, one_per_step<T>());
  bool promises_band_ = false;  ///< LAPACK's copy of T in A, which other peers are not held to
};

template <Scalar T>
class Ungtr final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::ungtr<T>(spec().n); }
  Info run_tandem() override { return ungtr(spec().uplo, a_.view(), tau_.span()); }
  Index run_host_lapack() override { return host::ungtr(spec().uplo, a_.host_view(), tau_.host_view()); }
  double error() override { return ungtr_error<T>(spec().uplo, a_.original(), tau_.original(), a_.result()); }

 private:
  Reduction<T> reduction_{spec().uplo, matrix<T>(Form::hermitian)};
  Operand<T>& a_ = add("a", Intent::inout, std::move(reduction_.a));
  Operand<T>& tau_ = add("tau", Intent::in, std::move(reduction_.tau));
};

template <Scalar T>
class Unmtr final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::unmtr<T>(spec().n, spec().nrhs); }
  Info run_tandem() override {
    return unmtr(spec().side, spec().uplo, spec().trans, a_.view(), tau_.span(), c_.view());
  }
  Index run_host_lapack() override {
    return host::unmtr(spec().side, spec().uplo, spec().trans, a_.host_view(), tau_.host_view(),
                       c_.host_view());
  }
  double error() override {
    return unmtr_error<T>(spec().side, spec().uplo, spec().trans, a_.original(), tau_.original(),
                          c_.original(), c_.result());
  }

 private:
  Reduction<T> reduction_{spec().uplo, matrix<T>(Form::hermitian)};
  Operand<T>& a_ = add("a", Intent::in, std::move(reduction_.a));
  Operand<T>& tau_ = add("tau", Intent::in, std::move(reduction_.tau));
  Operand<T>& c_ = add("c", Intent::inout, vectors_to_multiply<T>(spec(), spec().n));
};

/// T is the reduction of the case's matrix, and the given basis is its Q.
template <Scalar T>
class Stedc final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::stedc<T>(spec().compz(), spec().n); }
  Info run_tandem() override { return stedc(spec().compz(), d_.span(), e_.span(), z_.view()); }
  Index run_host_lapack() override {
    return host::stedc(spec().compz(), d_.host_view(), e_.host_view(), z_.host_view());
  }
  double error() override {
    const Eigenproblem<T> problem{.a = solved_};
    if (spec().job == Job::vectors) return eigenpairs_error<T>(problem, d_.result(), z_.result());
    if (!spectrum_) spectrum_ = proven_spectrum(problem);
    return eigenvalue_error<T>(*spectrum_, All{}, d_.result());
  }

 private:
  Matrix<T> first_z() {
    Matrix<T> z = std::move(reduction_.a);
    if (spec().compz() == Basis::none) return {spec().n, 0};
    if (spec().compz() == Basis::given) {
      require_factored(ungtr(Uplo::lower, z.view(), span_of(reduction_.tau)));
    } else {
      fill(z.view(), poison<T>());
    }
    return z;
  }

  Reduction<T> reduction_{Uplo::lower, matrix<T>(Form::hermitian)};
  /// The matrix whose eigenvectors come out.
  Matrix<T> solved_ = spec().compz() == Basis::given ? matrix<T>(Form::hermitian)
                                                     : tridiagonal_matrix<T>(reduction_.d, reduction_.e);
  Operand<Real<T>>& d_ = add("d", Intent::inout, std::move(reduction_.d));
  Operand<Real<T>>& e_ = add("e", Intent::consumed, std::move(reduction_.e));
  Operand<T>& z_ = add("z", spec().compz() == Basis::given ? Intent::inout : Intent::out, first_z());
  std::optional<std::vector<double>> spectrum_;
};

}  // namespace tandem::testing
