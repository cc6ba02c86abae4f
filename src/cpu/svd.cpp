// The bidiagonal form, the SVD, and least squares of any rank.
//
// The lengths of workspaces here are bounds over all the paths that one of LAPACK's drivers may take.
// The routine list has the exact ones, which only the drop-in needs: it must refuse what LAPACK refuses.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <tuple>
#include <vector>

#include "cpu/by_steps.hpp"
#include "cpu/finite.hpp"
#include "cpu/lapack.hpp"
#include "cpu/library/lapacke_call.hpp"

namespace tandem::cpu {
namespace {

constexpr Index longest = std::numeric_limits<Int>::max();

/// The drivers ask whether `work` could hold a copy or two of A, stride and all. If that sum wraps, they find
/// that it does.
template <Scalar T>
Copy unless_stride_is_safe(HostView<T> a) {
  return a.ld() > a.rows() && a.ld() * a.cols() > longest / 4 ? Copy::always : Copy::if_needed;
}

/// Whether LAPACK's gesvd would overflow its integers.
template <Scalar T>
bool exceeds_gesvd(SingularVectors jobu, SingularVectors jobvt, Index shorter, Index longer) {
  if (jobu == SingularVectors::none && jobvt == SingularVectors::none) return false;
  // The complex bdsqr of LAPACK 3.11 gives up after 6 n^2 steps, and so at once if that number wraps.
  if (is_complex<T> && 6 * shorter * shorter > longest) return true;
  // Without a stride too, the sum above must not wrap on the paths that have it: those that begin with QR or
  // LQ.
  const bool overwrite = jobu == SingularVectors::overwrite || jobvt == SingularVectors::overwrite;
  return 2 * longer >= 3 * shorter && ((overwrite ? 2 : 1) * longer + 128) * shorter > longest;
}

}  // namespace

template <Scalar T>
Info gebrd(HostView<T> a, HostView<Real<T>> d, HostView<Real<T>> e, HostView<T> tauq, HostView<T> taup) {
  require_room_for_blocks(d.rows(), a.rows() + a.cols());
  const Operand b(a);
  return lapacke_with_workspace<T>(
      std::max(a.rows(), a.cols()), [] { return "gebrd_work"; }, b.rows(), b.cols(), b.data(), b.ld(),
      d.data(), e.data(), tauq.data(), taup.data());
}

template <Scalar T>
Info unmbr(BidiagonalFactor vect, Side side, Op trans, Index k, Given<HostView<const T>> a,
           Given<HostView<const T>> tau, HostView<T> c) {
  const auto block =
      core::bidiagonal_reflectors(vect, side == Side::left ? c.rows() : c.cols(), k, tau.rows());
  const auto [reached, reflectors] = block;
  const HostView<T> part = block.part_of(side, c);
  if (vect == BidiagonalFactor::q)
    return unmqr(side, trans, a(reached, reflectors), tau.row_block(reflectors), part);
  // The rows hold P^H, as they would LQ's factor.
  const Op opposite = trans == Op::none ? Op::adjoint : Op::none;
  return unmlq(side, opposite, a(reflectors, reached), tau.row_block(reflectors), part);
}

template <Scalar T>
Info gesvd(SingularVectors jobu, SingularVectors jobvt, HostView<T> a, HostView<Real<T>> s, HostView<T> u,
           HostView<T> vt) {
  if (!all_finite(a)) return not_finite;
  const Index shorter = s.rows();
  const Index longer = std::max(a.rows(), a.cols());
  if (exceeds_gesvd<T>(jobu, jobvt, shorter, longer))
    return svd_by_steps(BidiagonalMethod::qr_iteration, jobu, jobvt, a, s, u, vt);
  const Operand matrix(a, {}, unless_stride_is_safe(a));
  const Operand left(u);
  const Operand right(vt);
  const Scratch<Real<T>> rwork(is_complex<T> ? 5 * shorter : 0);
  return lapacke_with_workspaces<T>(
      4 * shorter + longer, std::tuple(), std::tuple(rwork.data()), [] { return "gesvd_work"; },
      static_cast<char>(jobu), static_cast<char>(jobvt), matrix.rows(), matrix.cols(), matrix.data(),
      matrix.ld(), s.data(), left.data(), left.ld(), right.data(), right.ld());
}

template <Scalar T>
Info gesdd(SingularVectors jobz, HostView<T> a, HostView<Real<T>> s, HostView<T> u, HostView<T> vt) {
  if (!all_finite(a)) return not_finite;
  const Index shorter = s.rows();
  const Index longer = std::max(a.rows(), a.cols());
  const bool overwrite = jobz == SingularVectors::overwrite;
  const Index square = jobz == SingularVectors::none ? 0 : shorter * shorter;
  const Index lwork = ((is_complex<T> ? 1 : 4) + (overwrite ? 1 : 0)) * square + 10 * shorter + longer;
  const Index lrwork = is_complex<T> ? 6 * square + 7 * shorter : 0;
  if (std::max(lwork + (overwrite ? longer * shorter : 0), lrwork) > longest) {
    const auto job = [&](HostView<T> own) {
      return overwrite && !own.empty() ? SingularVectors::thin : jobz;
    };
    return svd_by_steps(BidiagonalMethod::divide_and_conquer, job(u), job(vt), a, s, u, vt);
  }

  const Operand matrix(a, {}, overwrite ? unless_stride_is_safe(a) : Copy::if_needed);
  const Operand left(u);
  const Operand right(vt);
  const Scratch<Real<T>> rwork(lrwork);
  const Scratch<Int> iwork(8 * shorter);
  return lapacke_with_workspaces<T>(
      lwork, std::tuple(iwork.data()), std::tuple(rwork.data(), iwork.data()), [] { return "gesdd_work"; },
      static_cast<char>(jobz), matrix.rows(), matrix.cols(), matrix.data(), matrix.ld(), s.data(),
      left.data(), left.ld(), right.data(), right.ld());
}

template <Scalar T>
Info gelsd(HostView<T> a, HostView<T> b, HostView<Real<T>> s, Real<T> rcond, Index& rank) {
  rank = 0;
  if (a.empty()) return gels(Op::none, a, b);
  if (!all_finite(a)) return not_finite;

  // One of LAPACK's steps refuses to work without a right-hand side.
  std::vector<T> zeros(static_cast<std::size_t>(b.empty() ? b.rows() : 0));
  const Operand x(b.empty() ? HostView<T>(zeros.data(), b.rows(), 1) : b);
  const Operand matrix(a, {}, a.rows() < a.cols() ? unless_stride_is_safe(a) : Copy::if_needed);

  constexpr Index leaf = 25;
  const Index shorter = s.rows();
  const Index nrhs = x.cols();
  const auto levels = static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(shorter)));
  const Index tree = shorter * (11 + 2 * leaf + 8 * levels + nrhs) + (leaf + 1) * (leaf + 1);
  const Scratch<Real<T>> rwork(is_complex<T> ? narrow(tree + (3 * leaf + 2) * nrhs) : 0);
  const Scratch<Int> iwork(shorter * (3 * levels + 11));
  const Index lwork = 3 * shorter + b.rows() + (is_complex<T> ? shorter * nrhs : tree);
  Int found = 0;
  const Info info = lapacke_with_workspaces<T>(
      lwork, std::tuple(iwork.data()), std::tuple(rwork.data(), iwork.data()), [] { return "gelsd_work"; },
      matrix.rows(), matrix.cols(), x.cols(), matrix.data(), matrix.ld(), x.data(), x.ld(), s.data(), rcond,
      &found);
  rank = found;
  return info;
}

TANDEM_INSTANTIATE_ROUTINE(gebrd)
TANDEM_INSTANTIATE_ROUTINE(unmbr)
TANDEM_INSTANTIATE_ROUTINE(gesvd)
TANDEM_INSTANTIATE_ROUTINE(gesdd)
TANDEM_INSTANTIATE_ROUTINE(gelsd)

}  // namespace tandem::cpu
