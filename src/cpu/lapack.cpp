#include "cpu/lapack.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "cpu/library/lapacke_call.hpp"

namespace tandem::cpu {
namespace {

template <Scalar T, class Name>
Info factor_lu(Name name, HostView<T> matrix, HostView<Index> ipiv) {
  if (matrix.empty()) return {};
  const Operand a(matrix);
  std::vector<Int> pivots(static_cast<std::size_t>(std::min(a.rows(), a.cols())));
  const Info info = lapacke<T>(name, a.rows(), a.cols(), a.data(), a.ld(), pivots.data());
  std::ranges::copy(pivots, ipiv.data());
  return info;
}

}  // namespace

template <Scalar T>
Info getrf(HostView<T> a, HostView<Index> ipiv) {
  return factor_lu([] { return "getrf_work"; }, a, ipiv);
}

template <Scalar T>
Info getrf2(HostView<T> a, HostView<Index> ipiv) {
  return factor_lu([] { return "getrf2_work"; }, a, ipiv);
}

// Not the host's gesv: OpenBLAS's does not factor when there is no right-hand side.
template <Scalar T>
Info gesv(HostView<T> a, HostView<Index> ipiv, HostView<T> b) {
  const Info info = getrf(a, ipiv);
  return info.ok() ? getrs(Op::none, a, ipiv, b) : info;
}

template <Scalar T>
Info potrf(Uplo uplo, HostView<T> a) {
  if (a.empty()) return {};
  Info info;
  {
    const Operand l(a, uplo);
    info = lapacke<T>([] { return "potrf_work"; }, static_cast<char>(uplo), l.rows(), l.data(), l.ld());
  }
  // OpenBLAS asks whether d <= 0, which NaN passes.
  for (Index j = 0; j < (info.ok() ? a.rows() : info.value); ++j) {
    if (std::isnan(std::real(a(j, j)))) return {j + 1};
  }
  return info;
}

template <Scalar T>
Info posv(Uplo uplo, HostView<T> a, HostView<T> b) {
  const Info info = potrf(uplo, a);
  return info.ok() ? potrs(uplo, a, b) : info;
}

template <Scalar T>
Info trtrs(Uplo uplo, Op trans, Diag diag, Given<HostView<const T>> a, HostView<T> b) {
  if (const Info singular = find_zero_diagonal<T>(diag, a); !singular.ok()) return singular;
  if (b.empty()) return {};
  const Operand t(a, uplo);
  const Operand x(b);
  return lapacke<T>([] { return "trtrs_work"; }, static_cast<char>(uplo), static_cast<char>(trans),
                    static_cast<char>(diag), t.rows(), x.cols(), t.data(), t.ld(), x.data(), x.ld());
}

TANDEM_INSTANTIATE_ROUTINE(getrf)
TANDEM_INSTANTIATE_ROUTINE(gesv)
TANDEM_INSTANTIATE_ROUTINE(potrf)
TANDEM_INSTANTIATE_ROUTINE(posv)
TANDEM_INSTANTIATE_ROUTINE(trtrs)

#define TANDEM_INSTANTIATE(T) template decltype(getrf2<T>) getrf2<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::cpu
