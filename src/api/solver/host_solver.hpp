// What a solver object holds where it has no card: A, and the host LAPACK's double-precision factors.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "api/support/memory.hpp"
#include "core/refinement.hpp"
#include "cpu/blas.hpp"
#include "cpu/lapack.hpp"
#include "cpu/library/padding.hpp"
#include "cpu/residual.hpp"
#include "device/backend.hpp"
#include "hybrid/refine/kept_solver.hpp"

namespace tandem::api {

/// A solve changes nothing in it, so threads need not take turns.
template <Scalar T>
class HostSolver {
 public:
  using Structure = hybrid::Structure;

  /// Copies and factors A, which may be empty. `uplo` is for Structure::positive_definite alone.
  HostSolver(Structure structure, Uplo uplo, HostView<const T> a)
      : structure_(structure), uplo_(uplo), a_(a.rows(), a.cols()), factors_(a.rows(), a.cols()) {
    if (a.empty()) return;
    take(a);
    const Index order = std::min(a.rows(), a.cols());
    if (structure == Structure::general) {
      pivots_.resize(static_cast<std::size_t>(order));
      info_ = cpu::getrf(factors_.view(), {pivots_.data(), order, 1});
    } else if (structure == Structure::positive_definite) {
      info_ = cpu::potrf(uplo, factors_.view());
    } else if (norm_ != 0) {
      tau_ = {order, 1};
      (void)(tall() ? cpu::geqrf(factors_.view(), tau_.view()) : cpu::gelqf(factors_.view(), tau_.view()));
      info_ = cpu::trtrs<T>(Uplo::upper, Op::none, Diag::non_unit, triangle(), {});  // finds a zero pivot
    }
  }

  core::Info info() const { return info_; }

  /// B and X may be in any memory, and may overlap. X is not empty.
  [[nodiscard]] hybrid::SolveReport solve(MatrixView<const T> b, MatrixView<T> x) const {
    Matrix rhs(b.rows(), b.cols());
    Matrix both(std::max(b.rows(), x.rows()), b.cols());
    const HostView<T> solution = both.view().row_block({0, x.rows()});
    if (!b.empty()) copy_bytes(gpu::as_bytes(b), gpu::as_bytes(rhs.view()));

    if (norm_ != 0) {  // else gels answers 0
      for (Index j = 0; j < b.cols(); ++j) std::copy_n(&rhs.view()(0, j), b.rows(), &both.view()(0, j));
      const int b_exponent = normalize(both.view(), reach_of_reflectors);
      substitute(both.view());
      rescale(solution, factors_exponent_ - b_exponent);
    }
    copy_bytes(gpu::as_bytes(solution), gpu::as_bytes(x));
    if (norm_ == 0) return {};
    rescale(solution, normalize(rhs.view(), reach_of_products) - a_exponent_);
    return {.backward_error = backward_error(rhs.view(), solution)};
  }

  /// As for tandem_solver_condition.
  [[nodiscard]] double condition() const {
    if (a_.view().empty()) return 1;
    if (norm_ == 0 || !std::isfinite(norm_)) return std::numeric_limits<double>::infinity();
    Matrix noise(std::min(a_.view().rows(), a_.view().cols()), 1);
    core::fill_with_noise(noise.view());
    if (structure_ != Structure::least_squares) {
      substitute(noise.view());
      return norm_ * largest(noise.view());
    }
    (void)cpu::trtrs(tall() ? Uplo::upper : Uplo::lower, Op::none, Diag::non_unit, triangle(), noise.view());
    return std::ldexp(std::max(norm_, adjoint_norm_), factors_exponent_ - a_exponent_) *
           largest(noise.view());
  }

 private:
  /// The exponents that least squares can take: in its factors and solves, as gels does, and in A^H r.
  static constexpr int reach_of_reflectors = 969;
  static constexpr int reach_of_products = 300;

  /// Starts as zeros.
  class Matrix {
   public:
    Matrix() = default;
    Matrix(Index rows, Index cols)
        : rows_(rows),
          cols_(cols),
          entries_(static_cast<std::size_t>(rows * cols + cpu::padding_after<T>(rows))) {}

    [[nodiscard]] HostView<T> view() { return {entries_.data(), rows_, cols_}; }
    [[nodiscard]] HostView<const T> view() const { return {entries_.data(), rows_, cols_}; }

   private:
    Index rows_ = 0;
    Index cols_ = 0;
    std::vector<T> entries_;
  };

  /// Unlike std::max, never loses a NaN.
  static double larger(double a, double b) { return std::isnan(b) || a < b ? b : a; }

  static double largest(HostView<const T> a) {
    double result = 0;
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) result = larger(result, std::abs(a(i, j)));
    }
    return result;
  }

  /// Multiplies by 2^exponent, which need not be a double itself.
  static void rescale(HostView<T> a, int exponent) {
    if (exponent == 0) return;
    const double half = std::ldexp(1.0, exponent / 2);
    const double rest = std::ldexp(1.0, exponent - exponent / 2);
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) a(i, j) = a(i, j) * half * rest;
    }
  }

  /// For least squares, brings the largest entry's exponent within that reach. Returns what it added.
  [[nodiscard]] int normalize(HostView<T> a, int reach) const {
    if (structure_ != Structure::least_squares) return 0;
    const double size = largest(a);
    if (size == 0 || !std::isfinite(size)) return 0;
    const int exponent = std::clamp(std::ilogb(size), -reach, reach) - std::ilogb(size);
    rescale(a, exponent);
    return exponent;
  }

  [[nodiscard]] bool tall() const { return a_.view().rows() >= a_.view().cols(); }

  /// R or L.
  [[nodiscard]] HostView<const T> triangle() const {
    const Range order{0, tau_.view().rows()};
    return factors_.view()(order, order);
  }

  /// Fills both triangles of both copies, and finds the norm.
  void take(HostView<const T> from) {
    const HostView<T> a = a_.view();
    const auto entry = [&](Index i, Index j) -> T {
      if (structure_ != Structure::positive_definite) return from(i, j);
      if (i == j) return std::real(from(i, j));
      if ((i > j) == (uplo_ == Uplo::lower)) return from(i, j);
      if constexpr (is_complex<T>) return std::conj(from(j, i));
      return from(j, i);
    };
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) a(i, j) = entry(i, j);
    }
    factors_ = a_;
    a_exponent_ = normalize(a, reach_of_products);
    if (a_exponent_ != 0) factors_exponent_ = normalize(factors_.view(), reach_of_reflectors);

    std::vector<double> row_sums(static_cast<std::size_t>(a.rows()));
    for (Index j = 0; j < a.cols(); ++j) {
      double column_sum = 0;
      for (Index i = 0; i < a.rows(); ++i) {
        const double size = std::abs(a(i, j));
        row_sums[i] += size;
        column_sum += size;
      }
      adjoint_norm_ = larger(adjoint_norm_, column_sum);
    }
    for (const double sum : row_sums) norm_ = larger(norm_, sum);
  }

  /// `x` has the longer of A's sides. B comes in its first rows, and the solution leaves in them.
  void substitute(HostView<T> x) const {
    const HostView<const T> factors = factors_.view();
    const HostView<T> top = x.row_block({0, std::min(factors.rows(), factors.cols())});
    if (structure_ == Structure::general) {
      (void)cpu::getrs(Op::none, factors, {pivots_.data(), std::ssize(pivots_), 1}, x);
    } else if (structure_ == Structure::positive_definite) {
      (void)cpu::potrs(uplo_, factors, x);
    } else if (tall()) {
      (void)cpu::unmqr(Side::left, Op::adjoint, factors, tau_.view(), x);
      (void)cpu::trtrs(Uplo::upper, Op::none, Diag::non_unit, triangle(), top);
    } else {
      (void)cpu::trtrs(Uplo::lower, Op::none, Diag::non_unit, triangle(), top);
      (void)cpu::unmlq(Side::left, Op::adjoint, factors, tau_.view(), x);
    }
  }

  /// Of the worst column.
  [[nodiscard]] double backward_error(HostView<const T> b, HostView<const T> x) const {
    const HostView<const T> a = a_.view();
    const auto column = [](HostView<const T> of, Index j) { return largest(of.col_block({j, j + 1})); };
    const cpu::Equations<T> equations{a, {}, b};
    Matrix residual(b.rows(), b.cols());
    const HostView<T> r = residual.view();
    equations.residual(x, r);

    // With more equations than unknowns the residual stays large, and only its part in A's range is an error.
    Matrix gradient(a.rows() > a.cols() ? a.cols() : 0, b.cols());
    const bool overdetermined = !gradient.view().empty();
    if (overdetermined) cpu::gemm<T>(Op::adjoint, Op::none, 1, a, r, 0, gradient.view());

    double worst = 0;
    for (Index j = 0; j < b.cols(); ++j) {
      const double error = overdetermined ? column(gradient.view(), j) / adjoint_norm_ : column(r, j);
      const double scale = column(x, j) + (overdetermined ? column(r, j) / norm_ : 0);
      if (error != 0) worst = larger(worst, error / norm_ / scale);
    }
    if (structure_ == Structure::least_squares) return worst;

    // Where an equation's terms are all zero, a good solution too leaves nothing but rounding error in them.
    constexpr Index share = core::ComponentwiseLimits::share_for_alarm;
    const double alarming = core::ComponentwiseLimits(a.rows()).alarming;
    const double componentwise = equations.componentwise_error(x, r, share, alarming / share, true);
    return componentwise > alarming ? larger(worst, componentwise) : worst;
  }

  Structure structure_;
  Uplo uplo_;
  Matrix a_;        ///< times 2^a_exponent_
  Matrix factors_;  ///< of A times 2^factors_exponent_
  Matrix tau_;
  std::vector<Index> pivots_;
  core::Info info_;
  int a_exponent_ = 0;
  int factors_exponent_ = 0;
  double norm_ = 0;  ///< this and the next are infinity norms
  double adjoint_norm_ = 0;
};

}  // namespace tandem::api
