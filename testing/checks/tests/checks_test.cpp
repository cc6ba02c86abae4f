// Shows that the checks can be trusted: the host LAPACK's results pass them, and damaged results do not.
#include <cmath>
#include <string>
#include <utility>

#include "checks/columns.hpp"
#include "checks/inverse_error.hpp"
#include "checks/qr_error.hpp"
#include "checks/refinement_error.hpp"
#include "checks/residual.hpp"
#include "checks/tests/expect.hpp"
#include "support/host_lapack.hpp"
#include "support/scalar.hpp"
#include "tandem/tandem.h"
#include "testers/measure.hpp"

namespace tandem::testing {
namespace {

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
  const std::string label = label_of<T>(method);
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

/// For a tall A. The same reflectors serve the LQ factors of its adjoint.
template <Scalar T>
void check_reflectors(const std::string& label, Index m, Index n, Method method) {
  const Matrix<T> a = generate<T>(m, n, {}, 3);
  Matrix<T> qr = a;
  Matrix<T> tau(n, 1);
  host::geqrf(qr.view(), tau.view());
  const auto error = [&] { return qr_error<T>(a, qr, tau, method); };
  expect_sharp(label + "V", qr(m - 1, n - 1), error);
  expect_sharp(label + "R", qr(2, n - 1), error);
  expect_sharp(label + "tau", tau(n - 1), error);
  Matrix<T> lq = adjoint_of<T>(qr);
  expect_sharp(label + "L", lq(n - 1, 2), [&] { return lq_error<T>(adjoint_of<T>(a), lq, tau, method); });

  Matrix<T> q = qr;
  host::ungqr(q.view(), tau);
  expect_sharp(label + "Q", q(m - 1, 0), [&] { return ungqr_error<T>(qr, tau, q, method); });
  q = lq;
  host::unglq(q.view(), tau);
  expect_sharp(label + "the Q of LQ", q(0, m - 1), [&] { return unglq_error<T>(lq, tau, q, method); });

  for (const Side side : {Side::left, Side::right}) {
    for (const Op op : {Op::none, Op::adjoint}) {
      const Matrix<T> c =
          side == Side::left ? generate<T>(m, 3, {.seed = 2}) : generate<T>(3, m, {.seed = 2});
      Matrix<T> product = c;
      host::unmqr<T>(side, op, qr, tau, product.view());
      expect_sharp(label + "unmqr", product(2, 2),
                   [&] { return unmqr_error<T>(side, op, qr, tau, c, product, method); });
      product = c;
      host::unmlq<T>(side, op, lq, tau, product.view());
      expect_sharp(label + "unmlq", product(2, 2),
                   [&] { return unmlq_error<T>(side, op, lq, tau, c, product, method); });
    }
  }
}

template <Scalar T>
void check_gels(const std::string& label, Op trans, Index m, Index n, Method method) {
  const Range equations{0, trans == Op::none ? m : n};
  const Range unknowns{0, trans == Op::none ? n : m};
  const Matrix<T> a = generate<T>(m, n);
  Matrix<T> b = generate<T>(std::max(m, n), 2, {.seed = 2});
  Matrix<T> factors = a;
  Matrix<T> x = b;
  host::gels(trans, factors.view(), x.view());
  const auto error = [&] {
    return gels_error<T>(trans, a, factors, x.view().row_block(unknowns), b.view().row_block(equations),
                         method);
  };
  expect_sharp(label + "gels", x(unknowns.end - 1, 1), error);
  expect_sharp(label + "the triangle of gels", m >= n ? factors(1, 3) : factors(3, 1),
               [&] { return gels_triangle_error<T>(a, factors); });
  if (unknowns.end <= equations.end) return;
  generate(x.view(), {.seed = 3});
  host::gemm(trans, Op::none, 1, a, x, 0, b.view().row_block(equations));
  expect(!passes(error()), label + "a solution that is not the shortest fails");
}

template <Scalar T>
void check_inverses(const std::string& label, Index n, Method method) {
  Matrix<T> a = generate<T>(n, n);
  Matrix<T> x = a;
  Matrix<Index> ipiv(n, 1);
  host::getrf(x.view(), ipiv.view());
  host::getri(x.view(), ipiv);
  expect_sharp(label + "getri", x(n - 1, 0), [&] { return inverse_error<T>(a, x, method); });

  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    const auto corner = [&]() -> T& { return uplo == Uplo::lower ? x(n - 1, 0) : x(0, n - 1); };
    generate(a.view(), {.form = Form::positive_definite});
    poison_other_triangle(uplo, a);
    x = a;
    host::lauum(uplo, x.view());
    expect_sharp(label + "lauum", corner(), [&] { return lauum_error<T>(uplo, a, x, method); });
    x = a;
    host::potrf(uplo, x.view());
    host::potri(uplo, x.view());
    expect_sharp(label + "potri", corner(), [&] { return hermitian_inverse_error<T>(uplo, a, x, method); });

    generate(a.view(), {.form = Form::triangular});
    poison_other_triangle(uplo, a);
    for (const Diag diag : {Diag::non_unit, Diag::unit}) {
      x = a;
      host::trtri(uplo, diag, x.view());
      expect_sharp(label + "trtri", corner(),
                   [&] { return triangular_inverse_error<T>(uplo, diag, a, x, method); });
    }
  }
}

template <Scalar T>
void check_qr_and_inverses(Method method, Index n) {
  const std::string label = label_of<T>(method);
  check_reflectors<T>(label, n, n, method);
  check_reflectors<T>(label + "tall ", 20 * n, 10, method);
  for (const Op trans : {Op::none, Op::adjoint}) {
    check_gels<T>(label, trans, n, n, method);
    check_gels<T>(label + "tall ", trans, n + 20, n, method);
    check_gels<T>(label + "wide ", trans, n, n + 20, method);
  }
  check_inverses<T>(label, n, method);
}

/// A column is judged against its own size, and a reflector even where no column depends on it.
void check_hidden_qr_errors(Method method) {
  using Z = std::complex<double>;
  const std::string label = label_of<Z>(method);
  Matrix<Z> a = generate<Z>(30, 8);
  fill_with(a.view(),
            [&](Index i, Index j) { return j == 7 ? 0 : a(i, j) * (j % 2 == 0 ? 0x1p600 : 0x1p-600); });
  Matrix<Z> qr = a;
  Matrix<Z> tau(8, 1);
  host::geqrf(qr.view(), tau.view());
  const auto fails_with = [&](Z& entry, Z wrong) {
    const Z right = std::exchange(entry, wrong);
    const double error = qr_error<Z>(a, qr, tau, method);
    entry = right;
    return !passes(error);
  };
  expect(passes(qr_error<Z>(a, qr, tau, method)), label + "columns of 2^600 and 2^-600 pass");
  expect(fails_with(qr(0, 4), qr(0, 4) * (1 + 1e-10)), label + "an error in a huge column fails");
  expect(fails_with(qr(0, 5), qr(0, 5) * (1 + 1e-10)), label + "an error in a tiny column fails");
  expect(fails_with(tau(7), 1), label + "a reflector that is not unitary fails");
  expect(fails_with(qr(2, 2), qr(2, 2) + Z(0, 1)), label + "a complex diagonal fails");
}

void check_estimates() {
  expect(passes(rcond_error<double>(1e-9, 1.1e-9)) && passes(rcond_error<double>(0, 1e-40)),
         "close estimates pass");
  for (const double wrong : {0.0, -1e-9, 0.4e-9, 2.5e-9, poison<double>()}) {
    expect(!passes(rcond_error<double>(wrong, 1e-9)), "a wrong estimate fails");
  }
  Matrix<double> a(2, 2);
  fill_with(a.view(), [](Index i, Index j) { return -static_cast<double>(1 + i + 2 * j); });
  expect(matrix_norm<double>(Norm::one, a) == 7 && matrix_norm<double>(Norm::infinity, a) == 6,
         "the norms are right");
}

/// The diagonal of R shows what each column adds to those before it.
void check_deficient_kinds() {
  const auto new_directions = [](Kind kind, double least) {
    const Matrix<float> a = generate<float>(50, 16, {.kind = kind, .cond = 1e5});
    Matrix<double> qr = Operator<float>::general(a).dense();
    Matrix<double> tau(16, 1);
    host::geqrf(qr.view(), tau.view());
    std::string pattern;
    for (Index j = 0; j < 16; ++j) pattern += std::abs(qr(j, j)) > least ? '1' : '0';
    return pattern;
  };
  expect(new_directions(Kind::half_rank, 1e-12) == "1111111100000000", "half_rank has exactly that rank");
  expect(new_directions(Kind::repeated, 1e-12) == "1010101010101010", "repeated has columns in pairs");
  expect(new_directions(Kind::graded, 1e-4) == "1111111011111110", "graded reaches 1 / cond in each eight");
}

/// The leading terms, which every textbook has.
void check_flops() {
  constexpr Index n = 1'000'000;
  const auto leads_with = [](double cubes, const Call& call, bool complex = false) {
    expect(std::abs(flops(call, complex) / 1e18 / cubes - 1) < 1e-4,
           std::string(listing(call.routine).name) + "'s flops");
  };
  using enum Routine;
  leads_with(10.0 / 3, {geqrf, n, 0, 2 * n});
  leads_with(10.0 / 3, {geqrf, 2 * n, 0, n});
  leads_with(10.0 / 3, {ungqr, n, 0, 2 * n});
  leads_with(4 * 6, {unmqr, n, n, 2 * n}, true);
  leads_with(4.0 / 3, {getri, n});
  leads_with(1.0 / 3, {trtri, n});
  leads_with(4.0 / 3, {hetrd, n});
  leads_with(1, {hegst, n});
  leads_with(14.0 / 3, {heev, n});
  leads_with(8.0 / 3, {.routine = hegv, .n = n, .jobz = Job::values});
  leads_with(10.0 / 3, {gehrd, n});
  leads_with(16.0 / 3, {.routine = gehrd, .n = 2 * n, .active = {0, n}});
  leads_with(20.0 / 3, {gebrd, 2 * n, 0, n});
  leads_with(28.0 / 3, {gesvd, n});
  leads_with(10, {gelsd, n, 1, 4 * n});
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

/// For a rectangle, and for an order that takes two overlapping transforms. The moments of a normal number
/// show that the entries are neither sparse nor graded.
template <Scalar T>
void check_mixing(Index m, Index n, Form form) {
  const Recipe recipe{.kind = Kind::geometric, .form = form, .cond = 100};
  const Matrix<T> a = generate<T>(m, n, recipe);
  const Index rank = std::min(m, n);
  Matrix<T> gram(rank, rank);
  Matrix<double> w(rank, 1);
  host::gemm(m < n ? Op::none : Op::adjoint, m < n ? Op::adjoint : Op::none, 1, a, a, 0, gram.view());
  host::heevd(Job::values, Uplo::lower, gram.view(), w.view());
  double distance = 0;
  for (Index k = 0; k < rank; ++k)
    distance = worse(distance, std::abs(std::sqrt(w(rank - 1 - k)) - singular_value(recipe, k, rank)));
  expect(distance < 1e-12, "every singular value is as prescribed");

  double count = 0, second = 0, fourth = 0;
  for (Index k = 0; k < m * n; ++k) {
    if (k % m == k / m) continue;
    count += 1;
    second += squared(a(k % m, k / m));
    fourth += squared(squared(a(k % m, k / m)));
  }
  const double kurtosis = count * fourth / squared(second);
  expect(std::abs(kurtosis / (is_complex<T> ? 2 : 3) - 1) < 0.15,
         "the entries are like normal numbers, with a kurtosis of " + std::to_string(kurtosis));
}

/// With A = I but for a first row of ones, the residual is known exactly.
void check_refinement_limit() {
  constexpr Index n = 64;
  Matrix<double> a(n, n), x(n, 2), b(n, 2);
  fill_with(a.view(), [](Index i, Index j) { return i == 0 || i == j ? 1 : 0; });
  const auto whole = Operator<double>::general(a);
  fill_with(x.view(), [](Index i, Index) { return i == 0 ? 1 : 0; });
  b = x;
  constexpr double limit = 8 * n * 0x1p-53;
  b(5, 1) = 0.99 * limit;
  expect(passes(refinement_error<double>(whole, x, b)), "a residual just inside LAPACK's limit passes");
  b(5, 1) = 1.01 * limit;
  expect(!passes(refinement_error<double>(whole, x, b)), "one just outside it fails");
  b(5, 1) = poison<double>();
  expect(!passes(refinement_error<double>(whole, x, b)), "so does NaN");
  x(5, 1) = b(5, 1) = 0x1p-58;
  expect(backward_error<double>(whole, x, b) == 0x1p-58 / n,
         "a term that double precision would lose counts");
}

void check_unscaled_system() {
  constexpr Index n = 200;
  const Recipe recipe{.kind = Kind::unbalanced};
  const Scales scales = scales_of<double>(n, n, recipe);
  for (const std::vector<double>& each : {scales.rows, scales.cols}) {
    const auto [least, most] = std::minmax_element(each.begin(), each.end());
    expect(*most / *least > 1e29, "unbalanced has scales over 30 orders of magnitude");
  }
  Matrix<double> plain = generate<double>(n, n), b = generate<double>(n, 1, {.seed = 2}), x = b;
  Matrix<Index> ipiv(n, 1);
  host::gesv(plain.view(), ipiv.view(), x.view());
  fill_with(x.view(), [&](Index i, Index) { return x(i) / scales.cols[i]; });
  fill_with(b.view(), [&](Index i, Index) { return b(i) * scales.rows[i]; });
  const Matrix<double> a = generate<double>(n, n, recipe);
  const auto whole = Operator<double>::general(a);
  expect(passes(refinement_error<double>(whole, x, b, scales)), "a scaled solution passes");
  x(7) *= 1.001;
  expect(
      passes(refinement_error<double>(whole, x, b)) && !passes(refinement_error<double>(whole, x, b, scales)),
      "only the system without its scales shows a wrong entry");
}

/// Through the testers' own path: each output of each routine is checked, and restored for the next run.
void check_case(const Case& spec) {
  const auto workload = Workload::make(spec);
  workload->place(Memory::host);
  const auto failure_after = [&](const std::function<void()>& damage) {
    Run run{[&] {
      const Index info = workload->run_host_lapack();
      damage();
      return info;
    }};
    return measure(*workload, {.iterations = 2}, [&] { return run; }).failure;
  };
  const auto expect_noticed = [&](const std::string& what, const std::function<void()>& damage) {
    expect(failure_after(damage) == "wrong result", spec.name() + " notices " + what);
  };
  expect(failure_after([] {}).empty(), spec.name() + " passes");
  expect_noticed("that nothing was done", [&] { workload->restore(); });
  for (const auto& [name, operand] : workload->operands()) {
    if (operand.empty || operand.intent == Intent::in || operand.intent == Intent::consumed) continue;
    expect_noticed("a change in " + std::string(name), [data = static_cast<char*>(operand.storage.data)] {
      std::memset(data, std::count(data, data + sizeof(double), 0) == sizeof(double) ? 0x3f : 0,
                  sizeof(double));
    });
  }
  if (spec.selects() || spec.takes().rcond) expect_noticed("a wrong count", [&] { --workload->found(); });
}

void check_routine(Case spec) {
  if (spec.name().empty()) return;
  const Takes& takes = spec.takes();
  if (takes.trans) spec.trans = takes.symmetric ? Op::transpose : Op::adjoint;
  spec.jobvl = Job::values;
  check_case(spec);
  if (takes.jobu || takes.jobvl) {
    spec.jobu = SingularVectors::overwrite;
    spec.jobvt = SingularVectors::none;
    spec.jobvl = Job::vectors;
    spec.sense = Sense::both;
    check_case(spec);
  }
  if (!takes.jobz && !takes.compz) return;
  spec.itype = Pencil::bax_lx;
  for (const Job job : {Job::vectors, Job::values}) {
    spec.jobz = job;
    spec.compz = job == Job::vectors ? Basis::given : Basis::none;
    for (const Subset& subset : {Subset(Range{3, 9}), Subset(Interval{-1e3, -0.1})}) {
      if (takes.subset) spec.subset = subset;
      check_case(spec);
    }
  }
}

}  // namespace
}  // namespace tandem::testing

int main() {
  using namespace tandem::testing;
  checked(tandem_set_option("backend", "cpu"));
#define CHECK_RESIDUALS(T)                    \
  check_residuals<T>(Method::full, 60);       \
  check_residuals<T>(Method::probe, 800);     \
  check_qr_and_inverses<T>(Method::full, 60); \
  check_qr_and_inverses<T>(Method::probe, 200);
  TANDEM_TESTING_EACH_SCALAR(CHECK_RESIDUALS)
  check_hidden_qr_errors(Method::full);
  check_hidden_qr_errors(Method::probe);
  check_estimates();
  check_deficient_kinds();
  check_flops();
  for (const Form form : {Form::general, Form::positive_definite, Form::triangular}) {
    check_spectrum(Kind::arithmetic, form, 0.505);
    check_spectrum(Kind::geometric, form, 0.1);
    check_spectrum(Kind::clustered, form, 0.01);
  }
  check_mixing<double>(253, 253, Form::positive_definite);
  check_mixing<double>(256, 256, Form::general);
  check_mixing<double>(131, 300, Form::general);
  check_mixing<std::complex<double>>(190, 129, Form::general);
  check_refinement_limit();
  check_unscaled_system();
  for (const Listing& listed : listings) {
    for (const char scalar : scalar_letters) check_routine({{listed.routine, 40, 2}, scalar});
  }
  return failures == 0 ? 0 : 1;
}
