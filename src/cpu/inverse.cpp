// Inverses.
#include <vector>

#include "cpu/lapack.hpp"
#include "cpu/library/lapacke_call.hpp"

namespace tandem::cpu {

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
Info potri(Uplo uplo, HostView<T> a) {
  if (const Info singular = find_zero_diagonal<T>(Diag::non_unit, a); !singular.ok()) return singular;
  const Operand l(a, uplo);
  return lapacke<T>([] { return "potri_work"; }, static_cast<char>(uplo), l.rows(), l.data(), l.ld());
}

TANDEM_INSTANTIATE_ROUTINE(getri)
TANDEM_INSTANTIATE_ROUTINE(trtri)
TANDEM_INSTANTIATE_ROUTINE(potri)

}  // namespace tandem::cpu
