#include "support/host_lapack.hpp"

#include <complex>
#include <stdexcept>
#include <utility>
#include <vector>

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <cblas.h>
#include <lapacke.h>

#include "support/scalar.hpp"

// The _work forms leave out LAPACKE's scan for NaN, which would count against the host in a timing.
#define LAPACKE(name) \
  pick<T>(LAPACKE_s##name##_work, LAPACKE_d##name##_work, LAPACKE_c##name##_work, LAPACKE_z##name##_work)
#define LAPACKE_DRIVER(name) pick<T>(LAPACKE_s##name, LAPACKE_d##name, LAPACKE_c##name, LAPACKE_z##name)
#define LAPACKE_OR_UN(name)                                                             \
  pick<T>(LAPACKE_sor##name##_work, LAPACKE_dor##name##_work, LAPACKE_cun##name##_work, \
          LAPACKE_zun##name##_work)
#define LAPACKE_SY_HE(name) \
  pick<T>(LAPACKE_ssy##name, LAPACKE_dsy##name, LAPACKE_che##name, LAPACKE_zhe##name)

namespace tandem::testing::host {
namespace {

constexpr int layout = LAPACK_COL_MAJOR;

lapack_int narrow(Index value) {
  if (!std::in_range<lapack_int>(value)) throw std::out_of_range("too large for the host LAPACK's integers");
  return static_cast<lapack_int>(value);
}

std::vector<lapack_int> narrow(HostView<const Index> ipiv) {
  std::vector<lapack_int> pivots(ipiv.rows());
  for (Index i = 0; i < ipiv.rows(); ++i) pivots[i] = narrow(ipiv(i, 0));
  return pivots;
}

constexpr char letter(auto option) { return static_cast<char>(option); }

template <Scalar T>
constexpr char adjoint_letter(Op op) {
  return letter(op == Op::adjoint && !is_complex<T> ? Op::transpose : op);
}

/// A size that came through a float may have been rounded down.
Index rounded_up(auto wanted) { return static_cast<Index>(std::real(wanted) * 1.001) + 1; }

/// Calls a routine whose last arguments are `work` and `lwork`, with as much as it asks for.
template <Scalar T>
Index with_workspace(auto routine, auto... arguments) {
  T wanted = 0;
  if (const Index info = routine(layout, arguments..., &wanted, -1); info != 0) return info;
  Matrix<T> work(rounded_up(wanted), 1);
  return routine(layout, arguments..., work.data(), narrow(work.rows()));
}

/// The same for divide and conquer, which also takes `iwork`, and `rwork` if T is complex.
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

/// Calls routine(range, vl, vu, il, iu, abstol, m, w, z, ldz, isuppz or ifail).
template <Scalar T>
Index with_subset(const Subset& subset, Index& found, Reals<T> w, HostView<T> z, auto routine) {
  const auto* const places = std::get_if<Range>(&subset);
  const auto* const values = std::get_if<Interval>(&subset);
  const Range range = places != nullptr ? *places : Range{};
  const Interval interval = values != nullptr ? *values : Interval{};
  lapack_int count = 0;
  std::vector<lapack_int> report(2 * w.rows() + 2);
  const Index info = routine("AIV"[subset.index()], static_cast<Real<T>>(interval.lower),
                             static_cast<Real<T>>(interval.upper), narrow(range.begin + 1), narrow(range.end),
                             Real<T>{0}, &count, w.data(), z.data(), narrow(z.ld()), report.data());
  found = count;
  return info;
}

/// CBLAS takes a real factor by value, and a complex one by address.
template <Scalar T>
auto pass(const T& factor) {
  return pick<T>(factor, factor, &factor, &factor);
}

/// Calls a condition estimate with the two workspaces that the greediest of them needs.
template <Scalar T>
Index estimate(auto routine, Index n, auto... arguments) {
  std::vector<T> work(4 * n + 1);
  std::vector<std::conditional_t<is_complex<T>, Real<T>, lapack_int>> more(2 * n + 1);
  return routine(layout, arguments..., work.data(), more.data());
}

/// Calls a mixed-precision solver, whose last arguments are B, X, its workspaces and `iter`.
template <Scalar T>
Index refine(auto real, auto complex, HostView<const T> b, HostView<T> x, Index& iter, auto... arguments) {
  Matrix<T> work(b.rows(), b.cols());
  Matrix<std::conditional_t<is_complex<T>, std::complex<float>, float>> single(b.rows(), b.rows() + b.cols());
  lapack_int steps = 0;
  const auto call = [&](auto routine, auto... more) {
    return routine(layout, arguments..., const_cast<T*>(b.data()), narrow(b.ld()), x.data(), narrow(x.ld()),
                   work.data(), single.data(), more..., &steps);
  };
  Index info = 0;
  if constexpr (is_complex<T>) {
    info = call(complex, Matrix<double>(b.rows(), 1).data());
  } else {
    info = call(real);
  }
  iter = steps;
  return info;
}

/// Calls routine(w) or, if T is real, routine(w, wi).
template <Scalar T>
Index with_eigenvalues(HostView<T> w, Reals<T> wi, auto routine) {
  if constexpr (is_complex<T>) {
    return routine(w.data());
  } else {
    return routine(w.data(), wi.data());
  }
}

CBLAS_TRANSPOSE cblas_option(Op op) {
  if (op == Op::none) return CblasNoTrans;
  return op == Op::transpose ? CblasTrans : CblasConjTrans;
}

}  // namespace

std::string version() { return openblas_get_config(); }
int threads() { return openblas_get_num_threads(); }

template <Scalar T>
Index getrf(HostView<T> a, HostView<Index> ipiv) {
  std::vector<lapack_int> pivots(std::min(a.rows(), a.cols()));
  const Index info =
      LAPACKE(getrf)(layout, narrow(a.rows()), narrow(a.cols()), a.data(), narrow(a.ld()), pivots.data());
  std::copy(pivots.begin(), pivots.end(), ipiv.data());
  return info;
}

template <Scalar T>
Index getrs(Op trans, Input<T> a, HostView<const Index> ipiv, HostView<T> b) {
  return LAPACKE(getrs)(layout, letter(trans), narrow(a.rows()), narrow(b.cols()), a.data(), narrow(a.ld()),
                        narrow(ipiv).data(), b.data(), narrow(b.ld()));
}

template <Scalar T>
Index gesv(HostView<T> a, HostView<Index> ipiv, HostView<T> b) {
  std::vector<lapack_int> pivots(a.rows());
  const Index info = LAPACKE(gesv)(layout, narrow(a.rows()), narrow(b.cols()), a.data(), narrow(a.ld()),
                                   pivots.data(), b.data(), narrow(b.ld()));
  std::copy(pivots.begin(), pivots.end(), ipiv.data());
  return info;
}

template <Scalar T>
Index potrf(Uplo uplo, HostView<T> a) {
  return LAPACKE(potrf)(layout, letter(uplo), narrow(a.rows()), a.data(), narrow(a.ld()));
}

template <Scalar T>
Index potrs(Uplo uplo, Input<T> a, HostView<T> b) {
  return LAPACKE(potrs)(layout, letter(uplo), narrow(a.rows()), narrow(b.cols()), a.data(), narrow(a.ld()),
                        b.data(), narrow(b.ld()));
}

template <Scalar T>
Index posv(Uplo uplo, HostView<T> a, HostView<T> b) {
  return LAPACKE(posv)(layout, letter(uplo), narrow(a.rows()), narrow(b.cols()), a.data(), narrow(a.ld()),
                       b.data(), narrow(b.ld()));
}

template <Scalar T>
Index mixed_gesv(HostView<T> a, HostView<Index> ipiv, Input<T> b, HostView<T> x, Index& iter) {
  std::vector<lapack_int> pivots(a.rows());
  const Index info = refine(LAPACKE_dsgesv_work, LAPACKE_zcgesv_work, b, x, iter, narrow(a.rows()),
                            narrow(b.cols()), a.data(), narrow(a.ld()), pivots.data());
  std::copy(pivots.begin(), pivots.end(), ipiv.data());
  return info;
}

template <Scalar T>
Index mixed_posv(Uplo uplo, HostView<T> a, Input<T> b, HostView<T> x, Index& iter) {
  return refine(LAPACKE_dsposv_work, LAPACKE_zcposv_work, b, x, iter, letter(uplo), narrow(a.rows()),
                narrow(b.cols()), a.data(), narrow(a.ld()));
}

template <Scalar T>
Index trtrs(Uplo uplo, Op trans, Diag diag, Input<T> a, HostView<T> b) {
  return LAPACKE(trtrs)(layout, letter(uplo), letter(trans), letter(diag), narrow(a.rows()), narrow(b.cols()),
                        a.data(), narrow(a.ld()), b.data(), narrow(b.ld()));
}

template <Scalar T>
Index geqrf(HostView<T> a, HostView<T> tau) {
  return with_workspace<T>(LAPACKE(geqrf), narrow(a.rows()), narrow(a.cols()), a.data(), narrow(a.ld()),
                           tau.data());
}

template <Scalar T>
Index gelqf(HostView<T> a, HostView<T> tau) {
  return with_workspace<T>(LAPACKE(gelqf), narrow(a.rows()), narrow(a.cols()), a.data(), narrow(a.ld()),
                           tau.data());
}

template <Scalar T>
Index ungqr(HostView<T> a, Input<T> tau) {
  return with_workspace<T>(LAPACKE_OR_UN(gqr), narrow(a.rows()), narrow(a.cols()), narrow(tau.rows()),
                           a.data(), narrow(a.ld()), tau.data());
}

template <Scalar T>
Index unglq(HostView<T> a, Input<T> tau) {
  return with_workspace<T>(LAPACKE_OR_UN(glq), narrow(a.rows()), narrow(a.cols()), narrow(tau.rows()),
                           a.data(), narrow(a.ld()), tau.data());
}

template <Scalar T>
Index unmqr(Side side, Op trans, Input<T> a, Input<T> tau, HostView<T> c) {
  return with_workspace<T>(LAPACKE_OR_UN(mqr), letter(side), adjoint_letter<T>(trans), narrow(c.rows()),
                           narrow(c.cols()), narrow(tau.rows()), a.data(), narrow(a.ld()), tau.data(),
                           c.data(), narrow(c.ld()));
}

template <Scalar T>
Index unmlq(Side side, Op trans, Input<T> a, Input<T> tau, HostView<T> c) {
  return with_workspace<T>(LAPACKE_OR_UN(mlq), letter(side), adjoint_letter<T>(trans), narrow(c.rows()),
                           narrow(c.cols()), narrow(tau.rows()), a.data(), narrow(a.ld()), tau.data(),
                           c.data(), narrow(c.ld()));
}

template <Scalar T>
Index gels(Op trans, HostView<T> a, HostView<T> b) {
  return with_workspace<T>(LAPACKE(gels), adjoint_letter<T>(trans), narrow(a.rows()), narrow(a.cols()),
                           narrow(b.cols()), a.data(), narrow(a.ld()), b.data(), narrow(b.ld()));
}

template <Scalar T>
Index getri(HostView<T> a, HostView<const Index> ipiv) {
  return with_workspace<T>(LAPACKE(getri), narrow(a.rows()), a.data(), narrow(a.ld()), narrow(ipiv).data());
}

template <Scalar T>
Index trtri(Uplo uplo, Diag diag, HostView<T> a) {
  return LAPACKE(trtri)(layout, letter(uplo), letter(diag), narrow(a.rows()), a.data(), narrow(a.ld()));
}

template <Scalar T>
Index lauum(Uplo uplo, HostView<T> a) {
  return LAPACKE(lauum)(layout, letter(uplo), narrow(a.rows()), a.data(), narrow(a.ld()));
}

template <Scalar T>
Index potri(Uplo uplo, HostView<T> a) {
  return LAPACKE(potri)(layout, letter(uplo), narrow(a.rows()), a.data(), narrow(a.ld()));
}

template <Scalar T>
Index gecon(Norm norm, Input<T> a, Real<T> anorm, Real<T>& rcond) {
  return estimate<T>(LAPACKE(gecon), a.rows(), letter(norm), narrow(a.rows()), a.data(), narrow(a.ld()),
                     anorm, &rcond);
}

template <Scalar T>
Index pocon(Uplo uplo, Input<T> a, Real<T> anorm, Real<T>& rcond) {
  return estimate<T>(LAPACKE(pocon), a.rows(), letter(uplo), narrow(a.rows()), a.data(), narrow(a.ld()),
                     anorm, &rcond);
}

template <Scalar T>
Index trcon(Norm norm, Uplo uplo, Diag diag, Input<T> a, Real<T>& rcond) {
  return estimate<T>(LAPACKE(trcon), a.rows(), letter(norm), letter(uplo), letter(diag), narrow(a.rows()),
                     a.data(), narrow(a.ld()), &rcond);
}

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

// The drivers whose workspace is O(n) leave it to LAPACKE. Its scan for NaN is nothing beside their work.

template <Scalar T>
Index heev(Job job, Uplo uplo, HostView<T> a, Reals<T> w) {
  return LAPACKE_SY_HE(ev)(layout, letter(job), letter(uplo), narrow(a.rows()), a.data(), narrow(a.ld()),
                           w.data());
}

template <Scalar T>
Index heevr(Job job, const Subset& subset, Uplo uplo, HostView<T> a, Index& found, Reals<T> w,
            HostView<T> z) {
  return with_subset(subset, found, w, z, [&](char range, auto... rest) {
    return LAPACKE_SY_HE(evr)(layout, letter(job), range, letter(uplo), narrow(a.rows()), a.data(),
                              narrow(a.ld()), rest...);
  });
}

template <Scalar T>
Index heevx(Job job, const Subset& subset, Uplo uplo, HostView<T> a, Index& found, Reals<T> w,
            HostView<T> z) {
  return with_subset(subset, found, w, z, [&](char range, auto... rest) {
    return LAPACKE_SY_HE(evx)(layout, letter(job), range, letter(uplo), narrow(a.rows()), a.data(),
                              narrow(a.ld()), rest...);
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
  return LAPACKE_SY_HE(gv)(layout, static_cast<int>(pencil), letter(job), letter(uplo), narrow(a.rows()),
                           a.data(), narrow(a.ld()), b.data(), narrow(b.ld()), w.data());
}

template <Scalar T>
Index hegvx(Pencil pencil, Job job, const Subset& subset, Uplo uplo, HostView<T> a, HostView<T> b,
            Index& found, Reals<T> w, HostView<T> z) {
  return with_subset(subset, found, w, z, [&](char range, auto... rest) {
    return LAPACKE_SY_HE(gvx)(layout, static_cast<int>(pencil), letter(job), range, letter(uplo),
                              narrow(a.rows()), a.data(), narrow(a.ld()), b.data(), narrow(b.ld()), rest...);
  });
}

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
void gemm(Op op_a, Op op_b, std::type_identity_t<T> alpha, Input<T> a, Input<T> b,
          std::type_identity_t<T> beta, HostView<T> c) {
  const Index depth = op_a == Op::none ? a.cols() : a.rows();
  pick<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm)(
      CblasColMajor, cblas_option(op_a), cblas_option(op_b), narrow(c.rows()), narrow(c.cols()),
      narrow(depth), pass(alpha), a.data(), narrow(a.ld()), b.data(), narrow(b.ld()), pass(beta), c.data(),
      narrow(c.ld()));
}

#define INSTANTIATE(T)                                                                                     \
  template Index getrf(HostView<T>, HostView<Index>);                                                      \
  template Index getrs(Op, Input<T>, HostView<const Index>, HostView<T>);                                  \
  template Index gesv(HostView<T>, HostView<Index>, HostView<T>);                                          \
  template Index potrf(Uplo, HostView<T>);                                                                 \
  template Index potrs(Uplo, Input<T>, HostView<T>);                                                       \
  template Index posv(Uplo, HostView<T>, HostView<T>);                                                     \
  template Index trtrs(Uplo, Op, Diag, Input<T>, HostView<T>);                                             \
  template Index geqrf(HostView<T>, HostView<T>);                                                          \
  template Index gelqf(HostView<T>, HostView<T>);                                                          \
  template Index ungqr(HostView<T>, Input<T>);                                                             \
  template Index unglq(HostView<T>, Input<T>);                                                             \
  template Index unmqr(Side, Op, Input<T>, Input<T>, HostView<T>);                                         \
  template Index unmlq(Side, Op, Input<T>, Input<T>, HostView<T>);                                         \
  template Index gels(Op, HostView<T>, HostView<T>);                                                       \
  template Index getri(HostView<T>, HostView<const Index>);                                                \
  template Index trtri(Uplo, Diag, HostView<T>);                                                           \
  template Index lauum(Uplo, HostView<T>);                                                                 \
  template Index potri(Uplo, HostView<T>);                                                                 \
  template Index gecon<T>(Norm, Input<T>, Real<T>, Real<T>&);                                              \
  template Index pocon<T>(Uplo, Input<T>, Real<T>, Real<T>&);                                              \
  template Index trcon<T>(Norm, Uplo, Diag, Input<T>, Real<T>&);                                           \
  template void hemv(Uplo, T, Input<T>, Input<T>, T, HostView<T>);                                         \
  template Index hetrd(Uplo, HostView<T>, Reals<T>, Reals<T>, HostView<T>);                                \
  template Index ungtr(Uplo, HostView<T>, Input<T>);                                                       \
  template Index unmtr(Side, Uplo, Op, Input<T>, Input<T>, HostView<T>);                                   \
  template Index stedc(Basis, Reals<T>, Reals<T>, HostView<T>);                                            \
  template Index heevd(Job, Uplo, HostView<T>, Reals<T>);                                                  \
  template Index heev(Job, Uplo, HostView<T>, Reals<T>);                                                   \
  template Index heevr(Job, const Subset&, Uplo, HostView<T>, Index&, Reals<T>, HostView<T>);              \
  template Index heevx(Job, const Subset&, Uplo, HostView<T>, Index&, Reals<T>, HostView<T>);              \
  template Index hegst(Pencil, Uplo, HostView<T>, Input<T>);                                               \
  template Index hegvd(Pencil, Job, Uplo, HostView<T>, HostView<T>, Reals<T>);                             \
  template Index hegv(Pencil, Job, Uplo, HostView<T>, HostView<T>, Reals<T>);                              \
  template Index hegvx(Pencil, Job, const Subset&, Uplo, HostView<T>, HostView<T>, Index&, Reals<T>,       \
                       HostView<T>);                                                                       \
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
  template void gemm(Op, Op, T, Input<T>, Input<T>, T, HostView<T>);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

#define INSTANTIATE_MIXED(T)                                                              \
  template Index mixed_gesv(HostView<T>, HostView<Index>, Input<T>, HostView<T>, Index&); \
  template Index mixed_posv(Uplo, HostView<T>, Input<T>, HostView<T>, Index&);
INSTANTIATE_MIXED(double)
INSTANTIATE_MIXED(std::complex<double>)

}  // namespace tandem::testing::host
