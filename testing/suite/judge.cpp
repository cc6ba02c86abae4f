// What Problem finds wrong with an outcome.
#include <cstring>
#include <functional>
#include <limits>

#include "checks/eigen_error.hpp"
#include "checks/inverse_error.hpp"
#include "checks/qr_error.hpp"
#include "checks/refinement_error.hpp"
#include "checks/residual.hpp"
#include "general.hpp"
#include "problem.hpp"
#include "support/host_lapack.hpp"
#include "support/scalar.hpp"

namespace tandem::suite {
namespace {

namespace host = testing::host;

constexpr double infinity = std::numeric_limits<double>::infinity();

template <Scalar T>
bool all_zero(HostView<const T> a) {
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      if (a(i, j) != T(0)) return false;
    }
  }
  return true;
}

/// A vector of hemv's, which lies backwards if its increment is negative.
template <Scalar T>
Matrix<T> as_column(const Matrix<T>& vector, Index increment) {
  const Index n = vector.rows() * vector.cols();
  Matrix<T> column(n, 1);
  for (Index i = 0; i < n; ++i)
    column(increment > 0 ? i : n - 1 - i) = vector.cols() == 1 ? vector(i, 0) : vector(0, i);
  return column;
}

/// The eigenvalues that an outcome claims to hold.
template <Scalar T>
Range pairs_in(const Call& call, const Arrays<T>& result) {
  return {0, call.selects() ? result.found : call.n};
}

template <Scalar T>
testing::Eigenproblem<T> eigenproblem(const Call& call, const Matrix<T>& a, const Matrix<T>& b) {
  if (call.family() != Family::pencil) return {call.uplo, a};
  return {call.uplo, a, call.itype, b};
}

/// How many places of isuppz or ifail LAPACK promises to fill, for `found` eigenvalues.
Index marks_promised(const Call& call, Index found) {
  if (!call.selects() || !call.wants_vectors()) return 0;
  if (call.routine != Routine::heevr) return found;
  return found == call.n && !std::holds_alternative<Interval>(call.subset) ? 2 * found : 0;
}

/// ifail is zero. A device's isuppz gives every vector all rows, and any other's at least rows that exist.
bool marks_are_right(const Call& call, const Matrix<Index>& marks, Index found, Rules rules) {
  for (Index k = 0; k < marks_promised(call, found); ++k) {
    if (call.routine != Routine::heevr) {
      if (marks(k) != 0) return false;
    } else if (rules == Rules::device) {
      if (marks(k) != (k % 2 == 0 ? 1 : call.n)) return false;
    } else if (marks(k) < 1 || marks(k) > call.n) {
      return false;
    }
  }
  return true;
}

/// Where a call may have written, outside the padding. An empty region is nowhere.
template <Scalar T>
ArraySet<T, Region> writable(const Call& call, const Outcome<T>& outcome, Rules rules) {
  if (call.is_general()) return general::writable<T>(call, outcome.info);
  const auto everywhere = [](Index, Index) { return true; };
  const auto triangle = [&call](Index i, Index j) { return call.in_triangle(i, j); };

  ArraySet<T, Region> may;
  if (call.writes_a()) may.a = [&call](Index i, Index j) { return call.refers_to(i, j); };
  if (call.factors()) may.ipiv = everywhere;
  if (call.makes_tau()) may.tau = may.d = may.e = everywhere;
  // LAPACK's gels may have applied Q before it finds R singular.
  if (call.has_b() && (outcome.info <= 0 || call.routine == Routine::gels)) may.b = everywhere;
  if (call.routine == Routine::hemv) may.z = everywhere;
  if (call.refines()) {
    may.ipiv = may.z = everywhere;
    if (outcome.iter >= 0) may.a = nullptr;
  }
  if (!call.diagonalizes()) return may;

  if (call.family() == Family::pencil) may.b = triangle;
  if (rules == Rules::lapack) {
    if (!call.writes_a() && call.routine != Routine::stedc) may.a = triangle;
    may.d = may.e = may.z = may.marks = everywhere;
  } else if (outcome.info > 0) {
    may.a = nullptr;
  } else {
    const Index found = pairs_in(call, outcome).size();
    may.d = [found](Index i, Index) { return i < found; };
    may.e = everywhere;
    may.z = [found](Index, Index j) { return j < found; };
    may.marks = [count = marks_promised(call, found)](Index i, Index) { return i < count; };
  }
  return may;
}

/// The first entry that has changed outside a region, as text.
template <class T>
std::string change_outside(const Region<T>& region, const Matrix<T>& before, const Matrix<T>& after) {
  for (Index j = 0; j < before.cols(); ++j) {
    for (Index i = 0; i < before.ld(); ++i) {
      if (std::memcmp(&before(i, j), &after(i, j), sizeof(T)) == 0) continue;
      if (i >= before.rows() || !region || !region(i, j))
        return "(" + std::to_string(i) + ", " + std::to_string(j) + ")";
    }
  }
  return "";
}

}  // namespace

template <Scalar T>
std::string Problem<T>::stray_write(const Outcome<T>& outcome, Rules rules) const {
  std::string writes;
  const auto look = [&](const std::string& name, const auto& region, const auto& before, const auto& after) {
    const std::string place = change_outside(region, before, after);
    if (!place.empty()) writes += "entry " + place + " of " + name + " was written, and must not be. ";
  };
  const ArraySet<T, Region> regions = writable(call_, outcome, rules);
  for_each_array(look, regions, input_, outcome);
  return writes;
}

template <Scalar T>
std::string Problem<T>::defect(const Outcome<T>& outcome, Index expected_info, Rules rules) const {
  if (outcome.info != expected_info) {
    return "info is " + std::to_string(outcome.info) + ", not " + std::to_string(expected_info);
  }
  if (call_.selects() && outcome.info >= 0) {
    const Index most = outcome.info > 0 ? 0 : (call_.wants_vectors() ? input_.z.cols() : call_.n);
    if (outcome.found < 0 || outcome.found > most) return "m is " + std::to_string(outcome.found);
  }
  if (std::string write = stray_write(outcome, rules); !write.empty()) return write;
  if (call_.refines() && outcome.info >= 0) return defect_of_refinement(outcome);
  // An LU factorization is completed even if U is singular.
  if (outcome.info != 0 && !(call_.factors() && call_.has_pivots())) return "";
  if (call_.is_general()) return general::defect(call_, matrix_, input_, outcome);

  std::string errors;
  const auto judge = [&](const std::string& what, double error) {
    if (!testing::passes(error)) errors += what + " has an error of " + std::to_string(error) + ". ";
  };
  if (call_.writes_a() && !call_.diagonalizes()) judge("the result in A", error_in_a(outcome));
  if (call_.has_b() && outcome.info == 0) judge("the result in B", error_in_b(outcome));
  if (call_.role() == Role::estimate) judge("rcond", error_in_rcond(outcome));
  if (call_.role() == Role::multiply) judge("y", error_in_y(outcome));
  if (call_.diagonalizes() && call_.n > 0) {
    if (call_.family() == Family::pencil)
      judge("the factor of B", testing::cholesky_error<T>(call_.uplo, overlap_, outcome.b));
    if (call_.wants_vectors())
      judge("the eigenpairs' residual or basis", error_in_eigenpairs(outcome, rules));
    // A whole basis of eigenvectors leaves no eigenvalue out.
    if (!call_.wants_vectors() || call_.selects()) judge("w", error_in_eigenvalues(outcome));
    if (!marks_are_right(call_, outcome.marks, outcome.found, rules)) errors += "isuppz or ifail is wrong.";
  }
  return errors;
}

template <Scalar T>
std::string Problem<T>::defect_of_refinement(const Outcome<T>& outcome) const {
  const Index iter = outcome.iter;
  const bool known = iter >= -3 || iter == -31;
  if (!known || (outcome.info > 0 && iter >= 0)) return "iter is " + std::to_string(iter);
  for (Index i = 0; i < outcome.ipiv.rows(); ++i) {
    if (outcome.ipiv(i) <= i || outcome.ipiv(i) > call_.n) return "a pivot is out of range";
  }
  const auto complaint = [iter](const std::string& what, double error) {
    if (testing::passes(error)) return std::string();
    return what + " has an error of " + std::to_string(error) + " with iter " + std::to_string(iter) + ". ";
  };
  const bool factored = iter < 0 && (outcome.info == 0 || call_.has_pivots());
  return (factored ? complaint("the result in A", error_in_a(outcome)) : "") +
         (outcome.info == 0 ? complaint("X", error_in_x(outcome.z)) : "");
}

template <Scalar T>
double Problem<T>::error_in_x(HostView<const T> x) const {
  using Operator = testing::Operator<T>;
  if (!call_.has_reflectors()) {
    if constexpr (std::same_as<Real<T>, float>) {
      throw std::logic_error("nothing is refined to single precision");
    } else {
      const auto a =
          call_.has_pivots() ? Operator::general(matrix_) : Operator::hermitian(matrix_, call_.uplo);
      return testing::refinement_error(a, x, input_.b);
    }
  }
  if (all_zero<T>(matrix_)) return all_zero<T>(x) ? 0 : infinity;
  Matrix<T> factors = matrix_, tau(call_.k, 1);
  if (call_.rows_of_x() > call_.rows_of_b())  // only a shortest solution needs them for its check
    (call_.family() == Family::qr ? host::geqrf<T> : host::gelqf<T>)(factors.view(), tau.view());
  return testing::gels_error<T>(call_.trans, matrix_, factors, x, input_.b);
}

template <Scalar T>
double Problem<T>::error_in_a(const Arrays<T>& result) const {
  const Matrix<T>& a = result.a;
  // clang-format off
  switch (call_.routine) {
    using enum Routine;
    case getrf:
    case mixed_gesv:
    case gesv:  return testing::lu_error<T>(matrix_, a, result.ipiv);
    case getri: return testing::inverse_error<T>(matrix_, a);
    case potrf:
    case mixed_posv:
    case posv:  return testing::cholesky_error<T>(call_.uplo, matrix_, a);
    case potri: return testing::hermitian_inverse_error<T>(call_.uplo, matrix_, a);
    case lauum: return testing::lauum_error<T>(call_.uplo, input_.a, a);
    case trtri: return testing::triangular_inverse_error<T>(call_.uplo, call_.diag, matrix_, a);
    case geqrf: return testing::qr_error<T>(matrix_, a, result.tau);
    case gelqf: return testing::lq_error<T>(matrix_, a, result.tau);
    case ungqr: return testing::ungqr_error<T>(input_.a, input_.tau, a);
    case unglq: return testing::unglq_error<T>(input_.a, input_.tau, a);
    case mixed_gels:
    case gels:  return 0;  // without tau, its factors have no backward error
    case hetrd:
      if (!testing::holds_tridiagonal<T>(call_.uplo, a, result.d, result.e)) return infinity;
      return testing::hetrd_error<T>(call_.uplo, matrix_, a, result.d, result.e, result.tau);
    case ungtr: return testing::ungtr_error<T>(call_.uplo, input_.a, input_.tau, a);
    case hegst: return testing::hegst_error<T>(call_.itype, call_.uplo, matrix_, input_.b, a);
    default:    throw std::logic_error("the routine has no result in A");
  }
  // clang-format on
}

template <Scalar T>
double Problem<T>::error_in_b(const Arrays<T>& result) const {
  const Matrix<T>&x = result.b, &b = input_.b;
  const Op trans = call_.trans;
  switch (call_.family()) {
    case Family::lu:
      return testing::solve_error<T>(trans, matrix_, x, b);
    case Family::cholesky:
      return testing::hermitian_solve_error<T>(call_.uplo, matrix_, x, b);
    case Family::triangular:
      return testing::triangular_solve_error<T>(call_.uplo, trans, call_.diag, matrix_, x, b);
    case Family::qr:
    case Family::lq:
      break;
    default:
      return testing::unmtr_error<T>(call_.side, call_.uplo, trans, input_.a, input_.tau, b, x);
  }
  if (call_.role() == Role::apply) {
    const auto error = call_.family() == Family::qr ? testing::unmqr_error<T> : testing::unmlq_error<T>;
    return error(call_.side, trans, input_.a, input_.tau, b, x, testing::Method::automatic);
  }
  if (all_zero<T>(matrix_)) return all_zero<T>(x) ? 0 : infinity;
  return testing::gels_error<T>(trans, matrix_, result.a, x.view().row_block({0, call_.rows_of_x()}),
                                b.view().row_block({0, call_.rows_given_in_b()}));
}

template <Scalar T>
double Problem<T>::error_in_rcond(const Arrays<T>& result) const {
  Real<T> reference = -1;
  if (call_.routine == Routine::gecon) host::gecon<T>(call_.norm, input_.a, input_.anorm, reference);
  if (call_.routine == Routine::pocon) host::pocon<T>(call_.uplo, input_.a, input_.anorm, reference);
  if (call_.routine == Routine::trcon)
    host::trcon<T>(call_.norm, call_.uplo, call_.diag, input_.a, reference);
  return testing::rcond_error<T>(result.rcond, reference);
}

template <Scalar T>
double Problem<T>::error_in_y(const Arrays<T>& result) const {
  return testing::hemv_error<T>(call_.uplo, input_.alpha, matrix_, as_column(input_.b, call_.incx),
                                input_.beta, as_column(input_.z, call_.incy),
                                as_column(result.z, call_.incy));
}

template <Scalar T>
double Problem<T>::error_in_eigenvalues(const Arrays<T>& result) const {
  return testing::eigenvalue_error<T>(testing::host_spectrum(eigenproblem(call_, matrix_, overlap_)),
                                      call_.subset, result.d.view().row_block(pairs_in(call_, result)));
}

template <Scalar T>
double Problem<T>::error_in_eigenpairs(const Arrays<T>& result, Rules rules) const {
  using enum testing::Orthogonality;
  const Range pairs = pairs_in(call_, result);
  const Matrix<T>& vectors = call_.writes_a() ? result.a : result.z;
  return testing::eigenpairs_error(eigenproblem(call_, matrix_, overlap_), result.d.view().row_block(pairs),
                                   vectors.view().col_block(pairs), testing::Method::automatic,
                                   call_.selects() && rules == Rules::lapack ? by_accuracy : by_construction);
}

#define INSTANTIATE(T)                                                          \
  template double Problem<T>::error_in_x(HostView<const T>) const;              \
  template std::string Problem<T>::stray_write(const Outcome<T>&, Rules) const; \
  template std::string Problem<T>::defect(const Outcome<T>&, Index, Rules) const;
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::suite
