// Hermitian eigenproblems.
#include "support/lapacke_call.hpp"

namespace tandem::testing::host {
namespace {

/// As `with_workspace`, for divide and conquer, which also takes `iwork`, and `rwork` if T is complex.
template <Scalar T>
Index with_workspaces(auto routine, auto... arguments) {
  Matrix<T> work(1, 1);
  Matrix<Real<T>> reals(1, 1);
  Matrix<lapack_int> integers(1, 1);
  const auto call = [&](auto size) {
    if constexpr (is_complex<T>) {
      return routine(layout, arguments..., work.data(), size(work), reals.data(), size(reals),
                     integers.data(), size(integers));
    } else {
      return routine(layout, arguments..., work.data(), size(work), integers.data(), size(integers));
    }
  };
  if (const Index info = call([](const auto&) { return -1; }); info != 0) return info;
  work = Matrix<T>(rounded_up(work(0)), 1);
  if (is_complex<T>) reals = Matrix<Real<T>>(rounded_up(reals(0)), 1);
  integers = Matrix<lapack_int>(integers(0), 1);
  return call([](const auto& array) { return narrow(array.rows()); });
}

/// As `with_workspace`, for the drivers that use the QR iteration or bisection. After `lwork` they take
/// `rwork` if T is complex, and then the arguments `last`.
template <Scalar T>
auto with_work_before(Index n, auto routine, auto... last) {
  return [=](auto... arguments) {
    Matrix<Real<T>> reals(is_complex<T> ? 7 * n + 1 : 0, 1);
    const auto call = [&](auto... leading) {
      if constexpr (is_complex<T>) {
        return routine(leading..., reals.data(), last...);
      } else {
        return routine(leading..., last...);
      }
    };
    return with_workspace<T>(call, arguments...);
  };
}

/// Calls routine(isuppz or ifail, range, vl, vu, il, iu, abstol, m, w, z, ldz).
template <Scalar T>
Index with_subset(const Subset& subset, Index& found, Reals<T> w, HostView<T> z, auto routine) {
  const auto* const places = std::get_if<Range>(&subset);
  const auto* const values = std::get_if<Interval>(&subset);
  const Range range = places != nullptr ? *places : Range{};
  const Interval interval = values != nullptr ? *values : Interval{};
  lapack_int count = 0;
  std::vector<lapack_int> report(2 * w.rows() + 2);
  const Index info = routine(report.data(), "AIV"[subset.index()], static_cast<Real<T>>(interval.lower),
                             static_cast<Real<T>>(interval.upper), narrow(range.begin + 1), narrow(range.end),
                             Real<T>{0}, &count, w.data(), z.data(), narrow(z.ld()));
  found = count;
  return info;
}

}  // namespace

template <Scalar T>
void hemv(Uplo uplo, std::type_identity_t<T> alpha, Input<T> a, Input<T> x, std::type_identity_t<T> beta,
          HostView<T> y) {
  pick<T>(cblas_ssymv, cblas_dsymv, cblas_chemv, cblas_zhemv)(
      CblasColMajor, uplo == Uplo::lower ? CblasLower : CblasUpper, narrow(a.rows()), pass(alpha), a.data(),
      narrow(a.ld()), x.data(), 1, pass(beta), y.data(), 1);
}

template <Scalar T>
Index hetrd(Uplo uplo, HostView<T> a, Reals<T> d, Reals<T> e, HostView<T> tau) {
  return with_workspace<T>(LAPACKE_SY_HE(trd_work), letter(uplo), narrow(a.rows()), a.data(), narrow(a.ld()),
                           d.data(), e.data(), tau.data());
}

template <Scalar T>
Index ungtr(Uplo uplo, HostView<T> a, Input<T> tau) {
  return with_workspace<T>(LAPACKE_OR_UN(gtr), letter(uplo), narrow(a.rows()), a.data(), narrow(a.ld()),
                           tau.data());
}

template <Scalar T>
Index unmtr(Side side, Uplo uplo, Op trans, Input<T> a, Input<T> tau, HostView<T> c) {
  return with_workspace<T>(LAPACKE_OR_UN(mtr), letter(side), letter(uplo), adjoint_letter<T>(trans),
                           narrow(c.rows()), narrow(c.cols()), a.data(), narrow(a.ld()), tau.data(), c.data(),
                           narrow(c.ld()));
}

template <Scalar T>
Index stedc(Basis basis, Reals<T> d, Reals<T> e, HostView<T> z) {
  return with_workspaces<T>(LAPACKE(stedc), letter(basis), narrow(d.rows()), d.data(), e.data(), z.data(),
                            narrow(z.ld()));
}

template <Scalar T>
Index heevd(Job job, Uplo uplo, HostView<T> a, Reals<T> w) {
  return with_workspaces<T>(LAPACKE_SY_HE(evd_work), letter(job), letter(uplo), narrow(a.rows()), a.data(),
                            narrow(a.ld()), w.data());
}

template <Scalar T>
Index heev(Job job, Uplo uplo, HostView<T> a, Reals<T> w) {
  return with_work_before<T>(a.rows(), LAPACKE_SY_HE(ev_work))(letter(job), letter(uplo), narrow(a.rows()),
                                                               a.data(), narrow(a.ld()), w.data());
}

template <Scalar T>
Index heevr(Job job, const Subset& subset, Uplo uplo, HostView<T> a, Index& found, Reals<T> w,
            HostView<T> z) {
  return with_subset(subset, found, w, z, [&](lapack_int* isuppz, char range, auto... rest) {
    return with_workspaces<T>(LAPACKE_SY_HE(evr_work), letter(job), range, letter(uplo), narrow(a.rows()),
                              a.data(), narrow(a.ld()), rest..., isuppz);
  });
}

template <Scalar T>
Index heevx(Job job, const Subset& subset, Uplo uplo, HostView<T> a, Index& found, Reals<T> w,
            HostView<T> z) {
  Matrix<lapack_int> iwork(5 * a.rows() + 1, 1);
  return with_subset(subset, found, w, z, [&](lapack_int* ifail, char range, auto... rest) {
    return with_work_before<T>(a.rows(), LAPACKE_SY_HE(evx_work), iwork.data(), ifail)(
        letter(job), range, letter(uplo), narrow(a.rows()), a.data(), narrow(a.ld()), rest...);
  });
}

template <Scalar T>
Index hegst(Pencil pencil, Uplo uplo, HostView<T> a, Input<T> factor) {
  // The complex routine conjugates parts of the factor, and then conjugates them back.
  return LAPACKE_SY_HE(gst_work)(layout, static_cast<int>(pencil), letter(uplo), narrow(a.rows()), a.data(),
                                 narrow(a.ld()), const_cast<T*>(factor.data()), narrow(factor.ld()));
}

template <Scalar T>
Index hegvd(Pencil pencil, Job job, Uplo uplo, HostView<T> a, HostView<T> b, Reals<T> w) {
  return with_workspaces<T>(LAPACKE_SY_HE(gvd_work), static_cast<int>(pencil), letter(job), letter(uplo),
                            narrow(a.rows()), a.data(), narrow(a.ld()), b.data(), narrow(b.ld()), w.data());
}

template <Scalar T>
Index hegv(Pencil pencil, Job job, Uplo uplo, HostView<T> a, HostView<T> b, Reals<T> w) {
  return with_work_before<T>(a.rows(), LAPACKE_SY_HE(gv_work))(
      static_cast<int>(pencil), letter(job), letter(uplo), narrow(a.rows()), a.data(), narrow(a.ld()),
      b.data(), narrow(b.ld()), w.data());
}

template <Scalar T>
Index hegvx(Pencil pencil, Job job, const Subset& subset, Uplo uplo, HostView<T> a, HostView<T> b,
            Index& found, Reals<T> w, HostView<T> z) {
  Matrix<lapack_int> iwork(5 * a.rows() + 1, 1);
  return with_subset(subset, found, w, z, [&](lapack_int* ifail, char range, auto... rest) {
    return with_work_before<T>(a.rows(), LAPACKE_SY_HE(gvx_work), iwork.data(), ifail)(
        static_cast<int>(pencil), letter(job), range, letter(uplo), narrow(a.rows()), a.data(),
        narrow(a.ld()), b.data(), narrow(b.ld()), rest...);
  });
}

#define INSTANTIATE(T)                                                                               \
  template void hemv(Uplo, T, Input<T>, Input<T>, T, HostView<T>);                                   \
  template Index hetrd(Uplo, HostView<T>, Reals<T>, Reals<T>, HostView<T>);                          \
  template Index ungtr(Uplo, HostView<T>, Input<T>);                                                 \
  template Index unmtr(Side, Uplo, Op, Input<T>, Input<T>, HostView<T>);                             \
  template Index stedc(Basis, Reals<T>, Reals<T>, HostView<T>);                                      \
  template Index heevd(Job, Uplo, HostView<T>, Reals<T>);                                            \
  template Index heev(Job, Uplo, HostView<T>, Reals<T>);                                             \
  template Index heevr(Job, const Subset&, Uplo, HostView<T>, Index&, Reals<T>, HostView<T>);        \
  template Index heevx(Job, const Subset&, Uplo, HostView<T>, Index&, Reals<T>, HostView<T>);        \
  template Index hegst(Pencil, Uplo, HostView<T>, Input<T>);                                         \
  template Index hegvd(Pencil, Job, Uplo, HostView<T>, HostView<T>, Reals<T>);                       \
  template Index hegv(Pencil, Job, Uplo, HostView<T>, HostView<T>, Reals<T>);                        \
  template Index hegvx(Pencil, Job, const Subset&, Uplo, HostView<T>, HostView<T>, Index&, Reals<T>, \
                       HostView<T>);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::testing::host
