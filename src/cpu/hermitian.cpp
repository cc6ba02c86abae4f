// Hermitian matrices: the product with a vector, the reductions and the eigensolvers.
#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "cpu/blas.hpp"
#include "cpu/by_steps.hpp"
#include "cpu/eigensolver.hpp"
#include "cpu/finite.hpp"
#include "cpu/lapack.hpp"
#include "cpu/library/lapacke_call.hpp"

namespace tandem::cpu {
namespace {

template <Scalar T>
bool triangle_is_finite(Uplo uplo, HostView<T> a) {
  for (Index j = 0; j < a.cols(); ++j) {
    const Range off_diagonal = uplo == Uplo::lower ? Range{j + 1, a.rows()} : Range{0, j};
    if (!std::isfinite(std::real(a(j, j))) ||
        poison_in(&a(0, j) + off_diagonal.begin, off_diagonal.size()) != 0)
      return false;
  }
  return true;
}

/// Not every step of LAPACK ignores the imaginary parts: heevr takes them into the norm that it scales by.
template <Scalar T>
void make_diagonal_real(HostView<T> a) {
  for (Index j = 0; is_complex<T> && j < a.cols(); ++j) a(j, j) = std::real(a(j, j));
}

/// Whether LAPACK may have `a`. If not, it is as it came.
template <Scalar T>
bool admit(Uplo uplo, HostView<T> a) {
  if (!triangle_is_finite(uplo, a)) return false;
  make_diagonal_real(a);
  return true;
}

/// The part of A that a driver writes.
std::optional<Uplo> written_by(Job jobz, Uplo uplo) {
  return jobz == Job::vectors ? std::nullopt : std::optional(uplo);
}

/// `b` is written for a moment, if it is complex.
template <Scalar T>
Info reduce(Pencil itype, Uplo uplo, HostView<T> a, Given<HostView<const T>> b) {
  return lapacke<T>([] { return is_complex<T> ? "hegst_work" : "sygst_work"; }, static_cast<Int>(itype),
                    static_cast<char>(uplo), narrow(a.rows()), a.data(), narrow(a.ld()), b.data(),
                    narrow(b.ld()));
}

/// The steps of LAPACK's generalized drivers before the standard problem. We take them ourselves, to look for
/// NaN and Inf after each.
template <Scalar T>
Info to_standard_form(Pencil itype, Uplo uplo, HostView<T> a, HostView<T> b) {
  make_diagonal_real(b);
  if (const Info minor = potrf(uplo, b); !minor.ok()) return {a.rows() + minor.value};
  if (!triangle_is_finite(uplo, b) || !admit(uplo, a)) return not_finite;
  (void)reduce(itype, uplo, a, b);
  return admit(uplo, a) ? Info{} : not_finite;
}

/// The step after it: x = L^-H y or U^-1 y, and for B A x = lambda x, x = L y or U^H y.
template <Scalar T>
void from_standard_form(Pencil itype, Uplo uplo, HostView<T> b, HostView<T> vectors) {
  if (vectors.empty()) return;
  const bool multiply = itype == Pencil::bax_lx;
  const Op op = multiply == (uplo == Uplo::lower) ? Op::none : Op::adjoint;
  const auto apply = multiply ? level3::trmm<T> : level3::trsm<T>;
  (void)apply(Side::left, uplo, op, Diag::non_unit, 1, b, vectors);
}

template <Scalar T>
Info solve_standard(SpectrumSolver<T> solver, Job jobz, Uplo uplo, HostView<T> matrix, HostView<Real<T>> w) {
  const Operand a(matrix, written_by(jobz, uplo));
  return admit(uplo, a.view()) ? solver.solve(uplo, a.view(), w) : not_finite;
}

template <Scalar T>
Info solve_generalized(SpectrumSolver<T> solver, Pencil itype, Job jobz, Uplo uplo, HostView<T> matrix,
                       HostView<T> overlap, HostView<Real<T>> w) {
  const Operand a(matrix, written_by(jobz, uplo));
  const Operand b(overlap, uplo);
  if (const Info info = to_standard_form(itype, uplo, a.view(), b.view()); !info.ok()) return info;
  const Info info = solver.solve(uplo, a.view(), w);
  if (info.ok() && jobz == Job::vectors) from_standard_form(itype, uplo, b.view(), a.view());
  return info;
}

/// Element `i` of a vector of `hemv`.
template <class T>
T& element(HostView<T> vector, Index increment, Index i) {
  const Index place = increment > 0 ? i : vector.rows() * vector.cols() - 1 - i;
  return vector.cols() == 1 ? vector(place, 0) : vector(0, place);
}

}  // namespace

// The BLAS gets contiguous vectors, since it multiplies increments in 32 bits, and no y to scale by zero.
template <Scalar T>
Info hemv(Uplo uplo, Given<T> alpha, Given<HostView<const T>> a, Given<HostView<const T>> x, Index incx,
          Given<T> beta, HostView<T> y, Index incy) {
  const Index n = a.rows();
  const Operand matrix(a, uplo);
  std::vector<T> both(static_cast<std::size_t>(2 * n));
  const HostView<T> packed(both.data(), n, 2);
  for (Index i = 0; i < n; ++i) {
    packed(i, 0) = element(x, incx, i);
    if (beta != T{}) packed(i, 1) = element(y, incy, i);
  }
  contiguous_hemv(uplo, alpha, matrix.view(), packed.col_block({0, 1}), beta, packed.col_block({1, 2}));
  for (Index i = 0; i < n; ++i) element(y, incy, i) = packed(i, 1);
  return {};
}

template <Scalar T>
Info hegst(Pencil itype, Uplo uplo, HostView<T> a, Given<HostView<const T>> b) {
  const Operand c(a, uplo);
  const Operand factor(b, uplo, is_complex<T> ? Copy::always : Copy::if_needed);
  return reduce(itype, uplo, c.view(), factor.view());
}

template <Scalar T>
Info stedc(Basis compz, HostView<Real<T>> d, HostView<Real<T>> e, HostView<T> z) {
  if (poison_in(d.data(), d.rows()) != 0 || poison_in(e.data(), e.rows()) != 0) return not_finite;
  const Index n = narrow(d.rows());
  Lengths least;
  const auto levels = static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(n)));
  if (compz == Basis::given)
    least = {n * n, 4 * n * n + 2 * n * levels + 3 * n + 1, 5 * n * levels + 6 * n + 6};
  if (compz == Basis::identity) least = {1, (is_complex<T> ? 2 : 1) * n * n + 4 * n + 1, 5 * n + 3};
  if (!is_complex<T>) least.work = std::exchange(least.rwork, 1);
  if (!least.fit() && (is_complex<T> || compz == Basis::given)) return stedc_by_steps(compz, d, e, z);

  // The complex routine takes Z for a workspace without gaps, and so would write the padding.
  const bool ignores_ld = is_complex<T> && compz == Basis::given && z.ld() > n;
  const Operand vectors(z, {}, ignores_ld ? Copy::always : Copy::if_needed);
  const auto with_arguments = [&](auto lend) {
    return lend(static_cast<char>(compz), narrow(n), d.data(), e.data(), vectors.data(), vectors.ld());
  };
  if (!least.fit()) {
    const Scratch<Real<T>> work(2 * n);
    const auto name = [] { return "steqr_work"; };
    return with_arguments([&](auto... args) { return lapacke<T>(name, args..., work.data()); });
  }
  const Workspaces<T> spaces(least, 0);
  const auto name = [] { return "stedc_work"; };
  return with_arguments([&](auto... args) { return spaces.lend_to(name, args...); });
}

template <Scalar T>
Info heevd(Job jobz, Uplo uplo, HostView<T> a, HostView<Real<T>> w) {
  return solve_standard<T>({SpectrumSolver<T>::Driver::heevd, jobz, a.rows()}, jobz, uplo, a, w);
}

template <Scalar T>
Info heev(Job jobz, Uplo uplo, HostView<T> a, HostView<Real<T>> w) {
  return solve_standard<T>({SpectrumSolver<T>::Driver::heev, jobz, a.rows()}, jobz, uplo, a, w);
}

template <Scalar T>
Info heevr(Job jobz, const Subset& subset, Uplo uplo, HostView<T> a, Real<T> abstol, Index& found,
           HostView<Real<T>> w, HostView<T> z, HostView<Index> isuppz) {
  // If Z is A, the vectors wait in the solver until LAPACK is done with A.
  SubsetSolver<T> solver(SubsetSolver<T>::Driver::heevr, jobz, subset, a.rows(), abstol,
                         z.data() == a.data() ? HostView<T>(nullptr, z.rows(), z.cols()) : z);
  const Info info = [&] {
    const Operand t(a, uplo);
    return admit(uplo, t.view()) ? solver.solve(uplo, t.view()) : not_finite;
  }();
  found = solver.deliver(w, z);
  // LAPACK's own are the supports of the tridiagonal matrix's vectors, and not of these.
  for (Index i = 0; i < std::min(2 * found, isuppz.rows()); ++i) isuppz(i, 0) = i % 2 == 0 ? 1 : a.rows();
  return info;
}

template <Scalar T>
Info heevx(Job jobz, const Subset& subset, Uplo uplo, HostView<T> a, Real<T> abstol, Index& found,
           HostView<Real<T>> w, HostView<T> z, HostView<Index> ifail) {
  SubsetSolver<T> solver(SubsetSolver<T>::Driver::heevx, jobz, subset, a.rows(), abstol, z);
  const Operand t(a, uplo);
  const Info info = admit(uplo, t.view()) ? solver.solve(uplo, t.view()) : not_finite;
  found = solver.deliver(w, z, ifail);
  return info;
}

template <Scalar T>
Info hegvd(Pencil itype, Job jobz, Uplo uplo, HostView<T> a, HostView<T> b, HostView<Real<T>> w) {
  return solve_generalized<T>({SpectrumSolver<T>::Driver::heevd, jobz, a.rows()}, itype, jobz, uplo, a, b, w);
}

template <Scalar T>
Info hegv(Pencil itype, Job jobz, Uplo uplo, HostView<T> a, HostView<T> b, HostView<Real<T>> w) {
  return solve_generalized<T>({SpectrumSolver<T>::Driver::heev, jobz, a.rows()}, itype, jobz, uplo, a, b, w);
}

template <Scalar T>
Info hegvx(Pencil itype, Job jobz, const Subset& subset, Uplo uplo, HostView<T> a, HostView<T> b,
           Real<T> abstol, Index& found, HostView<Real<T>> w, HostView<T> z, HostView<Index> ifail) {
  SubsetSolver<T> solver(SubsetSolver<T>::Driver::heevx, jobz, subset, a.rows(), abstol, z);
  const Operand t(a, uplo);
  const Operand factor(b, uplo);
  Info info = to_standard_form(itype, uplo, t.view(), factor.view());
  if (info.ok()) info = solver.solve(uplo, t.view());
  from_standard_form(itype, uplo, factor.view(), solver.vectors());
  found = solver.deliver(w, z, ifail);
  return info;
}

TANDEM_INSTANTIATE_ROUTINE(hemv)
TANDEM_INSTANTIATE_ROUTINE(hegst)
TANDEM_INSTANTIATE_ROUTINE(stedc)
TANDEM_INSTANTIATE_ROUTINE(heevd)
TANDEM_INSTANTIATE_ROUTINE(heev)
TANDEM_INSTANTIATE_ROUTINE(heevr)
TANDEM_INSTANTIATE_ROUTINE(heevx)
TANDEM_INSTANTIATE_ROUTINE(hegvd)
TANDEM_INSTANTIATE_ROUTINE(hegv)
TANDEM_INSTANTIATE_ROUTINE(hegvx)

}  // namespace tandem::cpu
