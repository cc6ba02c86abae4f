// Shows that the checks can be trusted: the host LAPACK's results pass them, and damaged results do not.
#include <cmath>
#include <iostream>
#include <string>

#include "support/host_lapack.hpp"
#include "support/residual.hpp"
#include "support/scalar.hpp"
#include "tandem/tandem.h"
#include "testers/measure.hpp"
#include "testers/routines.hpp"

namespace tandem::testing {
namespace {

int failures = 0;

void expect(bool holds, const std::string& claim) {
  if (holds) return;
  std::cerr << "not true: " << claim << '\n';
  ++failures;
}

/// `entry` belongs to a right result, which `error` judges.
template <class T>
void expect_sharp(const std::string& what, T& entry, const auto& error) {
  const T right = entry;
  expect(passes(error()), what + " passes");
  if constexpr (Scalar<T>) {
    entry = right + (1 + std::abs(right)) / 4;
  } else {
    entry = right + 1;
  }
  expect(!passes(error()), what + " fails with one wrong entry");
  entry = poison<T>();
  expect(!passes(error()), what + " fails with one poisoned entry");
  entry = right;
}

template <Scalar T>
void check_lu(const std::string& label, Index m, Index n, Method method) {
  const Matrix<T> a = generate<T>(m, n, {}, 3);
  Matrix<T> lu = a;
  Matrix<Index> ipiv(std::min(m, n), 1);
  host::getrf(lu.view(), ipiv.view());
  const auto error = [&] { return lu_error<T>(a, lu, ipiv, method); };
  expect_sharp(label + "L", lu(m - 1, 2), error);
  expect_sharp(label + "U", lu(2, n - 1), error);
  expect_sharp(label + "the last of LU", lu(m - 1, n - 1), error);
  expect_sharp(label + "ipiv", ipiv(ipiv.rows() / 2), error);
  expect(lu.padding_intact(), label + "the padding is intact");
  lu.padded()(m, 1) = 0;
  expect(!lu.padding_intact(), label + "a write to the padding is noticed");
}

template <Scalar T>
void poison_other_triangle(Uplo uplo, Matrix<T>& a) {
  fill_with(a.view(),
            [&](Index i, Index j) { return (uplo == Uplo::lower ? i < j : i > j) ? poison<T>() : a(i, j); });
}

template <Scalar T>
void check_cholesky(const std::string& label, Uplo uplo, Index n, Method method) {
  Matrix<T> a = generate<T>(n, n, {.form = Form::positive_definite});
  poison_other_triangle(uplo, a);
  const Matrix<T> b = generate<T>(n, 3, {.seed = 2});
  Matrix<T> factor = a;
  Matrix<T> x = b;
  host::posv(uplo, factor.view(), x.view());
  T& corner = uplo == Uplo::lower ? factor(n - 1, 0) : factor(0, n - 1);
  expect_sharp(label + "Cholesky", corner, [&] { return cholesky_error<T>(uplo, a, factor, method); });
  expect_sharp(label + "posv", x(n - 1, 2), [&] { return hermitian_solve_error<T>(uplo, a, x, b, method); });
}

template <Scalar T>
void check_triangular(const std::string& label, Uplo uplo, Op trans, Diag diag, Index n, Method method) {
  Matrix<T> a = generate<T>(n, n, {.form = Form::triangular});
  poison_other_triangle(uplo, a);
  const Matrix<T> b = generate<T>(n, 3, {.seed = 2});
  Matrix<T> x = b;
  host::trtrs<T>(uplo, trans, diag, a, x.view());
  expect_sharp(label + "trtrs", x(0, 1),
               [&] { return triangular_solve_error<T>(uplo, trans, diag, a, x, b, method); });
}

template <Scalar T>
void check_residuals(Method method, Index n) {
  const std::string label =
      std::string(pick<T>("s", "d", "c", "z")) + (method == Method::full ? ", full: " : ", probe: ");
  check_lu<T>(label, n, n, method);
  check_lu<T>(label + "tall ", n + 20, n, method);
  check_lu<T>(label + "wide ", n, n + 20, method);
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    check_cholesky<T>(label, uplo, n, method);
    for (const Op trans : {Op::none, Op::transpose, Op::adjoint}) {
      for (const Diag diag : {Diag::non_unit, Diag::unit})
        check_triangular<T>(label, uplo, trans, diag, n, method);
    }
  }
}

/// Singular values are pinned down by the sum of their squares, and by their product, which is |det A|.
void check_spectrum(Kind kind, Form form, double middle) {
  Matrix<double> a = generate<double>(3, 3, {.kind = kind, .form = form, .cond = 100});
  if (form == Form::triangular) a(1, 0) = a(2, 0) = a(2, 1) = 0;
  double squares = 0;
  for (Index k = 0; k < 9; ++k) squares += squared(a(k % 3, k / 3));
  Matrix<Index> ipiv(3, 1);
  host::getrf(a.view(), ipiv.view());
  const double product = std::abs(a(0, 0) * a(1, 1) * a(2, 2));
  expect(std::abs(squares - (1 + middle * middle + 1e-4)) < 1e-12 && std::abs(product - middle / 100) < 1e-12,
         "the singular values are 1, " + std::to_string(middle) + " and 0.01");
}

/// Through the testers' own path: each output of each routine is checked, and restored for the next run.
void check_routine(const Routine& routine) {
  const auto problem = routine.make({.routine = &routine, .m = 40, .n = 40, .nrhs = 2, .trans = Op::adjoint});
  problem->place(Memory::host);
  const auto failure_of = [&](const Call& call) {
    return measure(*problem, {.iterations = 2}, [&] { return call; }).failure;
  };
  expect(failure_of([&] { return problem->run_host_lapack(); }).empty(), routine.name() + " passes");
  expect(failure_of([] { return 0; }) == "wrong result", routine.name() + " fails if nothing is done");
  for (const auto& [name, operand] : problem->operands()) {
    if (operand->intent() == Intent::in) continue;
    const auto solve_and_damage = [&, storage = operand->storage()] {
      const Index info = problem->run_host_lapack();
      std::memset(storage.data, 0, sizeof(double));
      return info;
    };
    expect(failure_of(solve_and_damage) == "wrong result", routine.name() + " checks " + std::string(name));
  }
}

}  // namespace
}  // namespace tandem::testing

int main() {
  using namespace tandem::testing;
  checked(tandem_set_option("backend", "cpu"));
#define CHECK_RESIDUALS(T)              \
  check_residuals<T>(Method::full, 60); \
  check_residuals<T>(Method::probe, 800);
  TANDEM_TESTING_EACH_SCALAR(CHECK_RESIDUALS)
  for (const Form form : {Form::general, Form::positive_definite, Form::triangular}) {
    check_spectrum(Kind::arithmetic, form, 0.505);
    check_spectrum(Kind::geometric, form, 0.1);
    check_spectrum(Kind::clustered, form, 0.01);
  }
  for (const Routine& routine : routines()) check_routine(routine);
  return failures == 0 ? 0 : 1;
}
