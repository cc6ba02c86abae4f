// The condition estimates. LAPACK's are wrong near the ends of the range, where its vectors overflow or
// underflow, and its versions disagree about NaN.
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/conventions.hpp"
#include "cpu/lapack.hpp"
#include "cpu/library/lapacke_call.hpp"
#include "cpu/scaling.hpp"

namespace tandem::cpu {
namespace {

/// Calls an estimator whose last arguments are `rcond` and two workspaces, with the longest that any needs.
template <Scalar T, class Name, class... Args>
Real<T> estimate(Index n, Name name, Args... args) {
  std::vector<T> work(static_cast<std::size_t>(4 * n));
  std::vector<std::conditional_t<is_complex<T>, Real<T>, Int>> more(static_cast<std::size_t>(2 * n));
  Real<T> rcond = 0;
  // Some versions of LAPACK repeat in `info` what `rcond` says.
  (void)lapacke<T>(name, args..., &rcond, work.data(), more.data());
  return rcond;
}

/// How the factors of A are stored. If A is scaled, one triangle of them follows.
struct Factors {
  std::optional<Uplo> stored;
  Uplo scaled;
  int power = 1;  ///< A grows as this power of that triangle
};

template <Scalar T>
bool is_far_from_the_ends(HostView<const T> a, Factors factors) {
  using Limits = std::numeric_limits<Real<T>>;
  constexpr Real<T> room = Limits::epsilon() * Limits::epsilon();
  const Real<T> pivot = largest_part<T>(a.diagonal());
  const Real<T> size = factors.power == 1 ? pivot : pivot * pivot;
  return size > Limits::min() / room && size < Limits::max() * room;
}

/// Takes `estimate(factors, anorm)` where it can be trusted, and else that of a scaled copy. NaN in the
/// factors gives NaN. trcon has no `anorm`.
template <Scalar T, class Estimate>
Real<T> estimate_in_range(HostView<const T> a, Factors factors, std::optional<Real<T>> anorm,
                          Estimate estimate) {
  if (anorm == 0) return 0;
  if (anorm && !std::isfinite(*anorm)) return 1 / *anorm;
  if (is_far_from_the_ends(a, factors)) {
    const Real<T> rcond = estimate(Operand(a, factors.stored), anorm.value_or(1));
    if (rcond > 0 && std::isfinite(rcond)) return rcond;
  }

  if (const Real<T> largest = largest_part(a, factors.stored); !std::isfinite(largest)) return 1 / largest;
  if (!find_zero_diagonal(Diag::non_unit, a).ok()) return 0;
  const int exponent = -std::ilogb(largest_part(a, factors.scaled));
  const Operand copy(a, factors.stored, Copy::always);
  scale_by_power_of_two<T>(exponent, {const_cast<T*>(copy.data()), a.rows(), a.cols()}, factors.scaled);
  const Real<T> rcond = estimate(copy, 1);
  return anorm && rcond > 0 ? rcond / std::ldexp(*anorm, factors.power * exponent) : rcond;
}

}  // namespace

template <Scalar T>
Info gecon(Norm norm, HostView<const T> a, Real<T> anorm, Real<T>& rcond) {
  rcond = estimate_in_range(a, {{}, Uplo::upper}, anorm, [&](const Operand<const T>& lu, Real<T> size) {
    return estimate<T>(
        a.rows(), [] { return "gecon_work"; }, static_cast<char>(norm), lu.rows(), lu.data(), lu.ld(), size);
  });
  return core::gecon_result(rcond);
}

template <Scalar T>
Info pocon(Uplo uplo, HostView<const T> a, Real<T> anorm, Real<T>& rcond) {
  rcond = estimate_in_range(a, {uplo, uplo, 2}, anorm, [&](const Operand<const T>& l, Real<T> size) {
    return estimate<T>(
        a.rows(), [] { return "pocon_work"; }, static_cast<char>(uplo), l.rows(), l.data(), l.ld(), size);
  });
  return {};
}

template <Scalar T>
Info trcon(Norm norm, Uplo uplo, Diag diag, HostView<const T> a, Real<T>& rcond) {
  const auto by_lapack = [&](const Operand<const T>& t, Real<T> /*anorm*/) {
    return estimate<T>(
        a.rows(), [] { return "trcon_work"; }, static_cast<char>(norm), static_cast<char>(uplo),
        static_cast<char>(diag), t.rows(), t.data(), t.ld());
  };
  // A unit diagonal fixes the scale.
  rcond =
      diag == Diag::unit ? by_lapack(Operand(a, uplo), 1) : estimate_in_range(a, {uplo, uplo}, {}, by_lapack);
  if (std::isnan(rcond)) rcond = 0;
  return {};
}

TANDEM_INSTANTIATE_ROUTINE(gecon)
TANDEM_INSTANTIATE_ROUTINE(pocon)
TANDEM_INSTANTIATE_ROUTINE(trcon)

}  // namespace tandem::cpu
