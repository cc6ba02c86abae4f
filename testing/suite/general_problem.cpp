// The arrays of a call in the Hessenberg or bidiagonal family, and what can be wrong with them afterwards.
#include "checks/general_eigen_error.hpp"
#include "checks/reduction_error.hpp"
#include "checks/svd_error.hpp"
#include "general.hpp"
#include "qr_matrices.hpp"
#include "sentinels.hpp"
#include "support/host_lapack.hpp"

namespace tandem::suite::general {
namespace {

namespace host = testing::host;
using testing::Eigenvalues;

constexpr double infinity = std::numeric_limits<double>::infinity();

bool has_own_array(SingularVectors job) {
  return job == SingularVectors::thin || job == SingularVectors::all;
}
bool wants_rconde(const Call& call) { return call.sense == Sense::values || call.sense == Sense::both; }
bool wants_rcondv(const Call& call) { return call.sense == Sense::vectors || call.sense == Sense::both; }

bool gives_schur_vectors(const Call& call) {
  return call.routine == Routine::hseqr ? call.compz != Basis::none : call.jobvr == Job::vectors;
}

/// The Z that hseqr is given reverses the active rows.
Index reversed(const Call& call, Index i) {
  const auto [begin, end] = call.active;
  return call.compz == Basis::given && begin <= i && i < end ? begin + end - 1 - i : i;
}

// ---- Posing ----

template <Scalar T>
Matrix<T> column_for(Index rows) {
  return sentinels<T>(std::max<Index>(rows, 0), 1, padding_of_column);
}

template <Scalar T>
void put_hessenberg_reflectors(const Call& call, Arrays<T>& arrays) {
  if (call.active.size() < 2) return;
  Matrix<T> tau(call.n - 1, 1);
  host::gehrd(call.active, arrays.a.view(), tau.view());
  for (Index j = call.active.begin; j + 1 < call.active.end; ++j) arrays.tau(j) = tau(j);
}

/// ungbr's A is a part of the matrix that was reduced, or the other way round.
template <Scalar T>
void put_bidiagonal_reflectors(const Call& call, Arrays<T>& arrays) {
  const bool q = call.vect == BidiagonalFactor::q;
  const Index m = q ? call.m : call.bidiagonal_k(), n = q ? call.bidiagonal_k() : call.n, k = std::min(m, n);
  arrays.tau = column_for<T>(k);
  if (k == 0) return;

  Matrix<T> reduced(m, n), other_tau(k, 1);
  Matrix<Real<T>> d(k, 1), e(k - 1, 1);
  testing::fill_with(reduced.view(), [&](Index i, Index j) { return arrays.a(i % call.m, j % call.n); });
  host::gebrd(reduced.view(), d.view(), e.view(), (q ? arrays.tau : other_tau).view(),
              (q ? other_tau : arrays.tau).view());
  const Range rows{0, std::min(m, call.m)}, cols{0, std::min(n, call.n)};
  testing::copy(reduced.view()(rows, cols), arrays.a.view()(rows, cols));
}

// ---- Judging ----

class Complaints {
 public:
  void judge(const std::string& what, double error) {
    if (!testing::passes(error)) text_ += what + " has an error of " + std::to_string(error) + ". ";
  }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

template <Scalar T>
double error_in_step(const Call& call, Matrix<T> matrix, const Arrays<T>& input, const Arrays<T>& result) {
  using namespace testing;
  const Index k = call.bidiagonal_k();
  switch (call.routine) {
    case Routine::gehrd: {
      Matrix<T> factors = result.a;
      for (Matrix<T>* a : {&matrix, &factors}) make_triangular_outside(call.active, a->view());
      return gehrd_error<T>(call.active, matrix, factors, result.tau);
    }
    case Routine::unghr:
      return unghr_error<T>(call.active, input.a, input.tau, result.a);
    case Routine::unmhr:
      return unmhr_error<T>(call.side, call.trans, call.active, input.a, input.tau, input.b, result.b);
    case Routine::gebrd:
      return gebrd_error<T>(matrix, result.a, result.d, result.e, result.tau, result.taup);
    case Routine::ungbr:
      return ungbr_error<T>(call.vect, k, input.a, input.tau, result.a);
    default:
      return unmbr_error<T>(call.vect, call.side, call.trans, k, input.a, input.tau, input.b, result.b);
  }
}

template <Scalar T>
double error_in_singular_values(const Matrix<T>& matrix, const Arrays<T>& result) {
  if (result.d.rows() == 0) return 0;
  return testing::singular_value_error<T>(testing::host_singular_values<T>(matrix), result.d,
                                          std::max(matrix.rows(), matrix.cols()));
}

template <Scalar T>
void judge_svd(const Call& call, const Matrix<T>& matrix, const Arrays<T>& result, Complaints& complaints) {
  const auto vectors = [](SingularVectors job, HostView<const T> own, HostView<const T> in_a) {
    if (job == SingularVectors::none) return HostView<const T>();
    return has_own_array(job) ? own : in_a;
  };
  const HostView<const T> u = vectors(call.left_vectors(), result.u, result.a.view().col_block({0, call.k}));
  const HostView<const T> vt =
      vectors(call.right_vectors(), result.z, result.a.view().row_block({0, call.k}));
  complaints.judge("the decomposition", testing::svd_error<T>(matrix, result.d, u, vt));
  if (u.empty() || vt.empty()) complaints.judge("s", error_in_singular_values(matrix, result));
}

template <Scalar T>
void judge_fit(const Call& call, const Matrix<T>& matrix, const Arrays<T>& input, const Arrays<T>& result,
               Complaints& complaints) {
  complaints.judge("s", error_in_singular_values(matrix, result));
  complaints.judge("X or the rank", testing::gelsd_error<T>(matrix, input.b.view().row_block({0, call.m}),
                                                            {result.b, result.d, input.rcond, result.found}));
}

/// The estimates depend on the Schur form, which the host LAPACK leaves as it is.
template <Scalar T>
double error_in_rcondv(const Arrays<T>& result) {
  Arrays<T> again = result;
  Range active;
  if (host::geevx(Balance::none, Job::values, Job::values, Sense::vectors, again.a.view(), again.w.view(),
                  again.e.view(), again.u.view(), again.z.view(), active, again.d.view(), again.anorm,
                  again.rconde.view(), again.rcondv.view()) != 0)
    return infinity;
  return distance<Real<T>>(result.rcondv, again.rcondv);
}

template <Scalar T>
void judge_eigenproblem(const Call& call, const Matrix<T>& matrix, const Arrays<T>& result,
                        Complaints& complaints) {
  if (call.n == 0) return;
  const Eigenvalues w = testing::eigenvalues_of<T>(result.w, result.e);
  const HostView<const T> vl = call.jobvl == Job::vectors ? result.u.view() : HostView<const T>();
  const HostView<const T> vr = call.jobvr == Job::vectors ? result.z.view() : HostView<const T>();
  complaints.judge("the eigenpairs", testing::geev_error<T>(matrix, w, vl, vr));
  if (call.routine == Routine::geev) return;

  const testing::Balancing<T> balancing{{result.ilo - 1, result.ihi}, result.d, result.anorm};
  complaints.judge("the balancing", testing::balancing_error<T>(matrix, balancing));
  if (!vl.empty() || !vr.empty() || call.sense != Sense::none)
    complaints.judge("the Schur form", testing::holds_schur_form<T>(result.a, w) ? 0 : infinity);
  if (wants_rconde(call))
    complaints.judge("rconde", testing::rconde_error<T>(balancing, w, vl, vr, result.rconde));
  if (wants_rcondv(call) && complaints.text().empty()) complaints.judge("rcondv", error_in_rcondv(result));
}

template <Scalar T>
void judge_schur_form(const Call& call, Matrix<T> matrix, const Arrays<T>& result, Complaints& complaints) {
  const Eigenvalues w = testing::eigenvalues_of<T>(result.w, result.e);
  Matrix<T> z(call.n, gives_schur_vectors(call) ? call.n : 0);
  const bool hessenberg = call.routine == Routine::hseqr;
  testing::fill_with(z.view(),
                     [&](Index i, Index j) { return result.z(hessenberg ? reversed(call, i) : i, j); });
  testing::fill_with(matrix.view(), [&](Index i, Index j) { return call.reads(i, j) ? matrix(i, j) : T(0); });
  if (hessenberg && job_of_hseqr(call) == SchurJob::values)
    return complaints.judge("the eigenvalues", testing::geev_error<T>(matrix, w, {}, {}));
  complaints.judge("the Schur form", testing::schur_error<T>(matrix, result.a, w, z));
  if (hessenberg) return;

  const auto selected = [&](std::complex<double> value) { return call.sorts && value.real() < 0; };
  const bool in_order =
      std::ranges::is_partitioned(w, selected) && std::ranges::count_if(w, selected) == result.found;
  complaints.judge("the order or sdim", in_order ? 0 : infinity);
}

}  // namespace

/// A driver gets every array, whatever its job, so that a write to one that it must not refer to shows.
template <Scalar T>
Arrays<T> arrays_for(const Call& call, const Matrix<T>& matrix) {
  const Index m = call.m, n = call.n, k = std::min(m, n);
  Arrays<T> arrays;
  arrays.a = Matrix<T>(matrix.view(), padding_of_a);
  if (call.has_b())
    arrays.b = embedded(testing::generate<T>(call.rows_of_b(), call.cols_of_b(), {.seed = 2}), padding_of_b);
  switch (call.routine) {
    using enum Routine;
    case gehrd:
    case unghr:
    case unmhr:
      arrays.tau = column_for<T>(n - 1);
      if (call.routine != gehrd) put_hessenberg_reflectors(call, arrays);
      break;
    case geevx:
      arrays.d = arrays.rconde = arrays.rcondv = column_for<Real<T>>(n);
      [[fallthrough]];
    case geev:
    case gees:
    case hseqr:
      arrays.w = column_for<T>(n);
      if (!is_complex<T>) arrays.e = column_for<Real<T>>(n);
      arrays.u = sentinels<T>(n, n, padding_of_u);
      arrays.z = sentinels<T>(n, n, padding_of_z);
      if (call.routine == hseqr && call.compz == Basis::given)
        testing::fill_with(arrays.z.view(),
                           [&](Index i, Index j) { return T(reversed(call, i) == j ? 1 : 0); });
      break;
    case gebrd:
      arrays.d = column_for<Real<T>>(k);
      arrays.e = column_for<Real<T>>(k - 1);
      arrays.tau = arrays.taup = column_for<T>(k);
      break;
    case ungbr:
    case unmbr:
      put_bidiagonal_reflectors(call, arrays);
      break;
    case gesdd:
    case gesvd:
      arrays.u = sentinels<T>(m, call.left_vectors() == SingularVectors::all ? m : k, padding_of_u);
      arrays.z = sentinels<T>(call.right_vectors() == SingularVectors::all ? n : k, n, padding_of_z);
      [[fallthrough]];
    default:
      arrays.d = column_for<Real<T>>(k);
  }
  return arrays;
}

template <Scalar T>
ArraySet<T, Region> writable(const Call& call, Index info) {
  const auto where = [](bool written) { return [written](Index, Index) { return written; }; };
  ArraySet<T, Region> may;
  if (info > 0) return may;  // A was not finite

  may.a = where(call.writes_a());
  if (call.routine == Routine::gehrd) may.a = [&call](Index i, Index j) { return call.reads(i, j); };
  may.tau = may.taup = where(call.makes_tau());
  may.b = may.d = may.e = may.w = where(true);
  const bool svd = call.family() == Family::bidiagonal;
  may.u = where(svd ? has_own_array(call.left_vectors()) : call.jobvl == Job::vectors);
  may.z = where(svd ? has_own_array(call.right_vectors()) : call.jobvr == Job::vectors);
  if (call.routine == Routine::hseqr || call.routine == Routine::gees) {
    may.u = where(false);
    may.z = where(gives_schur_vectors(call));
  }
  may.rconde = where(wants_rconde(call));
  may.rcondv = where(wants_rcondv(call));
  return may;
}

template <Scalar T>
std::string defect(const Call& call, const Matrix<T>& matrix, const Arrays<T>& input,
                   const Arrays<T>& result) {
  Complaints complaints;
  if (call.has_tau()) {
    complaints.judge("the result", error_in_step(call, matrix, input, result));
  } else if (call.role() == Role::fit) {
    judge_fit(call, matrix, input, result, complaints);
  } else if (call.family() == Family::bidiagonal) {
    judge_svd(call, matrix, result, complaints);
  } else if (call.routine == Routine::hseqr || call.routine == Routine::gees) {
    judge_schur_form(call, matrix, result, complaints);
  } else {
    judge_eigenproblem(call, matrix, result, complaints);
  }
  return complaints.text();
}

#define INSTANTIATE(T)                                          \
  template Arrays<T> arrays_for(const Call&, const Matrix<T>&); \
  template ArraySet<T, Region> writable(const Call&, Index);    \
  template std::string defect(const Call&, const Matrix<T>&, const Arrays<T>&, const Arrays<T>&);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::suite::general
