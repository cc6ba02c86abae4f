// Level-3 BLAS. The entries are small integers, so every result is exact. Whatever a call must not read is
// NaN.
#include <cmath>
#include <deque>
#include <thread>
#include <vector>

#include "api/placement/placement.hpp"
#include "api/placement/prediction.hpp"
#include "catch.hpp"
#include "checks/level3.hpp"
#include "history.hpp"
#include "on_device.hpp"
#include "problems/sentinels.hpp"
#include "process.hpp"
#include "support/random.hpp"
#include "tandem/tandem.hpp"

namespace tandem::suite {
namespace {

using testing::BlasCall;
using testing::padding_of_a, testing::padding_of_b, testing::padding_of_z;
using testing::same_bits;
using testing::sentinel, testing::sentinels;

struct Memories {
  Memory a = Memory::host;
  Memory b = a;
  Memory c = a;
};

std::string text_of(const BlasCall& call) {
  const auto letter = [](auto option) { return static_cast<char>(option); };
  return std::string(call.family) + ' ' + letter(call.side) + letter(call.uplo) + letter(call.op_a) +
         letter(call.op_b) + letter(call.diag) + ' ' + std::to_string(call.m) + " x " +
         std::to_string(call.n) + " x " + std::to_string(call.k);
}

/// Every routine with every option. A triangular C has order m.
template <Scalar T>
std::vector<BlasCall> every_call(Index m, Index n, Index k) {
  constexpr std::array ops{Op::none, Op::transpose, Op::adjoint};
  std::vector<BlasCall> calls;
  for (const Op op : ops) {
    for (const Op op_b : ops) calls.push_back({"gemm", m, n, k, Side::left, Uplo::lower, op, op_b});
  }
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    for (const Op op : ops) {
      for (const Op op_b : ops) calls.push_back({"gemmt", m, m, k, Side::left, uplo, op, op_b});
      for (const char* const family : {"syrk", "syr2k", "herk", "her2k"}) {
        const bool exists =
            *family == 's' ? !is_complex<T> || op != Op::adjoint : is_complex<T> && op != Op::transpose;
        if (exists) calls.push_back({family, m, m, k, Side::left, uplo, op});
      }
    }
    for (const Side side : {Side::left, Side::right}) {
      calls.push_back({"symm", m, n, 0, side, uplo});
      if (is_complex<T>) calls.push_back({"hemm", m, n, 0, side, uplo});
      for (const Op op : ops) {
        for (const Diag diag : {Diag::non_unit, Diag::unit}) {
          for (const char* const family : {"trmm", "trsm"})
            calls.push_back({family, m, n, 0, side, uplo, op, Op::none, diag});
        }
      }
    }
  }
  return calls;
}

/// One of each shape of schedule.
std::vector<BlasCall> each_schedule(Index n) {
  return {{"gemm", n, n, n}, {"syrk", n, n, n}, {"syr2k", n, n, n},
          {"symm", n, n},    {"trmm", n, n},    {"trsm", n, n}};
}

template <Scalar T>
T number(int real, int imaginary) {
  if constexpr (is_complex<T>) return T(static_cast<Real<T>>(real), static_cast<Real<T>>(imaginary));
  return static_cast<T>(static_cast<Real<T>>(real));
}

template <Scalar T>
bool agree(T a, T b) {
  const auto same = [](auto x, auto y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  return same(std::real(a), std::real(b)) && same(std::imag(a), std::imag(b));
}

template <Scalar T>
struct Product {
  explicit Product(const BlasCall& call, T alpha = number<T>(2, -1), T beta = number<T>(-3, 2))
      : call(call),
        alpha(alpha),
        beta(beta),
        a(integers(call.shape_of_a(), padding_of_a, 1)),
        b(integers(call.shape_of_b(), padding_of_b, 2)),
        c(integers({call.m, call.n}, padding_of_z, 3)) {
    const bool real_beta = call.is_hermitian() && call.has_triangular_c();
    if (call.has_square_a()) shape_the_square();
    for (Index j = 0; j < call.n; ++j) {
      for (Index i = 0; i < call.m; ++i) {
        if (!call.writes(i, j) || (call.in_place() ? alpha : beta) == T{}) c(i, j) = sentinel<T>();
      }
      // With nothing to do, even the diagonal stays.
      if (real_beta && (beta != T{1} || (alpha != T{} && call.k > 0))) spoil_imaginary_part(c(j, j));
    }
    if (alpha == T{}) {
      testing::fill(a.view(), sentinel<T>());
      testing::fill(b.view(), sentinel<T>());
    }
    define();
  }

  /// Sets `expected`. For trsm, `c` was the solution until now.
  void define() {
    expected = c;
    testing::run_by_definition<T>(
        call, {call.family == "trsm" && alpha != T{} ? T{1} : alpha, a, b, beta, expected.view()});
    if (call.family != "trsm" || alpha == T{}) return;
    std::swap(c, expected);
    testing::fill_with(expected.view(), [&](Index i, Index j) { return alpha * expected(i, j); });
  }

  /// The first thing that is wrong after a call, which may throw. `after` gets C in either case.
  std::string defect(Memories in = {}, const Options& options = {},
                     const std::function<void()>& before = {}) {
    const testing::Array<T> x(in.a, a), y(in.b, b), z(in.c, c);
    if (before) before();
    try {
      const ScopedOptions scope(options);
      if (!testing::run_in_tandem<T>(call, {alpha, x.view(), y.view(), beta, z.view()}).ok()) return "info";
    } catch (const Error&) {
      sim::inject({});
      after = z.download();
      throw;
    }
    after = z.download();
    if (!same_bits(x.download().padded(), a.padded()) || !same_bits(y.download().padded(), b.padded()))
      return "an input has changed";
    for (Index j = 0; j < c.cols(); ++j) {
      for (Index i = 0; i < c.ld(); ++i) {
        const bool right = i < c.rows() && call.writes(i, j)
                               ? agree(after(i, j), expected(i, j))
                               : std::memcmp(&after(i, j), &c(i, j), sizeof(T)) == 0;
        if (!right)
          return text_of(call) + ": C(" + std::to_string(i) + ", " + std::to_string(j) + ") is wrong";
      }
    }
    return {};
  }

  BlasCall call;
  T alpha, beta;
  Matrix<T> a, b, c, expected, after;

 private:
  static Matrix<T> integers(std::pair<Index, Index> shape, Index padding, std::uint64_t seed) {
    Matrix<T> result = sentinels<T>(shape.first, shape.second, padding);
    const testing::RandomEntries<std::complex<double>> random(seed);
    testing::fill_with(result.view(), [&](Index i, Index j) {
      const std::complex<double> z = 3.9 * random(i, j);
      return number<T>(static_cast<int>(z.real()), static_cast<int>(z.imag()));
    });
    return result;
  }

  static void spoil_imaginary_part(T& x) {
    if constexpr (is_complex<T>) x.imag(sentinel<Real<T>>());
  }

  void shape_the_square() {
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) {
        if (!call.in_triangle(i, j)) a(i, j) = sentinel<T>();
      }
      if (call.in_place()) a(j, j) = call.diag == Diag::unit ? sentinel<T>() : j % 2 == 0 ? T{2} : T{-1};
      if (call.in_place() && call.diag != Diag::unit && is_complex<T> && j % 3 == 0)
        a(j, j) = number<T>(0, 2);
      if (call.is_hermitian()) spoil_imaginary_part(a(j, j));
    }
  }
};

/// A TANDEM_MEMORY_LIMIT that leaves so much for the matrices.
Index limit_for(Index bytes) { return bytes + 4 * OnDevice().ctx.device.properties().scratch_bytes; }

constexpr Memories on_host{Memory::host};
constexpr Memories on_device{Memory::device};

SCALAR_TEST_CASE("level-3 BLAS takes every option", "[blas]") {
  for (const BlasCall& call : every_call<TestType>(23, 19, 30)) {
    Product<TestType> product(call);
    CHECK_THAT(product.defect(on_host, {.block = 5}), is_empty());
    CHECK_THAT(product.defect(on_device, {.block = 7}), is_empty());
    CHECK_THAT(product.defect(on_host), is_empty());
  }
  for (const BlasCall& call : every_call<TestType>(53, 3, 2))
    CHECK_THAT(Product<TestType>(call).defect(on_host, {.backend = Backend::cpu}), is_empty());
}

SCALAR_TEST_CASE("level-3 BLAS does not read what a zero multiplies", "[blas][hard]") {
  using T = TestType;
  const T other = number<T>(2, 1);
  for (const Index k : {0, 4}) {
    for (const BlasCall& call : every_call<T>(7, 5, k)) {
      if (k == 0 && call.has_square_a()) continue;
      for (const auto& [alpha, beta] :
           {std::pair<T, T>{0, 0}, {0, 1}, {0, other}, {1, 0}, {other, 0}, {1, 1}}) {
        CAPTURE(alpha, beta);
        Product<T> product(call, alpha, beta);
        if (beta == T{1} && (alpha == T{} || k == 0) && !call.in_place()) product.expected = product.c;
        CHECK_THAT(product.defect(on_host, {.block = 3}), is_empty());
        CHECK_THAT(product.defect(on_device), is_empty());
        CHECK_THAT(product.defect(on_host, {.backend = Backend::cpu}), is_empty());
      }
    }
  }
}

TEST_CASE("level-3 BLAS takes empty, thin and long shapes", "[blas]") {
  constexpr std::array<std::array<Index, 3>, 7> shapes{
      {{0, 3, 2}, {3, 0, 2}, {1, 1, 1}, {1, 40, 3}, {70, 1, 1}, {2, 2, 300}, {67, 70, 2}}};
  for (const auto& [m, n, k] : shapes) {
    for (const BlasCall& call : every_call<double>(m, n, k))
      CHECK_THAT(Product<double>(call).defect(on_host, {.block = 3}), is_empty());
  }
}

TEST_CASE("level-3 BLAS takes any mixture of memories", "[blas][memory]") {
  constexpr std::array kinds{Memory::host, Memory::pinned, Memory::device};
  for (const BlasCall& call : each_schedule(21)) {
    Product<std::complex<float>> product(call);
    for (const Memory a : kinds) {
      for (const Memory b : kinds) {
        for (const Memory c : kinds) CHECK_THAT(product.defect({a, b, c}, {.block = 4}), is_empty());
      }
    }
  }
}

TEST_CASE("NaN and Inf reach only the entries of a product that depend on them", "[blas][hard]") {
  for (const BlasCall& call : every_call<double>(17, 13, 9)) {
    if (call.family == "trsm") continue;
    for (const double odd : {std::nan(""), HUGE_VAL}) {
      Product<double> product(call, 2, 1);
      Matrix<double>& factor = call.in_place() ? product.c : call.family == "syrk" ? product.a : product.b;
      factor(6, 7) = odd;
      product.define();
      CHECK_THAT(product.defect(on_host, {.block = 5}), is_empty());
      CHECK_THAT(product.defect(on_device), is_empty());
    }
  }
}

TEMPLATE_TEST_CASE("level-3 BLAS takes operands that are larger than the memory limit", "[blas][memory]",
                   float, std::complex<double>) {
  const Index n = is_complex<TestType> ? 41 : 75;
  const Index limit = limit_for(16 << 10);
  for (const BlasCall& call : every_call<TestType>(n, n - 6, n + 3)) {
    Product<TestType> product(call);
    CHECK_THAT(product.defect(on_host, {.block = 8, .memory_limit = limit}), is_empty());
    CHECK(tandem_memory_usage("device") <= limit);
    if (call.op_a != Op::transpose) continue;
    CHECK_THAT(product.defect({Memory::pinned, Memory::host, Memory::device}, {.memory_limit = limit}),
               is_empty());
    CHECK_THAT(product.defect({Memory::device, Memory::device, Memory::pinned}, {.memory_limit = limit}),
               is_empty());
  }
}

TEST_CASE("level-3 BLAS takes operands that are larger than the card's free memory", "[blas][memory][sim]") {
  for (const BlasCall& call : each_schedule(100)) {
    REQUIRE(tandem_release_memory() == 0);
    const auto fill_card = [] {
      sim::inject({.taken_by_others = (Index{8} << 30) - (192 << 20) - (64 << 10)});
    };
    CHECK_THAT(Product<double>(call).defect(on_host, {}, fill_card), is_empty());
    CHECK(tandem_memory_usage("device_peak") <= 64 << 10);
    sim::inject({});
  }
}

TEST_CASE("level-3 BLAS is right at the tuned sizes", "[blas][gpu][large]") {
  using T = std::complex<double>;
  for (const BlasCall& call : {BlasCall{"gemm", 1031, 1543, 40},
                               {"gemm", 33, 70, 9001},
                               {"her2k", 1100, 1100, 40},
                               {"symm", 1100, 33},
                               {"hemm", 33, 1100, 0, Side::right},
                               {"trmm", 600, 1600},
                               {"trsm", 1600, 600, 0, Side::right}}) {
    Product<T> product(call);
    CHECK_THAT(product.defect(on_host), is_empty());
    CHECK_THAT(product.defect(on_device), is_empty());
    CHECK_THAT(product.defect(on_host, {.memory_limit = limit_for(8 << 20)}), is_empty());
  }
}

// ---- What travels, and when ----

/// The steps of a call on pinned n x n matrices, each of whose transfers is one step.
Steps steps_of(const BlasCall& call, double beta, bool b_is_a = false) {
  const Product<double> product(call, 1, beta);
  const testing::Array<double> a(Memory::pinned, product.a), b(Memory::pinned, product.b),
      c(Memory::host, product.c);
  const ScopedOptions scope({.block = 8});
  sim::inject({}, /*keep_history=*/true);
  REQUIRE(testing::run_in_tandem<double>(call, {1, a.view(), (b_is_a ? a : b).view(), beta, c.view()}).ok());
  Steps steps = sim::history();
  sim::inject({});
  return steps;
}

Index bytes_of(const Steps& steps) {
  Index bytes = 0;
  for (const sim::Step& step : steps) bytes += step.bytes_written;
  return bytes;
}

TEST_CASE("level-3 BLAS sends each element that it needs once, and no other", "[blas][sim]") {
  constexpr Index n = 80;
  constexpr Index whole = n * n * sizeof(double);
  constexpr Index triangle = n * (n + 8) / 2 * sizeof(double);  // the squares on the diagonal travel whole
  using Bytes = std::pair<Index, Index>;
  const auto traffic = [](const BlasCall& call, double beta, bool b_is_a = false) {
    const Steps steps = steps_of(call, beta, b_is_a);
    return Bytes{bytes_of(named(steps, "upload")), bytes_of(named(steps, "download"))};
  };
  CHECK(traffic({"gemm", n, n, n}, 0) == Bytes{2 * whole, whole});
  CHECK(traffic({"gemm", n, n, n}, 1) == Bytes{3 * whole, whole});
  CHECK(traffic({"gemm", n, n, n}, 0, true) == Bytes{whole, whole});
  CHECK(traffic({"gemm", n, n, n, Side::left, Uplo::lower, Op::transpose}, 0, true) == Bytes{whole, whole});
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    CHECK(traffic({"syrk", n, n, n, Side::left, uplo}, 0) == Bytes{whole, triangle});
    CHECK(traffic({"syr2k", n, n, n, Side::left, uplo}, 1) == Bytes{2 * whole + triangle, triangle});
    for (const Side side : {Side::left, Side::right}) {
      for (const char* const family : {"symm", "trmm", "trsm"})
        CHECK(traffic({family, n, n, 0, side, uplo}, 0) == Bytes{triangle + whole, whole});
    }
  }
}

TEST_CASE("level-3 BLAS uploads, multiplies and downloads at once", "[blas][ordering][sim]") {
  for (const BlasCall& call : each_schedule(80)) {
    INFO(text_of(call));
    const Steps steps = steps_of(call, 0);
    const Steps uploads = named(steps, "upload"), products = named(steps, "gemm");
    const Steps downloads = named(steps, "download");
    const auto bytes_before = [&](const sim::Step& step) {
      Steps earlier = uploads;
      std::erase_if(earlier, [&](const sim::Step& upload) { return !step.ordered_after(upload); });
      return bytes_of(earlier);
    };
    // A triangle starts on the first of four slabs, and the others on a tenth of their factors.
    CHECK(bytes_before(products.front()) <= bytes_of(uploads) / (call.in_place() ? 3 : 10));
    CHECK(std::ranges::any_of(downloads, [&](const sim::Step& download) {
      return concurrent(download, products.back()) && bytes_before(download) < bytes_of(uploads);
    }));
    for (const sim::Step& download : downloads) CHECK_FALSE(uploads.back().ordered_after(download));
  }
}

TEST_CASE("a dropped wait in level-3 BLAS never gives a wrong result unnoticed", "[blas][ordering][sim]") {
  for (const BlasCall& call : each_schedule(12)) {
    Product<double> product(call);
    const auto run = [&](Index wait) {
      return product.defect({Memory::pinned}, {.block = 4}, [=] { sim::inject({.dropped_wait = wait}); });
    };
    REQUIRE_THAT(run(0), is_empty());
    Index noticed = 0;
    for (Index wait = 1, waits = sim::counts().waits; wait <= waits; ++wait) {
      try {
        const std::string defect = run(wait);
        CHECK_THAT(defect, is_empty());
      } catch (const Error& error) {
        CHECK_THAT(error.what(), ContainsSubstring("unordered accesses"));
        ++noticed;
      }
    }
    CHECK(noticed > 0);
    sim::inject({});
  }
}

// ---- Faults ----

TEST_CASE("level-3 BLAS has all its memory before it writes to C", "[blas][faults][sim]") {
  const Options in_blocks{.block = 8, .memory_limit = 16 << 10};
  for (const BlasCall& call : each_schedule(40)) {
    Product<double> product(call);
    const auto run = [&](Index allocation) {
      REQUIRE(tandem_release_memory() == 0);
      return product.defect(on_host, in_blocks, [=] { sim::inject({.failing_allocation = allocation}); });
    };
    REQUIRE_THAT(run(0), is_empty());
    const Index allocations = sim::counts().allocations;
    REQUIRE(allocations > 0);
    for (Index k = 1; k <= allocations; ++k) {
      CHECK_THROWS_WITH(run(k), ContainsSubstring("out of memory"));
      CHECK(same_bits(product.after.padded(), product.c.padded()));
    }
  }
}

TEST_CASE("a fault in level-3 BLAS is an error, or the CPU's right result", "[blas][faults][sim]") {
  api::let_sim_fall_back(true);
  for (const BlasCall& call : each_schedule(9)) {
    Product<double> product(call);
    const auto run = [&](Index operation) {
      return product.defect(on_host, {.block = 3}, [=] { sim::inject({.failing_operation = operation}); });
    };
    CHECK_THAT(run(0), is_empty());
    Index errors = 0;
    const Index operations = sim::counts().operations;
    for (Index k = 1; k <= operations; ++k) {
      try {
        const std::string defect = run(k);
        CHECK_THAT(defect, is_empty());
      } catch (const Error& error) {
        CHECK_THAT(error.what(), ContainsSubstring("told to fail"));
        ++errors;
      }
    }
    CHECK((errors > 0 && errors < operations));
    sim::inject({});
  }
  api::let_sim_fall_back(false);
}

TEST_CASE("level-3 BLAS names a bad argument by its position", "[blas]") {
  std::array<double, 9> x{};
  std::array<std::complex<double>, 9> z{};
  double* const a = x.data();
  CHECK(tandem_dgemm('N', 'X', 1, 1, 1, 1, a, 1, a, 1, 0, a, 1) == -2);
  CHECK(tandem_dgemm('N', 'N', 1, 1, -1, 1, a, 1, a, 1, 0, a, 1) == -5);
  CHECK(tandem_dgemm('T', 'N', 1, 1, 2, 1, a, 1, a, 2, 0, a, 1) == -8);
  CHECK(tandem_dgemmt('L', 'N', 'T', 2, 1, 1, a, 2, a, 1, 0, a, 2) == -10);
  CHECK(tandem_dsymm('R', 'L', 1, 2, 1, a, 1, a, 1, 0, a, 1) == -7);
  CHECK(tandem_dtrsm('L', 'L', 'N', 'N', 2, 1, 1, a, 2, a, 1) == -11);
  CHECK(tandem_zsyrk('L', 'C', 1, 1, 1, z.data(), 1, 0, z.data(), 1) == -2);
  CHECK(tandem_zherk('L', 'T', 1, 1, 1, z.data(), 1, 0, z.data(), 1) == -2);
  const HostView<double> wide(a, 2, 3);
  CHECK_THROWS_AS(gemm(Op::none, Op::none, 1, wide, wide, 0, wide), std::invalid_argument);
}

// ---- The place ----

api::Work dgemm(double m, double n, double k) { return {2 * m * n * k, 8 * (m * k + k * n + m * n), false}; }

bool card_is_quicker(api::Work work, double cores, gpu::ProductRates rates = {}) {
  return api::seconds_on_card(work, {cores, cores}, rates) < api::seconds_on_host(work, {cores, cores});
}

TEST_CASE("predicted times keep thin and small products on the CPU", "[blas]") {
  CHECK(card_is_quicker(dgemm(1500, 1500, 1500), 16));
  CHECK(card_is_quicker(dgemm(20000, 20000, 400), 16));
  CHECK_FALSE(card_is_quicker(dgemm(700, 700, 700), 16));
  CHECK_FALSE(card_is_quicker(dgemm(20000, 20000, 100), 16));
  CHECK_FALSE(card_is_quicker(dgemm(200, 200, 1e6), 16));
  CHECK(card_is_quicker(dgemm(700, 700, 700), 1));
  CHECK_FALSE(card_is_quicker(dgemm(200, 200, 200), 1));

  constexpr gpu::ProductRates weak{32e12, 0.5e12};
  api::Work large = dgemm(8000, 8000, 8000);
  CHECK_FALSE(card_is_quicker(large, 16, weak));
  CHECK(card_is_quicker(large, 2, weak));
  large.single_precision = true;
  CHECK(card_is_quicker(large, 16, weak));
}

TEST_CASE("a busy card sends a product to the CPU, unless its place must be repeatable", "[blas]") {
  const bool under_launcher = GENERATE(false, true);
  if (!respawned()) {
    respawn({{"OPENBLAS_NUM_THREADS", "1"}, {"OMPI_COMM_WORLD_LOCAL_RANK", under_launcher ? "0" : ""}});
    return;
  }
  const auto described = [](double n) {
    const api::Work work = dgemm(n, n, n);
    api::Description call{};
    call.over_threshold = true;
    call.flops = work.flops;
    call.traffic = work.traffic;
    return call;
  };
  const gpu::CardId card{core::Backend::sim, 0};
  const auto reason = [&](double n, core::Backend backend = core::Backend::automatic) {
    core::Settings settings;
    settings.backend = backend;
    const api::Forecast forecast(described(n), settings);
    if (forecast.prefers_cpu()) return std::string(api::Forecast::cpu_is_quicker);
    return std::string(forecast.finds_busy(card, settings) ? api::Forecast::card_is_busy : "");
  };
  CHECK(reason(1000).empty());
  {
    const api::Forecast other(described(10000), {});
    const gpu::Lease turn(card, {}, "other", {.seconds = other.demand(card).seconds});
    const bool repeatable = std::getenv("OMPI_COMM_WORLD_LOCAL_RANK") != nullptr;
    CHECK(reason(1000) == (repeatable ? "" : api::Forecast::card_is_busy));
    CHECK(reason(1000, core::Backend::cuda).empty());
    CHECK(reason(10000).empty());
  }
  {
    std::deque<api::Forecast> crowd;
    while (crowd.size() < std::thread::hardware_concurrency())
      crowd.emplace_back(described(400), core::Settings{});
    CHECK(reason(400, core::Backend::cuda).empty());
    if (std::getenv("OMPI_COMM_WORLD_LOCAL_RANK") == nullptr) CHECK_FALSE(reason(400).empty());
  }
  CHECK(reason(1000).empty());

  // A weak card, once it has been seen, is not asked again.
  CHECK_FALSE(api::Forecast(described(1000), {}).holds_for({32e12, 20e9}));
  CHECK(reason(1000) == api::Forecast::cpu_is_quicker);
  CHECK(api::Forecast(described(1000), {}).holds_for({}));
}

TEST_CASE("the log says where a product ran, and why", "[blas][sim]") {
  if (respawn({{"TANDEM_MIN_SIZE", ""}, {"OPENBLAS_NUM_THREADS", "1"}})) return;
  const auto log_of = [](Index m, Index n, Index k, Backend backend = Backend::sim) {
    Matrix<double> a(m, k), b(k, n), c(m, n);
    testing::fill(a.view(), 1);
    testing::fill(b.view(), 1);
    return standard_error_of([&] {
      CHECK(gemm(Op::none, Op::none, 1, a.view(), b.view(), 0, c.view(), {.backend = backend, .log = true})
                .ok());
    });
  };
  CHECK_THAT(log_of(4, 4, 4), ContainsSubstring("below the threshold"));
  CHECK_THAT(log_of(32, 32, 30000), ContainsSubstring(api::Forecast::cpu_is_quicker));
  CHECK_THAT(log_of(600, 600, 600, Backend::automatic), ContainsSubstring("on=cpu"));  // CUDA has not started
  CHECK_THAT(log_of(600, 600, 600),
             ContainsSubstring("tandem: dgemm transa=N transb=N m=600 n=600 k=600 on=sim"));
}

}  // namespace
}  // namespace tandem::suite
