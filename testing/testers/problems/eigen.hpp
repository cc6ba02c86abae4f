// The drivers for Hermitian eigenproblems, standard and generalized, and the step between the two.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "checks/eigen_error.hpp"
#include "support/flops.hpp"
#include "support/hermitian_matrices.hpp"
#include "support/host_lapack.hpp"
#include "tandem/routines.hpp"
#include "testers/problem.hpp"
#include "testers/problems/factors.hpp"

namespace tandem::testing {

template <Scalar T>
Matrix<T> overlap_of(const Case& spec) {
  return overlap_matrix<T>(spec.n, spec.matrix.seed + 1);
}

template <Scalar T>
class Hegst final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override { return flops::hegst<T>(spec().n); }
  Info run_tandem() override { return hegst(spec().pencil, spec().uplo, a_.view(), b_.view()); }
  Index run_host_lapack() override {
    return host::hegst(spec().pencil, spec().uplo, a_.host_view(), b_.host_view());
  }
  double error() override {
    return hegst_error<T>(spec().pencil, spec().uplo, a_.original(), b_.original(), a_.result());
  }

 private:
  Operand<T>& a_ = add("a", Intent::inout, matrix<T>(Form::hermitian));
  Operand<T>& b_ = add("b", Intent::in, cholesky_factor(spec().uplo, overlap_of<T>(spec())));
};

/// Any of the drivers. One that takes a pencil has B, and one that takes a subset has Z; otherwise
/// these operands are empty.
template <Scalar T>
class Eigensolver final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override {
    return takes().pencil ? flops::hegv<T>(spec().n, vectors()) : flops::heev<T>(spec().n, vectors());
  }

  Info run_tandem() override {
    const Case& c = spec();
    const char* const backend = tandem_get_option("backend");
    on_device_ = backend != nullptr && std::string_view(backend) != "cpu";
    if (is("heevd")) return heevd(c.job, c.uplo, a_.view(), w_.span());
    if (is("heevd_2stage")) return heevd_2stage(c.job, c.uplo, a_.view(), w_.span());
    if (is("heev")) return heev(c.job, c.uplo, a_.view(), w_.span());
    if (is("heevr")) return heevr(c.job, c.subset, c.uplo, a_.view(), found(), w_.span(), z_.view());
    if (is("heevx")) return heevx(c.job, c.subset, c.uplo, a_.view(), found(), w_.span(), z_.view());
    if (is("hegvd")) return hegvd(c.pencil, c.job, c.uplo, a_.view(), b_.view(), w_.span());
    if (is("hegv")) return hegv(c.pencil, c.job, c.uplo, a_.view(), b_.view(), w_.span());
    return hegvx(c.pencil, c.job, c.subset, c.uplo, a_.view(), b_.view(), found(), w_.span(), z_.view());
  }

  Index run_host_lapack() override {
    const Case& c = spec();
    const HostView<T> a = a_.host_view();
    const HostView<T> b = b_.host_view();
    const HostView<Real<T>> w = w_.host_view();
    const HostView<T> z = z_.host_view();
    if (is("heevd") || is("heevd_2stage")) return host::heevd(c.job, c.uplo, a, w);
    if (is("heev")) return host::heev(c.job, c.uplo, a, w);
    if (is("heevr")) return host::heevr(c.job, c.subset, c.uplo, a, found(), w, z);
    if (is("heevx")) return host::heevx(c.job, c.subset, c.uplo, a, found(), w, z);
    if (is("hegvd")) return host::hegvd(c.pencil, c.job, c.uplo, a, b, w);
    if (is("hegv")) return host::hegv(c.pencil, c.job, c.uplo, a, b, w);
    return host::hegvx(c.pencil, c.job, c.subset, c.uplo, a, b, found(), w, z);
  }

  double error() override {
    const Case& c = spec();
    // A device has one method for all drivers, and is held to its accuracy.
    const bool own_method = !std::exchange(on_device_, false) && takes().subset;
    const Index count = takes().subset ? found() : c.n;
    if (count < 0 || count > room()) return std::numeric_limits<double>::infinity();
    const HostView<const Real<T>> w = w_.result().row_block({0, count});

    double error = 0;
    Eigenproblem<T> problem{.uplo = c.uplo, .a = a_.original()};
    if (takes().pencil) {
      problem = {c.uplo, a_.original(), c.pencil, b_.original(), b_.result()};
      error = cholesky_error<T>(c.uplo, problem.b, problem.factor);
    }
    if (c.job == Job::vectors) {
      const HostView<const T> z = (takes().subset ? z_ : a_).result().col_block({0, count});
      error = worse(error, eigenpairs_error<T>(
                               problem, w, z, Method::automatic,
                               own_method ? Orthogonality::by_accuracy : Orthogonality::by_construction));
      if (count == c.n && std::holds_alternative<All>(c.subset)) return error;
    }
    if (!spectrum_) spectrum_ = proven_spectrum(problem);
    return worse(error, eigenvalue_error<T>(*spectrum_, c.subset, w));
  }

 private:
  [[nodiscard]] const Parameters& takes() const { return spec().routine->takes; }
  [[nodiscard]] bool is(std::string_view family) const { return spec().routine->family == family; }

  /// The most eigenvalues that the subset can hold.
  [[nodiscard]] Index room() const {
    const auto* const places = std::get_if<Range>(&spec().subset);
    return places != nullptr ? places->size() : spec().n;
  }

  [[nodiscard]] Index vectors() const { return spec().job == Job::vectors ? room() : 0; }

  [[nodiscard]] Matrix<T> first_z() const {
    Matrix<T> z(spec().n, takes().subset ? vectors() : 0);
    fill(z.view(), poison<T>());
    return z;
  }

  Operand<T>& a_ = add("a", spec().job == Job::vectors && !takes().subset ? Intent::inout : Intent::consumed,
                       matrix<T>(Form::hermitian));
  Operand<T>& b_ = add("b", Intent::inout, takes().pencil ? overlap_of<T>(spec()) : Matrix<T>(0, 0));
  Operand<Real<T>>& w_ = add("w", Intent::out, one_per_step<Real<T>>());
  Operand<T>& z_ = add("z", Intent::out, first_z());
  std::optional<std::vector<double>> spectrum_;
  bool on_device_ = false;  ///< whether the results to be checked are Tandem's own
};

}  // namespace tandem::testing
