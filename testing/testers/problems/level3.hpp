// Level-3 BLAS. A square A has order n, and is applied to nrhs vectors.
#pragma once

#include "checks/level3.hpp"
#include "testers/problem.hpp"

namespace tandem::testing {

inline BlasCall blas_call_of(const Case& spec) {
  BlasCall call{spec.routine->family, spec.m,   spec.n,   spec.k, spec.side, spec.uplo,
                spec.trans,           Op::none, spec.diag};
  if (call.has_square_a()) (spec.side == Side::left ? call.n : call.m) = spec.nrhs;
  return call;
}

template <Scalar T>
class Level3 final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return (is_complex<T> ? 4 : 1) * call_.flops(); }
  Info run_tandem() override {
    return run_in_tandem<T>(call_, {blas_alpha, a_.view(), b_.view(), 0, c_.view()});
  }
  Index run_host_lapack() override {
    run_on_host<T>(call_, {blas_alpha, a_.host_view(), b_.host_view(), 0, c_.host_view()});
    return 0;
  }
  double error() override {
    Matrix<T> result(c_.result());
    return blas_error<T>(call_, {blas_alpha, a_.original(), b_.original(), 0, result.view()}, c_.original());
  }

 private:
  [[nodiscard]] Matrix<T> random(std::pair<Index, Index> shape, std::uint64_t which) const {
    return generate<T>(shape.first, shape.second, {.seed = spec().matrix.seed + which});
  }

  BlasCall call_ = blas_call_of(spec());
  Operand<T>& a_ =
      add("a", Intent::in, call_.in_place() ? matrix<T>(Form::triangular) : random(call_.shape_of_a(), 0));
  Operand<T>& b_ = add("b", Intent::in, random(call_.shape_of_b(), 1));
  Operand<T>& c_ = call_.in_place() ? add("c", Intent::inout, random({call_.m, call_.n}, 2))
                                    : add("c", Intent::out, poisoned<T>(call_.m, call_.n));
};

}  // namespace tandem::testing
