// General square matrices: the Hessenberg form and the eigensolvers.
#include <tuple>

#include "cpu/finite.hpp"
#include "cpu/lapack.hpp"
#include "cpu/library/lapacke_call.hpp"

namespace tandem::cpu {
namespace {

/// Gives `use` the eigenvalues' arrays as LAPACK takes them.
template <Scalar T, class Use>
Info with_eigenvalues(HostView<T> w, HostView<Real<T>> wi, Use use) {
  if constexpr (is_complex<T>) {
    return use(w.data());
  } else {
    return use(w.data(), wi.data());
  }
}

/// The rows of column `j` that hseqr reads.
Index hessenberg_height(Range active, Index j) {
  return j >= active.begin && j + 1 < active.end ? j + 2 : j + 1;
}

}  // namespace

template <Scalar T>
Info unmhr(Side side, Op trans, Range active, Given<HostView<const T>> a, Given<HostView<const T>> tau,
           HostView<T> c) {
  const core::ReflectorBlock q = core::hessenberg_reflectors(active);
  return unmqr(side, trans, a(q.reached, q.reflectors), tau.row_block(q.reflectors), q.part_of(side, c));
}

template <Scalar T>
Info geev(Job jobvl, Job jobvr, HostView<T> a, HostView<T> w, HostView<Real<T>> wi, HostView<T> vl,
          HostView<T> vr) {
  if (!all_finite(a)) return none_converged(a.rows());
  const Index n = a.rows();
  const Operand t(a);
  const Operand left(vl);
  const Operand right(vr);
  const Scratch<Real<T>> rwork(is_complex<T> ? 2 * n : 0);
  return with_eigenvalues(w, wi, [&](auto... values) {
    return lapacke_with_workspaces<T>(
        4 * n, std::tuple(), std::tuple(rwork.data()), [] { return "geev_work"; }, static_cast<char>(jobvl),
        static_cast<char>(jobvr), t.rows(), t.data(), t.ld(), values..., left.data(), left.ld(), right.data(),
        right.ld());
  });
}

template <Scalar T>
Info geevx(Balance balanc, Job jobvl, Job jobvr, Sense sense, HostView<T> a, HostView<T> w,
           HostView<Real<T>> wi, HostView<T> vl, HostView<T> vr, Index& ilo, Index& ihi,
           HostView<Real<T>> scale, Real<T>& abnrm, HostView<Real<T>> rconde, HostView<Real<T>> rcondv) {
  if (!all_finite(a)) return none_converged(a.rows());
  const Index n = a.rows();
  const Operand t(a);
  const Operand left(vl);
  const Operand right(vr);
  const Scratch<Real<T>> rwork(is_complex<T> ? 2 * n : 0);
  const Scratch<Int> iwork(is_complex<T> ? 0 : 2 * n);
  Int first = 1;
  Int last = 0;
  const Info info = with_eigenvalues(w, wi, [&](auto... values) {
    return lapacke_with_workspaces<T>(
        rcondv.empty() ? 3 * n : n * (n + 6), std::tuple(iwork.data()), std::tuple(rwork.data()),
        [] { return "geevx_work"; }, static_cast<char>(balanc), static_cast<char>(jobvl),
        static_cast<char>(jobvr), static_cast<char>(sense), t.rows(), t.data(), t.ld(), values...,
        left.data(), left.ld(), right.data(), right.ld(), &first, &last, scale.data(), &abnrm, rconde.data(),
        rcondv.data());
  });
  ilo = first;
  ihi = last;
  return info;
}

template <Scalar T>
Info gees(Job jobvs, HostView<T> a, HostView<T> w, HostView<Real<T>> wi, HostView<T> vs) {
  const Index n = a.rows();
  if (!all_finite(a)) return none_converged(n);
  const Operand t(a);
  const Operand z(vs);
  const Scratch<Real<T>> rwork(is_complex<T> ? n : 0);
  Int* const bwork = nullptr;
  const std::conditional_t<is_complex<T>, Int (*)(const T*), Int (*)(const T*, const T*)> select = nullptr;
  Int sdim = 0;
  return with_eigenvalues(w, wi, [&](auto... values) {
    return lapacke_with_workspaces<T>(
        3 * n, std::tuple(bwork), std::tuple(rwork.data(), bwork), [] { return "gees_work"; },
        static_cast<char>(jobvs), 'N', select, t.rows(), t.data(), t.ld(), &sdim, values..., z.data(),
        z.ld());
  });
}

template <Scalar T>
Info hseqr(SchurJob job, Basis compz, Range active, HostView<T> h, HostView<T> w, HostView<Real<T>> wi,
           HostView<T> z) {
  const Index n = h.rows();
  for (Index j = 0; j < n; ++j) {
    if (poison_in(&h(0, j), hessenberg_height(active, j)) != 0) return none_converged(n);
  }
  const Operand t(h);
  const Operand vectors(z);
  const auto routine = [&](T* work, Int lwork) {
    return with_eigenvalues(w, wi, [&](auto... values) {
      return lapacke<T>([] { return "hseqr_work"; }, static_cast<char>(job), static_cast<char>(compz),
                        t.rows(), narrow(active.begin + 1), narrow(active.end), t.data(), t.ld(), values...,
                        vectors.data(), vectors.ld(), work, lwork);
    });
  };
  Workspace<T> work(n, routine);
  // LAPACK clears most of these, but not on all its paths, and not before it has read some.
  for (Index j = 0; j < n; ++j)
    std::fill(&t.view()(0, j) + hessenberg_height(active, j), &t.view()(0, j) + n, T{});
  return work.lend_to(routine);
}

TANDEM_INSTANTIATE_ROUTINE(unmhr)
TANDEM_INSTANTIATE_ROUTINE(geev)
TANDEM_INSTANTIATE_ROUTINE(gees)
TANDEM_INSTANTIATE_ROUTINE(hseqr)
TANDEM_INSTANTIATE_ROUTINE(geevx)

}  // namespace tandem::cpu
