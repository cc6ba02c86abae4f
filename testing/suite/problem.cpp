#include "problem.hpp"

#include <cstring>
#include <limits>

#include "support/host_lapack.hpp"
#include "support/inverse_error.hpp"
#include "support/qr_error.hpp"
#include "support/residual.hpp"
#include "support/scalar.hpp"

namespace tandem::suite {
namespace {

namespace host = testing::host;
using testing::Form;
using testing::same_bits;

// They differ, so that taking one leading dimension for the other shows.
constexpr Index padding_of_a = 3;
constexpr Index padding_of_b = 2;
constexpr Index padding_of_column = 1;

template <Scalar T>
T sentinel() {
  // Volatile, because GCC quiets a NaN that it can fold.
  const volatile Real<T> nan = std::numeric_limits<Real<T>>::signaling_NaN();
  if constexpr (is_complex<T>) {
    return {nan, nan};
  } else {
    return nan;
  }
}

template <Scalar T>
Matrix<T> matrix_for(const Call& call, testing::Recipe recipe) {
  recipe.form = Form::general;
  if (call.family() == Family::cholesky) recipe.form = Form::positive_definite;
  if (call.family() == Family::triangular) recipe.form = Form::triangular;
  return testing::generate<T>(call.m, call.n, recipe);
}

template <Scalar T>
void factor_on_host(const Call& call, Arrays<T>& arrays) {
  const HostView<T> a = arrays.a.view();
  switch (call.family()) {
    case Family::lu: {
      Matrix<Index> unwanted(call.k, 1);
      host::getrf(a, call.has_pivots() ? arrays.ipiv.view() : unwanted.view());
      break;
    }
    case Family::cholesky:
      host::potrf(call.uplo, a);
      break;
    case Family::triangular:
      break;
    case Family::qr:
      host::geqrf(a.col_block({0, call.k}), arrays.tau.view());
      break;
    case Family::lq:
      host::gelqf(a.row_block({0, call.k}), arrays.tau.view());
      break;
  }
}

template <Scalar T>
bool all_zero(HostView<const T> a) {
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      if (a(i, j) != T(0)) return false;
    }
  }
  return true;
}

template <Scalar T>
bool sentinels_intact(const Call& call, HostView<const T> before, HostView<const T> after) {
  for (Index j = 0; j < before.cols(); ++j) {
    for (Index i = 0; i < before.rows(); ++i) {
      if (!call.refers_to(i, j) && std::memcmp(&before(i, j), &after(i, j), sizeof(T)) != 0) return false;
    }
  }
  return true;
}

}  // namespace

template <Scalar T>
bool Arrays<T>::operator==(const Arrays& other) const {
  return same_bits(a.padded(), other.a.padded()) && same_bits(ipiv.padded(), other.ipiv.padded()) &&
         same_bits(tau.padded(), other.tau.padded()) && same_bits(b.padded(), other.b.padded()) &&
         std::memcmp(&rcond, &other.rcond, sizeof rcond) == 0;
}

template <Scalar T>
Problem<T>::Problem(const Call& call, const Matrix<T>& matrix)
    : call_(call),
      matrix_(matrix),
      input_{Matrix<T>(matrix.view(), padding_of_a),
             Matrix<Index>(call.has_pivots() ? call.k : 0, 1, padding_of_column),
             Matrix<T>(call.has_tau() ? call.k : 0, 1, padding_of_column),
             testing::generate<T>(call.rows_of_b(), call.cols_of_b(), {.seed = 2}, padding_of_b)} {
  testing::fill(input_.ipiv.view(), testing::poison<Index>());
  testing::fill(input_.tau.padded(), sentinel<T>());
  if (!call.factors() && call.k > 0) factor_on_host(call, input_);
  if (call.job() == Job::estimate) input_.anorm = testing::matrix_norm<T>(call.norm, matrix);

  const HostView<T> a = input_.a.padded(), b = input_.b.padded();
  testing::fill_with(a, [&](Index i, Index j) { return call.reads(i, j) ? a(i, j) : sentinel<T>(); });
  testing::fill(b.row_block({call.rows_given_in_b(), b.rows()}), sentinel<T>());
}

template <Scalar T>
Problem<T>::Problem(const Call& call, const testing::Recipe& recipe)
    : Problem(call, matrix_for<T>(call, recipe)) {}

template <Scalar T>
Outcome<T> Problem<T>::run(const Setup& setup) const {
  Trial<T> trial(*this, setup);
  trial.invoke();
  return trial.outcome();
}

template <Scalar T>
std::string Problem<T>::stray_write(const Outcome<T>& outcome) const {
  const auto padding = [](const auto& x) { return x.padded().row_block({x.rows(), x.ld()}); };
  if (!sentinels_intact(call_, input_.a.padded(), outcome.a.padded())) return "A was written out of bounds";
  if (!same_bits(padding(input_.b), padding(outcome.b))) return "the padding of B was written";
  if (!outcome.ipiv.padding_intact()) return "ipiv was written past its end";
  if (!same_bits(padding(input_.tau), padding(outcome.tau))) return "tau was written past its end";
  if (!call_.writes_a() && !same_bits(input_.a.view(), outcome.a.view()))
    return "A is only an input, but was written";
  if (!call_.factors()) {
    if (!same_bits(input_.ipiv.view(), outcome.ipiv.view())) return "ipiv is only an input, but was written";
    if (!same_bits(input_.tau.view(), outcome.tau.view())) return "tau is only an input, but was written";
  }
  // LAPACK's gels may have applied Q before it finds R singular.
  if (outcome.info > 0 && call_.routine != Routine::gels && !same_bits(input_.b.view(), outcome.b.view()))
    return "B was written although info > 0";
  return "";
}

template <Scalar T>
std::string Problem<T>::defect(const Outcome<T>& outcome, Index expected_info) const {
  if (outcome.info != expected_info) {
    return "info is " + std::to_string(outcome.info) + ", not " + std::to_string(expected_info);
  }
  if (std::string write = stray_write(outcome); !write.empty()) return write;
  // An LU factorization is completed even if U is singular.
  if (outcome.info != 0 && !(call_.factors() && call_.has_pivots())) return "";
  if (call_.writes_a()) {
    const double error = error_in_a(outcome);
    if (!testing::passes(error)) return "the result in A has an error of " + std::to_string(error);
  }
  if (call_.has_b() && outcome.info == 0) {
    const double error = error_in_b(outcome);
    if (!testing::passes(error)) return "the result in B has an error of " + std::to_string(error);
  }
  if (call_.job() == Job::estimate) {
    const double error = error_in_rcond(outcome);
    if (!testing::passes(error)) return "rcond has an error of " + std::to_string(error);
  }
  return "";
}

template <Scalar T>
std::string Problem<T>::defect_under(const Setup& setup, Index expected_info) const {
  Trial<T> trial(*this, setup);
  if (trial.invoke() < 0 && expected_info >= 0) return std::string("the call failed: ") + tandem_last_error();
  return defect(trial.outcome(), expected_info);
}

template <Scalar T>
double Problem<T>::error_in_a(const Arrays<T>& result) const {
  const Matrix<T>& a = result.a;
  // clang-format off
  switch (call_.routine) {
    using enum Routine;
    case getrf:
    case gesv:  return testing::lu_error<T>(matrix_, a, result.ipiv);
    case getri: return testing::inverse_error<T>(matrix_, a);
    case potrf:
    case posv:  return testing::cholesky_error<T>(call_.uplo, matrix_, a);
    case potri: return testing::hermitian_inverse_error<T>(call_.uplo, matrix_, a);
    case lauum: return testing::lauum_error<T>(call_.uplo, input_.a, a);
    case trtri: return testing::triangular_inverse_error<T>(call_.uplo, call_.diag, matrix_, a);
    case geqrf: return testing::qr_error<T>(matrix_, a, result.tau);
    case gelqf: return testing::lq_error<T>(matrix_, a, result.tau);
    case ungqr: return testing::ungqr_error<T>(input_.a, input_.tau, a);
    case unglq: return testing::unglq_error<T>(input_.a, input_.tau, a);
    case gels:  return 0;  // without tau, its factors have no backward error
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
  }
  if (call_.job() == Job::apply) {
    const auto error = call_.family() == Family::qr ? testing::unmqr_error<T> : testing::unmlq_error<T>;
    return error(call_.side, trans, input_.a, input_.tau, b, x, testing::Method::automatic);
  }
  if (all_zero<T>(matrix_)) return all_zero<T>(x) ? 0 : std::numeric_limits<double>::infinity();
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
Trial<T>::Trial(const Problem<T>& problem, const Setup& setup)
    : call_(problem.call()),
      setup_(setup),
      a_(setup.placement.a, problem.input().a),
      ipiv_(call_.has_pivots() ? setup.placement.column : Memory::host, problem.input().ipiv),
      tau_(call_.has_tau() ? setup.placement.column : Memory::host, problem.input().tau),
      b_(call_.has_b() ? setup.placement.b : Memory::host, problem.input().b),
      anorm_(problem.input().anorm),
      rcond_(problem.input().rcond) {}

template <Scalar T>
Index Trial<T>::invoke() {
  const ScopedOptions scope(setup_.options());
  info_ = suite::invoke<T>(call_, {a_.view(), ipiv_.data(), tau_.data(), b_.view(), anorm_, &rcond_});
  return info_;
}

template <Scalar T>
Outcome<T> Trial<T>::outcome() const {
  return {{a_.download(), ipiv_.download(), tau_.download(), b_.download(), anorm_, rcond_}, info_};
}

#define INSTANTIATE(T)       \
  template struct Arrays<T>; \
  template class Problem<T>; \
  template class Trial<T>;
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::suite
