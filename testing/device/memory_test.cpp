// The memory that Tandem holds, and the memory that it hands out.
#include <set>

#include "catch.hpp"
#include "problem.hpp"

namespace tandem::suite {
namespace {

constexpr Index megabyte = Index{1} << 20;

/// G serves as a matrix, as factors, and with tau = 0 as reflectors.
void check_bound(const Call& call) {
  const testing::Argument of_b = arguments_of(call, /*complex=*/false).b;
  Matrix<double> a(call.m, call.n), b(of_b.rows, of_b.cols);
  std::vector<Index> ipiv(call.k, 1);
  std::vector<double> tau(call.k, 0);
  Numbers<double> numbers{.anorm = 1};
  const Operands<double> operands{{a.view(), {ipiv.data(), call.k, 1}, {tau.data(), call.k, 1}, b.view()},
                                  numbers};
  const Index copies = call.role() == Role::expand && !call.has_reflectors() ? 2 : 1;
  const Index bytes = (copies * call.m * call.n + b.rows() * b.cols()) * Index{sizeof(double)};
  for (const Setup& setup : setups(call, {tuned}, {{Memory::host}})) {
    INFO(call << ", " << setup);
    testing::generate(a.view(), {Kind::shifted_ones});
    testing::generate(b.view());
    REQUIRE(tandem_release_memory() == 0);
    const ScopedOptions scope(setup.options());
    CHECK(invoke(call, operands) == 0);
    CHECK(tandem_memory_usage("device_peak") > 0);
    CHECK(tandem_memory_usage("device_peak") <= bytes + bytes * 15 / 100 + 256 * megabyte);
    CHECK(tandem_memory_usage("pinned_peak") <= 256 * megabyte);
  }
}

// The matrices are larger than the allowance, so that a second copy of one, or padding, would exceed it.
TEST_CASE("a narrow host matrix takes its size, 15% and 256 MB on the device, and 256 MB pinned",
          "[memory][large]") {
  check_bound({.routine = Routine::getrf, .n = 8, .m = 6'000'000});
  check_bound({.routine = Routine::getrf, .n = 2'000'000, .m = 4});
}

TEST_CASE("narrow reflectors take no more, by columns or by rows", "[memory][qr][large]") {
  constexpr Index length = 10'000'000, k = 4;
  check_bound({Routine::geqrf, k, 0, length});
  check_bound({Routine::gels, length, 1, k});
  check_bound({Routine::ungqr, k, 0, length});
  check_bound({Routine::unmlq, length, 1, k});
}

TEST_CASE("square reflectors and estimates take no more, and inverses a second matrix",
          "[memory][gpu][large]") {
  using enum Routine;
  constexpr Index n = 6401;
  for (const Routine routine : {geqrf, unglq, getri, potri, gecon}) check_bound({routine, n});
  check_bound({unmqr, n, n});
}

TEST_CASE("a square host matrix takes its size, 15% and 256 MB on the device, and 256 MB pinned",
          "[memory][gpu][large]") {
  constexpr Index n = 9001;
  check_bound({Routine::gesv, n, 1});
  check_bound({Routine::posv, n, 1, n, Uplo::lower});
  check_bound({Routine::posv, n, 1, n, Uplo::upper});
}

/// The device memory that a call on host arrays takes beyond a copy of its matrices, in bytes.
template <Scalar T>
Index workspace_of(const Call& call, const Setup& setup) {
  const Problem<T> problem(call);
  Trial<T> trial(problem, setup);
  REQUIRE(tandem_release_memory() == 0);
  REQUIRE(trial.invoke() == 0);
  CHECK(tandem_memory_usage("pinned_peak") <= 256 * megabyte);
  const auto bytes = [](const Matrix<T>& a) { return a.rows() * a.cols() * Index{sizeof(T)}; };
  const Arrays<T>& input = problem.input();
  return tandem_memory_usage("device_peak") - bytes(input.a) - bytes(input.b) - bytes(input.z) -
         bytes(input.u);
}

template <Scalar T>
Index three_matrices(Index n) {
  return 3 * n * n * Index{sizeof(T)};
}

// The scratch space of every call would hide a fourth matrix of this size, so that of a tiny call is set
// aside.
TEMPLATE_TEST_CASE("an eigensolver's workspace grows by at most three matrices", "[memory][eigen][sim]",
                   float, double) {
  constexpr Index n = 400;
  const std::vector<Call> tiny = only(&Call::is_spectral, every_algorithm(8, 8));
  const std::vector<Call> large = only(&Call::is_spectral, every_algorithm(n, n));
  for (std::size_t k = 0; k < large.size(); ++k) {
    const Setup setup{8, k % 2 == 0 ? Panel::gpu : Panel::cpu};
    INFO(large[k] << ", " << setup);
    const Index fixed = workspace_of<TestType>(tiny[k], setup);
    CHECK(fixed <= 256 * megabyte);
    CHECK(workspace_of<TestType>(large[k], setup) - fixed <= three_matrices<TestType>(n));
  }
}

// A tall matrix would show a workspace that grows with its longer side.
TEST_CASE("the workspace of geev and of an SVD grows by at most five squares", "[memory][svd][geev][sim]") {
  const auto calls = [](Index n) {
    std::vector<Call> all = only(&Call::is_general, every_algorithm(n, 2));
    for (const Routine routine : {Routine::gesdd, Routine::gelsd})
      all.insert(all.end(), {{routine, n, 2, 8 * n}, {routine, 8 * n, 2, n}});
    return all;
  };
  constexpr Index n = 200;
  const std::vector<Call> tiny = calls(8), large = calls(n);
  for (std::size_t k = 0; k < large.size(); ++k) {
    const Setup setup{8, k % 2 == 0 ? Panel::gpu : Panel::cpu};
    INFO(large[k] << ", " << setup);
    const Index fixed = workspace_of<double>(tiny[k], setup);
    CHECK(fixed <= 256 * megabyte);
    CHECK(workspace_of<double>(large[k], setup) - fixed <= 5 * n * n * Index{sizeof(double)});
  }
}

Index peak_beside_device_arrays(const Call& call, std::optional<Index> block) {
  const Problem<double> problem(call);
  Trial<double> trial(problem, {block, Panel::gpu, {Memory::device}, Stages::two});
  REQUIRE(tandem_release_memory() == 0);
  REQUIRE(trial.invoke() == 0);
  return tandem_memory_usage("device_peak");
}

TEST_CASE("beside device arrays, two stages and geev grow by at most four matrices",
          "[memory][eigen][geev][sim]") {
  const auto calls = [](Index n) {
    std::vector<Call> all =
        only([](const Call& call) { return call.family() == Family::hessenberg; }, every_algorithm(n, 2));
    all.insert(all.end(), {{Routine::heevd, n}, {Routine::hegvd, n}});
    return all;
  };
  const auto peak = [](const Call& call) { return peak_beside_device_arrays(call, 8); };
  constexpr Index n = 300;
  const std::vector<Call> tiny = calls(8), large = calls(n);
  for (std::size_t k = 0; k < large.size(); ++k) {
    INFO(large[k]);
    CHECK(peak(large[k]) - peak(tiny[k]) <= 4 * n * n * Index{sizeof(double)});
  }
}

TEST_CASE("a large eigenproblem takes at most three matrices and 256 MB besides its arrays",
          "[memory][eigen][gpu][large]") {
  constexpr Index n = 6401;
  for (const Call& call :
       {Call{Routine::hegvd, n}, Call{.routine = Routine::heevx, .n = n, .subset = Range{0, 64}}}) {
    INFO(call);
    CHECK(workspace_of<double>(call, {}) <= three_matrices<double>(n) + 256 * megabyte);
  }
}

TEST_CASE("beside device arrays, a large geev takes at most four matrices with its scratch",
          "[memory][geev][gpu][large]") {
  constexpr Index n = 4096;
  const Call call{.routine = Routine::geev, .n = n, .jobvl = Job::values, .jobvr = Job::vectors};
  CHECK(peak_beside_device_arrays(call, tuned) <= 4 * n * n * Index{sizeof(double)});
}

TEST_CASE("the cache does not grow with repeated calls, and can be released", "[memory]") {
  REQUIRE(tandem_release_memory() == 0);
  const bool basic_only = GENERATE(true, false);
  const std::vector<Call> calls =
      basic_only ? only(is_basic, every_routine(120, 3)) : every_algorithm(120, 3);
  const auto run_all = [&] {
    for (const Call& call : calls) REQUIRE(Problem<double>(call).run({.block = 32}).info == 0);
  };
  run_all();
  // With workspaces of many sizes, later rounds get cached blocks that are larger than they ask for. So it
  // takes a few until one ends as an earlier one did.
  const auto held = [] { return std::pair{tandem_memory_usage("device"), tandem_memory_usage("pinned")}; };
  for (std::set<std::pair<Index, Index>> seen; !basic_only && seen.insert(held()).second; run_all())
    REQUIRE(seen.size() < 6);
  const Index device = tandem_memory_usage("device_peak"), pinned = tandem_memory_usage("pinned_peak");
  for (int round = 0; round < 4; ++round) run_all();
  CHECK(tandem_memory_usage("device") <= device);
  CHECK(tandem_memory_usage("pinned") <= pinned);

  REQUIRE(tandem_release_memory() == 0);
  for (const char* figure : {"device", "device_peak", "pinned", "pinned_peak"}) {
    INFO(figure);
    CHECK(tandem_memory_usage(figure) == 0);
  }
  CHECK(tandem_memory_usage("disk") == -1);
}

TEST_CASE("a memory limit that suffices is kept, whatever was cached before", "[memory]") {
  const Problem<double> small({Routine::gesv, 300, 2}), large({Routine::gesv, 900, 2});
  REQUIRE(tandem_release_memory() == 0);
  REQUIRE(small.run().info == 0);
  const Index needed = tandem_memory_usage("device_peak");
  REQUIRE(large.run().info == 0);

  const ScopedOptions limited({.memory_limit = needed});
  CHECK_THAT(small.defect_under({}), is_empty());
  CHECK(tandem_memory_usage("device") <= needed);
}

TEST_CASE("tandem_copy_matrix moves a block between any two kinds of memory", "[memory][threads]") {
  const Matrix<float> source = testing::generate<float>(37, 11, {}, 4);
  const Matrix<float> background = testing::generate<float>(50, 13, {.seed = 2});
  Matrix<float> expected = background;
  testing::copy(source, expected.view()({0, 37}, {0, 11}));

  for (const Memory from_memory : {Memory::host, Memory::pinned, Memory::device}) {
    for (const Memory to_memory : {Memory::host, Memory::pinned, Memory::device}) {
      INFO(name(from_memory) << " to " << name(to_memory));
      const testing::Array<float> from(from_memory, source), to(to_memory, background);
      CHECK(tandem_copy_matrix(37, 11, sizeof(float), from.data(), from.ld(), to.data(), to.ld()) == 0);
      CHECK(testing::same_bits(to.download().view(), expected.view()));
    }
  }
}

TEST_CASE("the memory functions refuse what they cannot do", "[memory]") {
  double on_stack = 0;
  void* pointer = &on_stack;
  CHECK(tandem_malloc_device(&pointer, Index{1} << 60) == TANDEM_ERROR_MEMORY);
  CHECK(pointer == nullptr);
  CHECK(tandem_malloc_device(nullptr, 8) == -1);
  CHECK(tandem_malloc_pinned(&pointer, -8) == -2);
  CHECK(tandem_free(nullptr) == 0);
  CHECK(tandem_free(&on_stack) == -1);
  CHECK(tandem_copy_matrix(2, 1, 8, &on_stack, 1, &on_stack, 2) == -5);
  CHECK_THAT(Problem<double>({Routine::gesv, 20, 1}).defect_under({}), is_empty());
}

}  // namespace
}  // namespace tandem::suite
