// The Hessenberg and bidiagonal reductions, and their unitary factors. In every case m x n is the shape of
// the matrix that is reduced.
#pragma once

#include <utility>

#include "checks/reduction_error.hpp"
#include "support/flops.hpp"
#include "support/host_lapack.hpp"
#include "tandem/routines.hpp"
#include "testers/problem.hpp"
#include "testers/problems/factors.hpp"
#include "testers/problems/qr.hpp"

namespace tandem::testing {

/// The case's matrix, as balancing would leave it for gehrd.
template <Scalar T>
Matrix<T> balanced_matrix(const Case& spec) {
  Matrix<T> a = generate<T>(spec.n, spec.n, spec.matrix);
  make_triangular_outside(spec.active(), a.view());
  return a;
}

constexpr Index one_less(Index count) { return std::max<Index>(count - 1, 0); }

template <Scalar T>
class Gehrd final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::gehrd<T>(spec().n, spec().active().size()); }
  Info run_tandem() override { return gehrd(spec().active(), a_.view(), tau_.span()); }
  Index run_host_lapack() override { return host::gehrd(spec().active(), a_.host_view(), tau_.host_view()); }
  double error() override {
    return gehrd_error<T>(spec().active(), a_.original(), a_.result(), tau_.result());
  }

 private:
  Operand<T>& a_ = add("a", Intent::inout, balanced_matrix<T>(spec()));
  Operand<T>& tau_ = add("tau", Intent::out, poisoned<T>(one_less(spec().n), 1));
};

template <Scalar T>
struct HessenbergReflectors {
  explicit HessenbergReflectors(const Case& spec) : a(balanced_matrix<T>(spec)), tau(one_less(spec.n), 1) {
    require_factored(gehrd(spec.active(), a.view(), span_of(tau)));
  }

  Matrix<T> a;
  Matrix<T> tau;
};

template <Scalar T>
class Unghr final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::ungtr<T>(spec().active().size()); }
  Info run_tandem() override { return unghr(spec().active(), a_.view(), tau_.span()); }
  Index run_host_lapack() override { return host::unghr(spec().active(), a_.host_view(), tau_.host_view()); }
  double error() override {
    return unghr_error<T>(spec().active(), a_.original(), tau_.original(), a_.result());
  }

 private:
  HessenbergReflectors<T> q_{spec()};
  Operand<T>& a_ = add("a", Intent::inout, std::move(q_.a));
  Operand<T>& tau_ = add("tau", Intent::in, std::move(q_.tau));
};

template <Scalar T>
class Unmhr final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::unmtr<T>(spec().active().size(), spec().nrhs); }
  Info run_tandem() override {
    return unmhr(spec().side, spec().trans, spec().active(), a_.view(), tau_.span(), c_.view());
  }
  Index run_host_lapack() override {
    return host::unmhr(spec().side, spec().trans, spec().active(), a_.host_view(), tau_.host_view(),
                       c_.host_view());
  }
  double error() override {
    return unmhr_error<T>(spec().side, spec().trans, spec().active(), a_.original(), tau_.original(),
                          c_.original(), c_.result());
  }

 private:
  HessenbergReflectors<T> q_{spec()};
  Operand<T>& a_ = add("a", Intent::in, std::move(q_.a));
  Operand<T>& tau_ = add("tau", Intent::in, std::move(q_.tau));
  Operand<T>& c_ = add("c", Intent::inout, vectors_to_multiply<T>(spec(), spec().n));
};

template <Scalar T>
class Gebrd final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::gebrd<T>(spec().m, spec().n); }
  Info run_tandem() override { return gebrd(a_.view(), d_.span(), e_.span(), tauq_.span(), taup_.span()); }
  Index run_host_lapack() override {
    return host::gebrd(a_.host_view(), d_.host_view(), e_.host_view(), tauq_.host_view(), taup_.host_view());
  }
  double error() override {
    return gebrd_error<T>(a_.original(), a_.result(), d_.result(), e_.result(), tauq_.result(),
                          taup_.result());
  }

  /// A peer need not copy B into A, nor write the tau that has no reflector.
  double peer_error() override {
    const bool upper = spec().m >= spec().n;
    const HostView<const Real<T>> d = d_.result();
    const HostView<const Real<T>> e = e_.result();
    Matrix<T> factors(a_.result()), tauq(tauq_.result()), taup(taup_.result());
    for (Index j = 0; j < d.rows(); ++j) factors(j, j) = d(j, 0);
    for (Index j = 0; j < e.rows(); ++j) (upper ? factors(j, j + 1) : factors(j + 1, j)) = e(j, 0);
    if (!d.empty()) (upper ? taup : tauq)(e.rows()) = 0;
    return gebrd_error<T>(a_.original(), factors, d, e, tauq, taup);
  }

 private:
  Operand<T>& a_ = add("a", Intent::inout, matrix<T>(Form::general));
  Operand<Real<T>>& d_ = add("d", Intent::out, one_per_step<Real<T>>());
  Operand<Real<T>>& e_ = add("e", Intent::out, poisoned<Real<T>>(one_less(spec().steps()), 1));
  Operand<T>& tauq_ = add("tauq", Intent::out, one_per_step<T>());
  Operand<T>& taup_ = add("taup", Intent::out, one_per_step<T>());
};

/// The min(m, n) columns that hold Q, or the rows that hold P^H.
template <Scalar T>
struct BidiagonalReflectors {
  explicit BidiagonalReflectors(const Case& spec) {
    const Range steps{0, spec.steps()};
    Matrix<T> whole = generate<T>(spec.m, spec.n, spec.matrix), tauq(steps.end, 1), taup(steps.end, 1);
    Matrix<Real<T>> d(steps.end, 1), e(steps.end, 1);
    require_factored(gebrd(whole.view(), span_of(d), span_of(e), span_of(tauq), span_of(taup)));
    const bool q = spec.factor == BidiagonalFactor::q;
    a = Matrix<T>(q ? whole.view().col_block(steps) : whole.view().row_block(steps));
    tau = std::move(q ? tauq : taup);
  }

  Matrix<T> a;
  Matrix<T> tau;
};

template <Scalar T>
class Ungbr final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override {
    return flops::ungqr<T>(spec().factor_order(), spec().steps(), spec().steps());
  }
  Info run_tandem() override { return ungbr(spec().factor, spec().factor_k(), a_.view(), tau_.span()); }
  Index run_host_lapack() override {
    return host::ungbr(spec().factor, spec().factor_k(), a_.host_view(), tau_.host_view());
  }
  double error() override {
    return ungbr_error<T>(spec().factor, spec().factor_k(), a_.original(), tau_.original(), a_.result());
  }

 private:
  BidiagonalReflectors<T> reflectors_{spec()};
  Operand<T>& a_ = add("a", Intent::inout, std::move(reflectors_.a));
  Operand<T>& tau_ = add("tau", Intent::in, std::move(reflectors_.tau));
};

template <Scalar T>
class Unmbr final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override {
    return flops::unmqr<T>(spec().factor_order(), spec().nrhs, spec().steps());
  }
  Info run_tandem() override {
    const Case& c = spec();
    return unmbr(c.factor, c.side, c.trans, c.factor_k(), a_.view(), tau_.span(), c_.view());
  }
  Index run_host_lapack() override {
    const Case& c = spec();
    return host::unmbr(c.factor, c.side, c.trans, c.factor_k(), a_.host_view(), tau_.host_view(),
                       c_.host_view());
  }
  double error() override {
    const Case& c = spec();
    return unmbr_error<T>(c.factor, c.side, c.trans, c.factor_k(), a_.original(), tau_.original(),
                          c_.original(), c_.result());
  }

 private:
  BidiagonalReflectors<T> reflectors_{spec()};
  Operand<T>& a_ = add("a", Intent::in, std::move(reflectors_.a));
  Operand<T>& tau_ = add("tau", Intent::in, std::move(reflectors_.tau));
  Operand<T>& c_ = add("c", Intent::inout, vectors_to_multiply<T>(spec(), spec().factor_order()));
};

}  // namespace tandem::testing
