// The singular value decomposition, and least squares through it.
#pragma once

#include <optional>
#include <vector>

#include "checks/svd_error.hpp"
#include "support/flops.hpp"
#include "support/host_lapack.hpp"
#include "tandem/routines.hpp"
#include "testers/problem.hpp"
#include "testers/problems/factors.hpp"
#include "testers/problems/qr.hpp"

namespace tandem::testing {

/// Judges singular values that come without both sets of vectors. Unless the kind of matrix prescribes them,
/// the right ones come from a run with both, whose check proves them in O(n^2) time on the host.
template <Scalar T>
class SingularValueJudge {
 public:
  double error(const Case& spec, Input<T> a, Input<Real<T>> s) {
    if (!known_) {
      known_ = has_prescribed_singular_values(spec.matrix.kind)
                   ? prescribed_singular_values(spec.matrix, s.rows())
                   : proven_values(a, s.rows());
    }
    return singular_value_error<T>(*known_, s, std::max(spec.m, spec.n));
  }

 private:
  static std::vector<double> proven_values(Input<T> a, Index count) {
    Matrix<T> u(a.rows(), count), vt(count, a.cols());
    Matrix<Real<T>> s(count, 1);
    const Info info = gesdd(SingularVectors::thin, Matrix<T>(a).view(), span_of(s), u.view(), vt.view());
    if (!info.ok() || !passes(svd_error<T>(a, s, u, vt))) {
      throw std::runtime_error("the run with all vectors, which the check needs, went wrong");
    }
    return {s.data(), s.data() + count};
  }

  std::optional<std::vector<double>> known_;
};

/// gesdd or gesvd. An array that the jobs do not ask for has no columns.
template <Scalar T>
class Svd final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override {
    return flops::gesvd<T>(spec().m, spec().n, count(left_, spec().m), count(right_, spec().n));
  }

  Info run_tandem() override {
    if (has_two_jobs()) return gesvd(left_, right_, a_.view(), s_.span(), u_.view(), vt_.view());
    return gesdd(spec().jobu, a_.view(), s_.span(), u_.view(), vt_.view());
  }

  Index run_host_lapack() override {
    if (has_two_jobs())
      return host::gesvd(left_, right_, a_.host_view(), s_.host_view(), u_.host_view(), vt_.host_view());
    return host::gesdd(spec().jobu, a_.host_view(), s_.host_view(), u_.host_view(), vt_.host_view());
  }

  double error() override {
    const Range thin{0, spec().steps()};
    const HostView<const Real<T>> s = s_.result();
    const HostView<const T> u = left_ == overwrite ? a_.result().col_block(thin) : u_.result();
    const HostView<const T> vt = right_ == overwrite ? a_.result().row_block(thin) : vt_.result();
    const double error = svd_error<T>(a_.original(), s, u, vt);
    return u.empty() || vt.empty() ? worse(error, values_.error(spec(), a_.original(), s)) : error;
  }

 private:
  using enum SingularVectors;

  [[nodiscard]] bool has_two_jobs() const { return spec().routine->takes.jobvt; }

  /// The vectors of a side whose matrix has this order.
  [[nodiscard]] Index count(SingularVectors job, Index order) const {
    if (job == none) return 0;
    return job == all ? order : spec().steps();
  }

  /// Under gesdd's job O only the larger side takes A's place.
  [[nodiscard]] SingularVectors job_of_gesdd(bool larger) const {
    return spec().jobu == overwrite && !larger ? all : spec().jobu;
  }

  SingularVectors left_ = has_two_jobs() ? spec().jobu : job_of_gesdd(spec().m >= spec().n);
  SingularVectors right_ = has_two_jobs() ? spec().jobvt : job_of_gesdd(spec().m < spec().n);
  Operand<T>& a_ = add("a", left_ == overwrite || right_ == overwrite ? Intent::inout : Intent::consumed,
                       matrix<T>(Form::general));
  Operand<Real<T>>& s_ = add("s", Intent::out, one_per_step<Real<T>>());
  Operand<T>& u_ =
      add("u", Intent::out, poisoned<T>(spec().m, left_ == overwrite ? 0 : count(left_, spec().m)));
  Operand<T>& vt_ =
      add("vt", Intent::out,
          right_ == none || right_ == overwrite ? Matrix<T>(spec().n, 0)
                                                : poisoned<T>(count(right_, spec().n), spec().n));
  SingularValueJudge<T> values_;
};

template <Scalar T>
class Gelsd final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::gelsd<T>(spec().m, spec().n, spec().nrhs); }
  Info run_tandem() override { return gelsd(a_.view(), b_.view(), s_.span(), rcond_, found()); }
  Index run_host_lapack() override {
    return host::gelsd(a_.host_view(), b_.host_view(), s_.host_view(), rcond_, found());
  }
  double error() override {
    const MinimumNorm<T> solution{b_.result(), s_.result(), rcond_, found()};
    return worse(values_.error(spec(), a_.original(), solution.s),
                 gelsd_error<T>(a_.original(), b_.original().row_block({0, spec().m}), solution));
  }

 private:
  Real<T> rcond_ = static_cast<Real<T>>(spec().rcond);
  Operand<T>& a_ = add("a", Intent::consumed, matrix<T>(Form::general));
  Operand<T>& b_ = add("b", Intent::inout, observations<T>(spec(), a_.original()));
  Operand<Real<T>>& s_ = add("s", Intent::out, one_per_step<Real<T>>());
  SingularValueJudge<T> values_;
};

}  // namespace tandem::testing
