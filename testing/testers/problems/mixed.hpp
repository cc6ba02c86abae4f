// The mixed-precision solvers, for double and double complex.
#pragma once

#include <limits>

#include "checks/qr_error.hpp"
#include "checks/refinement_error.hpp"
#include "support/flops.hpp"
#include "support/host_lapack.hpp"
#include "tandem/routines.hpp"
#include "testers/problem.hpp"
#include "testers/problems/factors.hpp"
#include "testers/problems/qr.hpp"

namespace tandem::testing {

/// What the three have in common: A is either unchanged or factored, as `iter` says, and B is only read.
template <Scalar T>
class Mixed : public Problem {
 public:
  double error() final {
    const std::optional<Index> steps = iter();
    if (!steps || !same_bits(b_.result(), b_.original())) return wrong;
    if (*steps >= 0) return same_bits(a_.result(), a_.original()) ? solution_error() : wrong;
    const bool known = *steps >= -3 || *steps == -31;
    return known ? worse(factor_error(), solution_error()) : wrong;
  }

 protected:
  static constexpr double wrong = std::numeric_limits<double>::infinity();

  Mixed(const Case& spec, Form form)
      : Problem(spec),
        scales_(scales_of<T>(spec.m, spec.n, recipe(form))),
        a_(add("a", Intent::inout, matrix<T>(form))),
        b_(add("b", Intent::in, spec.routine->takes.trans ? observed() : scaled_sides())),
        x_(add("x", Intent::out, poisoned<T>(unknowns(spec), spec.nrhs))) {}

  [[nodiscard]] virtual double factor_error() = 0;
  [[nodiscard]] virtual double solution_error() = 0;

  /// The norms of a badly scaled system see only its largest entries, so a refined solution is judged without
  /// the scales too. One from FP64 is gesv's, which does not promise that.
  [[nodiscard]] double square_error(const Operator<T>& a) {
    const HostView<const T> x = x_.result();
    const double error = refinement_error(a, x, b_.original());
    const bool refined = iter().value_or(0) >= 0;
    return scales_.rows.empty() || !refined ? error
                                            : worse(error, refinement_error(a, x, b_.original(), scales_));
  }

  Operand<T>& a() { return a_; }
  Operand<T>& b() { return b_; }
  Operand<T>& x() { return x_; }

 private:
  [[nodiscard]] Matrix<T> observed() const {
    return Matrix<T>(observations<T>(spec(), a_.original()).view().row_block({0, equations(spec())}));
  }

  [[nodiscard]] Matrix<T> scaled_sides() const {
    Matrix<T> b = right_hand_sides<T>();
    if (!scales_.rows.empty())
      fill_with(b.view(), [&](Index i, Index j) { return b(i, j) * scales_.rows[i]; });
    return b;
  }

  Scales scales_;
  Operand<T>& a_;
  Operand<T>& b_;
  Operand<T>& x_;
};

template <Scalar T>
class MixedGesv final : public Mixed<T> {
 public:
  explicit MixedGesv(const Case& spec) : Mixed<T>(spec, Form::general) {}

  [[nodiscard]] double flops() const override {
    return flops::getrf<T>(spec().n, spec().n) + flops::getrs<T>(spec().n, spec().nrhs);
  }
  Info run_tandem() override {
    return mixed_gesv(a().view(), ipiv_.span(), b().view(), x().view(), iter().emplace());
  }
  Index run_host_lapack() override {
    return host::mixed_gesv(a().host_view(), ipiv_.host_view(), b().host_view(), x().host_view(),
                            iter().emplace());
  }
  double peer_error() override {
    return solve_error<T>(Op::none, a().original(), x().result(), b().original());
  }

 private:
  using Mixed<T>::a, Mixed<T>::b, Mixed<T>::x, Mixed<T>::iter, Mixed<T>::spec;

  double factor_error() override { return lu_error<T>(a().original(), a().result(), ipiv_.result()); }

  double solution_error() override {
    const HostView<const Index> ipiv = ipiv_.result();
    for (Index i = 0; i < spec().n; ++i) {
      if (ipiv(i, 0) <= i || ipiv(i, 0) > spec().n) return this->wrong;
    }
    return this->square_error(Operator<T>::general(a().original()));
  }

  Operand<Index>& ipiv_ = this->add("ipiv", Intent::out, this->template one_per_step<Index>());
};

template <Scalar T>
class MixedPosv final : public Mixed<T> {
 public:
  explicit MixedPosv(const Case& spec) : Mixed<T>(spec, Form::positive_definite) {}

  [[nodiscard]] double flops() const override {
    return flops::potrf<T>(spec().n) + flops::potrs<T>(spec().n, spec().nrhs);
  }
  Info run_tandem() override {
    return mixed_posv(spec().uplo, a().view(), b().view(), x().view(), iter().emplace());
  }
  Index run_host_lapack() override {
    return host::mixed_posv(spec().uplo, a().host_view(), b().host_view(), x().host_view(), iter().emplace());
  }
  double peer_error() override {
    return hermitian_solve_error<T>(spec().uplo, a().original(), x().result(), b().original());
  }

 private:
  using Mixed<T>::a, Mixed<T>::b, Mixed<T>::x, Mixed<T>::iter, Mixed<T>::spec;

  double factor_error() override { return cholesky_error<T>(spec().uplo, a().original(), a().result()); }
  double solution_error() override {
    return this->square_error(Operator<T>::hermitian(a().original(), spec().uplo));
  }
};

template <Scalar T>
class MixedGels final : public Mixed<T> {
 public:
  explicit MixedGels(const Case& spec) : Mixed<T>(spec, Form::general) {}

  [[nodiscard]] double flops() const override { return flops::gels<T>(spec().m, spec().n, spec().nrhs); }
  Info run_tandem() override {
    return mixed_gels(spec().trans, a().view(), b().view(), x().view(), iter().emplace());
  }

  /// LAPACK has no such routine, so this is its gels.
  Index run_host_lapack() override {
    Matrix<T> both(std::max(spec().m, spec().n), spec().nrhs);
    copy(b().host_view(), both.view().row_block({0, equations(spec())}));
    const Index info = host::gels(spec().trans, a().host_view(), both.view());
    copy(both.view().row_block({0, unknowns(spec())}), x().host_view());
    iter() = -1;
    return info;
  }

  double peer_error() override { return solution_error(); }

 private:
  using Mixed<T>::a, Mixed<T>::b, Mixed<T>::x, Mixed<T>::iter, Mixed<T>::spec;

  double factor_error() override {
    return spec().nrhs == 0 ? 0 : gels_triangle_error<T>(a().original(), a().result());
  }

  /// Only a shortest solution needs factors for its check.
  double solution_error() override {
    const HostView<const T> matrix = a().original();
    const auto error_with = [&](HostView<const T> factors) {
      return gels_error<T>(spec().trans, matrix, factors, x().result(), b().original());
    };
    if (equations(spec()) >= unknowns(spec())) return error_with(matrix);
    return error_with(spec().m > spec().n ? FirstReflectors<T>::of_qr(Matrix<T>(matrix), spec().n).a
                                          : FirstReflectors<T>::of_lq(Matrix<T>(matrix), spec().m).a);
  }
};

}  // namespace tandem::testing
