// The mixed-precision solvers and the solver object: which precision does the work, and inputs that a low one
// cannot hold or cannot solve.
#include <limits>
#include <utility>

#include "catch.hpp"
#include "checks/columns.hpp"
#include "checks/refinement_error.hpp"
#include "device/sim/control.hpp"
#include "problem.hpp"
#include "tandem/tandem.hpp"

namespace tandem::suite {
namespace {

#define DOUBLE_TEST_CASE(name, tags) TEMPLATE_TEST_CASE(name, tags, double, std::complex<double>)

using enum Precision;
using testing::generate;
using testing::passes;
using testing::same_bits;

constexpr std::array every_setting{automatic, fp64, fp32, tf32, fp16, split_fp16};

constexpr bool is_low(Precision precision) { return precision != automatic && precision != fp64; }

std::vector<Call> square_calls(Index n, Precision precision) {
  return every_mixed_variant(n, n, 2, precision);
}

/// Those that a solver object can stand in for.
std::vector<Call> solver_calls(Index n, Precision precision) {
  const auto plain = [](const Call& call) { return call.trans == Op::none; };
  return only(plain, every_mixed_variant(n + n / 3, n, 2, precision));
}

/// Each panel policy and each kind of memory comes up in turn. The block is small enough for low-precision
/// products.
Setup next_setup(int& turn) {
  constexpr std::array memories{Memory::host, Memory::device, Memory::pinned};
  ++turn;
  return {32, turn % 2 == 0 ? Panel::cpu : Panel::gpu, {memories.at(turn % 3)}};
}

template <Scalar T>
Solver<T> solver_for(const Call& call, MatrixView<const T> a, Options options = {.block = 16}) {
  options.mixed_precision = call.precision;
  if (call.routine == Routine::mixed_gesv) return Solver<T>::general(a, options);
  if (call.routine == Routine::mixed_posv) return Solver<T>::positive_definite(call.uplo, a, options);
  return Solver<T>::least_squares(a, options);
}

/// As if refinement had found this X.
template <Scalar T>
std::string defect_of_x(const Problem<T>& problem, const Matrix<T>& x) {
  Outcome<T> outcome{problem.input()};
  outcome.z = x;
  outcome.iter = 0;
  testing::fill(outcome.ipiv.view(), problem.call().n);
  return problem.defect(outcome);
}

/// Solves for the problem's B, and checks X.
template <Scalar T>
typename Solver<T>::Report checked_solve(Solver<T>& solver, const Problem<T>& problem, Matrix<T>& x) {
  x = problem.input().z;
  const auto report = solver.solve(problem.input().b.view(), x.view());
  CHECK(report.info.ok());
  CHECK_THAT(defect_of_x(problem, x), is_empty());
  return report;
}

double distance_from_ones(const auto& x) {
  double distance = 0;
  for (Index k = 0; k < x.rows() * x.cols(); ++k)
    distance = testing::worse(distance, std::abs(x(k % x.rows(), k / x.rows()) - 1.0));
  return distance;
}

// ---- The choice of precision ----

DOUBLE_TEST_CASE("each low precision is refined on a well-conditioned matrix, and the others are FP64",
                 "[mixed]") {
  int turn = 0;
  for (const Precision precision : every_setting) {
    for (const Call& call : every_mixed_variant(133, 101, 3, precision)) {
      const Setup setup = next_setup(turn);
      INFO(call << ", " << setup);
      const Problem<TestType> problem(call, {.kind = Kind::geometric, .cond = 20});
      const Outcome<TestType> outcome = problem.run(setup);
      CHECK_THAT(problem.defect(outcome), is_empty());
      CHECK((is_low(precision) ? outcome.iter > 0 : outcome.iter == -1));
    }
  }
}

TEST_CASE("the mixed-precision solvers take any number of right-hand sides, and any shape", "[mixed]") {
  int turn = 0;
  for (const auto [m, n, nrhs] :
       {std::array<Index, 3>{50, 40, 0}, {50, 40, 1}, {50, 40, 75}, {700, 9, 2}, {30, 1, 2}, {5, 0, 3}}) {
    for (const Call& call : every_mixed_variant(m, n, nrhs, split_fp16)) {
      const Setup setup = next_setup(turn);
      INFO(call << ", " << setup);
      CHECK_THAT(Problem<double>(call).defect_under(setup), is_empty());
    }
  }
}

TEST_CASE("the setting changes no bit of a plain solver's result", "[mixed]") {
  for (const Routine routine : {Routine::gesv, Routine::posv, Routine::gels}) {
    const Problem<double> problem({routine, 101, 2});
    const Problem<float> single({routine, 101, 2});
    const Outcome<double> expected = problem.run({32});
    const Outcome<float> expected_single = single.run({32});
    for (const Precision precision : every_setting) {
      INFO(problem.call() << " under " << to_string(precision));
      const ScopedOptions scope({.mixed_precision = precision});
      // Nor may a mixed-precision call leave its arithmetic behind.
      const Call mixed{.routine = Routine::mixed_gesv, .n = 70, .nrhs = 1, .precision = precision};
      REQUIRE(Problem<double>(mixed).run({32}).info == 0);
      CHECK(problem.run({32}) == expected);
      CHECK(single.run({32}) == expected_single);
    }
  }
}

TEST_CASE("a large matrix takes 70% more on the device, and auto refines it for few right-hand sides only",
          "[mixed][memory][gpu][large]") {
  constexpr Index n = 16384, many = 1024;
  Matrix<double> a = generate<double>(n, n, {.form = testing::Form::positive_definite});
  Matrix<double> b = generate<double>(n, many, {.seed = 2}), x(n, many);
  std::vector<Index> ipiv(n);
  const auto steps_of = [&](Routine routine, Index nrhs) {
    const Call call{.routine = routine, .n = n, .nrhs = nrhs, .precision = automatic};
    Numbers<double> numbers;
    const Operands<double> operands{
        {.a = a.view(), .ipiv = {ipiv.data(), n, 1}, .b = b.view(), .z = x.view()}, numbers};
    REQUIRE(tandem_release_memory() == 0);
    CHECK(invoke(call, operands) == 0);
    CHECK(tandem_memory_usage("device_peak") <= n * n * Index{sizeof(double)} * 170 / 100);
    return numbers.iter;
  };
  CHECK(steps_of(Routine::mixed_gesv, 1) > 0);
  CHECK(steps_of(Routine::mixed_posv, 1) > 0);
  CHECK(steps_of(Routine::mixed_gesv, many) == -1);
  CHECK(tandem_release_memory() == 0);
}

// ---- Hard inputs ----

// Sums of equal terms err in proportion to their length, so here a residual in FP64 is itself off by more
// than LAPACK's limit. That can end refinement, or let it pass early. The solution is what can be judged.
DOUBLE_TEST_CASE("G(n) is solved at scales beyond the range of a low precision", "[mixed][hard]") {
  using T = TestType;
  constexpr Index n = is_complex<T> ? 70 : 200;
  int turn = 0;
  for (const double scale : {1e6, 1e40, 1e-50}) {
    Matrix<T> a(n, n);
    testing::fill_with(a.view(), [scale](Index i, Index j) { return scale * (i == j ? n + 1 : 1); });
    for (const Precision precision : every_setting) {
      for (const Call& call : square_calls(n, precision)) {
        const Setup setup = next_setup(turn);
        INFO(call << ", " << setup << ", scale " << scale);
        Problem<T> problem(call, a);
        testing::fill(problem.input().b.view(), 2 * n * scale);
        const Outcome<T> outcome = problem.run(setup);
        CHECK(outcome.info == 0);
        CHECK_THAT(problem.stray_write(outcome), is_empty());
        CHECK(distance_from_ones(outcome.z) < 1e-13);
        CHECK((is_low(precision) ? outcome.iter >= 0 || outcome.iter == -31 : outcome.iter == -1));
        if (call.trans != Op::none || call.uplo != Uplo::lower) continue;

        Matrix<T> x = problem.input().z;
        CHECK(solver_for<T>(call, a.view()).solve(problem.input().b.view(), x.view()).info.ok());
        CHECK(distance_from_ones(x) < 1e-13);
      }
    }
  }
}

TEST_CASE("no scale keeps a well-conditioned system from being refined", "[mixed][hard]") {
  int turn = 0;
  for (const double scale : {1e6, 1e40, 1e-50}) {
    for (const Precision precision : {fp16, split_fp16}) {
      for (const Call& call : square_calls(70, precision)) {
        const Setup setup = next_setup(turn);
        INFO(call << ", " << setup << ", scale " << scale);
        Matrix<double> a = generate<double>(70, 70, {.form = testing::Form::positive_definite});
        testing::fill_with(a.view(), [&](Index i, Index j) { return scale * a(i, j); });
        const Problem<double> problem(call, a);
        const Outcome<double> outcome = problem.run(setup);
        CHECK_THAT(problem.defect(outcome), is_empty());
        CHECK(outcome.iter > 0);
      }
    }
  }
}

DOUBLE_TEST_CASE("Hilbert's matrix gets a backward error of FP64", "[mixed][hard]") {
  using T = TestType;
  constexpr Index n = 10;
  Matrix<T> a(n, n);
  testing::fill_with(a.view(), [](Index i, Index j) { return 1 / static_cast<double>(i + j + 1); });
  int turn = 0;
  for (const Precision precision : every_setting) {
    for (const Call& call : square_calls(n, precision)) {
      Setup setup = next_setup(turn);
      setup.block = 2;
      INFO(call << ", " << setup);
      const Problem<T> problem(call, a);
      CHECK_THAT(problem.defect_under(setup), is_empty());
      if (call.trans != Op::none) continue;

      Solver<T> solver = solver_for<T>(call, problem.input().a.view(), setup.options());
      Matrix<T> x;
      static_cast<void>(checked_solve(solver, problem, x));
    }
  }
}

TEST_CASE("iter tells why a solver ended in FP64", "[mixed][hard]") {
  for (const Problem<double>& problem : problems_that_fall_back(70, 2)) {
    INFO(problem.call());
    const Outcome<double> outcome = problem.run({32});
    CHECK_THAT(problem.defect(outcome), is_empty());
    CHECK(outcome.iter == -3);
  }
  for (const Routine routine : {Routine::mixed_gesv, Routine::mixed_gels}) {
    const Problem<double> problem({routine, 200, 2}, {.kind = Kind::geometric, .cond = 1e14});
    INFO(problem.call());
    const Outcome<double> outcome = problem.run({32});
    CHECK_THAT(problem.defect(outcome), is_empty());
    CHECK(outcome.iter == (routine == Routine::mixed_gels ? -3 : -31));  // R shows that rank is lost.
  }
}

DOUBLE_TEST_CASE("singular and indefinite matrices give LAPACK's info", "[mixed][hard]") {
  using T = TestType;
  constexpr Index n = is_complex<T> ? 70 : 200, bad = is_complex<T> ? 41 : 129;
  Matrix<T> singular = generate<T>(n, n, {Kind::shifted_ones}),
            indefinite = generate<T>(n, n, {Kind::min_ij});
  testing::fill(singular.view().col_block({bad, bad + 1}), 0);
  indefinite(bad, bad) -= 1;
  int turn = 0;
  for (const Precision precision : {fp64, fp32, split_fp16}) {
    for (const Call& call : square_calls(n, precision)) {
      const Setup setup = next_setup(turn);
      INFO(call << ", " << setup);
      const Problem<T> problem(call, call.family() == Family::cholesky ? indefinite : singular);
      CHECK_THAT(problem.defect_under(setup, bad + 1), is_empty());
      CHECK(solver_for<T>(call, problem.input().a.view()).info().value == bad + 1);
      if (!call.has_reflectors())
        CHECK_THAT(Problem<T>(call, {Kind::ones}).defect_under(setup, 2), is_empty());
    }
  }
}

DOUBLE_TEST_CASE("NaN and Inf are left to the FP64 routine, and give its info", "[mixed][hard]") {
  using T = TestType;
  constexpr Index n = 70, bad = 41;
  int turn = 0;
  for (const double value : {testing::poison<double>(), std::numeric_limits<double>::infinity()}) {
    for (const Call& call : square_calls(n, split_fp16)) {
      Call plain = call;
      plain.routine =
          call.has_pivots() ? Routine::gesv : (call.has_reflectors() ? Routine::gels : Routine::posv);
      for (const bool in_a : {true, false}) {
        const Setup setup = next_setup(turn);
        INFO(call << ", " << setup << ", " << value << " in " << (in_a ? "A" : "B"));
        Problem<T> problem(call), reference(plain);
        for (Arrays<T>* input : {&problem.input(), &reference.input()})
          (in_a ? input->a(bad, bad) : input->b(bad, 1)) = value;
        const Outcome<T> outcome = problem.run(setup), expected = reference.run(setup);
        CHECK(outcome.iter == -2);
        CHECK(outcome.info == expected.info);
        CHECK_THAT(problem.stray_write(outcome), is_empty());
        if (in_a) continue;
        CHECK(!std::isfinite(testing::length(outcome.z.view(), 1)));
        // gels scales all columns of B alike, so an infinity spoils the others too.
        if (std::isfinite(std::abs(expected.b(bad, 0))))
          CHECK(std::abs(outcome.z(bad, 0) - expected.b(bad, 0)) < 1e-10);
      }
    }
  }
}

TEST_CASE("the imaginary parts of a Hermitian diagonal play no part in refinement", "[mixed]") {
  using T = std::complex<double>;
  const Problem<T> clean({Routine::mixed_posv, 45, 2, 45, GENERATE(Uplo::lower, Uplo::upper)});
  Problem<T> dirty = clean;
  for (Index i = 0; i < 45; ++i) dirty.input().a(i, i).imag(testing::poison<double>());
  const Outcome<T> expected = clean.run({7}), outcome = dirty.run({7});
  CHECK(outcome.iter == expected.iter);
  CHECK(same_bits(outcome.z.view(), expected.z.view()));
}

// ---- The solver object ----

static_assert(!std::is_copy_constructible_v<Solver<double>> && std::is_move_assignable_v<Solver<double>>);

DOUBLE_TEST_CASE("a solver outlives its matrix and the cache, and reports on every solve",
                 "[mixed][solver]") {
  using T = TestType;
  const bool on_cpu = GENERATE(false, true);
  const ScopedOptions scope(on_cpu ? Options{.backend = Backend::cpu} : Options{.panel = Panel::gpu});
  int turn = 0;
  for (const Precision precision : {fp64, split_fp16}) {
    for (const Call& call : solver_calls(70, precision)) {
      const Memory memory = on_cpu ? Memory::host : next_setup(turn).placement.a;
      const bool refined = is_low(precision) && !on_cpu;
      INFO(call << " in " << name(memory) << " memory");
      Problem<T> problem(call);
      Solver<T> solver;
      {
        testing::Array<T> a(memory, problem.input().a);
        solver = solver_for<T>(call, a.view());
        REQUIRE(solver.info().ok());
        CHECK(same_bits(a.download().padded(), problem.input().a.padded()));
        Matrix<T> spoilt = problem.input().a;
        testing::fill(spoilt.view(), testing::poison<T>());
        a.assign(spoilt);
      }
      Matrix<T> x;
      for (const std::uint64_t seed : {5, 6, 7}) {
        generate(problem.input().b.view(), {.seed = seed});
        const auto report = checked_solve(solver, problem, x);
        CHECK(report.precision == (refined ? precision : fp64));
        CHECK((refined ? report.steps > 0 : report.steps <= 1));
        CHECK((0 < report.backward_error && report.backward_error < 1e-14));
        if (seed == 5) REQUIRE(tandem_release_memory() == 0);
      }
      const testing::Array<T> b(memory, problem.input().b), again(memory, problem.input().z);
      CHECK(solver.solve(b.view(), again.view()).info.ok());
      CHECK(same_bits(again.download().padded(), x.padded()));
    }
  }
}

/// With FP16 factors only GMRES makes up for the one tiny singular value, and it is not tried on many
/// columns.
Problem<double> needing_gmres(Index nrhs) {
  return Problem<double>({.routine = Routine::mixed_gesv, .n = 90, .nrhs = nrhs, .precision = fp16},
                         {.kind = Kind::arithmetic, .cond = 1e6});
}

TEST_CASE("a solver that cannot refine in a later solve goes to FP64, and stays there", "[mixed][solver]") {
  const Problem<double> one = needing_gmres(1), many = needing_gmres(6);
  Solver<double> solver = solver_for<double>(one.call(), one.input().a.view());
  Matrix<double> x;
  CHECK(checked_solve(solver, one, x).precision == fp16);
  CHECK(checked_solve(solver, many, x).precision == fp64);
  CHECK(checked_solve(solver, one, x).precision == fp64);
}

TEST_CASE("a solver in C reports the backward error of its solution, which may replace B",
          "[mixed][solver]") {
  constexpr Index n = 150;
  const Matrix<double> a = generate<double>(n, n), b = generate<double>(n, 3, {.seed = 2});
  const ScopedOptions scope({.block = 32, .mixed_precision = tf32});
  tandem_solver* solver = nullptr;
  REQUIRE(tandem_dsolver_general(n, a.data(), n, &solver) == 0);
  Matrix<double> x = b;
  CHECK(tandem_dsolver_solve(solver, 3, x.data(), n, x.data(), n) == 0);
  const auto whole = testing::Operator<double>::general(a);
  CHECK(passes(testing::refinement_error<double>(whole, x, b)));
  // Its own residual has the rounding of FP64.
  const double error = testing::backward_error<double>(whole, x, b);
  CHECK(std::abs(tandem_solver_backward_error(solver) - error) < 0x1p-53);
  CHECK(tandem_solver_steps(solver) > 1);
  CHECK(tandem_solver_precision(solver) == std::string("tf32"));
  CHECK(tandem_dsolver_solve(solver, 0, nullptr, n, nullptr, n) == 0);
  tandem_solver_destroy(solver);

  const Matrix<double> ones = generate<double>(n, n, {Kind::ones});
  CHECK(tandem_dsolver_general(n, ones.data(), n, &solver) == 2);
  CHECK(solver == nullptr);
}

TEST_CASE("a solver in C++ refuses misuse, and can be moved", "[mixed][solver]") {
  const Problem<double> problem({Routine::mixed_gesv, 20, 2});
  const HostView<const double> a = problem.input().a, b = problem.input().b;
  Matrix<double> x = problem.input().z;
  CHECK_THROWS_AS(Solver<double>::general(a.col_block({0, 19})), std::invalid_argument);
  CHECK_THROWS_AS(Solver<double>().solve(b, x.view()), std::invalid_argument);

  Solver<double> first = solver_for(problem.call(), MatrixView<const double>(a));
  CHECK_THROWS_AS(first.solve(b.row_block({0, 19}), x.view()), std::invalid_argument);
  CHECK_THROWS_AS(first.solve(b, x.view().col_block({0, 1})), std::invalid_argument);
  Solver<double> failed = Solver<double>::general(generate<double>(20, 20, {Kind::ones}).view());
  CHECK(failed.solve(b, x.view()).info.value == 2);
  CHECK(same_bits(std::as_const(x).padded(), problem.input().z.padded()));

  Solver<double> second = std::move(first);
  CHECK(checked_solve(second, problem, x).precision == split_fp16);
}

TEST_CASE("a solver survives a fault at any point of a solve", "[mixed][solver][faults][sim]") {
  using gpu::sim::Faults;
  for (const Precision in_the_end : {split_fp16, fp64}) {
    const auto problem =
        in_the_end == fp64 ? needing_gmres(6) : Problem<double>({Routine::mixed_gesv, 90, 2});
    for (const auto trigger : {&Faults::failing_allocation, &Faults::failing_operation}) {
      bool struck = true;
      for (Index k = 1; struck; k += 1 + k / 4) {
        INFO("ending in " << to_string(in_the_end) << ", point " << k);
        Solver<double> solver = solver_for<double>(problem.call(), problem.input().a.view());
        Matrix<double> x = problem.input().z;
        REQUIRE(tandem_release_memory() == 0);
        Faults faults;
        faults.*trigger = k;
        gpu::sim::inject(faults);
        try {
          struck = !solver.solve(problem.input().b.view(), x.view()).info.ok();
          CHECK_THAT(defect_of_x(problem, x), is_empty());
        } catch (const Error& error) {
          CHECK(error.code() == (faults.failing_allocation > 0 ? TANDEM_ERROR_MEMORY : TANDEM_ERROR_DEVICE));
        }
        gpu::sim::inject({});
        CHECK(checked_solve(solver, problem, x).precision == in_the_end);
        if (k == 1) CHECK(struck);
      }
    }
  }
}

}  // namespace
}  // namespace tandem::suite
