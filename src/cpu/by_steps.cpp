#include "cpu/by_steps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/blocks.hpp"
#include "cpu/blas.hpp"
#include "cpu/library/lapacke_call.hpp"
#include "cpu/scaling.hpp"

namespace tandem::cpu {
namespace {

/// Sets `to` to the identity, with `corner` in the place of its leading block.
template <class From, Scalar T>
void embed(HostView<From> corner, HostView<T> to) {
  for (Index j = 0; j < to.cols(); ++j) {
    for (Index i = 0; i < to.rows(); ++i)
      to(i, j) = i < corner.rows() && j < corner.cols() ? T(corner(i, j)) : T(i == j ? 1 : 0);
  }
}

/// The SVD of a real bidiagonal matrix. It has all its memory from the start.
template <Scalar R>
class BidiagonalSolver {
 public:
  BidiagonalSolver(BidiagonalMethod method, Index n, bool left, bool right)
      : divides_(method == BidiagonalMethod::divide_and_conquer &&
                 to_divide(n) <= std::numeric_limits<Int>::max()),
        u_(divides_ || left ? n : 0, n),
        vt_(n, divides_ || right ? n : 0),
        work_(divides_ ? to_divide(n) : 4 * n),
        iwork_(8 * n) {}

  [[nodiscard]] HostView<R> u() const { return u_.view(); }
  [[nodiscard]] HostView<R> vt() const { return vt_.view(); }

  Info solve(Uplo uplo, HostView<R> d, R* e) const {
    const Int n = narrow(d.rows());
    R* const unused = nullptr;
    if (divides_) {
      return lapacke<R>([] { return "bdsdc_work"; }, static_cast<char>(uplo), 'I', n, d.data(), e, u().data(),
                        n, vt().data(), n, unused, iwork_.data(), work_.data(), iwork_.data());
    }
    for (const HostView<R> vectors : {u(), vt()}) embed(HostView<R>(), vectors);
    return lapacke<R>([] { return "bdsqr_work"; }, static_cast<char>(uplo), n, narrow(vt().cols()),
                      narrow(u().rows()), Int{0}, d.data(), e, vt().data(), n, u().data(), n, unused, Int{1},
                      work_.data());
  }

 private:
  static Index to_divide(Index n) { return 3 * n * n + 4 * n; }

  bool divides_;
  ScratchMatrix<R> u_;
  ScratchMatrix<R> vt_;
  Scratch<R> work_;
  Scratch<Int> iwork_;
};

/// The power of two by which A is multiplied, if its squares might leave the range.
template <Scalar T>
int scaling_exponent(HostView<const T> a) {
  constexpr int safe = std::numeric_limits<Real<T>>::max_exponent / 4;
  const Real<T> largest = largest_part(a);
  const int exponent = largest > 0 ? std::ilogb(largest) : 0;
  return std::clamp(exponent, -safe, safe) - exponent;
}

}  // namespace

template <Scalar T>
Info svd_by_steps(BidiagonalMethod method, SingularVectors jobu, SingularVectors jobvt, HostView<T> a,
                  HostView<Real<T>> s, HostView<T> u, HostView<T> vt) {
  const Index m = a.rows(), n = a.cols(), k = s.rows();
  require_room_for_blocks(k, m + n);
  // Vectors that replace A wait here, while it still holds the reflectors.
  const bool left_waits = jobu == SingularVectors::overwrite,
             right_waits = jobvt == SingularVectors::overwrite;
  const ScratchMatrix<T> waiting(left_waits ? m : right_waits ? k : 0, left_waits ? k : n);
  const Operand matrix(a), left(left_waits ? waiting.view() : u), right(right_waits ? waiting.view() : vt);
  const BidiagonalSolver<Real<T>> bidiagonal(method, k, !left.view().empty(), !right.view().empty());
  const Scratch<Real<T>> e(k);
  const Scratch<T> tauq(k), taup(k);

  const auto reduce = [&](T* work, Int lwork) {
    return lapacke<T>([] { return "gebrd_work"; }, matrix.rows(), matrix.cols(), matrix.data(), matrix.ld(),
                      s.data(), e.data(), tauq.data(), taup.data(), work, lwork);
  };
  const auto back_transform = [&](bool by_q) {
    return [&, by_q](T* work, Int lwork) {
      const Operand<T>& c = by_q ? left : right;
      if (c.view().empty()) return Info{};
      return lapacke<T>([] { return is_complex<T> ? "unmbr_work" : "ormbr_work"; }, by_q ? 'Q' : 'P',
                        by_q ? 'L' : 'R', by_q ? 'N' : (is_complex<T> ? 'C' : 'T'), c.rows(), c.cols(),
                        narrow(by_q ? n : m), matrix.data(), matrix.ld(), (by_q ? tauq : taup).data(),
                        c.data(), c.ld(), work, lwork);
    };
  };
  Workspace<T> to_reduce(std::max(m, n), reduce);
  Workspace<T> for_q(left.cols(), back_transform(true)), for_p(right.rows(), back_transform(false));

  const int exponent = scaling_exponent<T>(a);
  if (exponent != 0) scale_by_power_of_two(exponent, matrix.view());
  (void)to_reduce.lend_to(reduce);
  const Info info = bidiagonal.solve(m >= n ? Uplo::upper : Uplo::lower, s, e.data());
  scale_by_power_of_two(-exponent, s);
  if (!info.ok()) return info;

  embed(bidiagonal.u(), left.view());
  embed(bidiagonal.vt(), right.view());
  (void)for_q.lend_to(back_transform(true));
  (void)for_p.lend_to(back_transform(false));
  embed(waiting.view(), matrix.view()({0, waiting.view().rows()}, {0, waiting.view().cols()}));
  return {};
}

template <Scalar T>
Info stedc_by_steps(Basis compz, HostView<Real<T>> d, HostView<Real<T>> e, HostView<T> z) {
  using R = Real<T>;
  const Index n = d.rows();
  const Index slab = std::min<Index>(core::ceil_div(n, 2), 1024);
  const ScratchMatrix<R> vectors(n, n);
  const ScratchMatrix<T> given(slab, n), product(slab, n);
  if (const Info info = stedc<R>(Basis::identity, d, e, vectors.view()); !info.ok()) return info;
  if (compz == Basis::identity) {
    embed(vectors.view(), z);
    return {};
  }

  // A complex matrix is a real one of twice the height.
  const auto parts = [&](const ScratchMatrix<T>& x, Range rows) {
    constexpr Index count = is_complex<T> ? 2 : 1;
    return HostView<R>(reinterpret_cast<R*>(x.view().data()), count * rows.size(), n, count * slab);
  };
  for (const Range rows : core::Blocks(n, slab)) {
    embed(z.row_block(rows), given.view());
    gemm<R>(Op::none, Op::none, 1, parts(given, rows), vectors.view(), 0, parts(product, rows));
    embed(product.view(), z.row_block(rows));
  }
  return {};
}

#define TANDEM_INSTANTIATE(T)                                                                    \
  template Info svd_by_steps<T>(BidiagonalMethod, SingularVectors, SingularVectors, HostView<T>, \
                                HostView<Real<T>>, HostView<T>, HostView<T>);                    \
  template Info stedc_by_steps<T>(Basis, HostView<Real<T>>, HostView<Real<T>>, HostView<T>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::cpu
