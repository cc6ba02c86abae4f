// The SVD and general eigenproblems.
#include "support/lapacke_call.hpp"

namespace tandem::testing::host {
namespace {

/// Calls routine(w) or, if T is real, routine(w, wi).
template <Scalar T>
Index with_eigenvalues(HostView<T> w, Reals<T> wi, auto routine) {
  if constexpr (is_complex<T>) {
    return routine(w.data());
  } else {
    return routine(w.data(), wi.data());
  }
}

}  // namespace

template <Scalar T>
Index gehrd(Range active, HostView<T> a, HostView<T> tau) {
  return with_workspace<T>(LAPACKE(gehrd), narrow(a.rows()), narrow(active.begin + 1), narrow(active.end),
                           a.data(), narrow(a.ld()), tau.data());
}

template <Scalar T>
Index unghr(Range active, HostView<T> a, Input<T> tau) {
  return with_workspace<T>(LAPACKE_OR_UN(ghr), narrow(a.rows()), narrow(active.begin + 1), narrow(active.end),
                           a.data(), narrow(a.ld()), tau.data());
}

template <Scalar T>
Index unmhr(Side side, Op trans, Range active, Input<T> a, Input<T> tau, HostView<T> c) {
  return with_workspace<T>(LAPACKE_OR_UN(mhr), letter(side), adjoint_letter<T>(trans), narrow(c.rows()),
                           narrow(c.cols()), narrow(active.begin + 1), narrow(active.end), a.data(),
                           narrow(a.ld()), tau.data(), c.data(), narrow(c.ld()));
}

template <Scalar T>
Index gebrd(HostView<T> a, Reals<T> d, Reals<T> e, HostView<T> tauq, HostView<T> taup) {
  return with_workspace<T>(LAPACKE(gebrd), narrow(a.rows()), narrow(a.cols()), a.data(), narrow(a.ld()),
                           d.data(), e.data(), tauq.data(), taup.data());
}

template <Scalar T>
Index ungbr(BidiagonalFactor factor, Index k, HostView<T> a, Input<T> tau) {
  return with_workspace<T>(LAPACKE_OR_UN(gbr), letter(factor), narrow(a.rows()), narrow(a.cols()), narrow(k),
                           a.data(), narrow(a.ld()), tau.data());
}

template <Scalar T>
Index unmbr(BidiagonalFactor factor, Side side, Op trans, Index k, Input<T> a, Input<T> tau, HostView<T> c) {
  return with_workspace<T>(LAPACKE_OR_UN(mbr), letter(factor), letter(side), adjoint_letter<T>(trans),
                           narrow(c.rows()), narrow(c.cols()), narrow(k), a.data(), narrow(a.ld()),
                           tau.data(), c.data(), narrow(c.ld()));
}

template <Scalar T>
Index gesdd(SingularVectors job, HostView<T> a, Reals<T> s, HostView<T> u, HostView<T> vt) {
  return LAPACKE_DRIVER(gesdd)(layout, letter(job), narrow(a.rows()), narrow(a.cols()), a.data(),
                               narrow(a.ld()), s.data(), u.data(), narrow(u.ld()), vt.data(),
                               narrow(vt.ld()));
}

template <Scalar T>
Index gesvd(SingularVectors jobu, SingularVectors jobvt, HostView<T> a, Reals<T> s, HostView<T> u,
            HostView<T> vt) {
  Matrix<Real<T>> superb(s.rows() + 1, 1);
  return LAPACKE_DRIVER(gesvd)(layout, letter(jobu), letter(jobvt), narrow(a.rows()), narrow(a.cols()),
                               a.data(), narrow(a.ld()), s.data(), u.data(), narrow(u.ld()), vt.data(),
                               narrow(vt.ld()), superb.data());
}

template <Scalar T>
Index gelsd(HostView<T> a, HostView<T> b, Reals<T> s, Real<T> rcond, Index& rank) {
  // LAPACKE's scan would take the rows of B that are only written for input.
  fill(b.row_block({a.rows(), b.rows()}), 0);
  lapack_int found = 0;
  const Index info =
      LAPACKE_DRIVER(gelsd)(layout, narrow(a.rows()), narrow(a.cols()), narrow(b.cols()), a.data(),
                            narrow(a.ld()), b.data(), narrow(b.ld()), s.data(), rcond, &found);
  rank = found;
  return info;
}

template <Scalar T>
Index geev(Job jobvl, Job jobvr, HostView<T> a, HostView<T> w, Reals<T> wi, HostView<T> vl, HostView<T> vr) {
  return with_eigenvalues(w, wi, [&](auto... values) {
    return LAPACKE_DRIVER(geev)(layout, letter(jobvl), letter(jobvr), narrow(a.rows()), a.data(),
                                narrow(a.ld()), values..., vl.data(), narrow(vl.ld()), vr.data(),
                                narrow(vr.ld()));
  });
}

template <Scalar T>
Index geevx(Balance balance, Job jobvl, Job jobvr, Sense sense, HostView<T> a, HostView<T> w, Reals<T> wi,
            HostView<T> vl, HostView<T> vr, Range& active, Reals<T> scale, Real<T>& abnrm, Reals<T> rconde,
            Reals<T> rcondv) {
  lapack_int ilo = 1;
  lapack_int ihi = 0;
  const Index info = with_eigenvalues(w, wi, [&](auto... values) {
    return LAPACKE_DRIVER(geevx)(layout, letter(balance), letter(jobvl), letter(jobvr), letter(sense),
                                 narrow(a.rows()), a.data(), narrow(a.ld()), values..., vl.data(),
                                 narrow(vl.ld()), vr.data(), narrow(vr.ld()), &ilo, &ihi, scale.data(),
                                 &abnrm, rconde.data(), rcondv.data());
  });
  active = {ilo - 1, ihi};
  return info;
}

template <Scalar T>
Index hseqr(SchurJob job, Basis basis, Range active, HostView<T> h, HostView<T> w, Reals<T> wi,
            HostView<T> z) {
  return with_eigenvalues(w, wi, [&](auto... values) {
    return with_workspace<T>(LAPACKE(hseqr), letter(job), letter(basis), narrow(h.rows()),
                             narrow(active.begin + 1), narrow(active.end), h.data(), narrow(h.ld()),
                             values..., z.data(), narrow(z.ld()));
  });
}

template <Scalar T>
Index gees(Job job, const Selection<T>& select, HostView<T> a, Index& sdim, HostView<T> w, Reals<T> wi,
           HostView<T> vs) {
  const detail::LentSelection<T> lent(select);
  lapack_int count = 0;
  const Index info = with_eigenvalues(w, wi, [&](auto... values) {
    return LAPACKE_DRIVER(gees)(layout, letter(job), select ? 'S' : 'N', lent.function(), narrow(a.rows()),
                                a.data(), narrow(a.ld()), &count, values..., vs.data(), narrow(vs.ld()));
  });
  sdim = count;
  return info;
}

#define INSTANTIATE(T)                                                                                     \
  template Index gehrd(Range, HostView<T>, HostView<T>);                                                   \
  template Index unghr(Range, HostView<T>, Input<T>);                                                      \
  template Index unmhr(Side, Op, Range, Input<T>, Input<T>, HostView<T>);                                  \
  template Index gebrd(HostView<T>, Reals<T>, Reals<T>, HostView<T>, HostView<T>);                         \
  template Index ungbr(BidiagonalFactor, Index, HostView<T>, Input<T>);                                    \
  template Index unmbr(BidiagonalFactor, Side, Op, Index, Input<T>, Input<T>, HostView<T>);                \
  template Index gesdd(SingularVectors, HostView<T>, Reals<T>, HostView<T>, HostView<T>);                  \
  template Index gesvd(SingularVectors, SingularVectors, HostView<T>, Reals<T>, HostView<T>, HostView<T>); \
  template Index gelsd(HostView<T>, HostView<T>, Reals<T>, Real<T>, Index&);                               \
  template Index geev(Job, Job, HostView<T>, HostView<T>, Reals<T>, HostView<T>, HostView<T>);             \
  template Index geevx(Balance, Job, Job, Sense, HostView<T>, HostView<T>, Reals<T>, HostView<T>,          \
                       HostView<T>, Range&, Reals<T>, Real<T>&, Reals<T>, Reals<T>);                       \
  template Index hseqr(SchurJob, Basis, Range, HostView<T>, HostView<T>, Reals<T>, HostView<T>);           \
  template Index gees<T>(Job, const Selection<T>&, HostView<T>, Index&, HostView<T>, Reals<T>, HostView<T>);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::testing::host
