// QR and LQ, their Q, and least squares. In every case m x n is the shape of the matrix that is factored.
#pragma once

#include "checks/qr_error.hpp"
#include "support/flops.hpp"
#include "support/host_lapack.hpp"
#include "support/random.hpp"
#include "tandem/routines.hpp"
#include "testers/problem.hpp"
#include "testers/problems/factors.hpp"

namespace tandem::testing {

template <Scalar T>
class Geqrf final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::geqrf<T>(spec().m, spec().n); }
  Info run_tandem() override { return geqrf(a_.view(), tau_.span()); }
  Index run_host_lapack() override { return host::geqrf(a_.host_view(), tau_.host_view()); }
  double error() override { return qr_error<T>(a_.original(), a_.result(), tau_.result()); }

 private:
  Operand<T>& a_ = add("a", Intent::inout, matrix<T>(Form::general));
  Operand<T>& tau_ = add("tau", Intent::out, one_per_step<T>());
};

template <Scalar T>
class Gelqf final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::geqrf<T>(spec().n, spec().m); }
  Info run_tandem() override { return gelqf(a_.view(), tau_.span()); }
  Index run_host_lapack() override { return host::gelqf(a_.host_view(), tau_.host_view()); }
  double error() override { return lq_error<T>(a_.original(), a_.result(), tau_.result()); }

 private:
  Operand<T>& a_ = add("a", Intent::inout, matrix<T>(Form::general));
  Operand<T>& tau_ = add("tau", Intent::out, one_per_step<T>());
};

/// The first k reflectors of a matrix. The rest of the array keeps entries that a routine must ignore.
template <Scalar T>
struct FirstReflectors {
  static FirstReflectors of_qr(Matrix<T> a, Index k) {
    Matrix<T> tau(k, 1);
    require_factored(geqrf(a.view().col_block({0, k}), span_of(tau)));
    return {std::move(a), std::move(tau)};
  }

  static FirstReflectors of_lq(Matrix<T> a, Index k) {
    Matrix<T> tau(k, 1);
    require_factored(gelqf(a.view().row_block({0, k}), span_of(tau)));
    return {std::move(a), std::move(tau)};
  }

  Matrix<T> a;
  Matrix<T> tau;
};

template <Scalar T>
class Ungqr final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::ungqr<T>(spec().m, spec().n, spec().k); }
  Info run_tandem() override { return ungqr(a_.view(), tau_.span()); }
  Index run_host_lapack() override { return host::ungqr(a_.host_view(), tau_.host_view()); }
  double error() override { return ungqr_error<T>(a_.original(), tau_.original(), a_.result()); }

 private:
  FirstReflectors<T> q_ = FirstReflectors<T>::of_qr(matrix<T>(Form::general), spec().k);
  Operand<T>& a_ = add("a", Intent::inout, std::move(q_.a));
  Operand<T>& tau_ = add("tau", Intent::in, std::move(q_.tau));
};

template <Scalar T>
class Unglq final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::ungqr<T>(spec().n, spec().m, spec().k); }
  Info run_tandem() override { return unglq(a_.view(), tau_.span()); }
  Index run_host_lapack() override { return host::unglq(a_.host_view(), tau_.host_view()); }
  double error() override { return unglq_error<T>(a_.original(), tau_.original(), a_.result()); }

 private:
  FirstReflectors<T> q_ = FirstReflectors<T>::of_lq(matrix<T>(Form::general), spec().k);
  Operand<T>& a_ = add("a", Intent::inout, std::move(q_.a));
  Operand<T>& tau_ = add("tau", Intent::in, std::move(q_.tau));
};

/// C, for a Q of this order.
template <Scalar T>
Matrix<T> vectors_to_multiply(const Case& spec, Index order) {
  const Recipe recipe{.seed = spec.matrix.seed + 1};
  return spec.side == Side::left ? generate<T>(order, spec.nrhs, recipe)
                                 : generate<T>(spec.nrhs, order, recipe);
}

template <Scalar T>
class Unmqr final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::unmqr<T>(spec().m, spec().nrhs, spec().k); }
  Info run_tandem() override { return unmqr(spec().side, spec().trans, a_.view(), tau_.span(), c_.view()); }
  Index run_host_lapack() override {
    return host::unmqr(spec().side, spec().trans, a_.host_view(), tau_.host_view(), c_.host_view());
  }
  double error() override {
    return unmqr_error<T>(spec().side, spec().trans, a_.original(), tau_.original(), c_.original(),
                          c_.result());
  }

 private:
  FirstReflectors<T> q_ = FirstReflectors<T>::of_qr(generate<T>(spec().m, spec().k, spec().matrix), spec().k);
  Operand<T>& a_ = add("a", Intent::in, std::move(q_.a));
  Operand<T>& tau_ = add("tau", Intent::in, std::move(q_.tau));
  Operand<T>& c_ = add("c", Intent::inout, vectors_to_multiply<T>(spec(), spec().m));
};

template <Scalar T>
class Unmlq final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::unmqr<T>(spec().n, spec().nrhs, spec().k); }
  Info run_tandem() override { return unmlq(spec().side, spec().trans, a_.view(), tau_.span(), c_.view()); }
  Index run_host_lapack() override {
    return host::unmlq(spec().side, spec().trans, a_.host_view(), tau_.host_view(), c_.host_view());
  }
  double error() override {
    return unmlq_error<T>(spec().side, spec().trans, a_.original(), tau_.original(), c_.original(),
                          c_.result());
  }

 private:
  FirstReflectors<T> q_ = FirstReflectors<T>::of_lq(generate<T>(spec().k, spec().n, spec().matrix), spec().k);
  Operand<T>& a_ = add("a", Intent::in, std::move(q_.a));
  Operand<T>& tau_ = add("tau", Intent::in, std::move(q_.tau));
  Operand<T>& c_ = add("c", Intent::inout, vectors_to_multiply<T>(spec(), spec().n));
};

inline Index equations(const Case& spec) { return spec.trans == Op::none ? spec.m : spec.n; }
inline Index unknowns(const Case& spec) { return spec.trans == Op::none ? spec.n : spec.m; }

/// Noise alone is almost orthogonal to a very tall matrix, and x = 0 would pass for its solution. So each
/// column also gets a part, of about the same size, that op(A) can fit. Rows that are only output hold
/// poison.
template <Scalar T>
Matrix<T> observations(const Case& spec, HostView<const T> a) {
  const Matrix<T> weights = generate<T>(unknowns(spec), 1, {.seed = spec.matrix.seed + 2});
  Matrix<T> fitted(equations(spec), 1);
  fill(fitted.view(), 0);
  host::gemm(spec.trans == Op::none ? Op::none : Op::adjoint, Op::none, 1, a, weights, 0, fitted.view());
  Real<T> largest = std::numeric_limits<Real<T>>::min();
  for (Index i = 0; i < equations(spec); ++i) largest = std::max(largest, std::abs(fitted(i)));

  const RandomEntries<T> noise(spec.matrix.seed + 1);
  Matrix<T> b(std::max(spec.m, spec.n), spec.nrhs);
  fill_with(b.view(), [&](Index i, Index j) {
    return i < equations(spec) ? noise(i, j) + fitted(i) / largest * static_cast<Real<T>>(2 + j % 3)
                               : poison<T>();
  });
  return b;
}

template <Scalar T>
class Gels final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::gels<T>(spec().m, spec().n, spec().nrhs); }
  Info run_tandem() override { return gels(spec().trans, a_.view(), b_.view()); }
  Index run_host_lapack() override { return host::gels(spec().trans, a_.host_view(), b_.host_view()); }
  double error() override {
    if (spec().nrhs == 0) return 0;  // A is not even factored
    const HostView<const T> factors = a_.result();
    return worse(
        gels_triangle_error<T>(a_.original(), factors),
        gels_error<T>(spec().trans, a_.original(), factors, b_.result().row_block({0, unknowns(spec())}),
                      b_.original().row_block({0, equations(spec())})));
  }

 private:
  Operand<T>& a_ = add("a", Intent::inout, matrix<T>(Form::general));
  Operand<T>& b_ = add("b", Intent::inout, observations<T>(spec(), a_.original()));
};

}  // namespace tandem::testing
