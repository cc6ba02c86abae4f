// Inverses, and the estimates of their norms.
#include <cmath>
#include <vector>

#include "cpu/lapack.hpp"
#include "cpu/lapacke_call.hpp"

namespace tandem::cpu {
namespace {

/// Calls an estimator whose last arguments are `rcond` and two workspaces, with the longest that any needs.
template <Scalar T, class Name, class... Args>
Info estimate(Index n, Real<T>& rcond, Name name, Args... args) {
  std::vector<T> work(static_cast<std::size_t>(4 * n));
  std::vector<std::conditional_t<is_complex<T>, Real<T>, Int>> more(static_cast<std::size_t>(2 * n));
  // Some versions of LAPACK repeat in `info` what `rcond` says.
  (void)lapacke<T>(name, args..., &rcond, work.data(), more.data());
  return {};
}

/// Versions of LAPACK disagree about a norm that is not finite.
template <class R>
bool settled_by_norm(R anorm, R& rcond) {
  if (std::isfinite(anorm)) return false;
  rcond = 1 / anorm;
  return true;
}

}  // namespace

template <Scalar T>
Info getri(HostView<T> a, HostView<const Index> ipiv) {
  if (const Info singular = find_zero_diagonal<T>(Diag::non_unit, a); !singular.ok()) return singular;
  const Operand lu(a);
  const std::vector<Int> pivots = narrow_pivots(ipiv, lu.rows());
  return lapacke_with_workspace<T>(
      a.rows(), [] { return "getri_work"; }, lu.rows(), lu.data(), lu.ld(), pivots.data());
}

template <Scalar T>
Info trtri(Uplo uplo, Diag diag, HostView<T> a) {
  if (const Info singular = find_zero_diagonal<T>(diag, a); !singular.ok()) return singular;
  const Operand t(a, uplo);
  return lapacke<T>([] { return "trtri_work"; }, static_cast<char>(uplo), static_cast<char>(diag), t.rows(),
                    t.data(), t.ld());
}

template <Scalar T>
Info lauum(Uplo uplo, HostView<T> a) {
  const Operand t(a, uplo);
  return lapacke<T>([] { return "lauum_work"; }, static_cast<char>(uplo), t.rows(), t.data(), t.ld());
}

template <Scalar T>
Info potri(Uplo uplo, HostView<T> a) {
  if (const Info singular = find_zero_diagonal<T>(Diag::non_unit, a); !singular.ok()) return singular;
  const Operand l(a, uplo);
  return lapacke<T>([] { return "potri_work"; }, static_cast<char>(uplo), l.rows(), l.data(), l.ld());
}

template <Scalar T>
Info gecon(Norm norm, HostView<const T> a, Real<T> anorm, Real<T>& rcond) {
  if (settled_by_norm(anorm, rcond)) return {};
  const Operand lu(a);
  return estimate<T>(
      a.rows(), rcond, [] { return "gecon_work"; }, static_cast<char>(norm), lu.rows(), lu.data(), lu.ld(),
      anorm);
}

template <Scalar T>
Info pocon(Uplo uplo, HostView<const T> a, Real<T> anorm, Real<T>& rcond) {
  if (settled_by_norm(anorm, rcond)) return {};
  const Operand l(a, uplo);
  return estimate<T>(
      a.rows(), rcond, [] { return "pocon_work"; }, static_cast<char>(uplo), l.rows(), l.data(), l.ld(),
      anorm);
}

template <Scalar T>
Info trcon(Norm norm, Uplo uplo, Diag diag, HostView<const T> a, Real<T>& rcond) {
  const Operand t(a, uplo);
  return estimate<T>(
      a.rows(), rcond, [] { return "trcon_work"; }, static_cast<char>(norm), static_cast<char>(uplo),
      static_cast<char>(diag), t.rows(), t.data(), t.ld());
}

#define TANDEM_INSTANTIATE(T)                                         \
  template Info getri<T>(HostView<T>, HostView<const Index>);         \
  template Info trtri<T>(Uplo, Diag, HostView<T>);                    \
  template Info lauum<T>(Uplo, HostView<T>);                          \
  template Info potri<T>(Uplo, HostView<T>);                          \
  template Info gecon<T>(Norm, HostView<const T>, Real<T>, Real<T>&); \
  template Info pocon<T>(Uplo, HostView<const T>, Real<T>, Real<T>&); \
  template Info trcon<T>(Norm, Uplo, Diag, HostView<const T>, Real<T>&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::cpu
