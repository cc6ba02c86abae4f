// The mixed-precision solvers. They take LAPACK's steps, but its test in norm passes errors of single
// precision in the equations whose terms are small. So these go on until each equation passes, or leave the
// system to double precision. They do not equilibrate.
#include <algorithm>
#include <cmath>
#include <new>
#include <utility>
#include <vector>

#include "core/blocks.hpp"
#include "core/refinement.hpp"
#include "core/settings.hpp"
#include "cpu/lapack.hpp"
#include "cpu/library/lapacke_call.hpp"
#include "cpu/magnitude.hpp"
#include "cpu/residual.hpp"

namespace tandem::cpu {
namespace {

// LAPACK's values for `iter`.
constexpr Index chose_double = -1;
constexpr Index out_of_range = -2;
constexpr Index bad_factors = -3;
constexpr Index did_not_converge = -31;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double largest_single = std::numeric_limits<float>::max();

using core::Single;

/// Within a factor of two of the modulus, and infinite for NaN.
template <Scalar T>
double rough_modulus(T value) {
  const double sum = magnitude(value);
  return std::isnan(sum) ? infinity : sum;
}

template <Scalar T>
double largest(HostView<const T> a) {
  double result = 0;
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) result = std::max(result, rough_modulus(a(i, j)));
  }
  return result;
}

template <Scalar T>
void copy(HostView<const T> from, HostView<T> to) {
  for (Index j = 0; j < to.cols() && to.rows() > 0; ++j) std::copy_n(&from(0, j), to.rows(), &to(0, j));
}

/// By LU, or with a triangle by Cholesky. Of the caller's arrays it writes X and the pivots.
template <Scalar T>
class Refinement {
  using F = Single<T>;

 public:
  Refinement(const Equations<T>& system, HostView<Index> ipiv)
      : system_(system),
        n_(system.a.rows()),
        ipiv_(ipiv),
        factors_(n_, n_),
        correction_(n_, system.b.cols()),
        residual_(n_, system.b.cols()) {}

  /// LAPACK's `iter`.
  Index run(HostView<T> x) {
    if (const Index obstacle = round_matrix(); obstacle < 0) return obstacle;
    if (largest(system_.b) > largest_single) return out_of_range;
    const HostView<F> factors = factors_.view();
    if (!(system_.triangle ? potrf(*system_.triangle, factors) : getrf(factors, ipiv_)).ok())
      return bad_factors;

    const core::ComponentwiseLimits limits(n_);
    const HostView<T> r = residual_.view();
    double before = infinity;
    for (Index steps = 0; steps <= core::most_refinement_steps; ++steps) {
      const HostView<const F> d = solve(steps == 0 ? system_.b : HostView<const T>(r));
      for (Index j = 0; j < x.cols(); ++j) {
        for (Index i = 0; i < n_; ++i) x(i, j) = steps == 0 ? T(d(i, j)) : x(i, j) + T(d(i, j));
      }
      if (largest<T>(x) == infinity) break;
      system_.residual(x, r);
      if (!passes_in_norm(x, r)) continue;
      const double error = system_.componentwise_error(x, r, limits.share, limits.aim);
      if (error > limits.aim && limits.improved(std::exchange(before, error), error)) continue;
      const bool good =
          error <= limits.tolerance && (!may_be_exact() || is_accurate_forward(x, limits.forward));
      return good ? steps : did_not_converge;
    }
    return did_not_converge;
  }

 private:
  /// Copies A and finds its norm. Returns the `iter` of a matrix that is not worth refining, or 0.
  Index round_matrix() {
    const std::optional<Uplo> triangle = system_.triangle;
    std::vector<double> sums(static_cast<std::size_t>(n_));
    std::vector<double> maxima(static_cast<std::size_t>(triangle ? n_ : 2 * n_));
    double* const in_row = maxima.data();
    double* const in_column = triangle ? in_row : in_row + n_;
    for (Index j = 0; j < n_; ++j) {
      const Range rows{triangle == Uplo::lower ? j : 0, triangle == Uplo::upper ? j + 1 : n_};
      const T* const from = &system_.a(0, j);
      F* const to = &factors_.view()(0, j);
      double so_far = 0;
      double mirrored = 0;
      for (Index i = rows.begin; i < rows.end; ++i) {
        const T entry = triangle && i == j ? T(std::real(from[i])) : from[i];
        const double size = rough_modulus(entry);
        to[i] = static_cast<F>(entry);
        sums[i] += size;
        mirrored += i == j ? 0 : size;
        in_row[i] = std::max(in_row[i], size);
        so_far = std::max(so_far, size);
      }
      if (triangle) sums[j] += mirrored;
      in_column[j] = std::max(in_column[j], so_far);
    }
    norm_ = std::ranges::max(sums) / (is_complex<T> ? std::sqrt(2.0) : 1);  // no more than by true moduli
    const auto [least, most] = std::ranges::minmax(maxima);
    if (most > largest_single) return out_of_range;
    constexpr double well_scaled = 0.1;  // LAPACK's expert drivers equilibrate below this
    return least < well_scaled * most ? chose_double : 0;
  }

  /// A^-1 R, as well as the factors can.
  [[nodiscard]] HostView<const F> solve(HostView<const T> r) const {
    const HostView<F> d = correction_.view();
    for (Index j = 0; j < r.cols(); ++j) {
      for (Index i = 0; i < n_; ++i) d(i, j) = static_cast<F>(r(i, j));
    }
    const HostView<const F> factors = factors_.view();
    (void)(system_.triangle ? potrs(*system_.triangle, factors, d) : getrs(Op::none, factors, ipiv_, d));
    return d;
  }

  [[nodiscard]] bool may_be_exact() const {
    std::vector<double> moduli(static_cast<std::size_t>(n_));
    for (Index j = 0; j < n_; ++j) moduli[j] = std::abs(factors_.view()(j, j));
    return core::look_exact(moduli);
  }

  /// A further correction is about as large as the errors that are left.
  [[nodiscard]] bool is_accurate_forward(HostView<const T> x, double limit) const {
    const HostView<const F> d = solve(residual_.view());
    for (Index j = 0; j < x.cols(); ++j) {
      for (Index i = 0; i < n_; ++i) {
        if (rough_modulus(T(d(i, j))) > limit * rough_modulus(x(i, j))) return false;
      }
    }
    return true;
  }

  /// LAPACK's test.
  [[nodiscard]] bool passes_in_norm(HostView<const T> x, HostView<const T> r) const {
    const double limit = norm_ * core::unit_roundoff * std::sqrt(static_cast<double>(n_));
    for (const Range col : core::Blocks(x.cols(), 1)) {
      if (largest(r.col_block(col)) > limit * largest(x.col_block(col))) return false;
    }
    return true;
  }

  Equations<T> system_;
  Index n_;
  HostView<Index> ipiv_;
  ScratchMatrix<F> factors_;
  ScratchMatrix<F> correction_;
  ScratchMatrix<T> residual_;
  double norm_ = 0;
};

/// LAPACK's `iter`. If that is negative, the system still needs double precision.
template <Scalar T>
Index refine(const Equations<T>& system, HostView<Index> ipiv, HostView<T> x) {
  if (core::settings().mixed_precision == core::Precision::fp64) return chose_double;
  try {
    const Operand a(system.a, system.triangle);
    const Operand solution(x);
    return Refinement<T>({a.view(), system.triangle, system.b}, ipiv).run(solution.view());
  } catch (const std::bad_alloc&) {
    return chose_double;
  }
}

}  // namespace

template <Scalar T>
Info mixed_gesv(HostView<T> a, HostView<Index> ipiv, Given<HostView<const T>> b, HostView<T> x, Index& iter) {
  iter = refine<T>({a, {}, b}, ipiv, x);
  if (iter >= 0) return {};
  if (const Info info = getrf(a, ipiv); !info.ok()) return info;
  copy(b, x);
  return getrs(Op::none, a, ipiv, x);
}

template <Scalar T>
Info mixed_posv(Uplo uplo, HostView<T> a, Given<HostView<const T>> b, HostView<T> x, Index& iter) {
  iter = refine<T>({a, uplo, b}, {}, x);
  if (iter >= 0) return {};
  if (const Info info = potrf(uplo, a); !info.ok()) return info;
  copy(b, x);
  return potrs(uplo, a, x);
}

template <Scalar T>
Info mixed_gels(Op trans, HostView<T> a, Given<HostView<const T>> b, HostView<T> x, Index& iter) {
  const Index rows = std::max(b.rows(), x.rows());
  std::vector<T> storage(static_cast<std::size_t>(rows * x.cols() + padding_after<T>(1)));
  const HostView<T> both(storage.data(), rows, x.cols());
  copy(b, both.row_block({0, b.rows()}));
  iter = a.empty() ? 0 : chose_double;
  const Info info = gels(trans, a, both);
  if (info.ok()) copy<T>(both, x);
  return info;
}

TANDEM_INSTANTIATE_ROUTINE(mixed_gesv)
TANDEM_INSTANTIATE_ROUTINE(mixed_posv)
TANDEM_INSTANTIATE_ROUTINE(mixed_gels)

}  // namespace tandem::cpu
