#include "problem.hpp"

#include <cstring>
#include <limits>

#include "support/host_lapack.hpp"
#include "support/residual.hpp"
#include "support/scalar.hpp"

namespace tandem::suite {
namespace {

using testing::Form;
using testing::same_bits;

// They differ, so that taking one leading dimension for the other shows.
constexpr Index padding_of_a = 3;
constexpr Index padding_of_b = 2;
constexpr Index padding_of_ipiv = 1;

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
  recipe.form = call.routine == Routine::trtrs ? Form::triangular : Form::positive_definite;
  if (call.has_pivots()) recipe.form = Form::general;
  return testing::generate<T>(call.m, call.n, recipe);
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
         same_bits(b.padded(), other.b.padded());
}

template <Scalar T>
Problem<T>::Problem(const Call& call, const Matrix<T>& matrix)
    : call_(call),
      matrix_(matrix),
      input_{Matrix<T>(matrix.view(), padding_of_a),
             Matrix<Index>(call.has_pivots() ? std::min(call.m, call.n) : 0, 1, padding_of_ipiv),
             testing::generate<T>(call.n, call.nrhs, {.seed = 2}, padding_of_b)} {
  auto& [a, ipiv, b] = input_;
  testing::fill(ipiv.view(), testing::poison<Index>());
  if (call.routine == Routine::getrs) testing::host::getrf(a.view(), ipiv.view());
  if (call.routine == Routine::potrs) testing::host::potrf(call.uplo, a.view());

  const HostView<T> all_of_a = a.padded();
  testing::fill_with(all_of_a,
                     [&](Index i, Index j) { return call.refers_to(i, j) ? all_of_a(i, j) : sentinel<T>(); });
  testing::fill(b.padded().row_block({b.rows(), b.ld()}), sentinel<T>());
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
  if (!call_.factors()) {
    if (!same_bits(input_.a.view(), outcome.a.view())) return "A is only an input, but was written";
    if (!same_bits(input_.ipiv.view(), outcome.ipiv.view())) return "ipiv is only an input, but was written";
  }
  if (outcome.info > 0 && !same_bits(input_.b.view(), outcome.b.view()))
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
  if (call_.factors() && (outcome.info == 0 || call_.has_pivots())) {
    const double error = factor_error(outcome);
    if (!testing::passes(error)) return "the factors have a backward error of " + std::to_string(error);
  }
  if (call_.solves() && outcome.info == 0) {
    const double error = solution_error(outcome);
    if (!testing::passes(error)) return "the solution has a backward error of " + std::to_string(error);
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
double Problem<T>::factor_error(const Arrays<T>& result) const {
  if (call_.has_pivots()) return testing::lu_error<T>(matrix_, result.a, result.ipiv);
  return testing::cholesky_error<T>(call_.uplo, matrix_, result.a);
}

template <Scalar T>
double Problem<T>::solution_error(const Arrays<T>& result) const {
  if (call_.has_pivots()) return testing::solve_error<T>(call_.trans, matrix_, result.b, input_.b);
  if (call_.routine == Routine::trtrs) {
    return testing::triangular_solve_error<T>(call_.uplo, call_.trans, call_.diag, matrix_, result.b,
                                              input_.b);
  }
  return testing::hermitian_solve_error<T>(call_.uplo, matrix_, result.b, input_.b);
}

template <Scalar T>
Trial<T>::Trial(const Problem<T>& problem, const Setup& setup)
    : call_(problem.call()),
      setup_(setup),
      a_(setup.placement.a, problem.input().a),
      ipiv_(call_.has_pivots() ? setup.placement.ipiv : Memory::host, problem.input().ipiv),
      b_(call_.solves() ? setup.placement.b : Memory::host, problem.input().b) {}

template <Scalar T>
Index Trial<T>::invoke() {
  const ScopedOptions scope(setup_.options());
  info_ = suite::invoke(call_, a_.view(), ipiv_.data(), b_.view());
  return info_;
}

template <Scalar T>
Outcome<T> Trial<T>::outcome() const {
  return {{a_.download(), ipiv_.download(), b_.download()}, info_};
}

#define INSTANTIATE(T)       \
  template struct Arrays<T>; \
  template class Problem<T>; \
  template class Trial<T>;
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::suite
