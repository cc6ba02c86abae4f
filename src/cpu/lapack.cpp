#include "cpu/lapack.hpp"

#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "cpu/host_library.hpp"

namespace tandem::cpu {
namespace {

static_assert(std::same_as<Int, lapack_int>, "Tandem needs a LAPACKE with 32-bit integers");

/// The _work functions neither scan for NaN nor allocate.
template <Scalar T, class Name, class... Args>
Info lapacke(Name name, Args... args) {
  const Int info = call<Int, T>("LAPACKE_", name, LAPACK_COL_MAJOR, args...);
  core::require(info >= 0, "the host LAPACK refused an argument");
  return {info};
}

/// A matrix as LAPACKE can take it: the caller's own, or a compact copy if its stride needs 64 bits.
template <class T>
class Operand {
 public:
  explicit Operand(HostView<T> a, std::optional<Uplo> triangle = {})
      : caller_(a), view_(a), triangle_(triangle) {
    if (a.ld() <= std::numeric_limits<Int>::max()) return;
    copy_.resize(static_cast<std::size_t>(a.rows() * a.cols()));
    const HostView<std::remove_const_t<T>> compact(copy_.data(), a.rows(), a.cols());
    copy(caller_, compact);
    view_ = compact;
  }
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;
  ~Operand() {
    if constexpr (!std::is_const_v<T>) {
      if (!copy_.empty()) copy(view_, caller_);
    }
  }

  [[nodiscard]] T* data() const { return view_.data(); }
  [[nodiscard]] Int rows() const { return narrow(view_.rows()); }
  [[nodiscard]] Int cols() const { return narrow(view_.cols()); }
  [[nodiscard]] Int ld() const { return narrow(view_.ld()); }

 private:
  void copy(HostView<const T> from, HostView<std::remove_const_t<T>> to) const {
    for (Index j = 0; j < from.cols(); ++j) {
      const Index end = triangle_ == Uplo::upper ? j + 1 : from.rows();
      for (Index i = triangle_ == Uplo::lower ? j : 0; i < end; ++i) to(i, j) = from(i, j);
    }
  }

  HostView<T> caller_;
  HostView<T> view_;
  std::optional<Uplo> triangle_;
  std::vector<std::remove_const_t<T>> copy_;
};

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

template <Scalar T>
Info getrs(Op trans, Given<HostView<const T>> a, HostView<const Index> ipiv, HostView<T> b) {
  if (b.empty()) return {};
  const Operand lu(a);
  const Operand x(b);
  std::vector<Int> pivots(static_cast<std::size_t>(lu.rows()));
  std::transform(ipiv.data(), ipiv.data() + lu.rows(), pivots.begin(), narrow);
  return lapacke<T>([] { return "getrs_work"; }, static_cast<char>(trans), lu.rows(), x.cols(), lu.data(),
                    lu.ld(), pivots.data(), x.data(), x.ld());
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
Info potrs(Uplo uplo, Given<HostView<const T>> a, HostView<T> b) {
  if (b.empty()) return {};
  const Operand l(a, uplo);
  const Operand x(b);
  return lapacke<T>([] { return "potrs_work"; }, static_cast<char>(uplo), l.rows(), x.cols(), l.data(),
                    l.ld(), x.data(), x.ld());
}

template <Scalar T>
Info posv(Uplo uplo, HostView<T> a, HostView<T> b) {
  const Info info = potrf(uplo, a);
  return info.ok() ? potrs(uplo, a, b) : info;
}

template <Scalar T>
Info trtrs(Uplo uplo, Op trans, Diag diag, Given<HostView<const T>> a, HostView<T> b) {
  for (Index j = 0; diag == Diag::non_unit && j < a.rows(); ++j) {
    if (a(j, j) == T{}) return {j + 1};
  }
  if (b.empty()) return {};
  const Operand t(a, uplo);
  const Operand x(b);
  return lapacke<T>([] { return "trtrs_work"; }, static_cast<char>(uplo), static_cast<char>(trans),
                    static_cast<char>(diag), t.rows(), x.cols(), t.data(), t.ld(), x.data(), x.ld());
}

#define TANDEM_INSTANTIATE(T)                                                        \
  template Info getrf<T>(HostView<T>, HostView<Index>);                              \
  template Info getrf2<T>(HostView<T>, HostView<Index>);                             \
  template Info getrs<T>(Op, HostView<const T>, HostView<const Index>, HostView<T>); \
  template Info gesv<T>(HostView<T>, HostView<Index>, HostView<T>);                  \
  template Info potrf<T>(Uplo, HostView<T>);                                         \
  template Info potrs<T>(Uplo, HostView<const T>, HostView<T>);                      \
  template Info posv<T>(Uplo, HostView<T>, HostView<T>);                             \
  template Info trtrs<T>(Uplo, Op, Diag, HostView<const T>, HostView<T>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::cpu
