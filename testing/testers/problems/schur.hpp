// The routines that return a Schur form.
#pragma once

#include "testers/problems/general_eigen.hpp"
#include "testers/problems/reductions.hpp"

namespace tandem::testing {

/// H is the case's matrix after gehrd, with the reflectors still below it, and a Z that is given is their Q.
/// Without vectors the job is E.
template <Scalar T>
class Hseqr final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override {
    return flops::hseqr<T>(spec().n, spec().active().size(), vectors());
  }

  Info run_tandem() override {
    return with_columns(w_.view(), [&](auto... w) {
      return hseqr(job(), spec().compz(), spec().active(), h_.view(), w..., z_.view());
    });
  }

  Index run_host_lapack() override {
    const HostView<T> w = w_.host_view();
    return host::hseqr(job(), spec().compz(), spec().active(), h_.host_view(), w, imaginary_parts(w),
                       z_.host_view());
  }

  double error() override {
    Matrix<T> a = balanced_matrix<T>(spec());
    if (spec().compz() != Basis::given)
      fill_with(a.view(), [h = h_.original()](Index i, Index j) { return i > j + 1 ? T(0) : h(i, j); });
    if (!vectors()) return geev_error<T>(a, eigenvalues_in(w_), {}, {});
    return schur_error<T>(a, h_.result(), eigenvalues_in(w_), z_.result());
  }

 private:
  [[nodiscard]] bool vectors() const { return spec().job == Job::vectors; }
  [[nodiscard]] SchurJob job() const { return vectors() ? SchurJob::form : SchurJob::values; }

  Matrix<T> first_z() {
    if (spec().compz() != Basis::given) return poisoned<T>(spec().n, vectors() ? spec().n : 0);
    Matrix<T> q(reduced_.a.view());
    require_factored(unghr(spec().active(), q.view(), span_of(reduced_.tau)));
    return q;
  }

  HessenbergReflectors<T> reduced_{spec()};
  Operand<T>& z_ = add("z", spec().compz() == Basis::given ? Intent::inout : Intent::out, first_z());
  Operand<T>& h_ = add("h", vectors() ? Intent::inout : Intent::consumed, std::move(reduced_.a));
  Operand<T>& w_ = add("w", Intent::out, poisoned<T>(spec().n, is_complex<T> ? 1 : 2));
};

/// Sorting puts the left half-plane first.
template <Scalar T>
class Gees final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::gees<T>(spec().n, spec().job == Job::vectors); }

  Info run_tandem() override {
    return with_columns(w_.view(), [&](auto... w) {
      return gees(spec().job, select(), a_.view(), found(), w..., vs_.view());
    });
  }

  Index run_host_lapack() override {
    const HostView<T> w = w_.host_view();
    return host::gees<T>(spec().job, select(), a_.host_view(), found(), w, imaginary_parts(w),
                         vs_.host_view());
  }

  double error() override {
    const Eigenvalues w = eigenvalues_in(w_);
    for (Index j = 0; j < spec().n; ++j) {
      if ((spec().sort && is_stable(w[j])) != (j < found())) return std::numeric_limits<double>::infinity();
    }
    return schur_error<T>(a_.original(), a_.result(), w, vs_.result());
  }

 private:
  static bool is_stable(std::complex<double> value) { return value.real() < 0; }

  [[nodiscard]] Selection<T> select() const { return spec().sort ? Selection<T>(is_stable) : nullptr; }

  Operand<T>& a_ = add("a", Intent::inout, matrix<T>(Form::general));
  Operand<T>& w_ = add("w", Intent::out, poisoned<T>(spec().n, is_complex<T> ? 1 : 2));
  Operand<T>& vs_ = add("vs", Intent::out, poisoned<T>(spec().n, spec().job == Job::vectors ? spec().n : 0));
};

}  // namespace tandem::testing
