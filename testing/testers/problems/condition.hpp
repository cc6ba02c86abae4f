// Condition estimates, which are checked against the host LAPACK's from the same factors.
#pragma once

#include <optional>
#include <utility>

#include "checks/inverse_error.hpp"
#include "support/flops.hpp"
#include "support/host_lapack.hpp"
#include "tandem/routines.hpp"
#include "testers/problem.hpp"
#include "testers/problems/factors.hpp"

namespace tandem::testing {

template <Scalar T>
class Estimate : public Problem {
 public:
  using Problem::Problem;

  Info run_tandem() final {
    rcond_ = poison<Real<T>>();
    return by_tandem(a_->view(), rcond_);
  }

  Index run_host_lapack() final {
    const Index info = by_host(a_->host_view(), rcond_);
    reference_ = rcond_;
    return info;
  }

  /// The host estimates at most once for all the checks, and not at all if it has run as a peer.
  double error() final {
    if (!reference_) by_host(a_->original(), reference_.emplace(poison<Real<T>>()));
    return rcond_error<T>(std::exchange(rcond_, poison<Real<T>>()), *reference_);
  }

 protected:
  void set_factors(Matrix<T> factors) { a_ = &add("a", Intent::in, std::move(factors)); }

 private:
  virtual Info by_tandem(MatrixView<T> a, Real<T>& rcond) = 0;
  virtual Index by_host(HostView<const T> a, Real<T>& rcond) = 0;

  Operand<T>* a_ = nullptr;
  Real<T> rcond_ = poison<Real<T>>();
  std::optional<Real<T>> reference_;
};

template <Scalar T>
class Gecon final : public Estimate<T> {
 public:
  explicit Gecon(const Case& spec) : Estimate<T>(spec) {
    Matrix<T> a = this->template matrix<T>(Form::general);
    anorm_ = matrix_norm<T>(spec.norm, a);
    this->set_factors(LuFactors<T>(std::move(a)).lu);
  }

  [[nodiscard]] double flops() const override { return flops::condition_estimate<T>(spec().n, 2); }

 private:
  using Problem::spec;

  Info by_tandem(MatrixView<T> a, Real<T>& rcond) override { return gecon(spec().norm, a, anorm_, rcond); }
  Index by_host(HostView<const T> a, Real<T>& rcond) override {
    return host::gecon<T>(spec().norm, a, anorm_, rcond);
  }

  Real<T> anorm_ = 0;
};

template <Scalar T>
class Pocon final : public Estimate<T> {
 public:
  explicit Pocon(const Case& spec) : Estimate<T>(spec) {
    Matrix<T> a = this->template matrix<T>(Form::positive_definite);
    anorm_ = matrix_norm<T>(Norm::one, a);
    this->set_factors(cholesky_factor(spec.uplo, std::move(a)));
  }

  [[nodiscard]] double flops() const override { return flops::condition_estimate<T>(spec().n, 2); }

 private:
  using Problem::spec;

  Info by_tandem(MatrixView<T> a, Real<T>& rcond) override { return pocon(spec().uplo, a, anorm_, rcond); }
  Index by_host(HostView<const T> a, Real<T>& rcond) override {
    return host::pocon<T>(spec().uplo, a, anorm_, rcond);
  }

  Real<T> anorm_ = 0;
};

template <Scalar T>
class Trcon final : public Estimate<T> {
 public:
  explicit Trcon(const Case& spec) : Estimate<T>(spec) {
    this->set_factors(this->template matrix<T>(Form::triangular));
  }

  [[nodiscard]] double flops() const override { return flops::condition_estimate<T>(spec().n, 1); }

 private:
  using Problem::spec;

  Info by_tandem(MatrixView<T> a, Real<T>& rcond) override {
    return trcon(spec().norm, spec().uplo, spec().diag, a, rcond);
  }
  Index by_host(HostView<const T> a, Real<T>& rcond) override {
    return host::trcon<T>(spec().norm, spec().uplo, spec().diag, a, rcond);
  }
};

}  // namespace tandem::testing
