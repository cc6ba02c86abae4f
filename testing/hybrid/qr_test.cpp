// QR, LQ and least squares beyond their results on ordinary matrices: that the reflectors are LAPACK's, and
// the inputs on which Cholesky-QR breaks down.
#include <cmath>
#include <functional>
#include <limits>

#include "catch.hpp"
#include "checks/residual.hpp"
#include "gpublas/qr/householder.hpp"
#include "history.hpp"
#include "on_device.hpp"
#include "on_gpu.hpp"
#include "problem.hpp"
#include "qr_matrices.hpp"
#include "support/host_lapack.hpp"

namespace tandem::suite {
namespace {

namespace host = testing::host;
using testing::generate;
using testing::passes;

template <Scalar T>
using Limits = std::numeric_limits<Real<T>>;

/// The columns in a leaf of the GPU's panel.
template <Scalar T>
Index leaf() {
  if (!on_gpu()) return 6;
  return sizeof(T) == sizeof(std::complex<double>) ? 64 : 128;
}

// A panel of several leaves, each of them tall enough for Cholesky-QR.
Index panel_cols() { return on_gpu() ? 140 : 20; }
Index panel_rows() { return 4 * panel_cols() + 3; }

/// Only the GPU's own panel is worth time on a GPU. There it is a short one, unless a block size is set.
std::vector<Setup> panel_setups() {
  std::vector<Setup> all{{tuned, Panel::gpu, {Memory::device}}};
  if (on_gpu()) all.push_back({panel_cols(), Panel::gpu, {Memory::device}});
  if (!on_gpu()) all.insert(all.end(), {{7, Panel::gpu, {Memory::host}}, {7, Panel::cpu, {Memory::host}}});
  return all;
}

/// geqrf of A and gelqf of A^H, which make the same reflectors.
template <Scalar T>
std::vector<Problem<T>> qr_and_lq(const Matrix<T>& a) {
  return {{{Routine::geqrf, a.cols(), 0, a.rows()}, a},
          {{Routine::gelqf, a.rows(), 0, a.cols()}, adjoint(a)}};
}

/// The backward error is taken column by column, so it holds small columns to their own size.
template <Scalar T>
void check_factors(const Matrix<T>& a,
                   const std::function<void(const Problem<T>&, const Outcome<T>&)>& more = {}) {
  for (const Problem<T>& problem : qr_and_lq(a)) {
    for (const Setup& setup : panel_setups()) {
      INFO(problem.call() << ", " << setup);
      const Outcome<T> outcome = problem.run(setup);
      CHECK_THAT(problem.defect(outcome), is_empty());
      if (more) more(problem, outcome);
    }
  }
}

/// Holds factors against the host LAPACK's, which only well-conditioned input determines.
template <Scalar T>
void check_same_as_lapack(const Problem<T>& problem, const Outcome<T>& outcome) {
  const Call& call = problem.call();
  Arrays<T> expected = problem.input();
  const auto factor = call.family() == Family::qr ? host::geqrf<T> : host::gelqf<T>;
  REQUIRE(factor(expected.a.view(), expected.tau.view()) == 0);
  CHECK(passes(distance_of_factors(call.family(), outcome.a, expected.a)));
  CHECK(passes(distance<T>(outcome.tau, expected.tau)));
}

constexpr testing::Recipe well_conditioned{.kind = Kind::geometric, .cond = 3};

// ---- LAPACK's reflectors ----

SCALAR_TEST_CASE("the factors and tau are the host LAPACK's, signs included", "[qr][compatibility]") {
  using T = TestType;
  check_factors<T>(generate<T>(panel_rows(), panel_cols(), well_conditioned), check_same_as_lapack<T>);
  check_factors<T>(generate<T>(40, 40, well_conditioned), check_same_as_lapack<T>);
  check_factors<T>(generate<T>(25, 40, well_conditioned), check_same_as_lapack<T>);
}

// The other direction is in every test of ungqr, unglq, unmqr and unmlq, whose reflectors come from the host
// LAPACK.
SCALAR_TEST_CASE("the host LAPACK forms and applies Q with our reflectors", "[qr][compatibility]") {
  using T = TestType;
  const Matrix<T> a = generate<T>(panel_rows(), panel_cols());
  check_factors<T>(a, [&](const Problem<T>& problem, const Outcome<T>& outcome) {
    const bool qr = problem.call().family() == Family::qr;
    const Matrix<T> triangle = triangle_of(problem.call().family(), outcome.a);
    const Range k{0, panel_cols()};

    Matrix<T> product = triangle, q = outcome.a;
    if (qr) {
      REQUIRE(host::unmqr(Side::left, Op::none, outcome.a, outcome.tau, product.view()) == 0);
    } else {
      REQUIRE(host::unmlq(Side::right, Op::none, outcome.a, outcome.tau, product.view()) == 0);
    }
    CHECK(passes(distance<T>(product, problem.input().a)));

    REQUIRE((qr ? host::ungqr<T> : host::unglq<T>)(q.view(), outcome.tau) == 0);
    const HostView<const T> square = triangle.view()(k, k), thin = q;
    host::gemm(Op::none, Op::none, 1, qr ? thin : square, qr ? square : thin, 0, product.view());
    CHECK(passes(distance<T>(product, problem.input().a)));
  });
}

SCALAR_TEST_CASE("a matrix that is already triangular stays as it is, with tau = 0", "[qr][compatibility]") {
  using T = TestType;
  const Index n = panel_cols();
  for (const Index m : {n, panel_rows()}) {
    for (const Matrix<T>& a : already_triangular<T>(m, n)) {
      check_factors<T>(a, [](const Problem<T>& problem, const Outcome<T>& outcome) {
        CHECK(distance<T>(outcome.a, problem.input().a) == 0);
        CHECK(largest<T>(outcome.tau) == 0);
      });
    }
  }
}

// ---- Panels that Cholesky-QR cannot take at face value ----

SCALAR_TEST_CASE("J(200) and M(200) are factored, and M(200) at extreme scales", "[qr][hard]") {
  using T = TestType;
  check_factors(generate<T>(200, 200, {Kind::ones}));
  const int far = sizeof(Real<T>) == sizeof(float) ? 80 : 600;
  for (const int exponent : {0, far, -far}) {
    INFO("times 2^" << exponent);
    check_factors(scaled<T>(generate<T>(200, 200, {Kind::min_ij}), exponent));
  }
}

SCALAR_TEST_CASE("a scaled panel has the host LAPACK's factors, from underflow to overflow", "[qr][hard]") {
  using T = TestType;
  const Matrix<T> a = generate<T>(panel_rows(), panel_cols(), well_conditioned);
  // Around half the range, the Gram matrix starts to overflow or to lose digits.
  constexpr int top = Limits<T>::max_exponent, bottom = Limits<T>::min_exponent;
  for (const int exponent : {top - 3, top / 2 + 1, top / 2 - 1, bottom / 2, bottom / 2 - 8, bottom + 12}) {
    INFO("times 2^" << exponent);
    check_factors<T>(scaled<T>(a, exponent), check_same_as_lapack<T>);
  }
}

SCALAR_TEST_CASE("a tall panel is factored whose columns' lengths are near overflow",
                 "[qr][hard][operations]") {
  using T = TestType;
  check_factors(scaled<T>(generate<T>(4096, 8, {Kind::positive}), Limits<T>::max_exponent - 9));
}

SCALAR_TEST_CASE("a panel is factored at every condition number, up to 1 / eps and beyond", "[qr][hard]") {
  using T = TestType;
  const int stride = on_gpu() && sizeof(Real<T>) == sizeof(double) ? 2 : 1;
  for (int step = 0; step * stride < Limits<T>::digits10 + 5; ++step) {
    const double cond = std::pow(10.0, 1 + step * stride);
    INFO("cond " << cond);
    // Each of these is as ill-conditioned within its first leaf as it is as a whole.
    Matrix<T> a = generate<T>(panel_rows(), panel_cols());
    const Kind kind = step % 2 == 0 ? Kind::geometric : Kind::clustered;
    generate(a.view().col_block({0, leaf<T>()}), {.kind = kind, .cond = cond});
    check_factors(a);
    if (step % 2 == 1) check_factors(generate<T>(a.rows(), a.cols(), {.kind = Kind::graded, .cond = cond}));
  }
}

SCALAR_TEST_CASE("rank-deficient, Kahan-like, badly scaled and subnormal panels are factored", "[qr][hard]") {
  for (const auto& [name, a] : hard_panels<TestType>(panel_rows(), panel_cols())) {
    INFO(name);
    check_factors(a);
  }
}

SCALAR_TEST_CASE("a zero column gets tau = 0, and stays zero", "[qr][hard]") {
  using T = TestType;
  for (const Index j : {Index{0}, leaf<T>() - 1, panel_cols() - 2}) {
    INFO("column " << j);
    Matrix<T> a = generate<T>(panel_rows(), panel_cols());
    testing::fill(a.view().col_block({j, j + 1}), 0);
    check_factors<T>(a, [j](const Problem<T>& problem, const Outcome<T>& outcome) {
      const HostView<const T> factors = outcome.a;
      const bool qr = problem.call().family() == Family::qr;
      CHECK(largest<T>(qr ? factors.col_block({j, j + 1}) : factors.row_block({j, j + 1})) == 0);
      CHECK(outcome.tau(j) == T(0));
    });
  }
}

SCALAR_TEST_CASE("NaN or Inf in a panel ends in a result that shows it", "[qr][hard]") {
  using T = TestType;
  for (const Real<T> value : {Limits<T>::quiet_NaN(), Limits<T>::infinity()}) {
    for (const Index j : {Index{0}, panel_cols() - 2}) {
      Matrix<T> a = generate<T>(panel_rows(), panel_cols());
      a(a.rows() - 2, j) = value;
      for (const Problem<T>& problem : qr_and_lq(a)) {
        for (const Setup& setup : panel_setups()) {
          INFO(value << " in column " << j << ", " << problem.call() << ", " << setup);
          const Outcome<T> outcome = problem.run(setup);
          CHECK(outcome.info == 0);
          CHECK_THAT(problem.stray_write(outcome), is_empty());
          CHECK_FALSE(std::isfinite(largest<T>(outcome.a)));
        }
      }
    }
  }
}

/// Positive entries make the long sums of a Gram matrix drift, and equal columns take the Householder kernel.
template <Scalar T>
void check_very_tall(Index m, Index n) {
  for (const Kind kind : {Kind::positive, Kind::repeated}) {
    const Problem<T> problem({Routine::geqrf, n, 0, m}, {kind});
    INFO(problem.call() << (kind == Kind::positive ? ", positive" : ", repeated columns"));
    CHECK_THAT(problem.defect_under({.panel = Panel::gpu}), is_empty());
  }
}

SCALAR_TEST_CASE("a very tall matrix is factored", "[qr]") {
  check_very_tall<TestType>(20'001, 10);
  for (const Call& call : every_reflector_variant(20'001, 3, 1)) {
    if (call.trans != Op::none) continue;
    INFO(call);
    CHECK_THAT(Problem<TestType>(call).defect_under({}), is_empty());
  }
}

TEST_CASE("a matrix of 2,000,000 x 10 is factored", "[qr][gpu][large]") {
  check_very_tall<float>(2'000'000, 10);
  check_very_tall<double>(2'000'000, 10);
}

TEST_CASE("a large matrix of ones is factored as accurately as any other", "[qr][gpu][hard]") {
  const Call call{Routine::geqrf, 1500, 0, 4000};
  CHECK_THAT(Problem<float>(call, {Kind::ones}).defect_under({.panel = Panel::gpu}), is_empty());
}

// So many reflectors take wider blocks, unless they meet only a few columns.
TEST_CASE("thousands of reflectors are applied to a few vectors", "[qr][gpu]") {
  const Call call{.routine = Routine::unmqr, .n = 4600, .nrhs = 3, .m = 4700};
  CHECK_THAT(Problem<float>(call).defect_under({}), is_empty());
}

// With a block size set, in turn: a short panel, Householder steps in one block and in several, Cholesky-QR
// twice, and once over slices.
SCALAR_TEST_CASE("every kernel for reflectors is reached", "[qr][operations]") {
  using T = TestType;
  for (const auto& [m, n] :
       {std::pair<Index, Index>{40, 33}, {300, 7}, {1100, 7}, {300, leaf<T>()}, {2100, 33}})
    check_factors(generate<T>(m, n));
}

SCALAR_TEST_CASE("a short panel may be as tall and as wide as its kernel takes", "[qr][gpu]") {
  using T = TestType;
  const gpu::ReflectorLimits limits = gpu::reflector_limits<T>(OnDevice().ctx.panel);
  for (const Kind kind : {Kind::random, Kind::ones})
    check_factors(generate<T>(limits.panel_rows, limits.panel_cols, {kind}));
}

TEST_CASE("Householder steps take a strip that shared memory cannot hold", "[qr][operations][gpu]") {
  check_factors(generate<double>(130'001, 32, {Kind::repeated}));
}

TEST_CASE("each kind of leaf takes the path that is meant for it", "[qr][sim]") {
  using T = double;
  const auto steps_for = [](const Matrix<T>& a, Panel panel = Panel::gpu) {
    return history_of({{Routine::geqrf, a.cols(), 0, a.rows()}, a}, {tuned, panel, {Memory::device}});
  };
  const auto ran = [](const Steps& steps, const char* name) { return !named(steps, name).empty(); };
  const Index n = leaf<T>();

  const Steps easy = steps_for(generate<T>(10 * n, n));
  CHECK(ran(easy, "reconstruct"));
  CHECK_FALSE(ran(easy, "householder strip"));
  CHECK_FALSE(ran(easy, "cpu panel"));

  const Steps repeated = steps_for(generate<T>(10 * n, n, {.kind = Kind::geometric, .cond = 1e6}));
  CHECK(ran(repeated, "reconstruct"));
  CHECK_FALSE(ran(repeated, "householder strip"));
  CHECK(repeated.size() > easy.size());

  CHECK(ran(steps_for(generate<T>(10 * n, n, {Kind::ones})), "householder strip"));

  Matrix<T> last_is_zero = generate<T>(10 * n, n);
  testing::fill(last_is_zero.view().col_block({n - 1, n}), 0);
  CHECK(named(steps_for(last_is_zero), "householder strip").size() == 1);

  const Steps stout = steps_for(generate<T>(2 * n - 1, n));
  CHECK(ran(stout, "householder strip"));
  CHECK_FALSE(ran(stout, "reconstruct"));

  const Steps small = steps_for(generate<T>(n + 2, n + 1));
  CHECK(named(small, "householder panel").size() == 1);
  CHECK_FALSE((ran(small, "reconstruct") || ran(small, "householder strip")));

  const Steps on_cpu = steps_for(generate<T>(10 * n, n), Panel::cpu);
  CHECK(ran(on_cpu, "cpu panel"));
  CHECK_FALSE((ran(on_cpu, "reconstruct") || ran(on_cpu, "householder strip")));
}

// ---- Least squares ----

/// Tall and wide, each with and without the transpose.
std::vector<Call> gels_cases() {
  return only([](const Call& call) { return call.routine == Routine::gels; },
              every_reflector_variant(45, 17, 3));
}

/// The solution, the rows of B under it, and the factors are the host LAPACK's, up to rounding.
template <Scalar T>
void check_gels_against_lapack(const Problem<T>& problem, const std::vector<Setup>& setups) {
  const Call& call = problem.call();
  Arrays<T> expected = problem.input();
  REQUIRE(host::gels(call.trans, expected.a.view(), expected.b.view()) == 0);
  for (const Setup& setup : setups) {
    INFO(call << ", " << setup);
    const Outcome<T> outcome = problem.run(setup);
    CHECK(outcome.info == 0);
    CHECK_THAT(problem.stray_write(outcome), is_empty());
    CHECK(passes(distance_of_factors(call.family(), outcome.a, expected.a)));
    for (const Range rows : {Range{0, call.unknowns()}, Range{call.unknowns(), outcome.b.rows()}}) {
      INFO("rows " << rows.begin << " to " << rows.end << " of B");
      CHECK(passes(distance<T>(outcome.b.view().row_block(rows), expected.b.view().row_block(rows))));
    }
  }
}

SCALAR_TEST_CASE("gels leaves the factors and the residual as the host LAPACK does", "[qr][compatibility]") {
  for (const Call& call : gels_cases()) {
    check_gels_against_lapack(Problem<TestType>(call, well_conditioned), setups(call, {2, tuned}));
  }
}

SCALAR_TEST_CASE("gels scales A and B near underflow and overflow as LAPACK does", "[qr][hard]") {
  using T = TestType;
  // LAPACK scales what lies within 1 / eps of either end. Without that, the last two would fail outright.
  constexpr int tiny = Limits<T>::min_exponent + 12, huge = -tiny;
  constexpr int top = Limits<T>::max_exponent - 1, subnormal = Limits<T>::min_exponent - 6;
  const std::vector<std::pair<int, int>> exponents{
      {tiny, 0},    {huge, 0},    {0, tiny},  {0, huge},
      {tiny, tiny}, {huge, huge}, {top, top}, {subnormal, subnormal}};
  for (const Call& call : gels_cases()) {
    const Matrix<T> a = generate<T>(call.m, call.n);
    for (const auto& [of_a, of_b] : exponents) {
      INFO("A times 2^" << of_a << ", B times 2^" << of_b);
      Problem<T> problem(call, scaled<T>(a, of_a));
      const HostView<T> b = problem.input().b.view().row_block({0, call.equations()});
      testing::copy(scaled<T>(generate<T>(b.rows(), b.cols(), {.seed = 2}), of_b), b);
      check_gels_against_lapack(problem,
                                {{7, Panel::gpu, {Memory::host}}, {tuned, Panel::gpu, {Memory::device}}});
    }
  }
}

SCALAR_TEST_CASE("gels clears all of B if A is zero, and reports a zero on the diagonal of R", "[qr][hard]") {
  using T = TestType;
  constexpr Range lost{9, 11};
  for (const Call& call : gels_cases()) {
    Matrix<T> zero(call.m, call.n), singular = generate<T>(call.m, call.n);
    testing::fill(zero.view(), 0);
    testing::fill(
        call.family() == Family::qr ? singular.view().col_block(lost) : singular.view().row_block(lost), 0);
    for (const Setup& setup : setups(call, {7})) {
      INFO(call << ", " << setup);
      CHECK_THAT(Problem<T>(call, zero).defect_under(setup), is_empty());
      CHECK_THAT(Problem<T>(call, singular).defect_under(setup, lost.begin + 1), is_empty());
    }
  }
}

}  // namespace
}  // namespace tandem::suite
