// The drivers for the eigenvalues and eigenvectors of a general matrix.
#pragma once

#include <limits>
#include <optional>

#include "checks/general_eigen_error.hpp"
#include "support/flops.hpp"
#include "support/host_lapack.hpp"
#include "tandem/routines.hpp"
#include "testers/problem.hpp"

namespace tandem::testing {

/// In these problems `w` has a second column for the imaginary parts, if T is real.
template <class Element>
auto imaginary_parts(HostView<Element> w) {
  using T = std::remove_const_t<Element>;
  if constexpr (is_complex<T>) {
    return HostView<Real<T>>();
  } else {
    return w.col_block({1, 2});
  }
}

/// Calls `routine` with a span for each column.
template <Scalar T>
Info with_columns(MatrixView<T> w, auto routine) {
  const auto part = [w](Index j) { return std::span<T>(w.col_block({j, j + 1}).data(), w.rows()); };
  if constexpr (is_complex<T>) {
    return routine(part(0));
  } else {
    return routine(part(0), part(1));
  }
}

template <Scalar T>
Eigenvalues eigenvalues_in(Operand<T>& w) {
  const HostView<const T> parts = w.result();
  return eigenvalues_of<T>(parts, imaginary_parts(parts));
}

/// geev or geevx. An array that was not asked for has no columns, or no rows if it is a vector.
template <Scalar T>
class Geev final : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] double flops() const override {
    return flops::geev<T>(spec().n, (vl_.original().empty() ? 0 : 1) + (vr_.original().empty() ? 0 : 1));
  }

  Info run_tandem() override {
    return with_columns(w_.view(), [&](auto... w) { return run_with(w...); });
  }

  Index run_host_lapack() override {
    const Case& c = spec();
    const HostView<T> w = w_.host_view();
    if (!expert()) {
      return host::geev(c.jobvl, c.jobvr, a_.host_view(), w, imaginary_parts(w), vl_.host_view(),
                        vr_.host_view());
    }
    return host::geevx(c.balance, c.jobvl, c.jobvr, c.sense, a_.host_view(), w, imaginary_parts(w),
                       vl_.host_view(), vr_.host_view(), active_, scale_.host_view(), abnrm_,
                       rconde_.host_view(), rcondv_.host_view());
  }

  double error() override { return error_with(Phase::largest_real); }
  double peer_error() override { return error_with(Phase::any); }

 private:
  [[nodiscard]] bool expert() const { return spec().routine->takes.sense; }
  [[nodiscard]] bool senses(Sense what) const {
    return expert() && (spec().sense == what || spec().sense == Sense::both);
  }
  [[nodiscard]] bool leaves_schur_form() const {
    return expert() &&
           (spec().jobvl == Job::vectors || spec().jobvr == Job::vectors || spec().sense != Sense::none);
  }

  Info run_with(auto... w) {
    const Case& c = spec();
    if (!expert()) return geev(c.jobvl, c.jobvr, a_.view(), w..., vl_.view(), vr_.view());
    return geevx(c.balance, c.jobvl, c.jobvr, c.sense, a_.view(), w..., vl_.view(), vr_.view(), active_,
                 scale_.span(), abnrm_, rconde_.span(), rcondv_.span());
  }

  double error_with(Phase phase) {
    const Eigenvalues w = eigenvalues_in(w_);
    const HostView<const T> vl = vl_.result();
    const HostView<const T> vr = vr_.result();
    double error = geev_error<T>(a_.original(), w, vl, vr, Method::automatic, phase);
    if (!expert()) return error;

    if (leaves_schur_form() && !holds_schur_form<T>(a_.result(), w))
      return std::numeric_limits<double>::infinity();
    const Balancing<T> balancing{active_, scale_.result(), abnrm_};
    error = worse(error, balancing_error<T>(a_.original(), balancing));
    if (senses(Sense::values)) error = worse(error, rconde_error<T>(balancing, w, vl, vr, rconde_.result()));
    if (!senses(Sense::vectors)) return error;
    if (!separations_) separations_ = host_separations<T>(spec().balance, a_.original());
    return worse(error, rcondv_error<T>(*separations_, w, rcondv_.result()));
  }

  Operand<T>& vectors(std::string_view name, Job job) {
    return add(name, Intent::out, poisoned<T>(spec().n, job == Job::vectors ? spec().n : 0));
  }

  Operand<Real<T>>& reals(std::string_view name, bool wanted) {
    return add(name, Intent::out, poisoned<Real<T>>(wanted ? spec().n : 0, wanted ? 1 : 0));
  }

  Operand<T>& a_ = add("a", leaves_schur_form() ? Intent::inout : Intent::consumed, matrix<T>(Form::general));
  Operand<T>& w_ = add("w", Intent::out, poisoned<T>(spec().n, is_complex<T> ? 1 : 2));
  Operand<T>& vl_ = vectors("vl", spec().jobvl);
  Operand<T>& vr_ = vectors("vr", spec().jobvr);
  Operand<Real<T>>& scale_ = reals("scale", expert());
  Operand<Real<T>>& rconde_ = reals("rconde", senses(Sense::values));
  Operand<Real<T>>& rcondv_ = reals("rcondv", senses(Sense::vectors));
  Range active_;
  Real<T> abnrm_ = poison<Real<T>>();
  std::optional<Separations> separations_;
};

}  // namespace tandem::testing
