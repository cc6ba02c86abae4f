// The engine of the mixed-precision solvers: its kernels, each stage of refinement, and the accuracy that its
// tests for convergence ensure.
#include <cmath>
#include <limits>

#include "catch.hpp"
#include "checks/refinement_error.hpp"
#include "checks/residual.hpp"
#include "device/sim/control.hpp"
#include "gpublas/mixed/convert.hpp"
#include "hybrid/refine/componentwise.hpp"
#include "hybrid/routines.hpp"
#include "on_device.hpp"
#include "support/generate.hpp"
#include "support/host_lapack.hpp"
#include "tandem/tandem.hpp"

namespace tandem::suite {
namespace {

namespace host = testing::host;
using testing::Form;
using testing::generate;
using testing::Kind;
using testing::Matrix;
using testing::same_bits;

#define DOUBLE_TEST_CASE(name, tags) TEMPLATE_TEST_CASE(name, tags, double, std::complex<double>)

/// Small integers, scaled so widely that no row's power of two would be a number by itself.
template <Scalar T>
struct ScaledIntegers {
  Index rows;
  Index cols;
  std::optional<Uplo> triangle;

  static int row_exponent(Index i) { return 1500 + static_cast<int>(i % 7) * 100; }
  static int col_exponent(Index j) { return 1900 - static_cast<int>(j % 5) * 90; }

  [[nodiscard]] bool counts(Index i, Index j) const {
    return !triangle.has_value() || inside(*triangle, i, j);
  }

  /// Its modulus is an integer too.
  static T plain(Index i, Index j) {
    const auto size = static_cast<double>((7 * i + 3 * j + i * j) % 11 - 5);
    if constexpr (is_complex<T>) {
      if (i != j && (i + 2 * j) % 3 == 0) return {0, size};
    }
    return size;
  }

  [[nodiscard]] T stored(Index i, Index j) const {
    if (!counts(i, j)) return testing::poison<T>();
    T value = plain(i, j) * std::ldexp(1.0, col_exponent(j) - row_exponent(i) - 3);
    if constexpr (is_complex<T>) {
      if (triangle.has_value() && i == j) value.imag(testing::poison<double>());
    }
    return value;
  }

  gpu::Scaled<T> upload(OnDevice& device) const {
    const auto r = device.upload(matrix_of<int>(rows, 1, [](Index i, Index) { return row_exponent(i); }));
    const auto c = device.upload(matrix_of<int>(cols, 1, [](Index j, Index) { return col_exponent(j); }));
    const auto a = device.upload(matrix_of<T>(rows, cols, [&](Index i, Index j) { return stored(i, j); }));
    return {a, {{r}, {c, -1}, 3}, triangle};
  }
};

template <class T, class Entry>
bool holds(OnDevice& device, DeviceView<T> a, Entry expected) {
  const Matrix<T> found = device.download(a);
  Index wrong = 0;
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) wrong += found(i, j) == static_cast<T>(expected(i, j)) ? 0 : 1;
  }
  return wrong == 0 && found.padding_intact();
}

template <Scalar T>
void check_kernels(const ScaledIntegers<T>& given) {
  using F = gpu::Single<T>;
  INFO(given.rows << " x " << given.cols << ' ' << (given.triangle ? char(*given.triangle) : 'G'));
  OnDevice device;
  gpu::Queue& queue = device.ctx.update;
  const gpu::Scaled<T> a = given.upload(device);
  const auto one = [](Index, Index) { return 1.0F; };
  const auto narrowed = [&](Index i, Index j) { return given.counts(i, j) ? given.plain(i, j) : T{1}; };

  const auto single = device.upload(matrix_of<F>(given.rows, given.cols, one));
  gpu::convert(queue, 1, a, 0, single);
  CHECK(holds(device, single, narrowed));
  const auto wide = device.upload(matrix_of<T>(given.rows, given.cols, one));
  gpu::convert<F>(queue, -1, {single, {.all = 1}}, 3, wide);
  gpu::convert<T>(queue, 1, {wide, {.all = 2}}, -1, wide);
  CHECK(holds(device, wide, [&](Index i, Index j) { return 9.0 - 6.0 * narrowed(i, j); }));

  const auto four = [](Index, Index) { return 4.0; };
  for (const gpu::Divided divided : {gpu::Divided::no, gpu::Divided::yes}) {
    const auto sizes = device.upload(matrix_of<double>(given.rows, given.cols, four));
    gpu::moduli(queue, a, sizes, divided);
    CHECK(holds(device, sizes, [&](Index i, Index j) {
      return given.counts(i, j) ? std::abs(given.plain(i, j)) / (divided == gpu::Divided::yes ? 4 : 1) : 4;
    }));
  }

  for (const gpu::Lines lines : {gpu::Lines::rows, gpu::Lines::cols}) {
    const bool rows = lines == gpu::Lines::rows;
    Matrix<double> expected =
        matrix_of<double>(rows ? given.rows : given.cols, 2, [](Index, Index) { return 0; });
    for (Index k = 0; k < given.rows * given.cols; ++k) {
      const auto [j, i] = std::div(k, given.rows);
      const double size = given.counts(i, j) ? std::abs(given.plain(i, j)) : 0;
      expected(rows ? i : j, gpu::largest_modulus) =
          std::max(expected(rows ? i : j, gpu::largest_modulus), size);
      expected(rows ? i : j, gpu::sum_of_moduli) += size;
    }
    const auto norms = device.upload(matrix_of<double>(expected.rows(), 2, one));
    gpu::line_norms(queue, lines, a, norms);
    CHECK(holds(device, norms, expected.view()));
    if (given.triangle.has_value()) {  // The poison now counts.
      gpu::line_norms<T>(queue, lines, {a.stored}, norms);
      CHECK(std::isnan(device.download(norms)(given.rows / 2, gpu::largest_modulus)));
    }
  }
}

DOUBLE_TEST_CASE("conversions, moduli and line norms scale exactly, and keep to a triangle",
                 "[operations][refine]") {
  check_kernels<TestType>({1, 1, {}});
  check_kernels<TestType>({2100, 3, {}});
  check_kernels<TestType>({11, 300, {}});
  check_kernels<TestType>({261, 261, Uplo::lower});
  check_kernels<TestType>({261, 261, Uplo::upper});
}

/// For a residual of ones. `k` is all of K, whose diagonal counts twice if it is Hermitian.
template <Scalar T>
void check_componentwise(const hybrid::Layout& layout, const Matrix<T>& stored, const Matrix<T>& k) {
  constexpr Index sides = 2, tile = 8;
  const Index order = layout.order();
  const auto z = generate<T>(order, sides, {.seed = 2}), w = generate<T>(order, sides, {.seed = 3});
  OnDevice device;
  const hybrid::System<T> system(layout, device.upload(stored), {});
  const hybrid::Componentwise<T> componentwise(device.ctx, system, sides, tile);
  const hybrid::Iterates<T> iterates{
      device.upload(w), device.upload(z),
      device.upload(matrix_of<T>(order, sides, [](Index, Index) { return 1; }))};

  for (const Index share : {1, 3}) {
    const auto errors = componentwise.errors(iterates, share, std::numeric_limits<double>::infinity());
    const auto exact = componentwise.errors(iterates, share, 0);
    for (Index col = 0; col < sides; ++col) {
      std::array<double, 2> expected{};
      for (Index i = 0; i < order; ++i) {
        double terms = std::abs(w(i, col)) + (layout.triangle() ? std::abs(k(i, i) * z(i, col)) : 0);
        for (Index j = 0; j < order; ++j) terms += std::abs(k(i, j) * z(j, col));
        double& worst = expected.at(i < layout.rows ? 0 : 1);
        worst = std::max(worst, 1 / terms);
      }
      for (std::size_t block = 0; block < expected.size(); ++block) {
        CHECK(exact[col].blocks.at(block) == Approx(expected.at(block)));
        CHECK(errors[col].blocks.at(block) * static_cast<double>(share) >= 0.999 * expected.at(block));
        CHECK(errors[col].blocks.at(block) <= 3 * expected.at(block));
      }
    }
  }
}

DOUBLE_TEST_CASE("the componentwise error adds up every tile, and a sample bounds it", "[refine]") {
  using T = TestType;
  using hybrid::Structure;
  constexpr Index rows = 77, cols = 61;
  const auto square = generate<T>(cols, cols);
  check_componentwise<T>({Structure::general, cols, cols}, square, square);

  const auto hermitian = generate<T>(cols, cols, {.form = Form::hermitian});
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    const auto stored = matrix_of<T>(cols, cols, [&](Index i, Index j) {
      return inside(uplo, i, j) ? hermitian(i, j) : testing::poison<T>();
    });
    check_componentwise<T>({Structure::positive_definite, cols, cols, uplo}, stored, hermitian);
  }

  const auto tall = generate<T>(rows, cols);
  const auto wide =
      matrix_of<T>(cols, rows, [&](Index i, Index j) { return testing::conjugate(tall(j, i)); });
  const auto augmented = matrix_of<T>(rows + cols, rows + cols, [&](Index i, Index j) {
    if (i < rows) return j < rows ? T(i == j ? 1 : 0) : tall(i, j - rows);
    return j < rows ? wide(i - rows, j) : T{};
  });
  check_componentwise<T>(hybrid::Layout::least_squares(Op::none, rows, cols), tall, augmented);
  check_componentwise<T>(hybrid::Layout::least_squares(Op::none, cols, rows), wide, augmented);
}

template <Scalar T>
struct Solved {
  Matrix<T> x;
  Index iter = 0;
  Index info = 0;
};

Options forcing(Precision precision) { return {.block = 16, .mixed_precision = precision}; }

/// By mixed_gels, unless A is square. A changes if and only if `iter` is negative.
template <Scalar T>
Solved<T> solve(const Matrix<T>& a, const Matrix<T>& b, const Options& options = forcing(Precision::fp32),
                std::optional<Uplo> uplo = {}) {
  Matrix<T> factors = a;
  std::vector<Index> ipiv(a.rows());
  Solved<T> result{{a.cols(), b.cols()}};
  const auto x = result.x.view();
  if (uplo.has_value()) {
    result.info = mixed_posv<T>(*uplo, factors.view(), b.view(), x, result.iter, options).value;
  } else if (a.rows() == a.cols()) {
    result.info = mixed_gesv<T>(factors.view(), ipiv, b.view(), x, result.iter, options).value;
  } else {
    result.info = mixed_gels<T>(Op::none, factors.view(), b.view(), x, result.iter, options).value;
  }
  if (result.iter >= 0) CHECK(same_bits(factors.view(), a.view()));
  return result;
}

template <Scalar T>
Matrix<T> noise(Index rows, Index cols) {
  return generate<T>(rows, cols, {.seed = 7});
}

template <Scalar T>
Matrix<T> product(const Matrix<T>& a, const Matrix<T>& x, Op op = Op::none) {
  Matrix<T> b(op == Op::none ? a.rows() : a.cols(), x.cols());
  host::gemm<T>(op, Op::none, 1, a, x, 0, b.view());
  return b;
}

template <Scalar T>
Matrix<T> solve_on_host(Matrix<T> a, const Matrix<T>& b) {
  Matrix<T> x = matrix_of<T>(std::max(a.rows(), a.cols()), b.cols(),
                             [&](Index i, Index j) { return i < b.rows() ? b(i, j) : T{}; });
  Matrix<Index> ipiv(a.rows(), 1);
  REQUIRE((a.rows() == a.cols() ? host::gesv(a.view(), ipiv.view(), x.view())
                                : host::gels(Op::none, a.view(), x.view())) == 0);
  return Matrix<T>(x.view().row_block({0, a.cols()}));
}

/// The largest error of an element, in units of weight(row).
template <Scalar T>
double distance(const Matrix<T>& x, const Matrix<T>& exact, auto weight) {
  double largest = 0;
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < x.rows(); ++i)
      largest = testing::worse(largest, std::abs(x(i, j) - exact(i, j)) / weight(i));
  }
  return largest;
}

/// LAPACK's test, with no allowance.
template <Scalar T>
bool passes_lapacks_test(const Matrix<T>& a, const Matrix<T>& x, const Matrix<T>& b) {
  return testing::backward_error<T>(testing::Operator<T>::general(a), x, b) < std::sqrt(a.rows()) * 0x1p-53;
}

constexpr Index n = 90;

DOUBLE_TEST_CASE("classical refinement converges from every precision, under both panel policies",
                 "[refine]") {
  using T = TestType;
  Matrix<T> b = noise<T>(n, 6);
  testing::fill(b.view().col_block({2, 3}), T{});  // It is done at once, between columns that are not.
  for (const std::optional<Uplo> uplo : {std::optional<Uplo>(), {Uplo::lower}, {Uplo::upper}}) {
    const auto a =
        generate<T>(n, n, {Kind::geometric, uplo ? Form::positive_definite : Form::general, 1, 20});
    for (const Precision precision :
         {Precision::fp32, Precision::tf32, Precision::fp16, Precision::split_fp16}) {
      const bool coarse = precision == Precision::tf32 || precision == Precision::fp16;
      Options options = forcing(precision);
      options.panel = precision == Precision::fp32 || precision == Precision::fp16 ? Panel::cpu : Panel::gpu;
      const Solved<T> solved = solve(a, b, options, uplo);
      INFO(to_string(precision) << ", iter = " << solved.iter);
      CHECK((coarse ? 3 < solved.iter && solved.iter <= 9 : 0 < solved.iter && solved.iter <= 3));
      CHECK(passes_lapacks_test(a, solved.x, b));
    }
  }
}

DOUBLE_TEST_CASE("small systems keep within LAPACK's bound, and the smallest are not refined", "[refine]") {
  using T = TestType;
  int refined = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const auto order = static_cast<Index>(7 + seed % 4);
    const auto a = generate<T>(order, order, {.seed = seed});
    const auto b = generate<T>(order, 1, {.seed = 100 + seed});
    const Solved<T> solved = solve(a, b);
    INFO("seed " << seed);
    CHECK((solved.iter == -1) == (order == 7));
    CHECK((solved.iter < 0 || passes_lapacks_test(a, solved.x, b)));
    refined += solved.iter >= 0 ? 1 : 0;
  }
  CHECK(refined > 25);
}

TEST_CASE("auto takes FP64 for a small matrix, many right-hand sides or too little memory", "[refine][sim]") {
  const auto iter_for = [](Index order, Index sides, std::optional<Index> spare_bytes = {}) {
    const auto a = generate<double>(order, order);
    const auto b = noise<double>(order, sides);
    tandem_release_memory();
    OnDevice device;
    device.ctx.tuning.mixed.least_lu = n - 5;
    device.ctx.tuning.mixed.columns_per_side = 5;
    const auto lu = device.upload(a);
    const auto ipiv = device.upload(Matrix<Index>(order, 1));
    const auto given = device.upload(b);
    const auto x = device.upload(b);
    if (spare_bytes.has_value())
      device.ctx.device_memory.set_limit(gpu::memory_usage().device + *spare_bytes);
    Index iter = 0;
    CHECK(hybrid::mixed_gesv<double>(device.ctx, lu, ipiv, given, x, iter).ok());
    CHECK(passes_lapacks_test(a, device.download(x), b));
    return iter;
  };
  CHECK(iter_for(n, 2) > 0);
  CHECK(iter_for(n - 6, 1) == -1);
  CHECK(iter_for(n, 3) == -1);
  CHECK(iter_for(n, 2, 64 << 10) == -1);
}

// FP16 loses the smallest singular value, so classical steps cannot converge.
DOUBLE_TEST_CASE("GMRES rescues a few columns, and FP64 takes over from many", "[refine]") {
  using T = TestType;
  const auto a = generate<T>(n, n, {.kind = Kind::arithmetic, .cond = 1e5});
  const auto few = noise<T>(n, 2);
  const Solved<T> rescued = solve(a, few, forcing(Precision::fp16));
  CHECK(rescued.iter > 1);
  CHECK(passes_lapacks_test(a, rescued.x, few));

  const auto many = noise<T>(n, 8);
  const Solved<T> plain = solve(a, many, forcing(Precision::fp64));
  const Solved<T> fallen_back = solve(a, many, forcing(Precision::fp16));
  CHECK((plain.iter == -1 && fallen_back.iter == -31));
  CHECK(same_bits(fallen_back.x.view(), plain.x.view()));
}

TEST_CASE("a hopeless system is given up after a few steps", "[refine][sim]") {
  for (const Kind kind : {Kind::arithmetic, Kind::geometric, Kind::clustered}) {
    const auto a = generate<double>(n, n, {.kind = kind, .cond = 1e14});
    for (const auto& b : {noise<double>(n, 1), product(a, noise<double>(n, 1))}) {
      gpu::sim::inject({}, true);
      const Solved<double> solved = solve(a, b, forcing(Precision::split_fp16));
      // Each solve begins with the interchanges, right after its conversion.
      const auto steps = gpu::sim::history();
      Index solves = 0;
      for (std::size_t k = 1; k < steps.size(); ++k)
        solves += steps[k - 1].name == "convert" && steps[k].name == "swap rows" ? 1 : 0;
      gpu::sim::inject({});
      INFO("kind " << int(kind) << ", iter = " << solved.iter << ", solves = " << solves);
      CHECK((solves > 0 && (solved.iter >= 0 || solves <= 15)));
      CHECK(passes_lapacks_test(a, solved.x, b));
    }
  }
}

/// The identity of order 8, with entry(i, j) in its first 2 x 2 block.
Matrix<double> embedded(auto entry) {
  return matrix_of<double>(
      8, 8, [&](Index i, Index j) { return i < 2 && j < 2 ? entry(i, j) : static_cast<double>(i == j); });
}

// With 26 bits in t, the second pivot is exactly 0 in double precision, and may be rounding error in single.
TEST_CASE("a singular matrix gets its info even if the right-hand side lies in its range", "[refine]") {
  for (const std::optional<Uplo> uplo : {std::optional<Uplo>(), {Uplo::lower}}) {
    int hidden = 0;
    for (int k = 1; k < 12; ++k) {
      const double t = 0.5 + (1'234'567 * k) * 0x1p-26;
      const auto a = embedded([t](Index i, Index j) { return (i == 0 ? 1 : t) * (j == 0 ? 1 : t); });
      for (const auto& b : {product(a, noise<double>(8, 1)), noise<double>(8, 1), Matrix<double>(8, 0)}) {
        const Solved<double> solved = solve(a, b, forcing(Precision::fp32), uplo);
        CHECK(solved.info == 2);
        hidden += solved.iter == -31 ? 1 : 0;
      }
      if (uplo.has_value())
        CHECK(Solver<double>::positive_definite(*uplo, a.view(), forcing(Precision::fp32)).info().value == 2);
    }
    CHECK(hidden > 0);
  }
}

TEST_CASE("an indefinite matrix gets its info even if single precision factors it", "[refine]") {
  const auto a =
      embedded([](Index i, Index j) { return i + j == 2 ? 0.5 - 1e-9 : static_cast<double>(2 - i - j); });
  const Solved<double> solved = solve(a, noise<double>(8, 1), forcing(Precision::fp32), Uplo::lower);
  CHECK(solved.iter == -31);
  CHECK(solved.info == 2);
  CHECK(Solver<double>::positive_definite(Uplo::lower, a.view(), forcing(Precision::fp32)).info().value == 2);
}

TEST_CASE("least squares leaves a repeated column to FP64, and answers a matrix of zeros", "[refine]") {
  const auto any = noise<double>(60, 40);
  const auto a = matrix_of<double>(60, 40, [&](Index i, Index j) { return any(i, j == 20 ? 3 : j); });
  const auto b = product(a, noise<double>(40, 1));
  CHECK(solve(a, b).iter == -3);

  const auto zero = [](Index, Index) { return 0; };
  auto solver =
      Solver<double>::least_squares(matrix_of<double>(60, 40, zero).view(), forcing(Precision::fp32));
  Matrix<double> x = noise<double>(40, 1);
  REQUIRE(solver.info().ok());
  CHECK(solver.solve(b.view(), x.view()).info.ok());
  CHECK(same_bits(x.view(), matrix_of<double>(40, 1, zero).view()));
}

/// Powers of two in no order, which span that many orders of magnitude.
auto spread(double orders, Index stride) {
  return [=](Index k) {
    return std::exp2(std::round(orders * std::log2(10) * (static_cast<double>(k * stride % n) / n - 0.5)));
  };
}

DOUBLE_TEST_CASE("scaled rows and columns cost no more accuracy than in FP64", "[refine]") {
  using T = TestType;
  for (const double orders : {30, 300}) {
    for (const std::optional<Uplo> uplo : {std::optional<Uplo>(), {Uplo::upper}}) {
      const auto r = spread(orders, 7);
      const auto c = spread(orders, uplo ? 7 : 11);
      const auto plain = generate<T>(n, n, {.form = uplo ? Form::positive_definite : Form::general});
      const auto a = matrix_of<T>(n, n, [&](Index i, Index j) { return plain(i, j) * r(i) * c(j); });
      const auto y = noise<T>(n, 2);
      const auto x = matrix_of<T>(n, 2, [&](Index i, Index j) { return y(i, j) / c(i); });
      const auto b = product(a, x);
      const Solved<T> solved = solve(a, b, forcing(Precision::split_fp16), uplo);
      const auto size = [&](Index i) { return 1 / c(i); };
      INFO(orders << " orders, " << (uplo ? "posv" : "gesv"));
      CHECK(solved.iter > 0);
      CHECK(passes_lapacks_test(a, solved.x, b));
      CHECK(distance(solved.x, x, size) <= 4 * distance(solve_on_host(a, b), x, size));
    }
  }
}

TEST_CASE("a system is not taken for solved because its scaled residual underflows", "[refine]") {
  const auto a =
      embedded([](Index i, Index j) { return j == 0 ? 0x1p990 : std::ldexp(1, static_cast<int>(i) - 990); });
  const auto b = matrix_of<double>(
      8, 1, [](Index i, Index) { return i < 2 ? std::ldexp(0.1, static_cast<int>(i) - 300) : 0; });
  CHECK(solve(a, b).x(1) == std::ldexp(0.1, 690));
  Matrix<double> x(8, 1);
  CHECK(Solver<double>::general(a.view(), forcing(Precision::fp32)).solve(b.view(), x.view()).info.ok());
  CHECK(x(1) == std::ldexp(0.1, 690));
}

DOUBLE_TEST_CASE("least squares converges with no, a tiny and a large residual, at any scale", "[refine]") {
  using T = TestType;
  constexpr Index m = 2 * n + 7;
  const auto one = [](Index) { return 1.0; };
  for (const auto& [precision, cond] : {std::pair{Precision::split_fp16, 1e3}, {Precision::fp16, 2e2}}) {
    const auto plain = generate<T>(m, n, {.kind = Kind::geometric, .cond = cond});
    const auto y = noise<T>(n, 1);
    const auto any = noise<T>(m, 1);
    const auto projection = product(plain, solve_on_host(plain, any));
    const auto consistent = product(plain, y);
    for (const double residual : {0.0, 1e-13, 1e-8, 1.0}) {
      const double scale = residual < 1e-10 ? 0x1p500 : 0x1p-500;
      const auto c = spread(200, 11);
      const auto a = matrix_of<T>(m, n, [&](Index i, Index j) { return plain(i, j) * c(j) * scale; });
      const auto x = matrix_of<T>(n, 1, [&](Index i, Index) { return y(i) / c(i); });
      const auto b = matrix_of<T>(m, 1, [&](Index i, Index) {
        return (consistent(i) + residual * (any(i) - projection(i))) * scale;
      });
      const Solved<T> solved = solve(a, b, forcing(precision));
      const auto size = [&](Index i) { return 1 / c(i); };
      INFO(to_string(precision) << ", residual " << residual);
      CHECK(solved.iter > 0);
      CHECK(distance(solved.x, x, size) <= 30 * distance(solve_on_host(a, b), x, size));
    }

    const auto wide = generate<T>(n, m, {.kind = Kind::geometric, .cond = cond});
    const auto shortest = product(wide, y, Op::adjoint);
    const auto b = product(wide, shortest);
    const Solved<T> solved = solve(wide, b, forcing(precision));
    CHECK(solved.iter > 0);
    CHECK(distance(solved.x, shortest, one) <= 30 * distance(solve_on_host(wide, b), shortest, one));
  }

  const auto hopeless = generate<T>(m, n, {.kind = Kind::geometric, .cond = 1e12});
  const Solved<T> fallen_back = solve(hopeless, noise<T>(m, 2));
  CHECK(fallen_back.iter == -3);
  CHECK(same_bits(fallen_back.x.view(), solve(hopeless, noise<T>(m, 2), forcing(Precision::fp64)).x.view()));
}

TEST_CASE("least squares takes a matrix at the bottom of the range", "[refine]") {
  const auto plain = generate<double>(30, 10, {.kind = Kind::geometric, .cond = 1e4});
  const auto b = noise<double>(30, 1);
  const auto tiny = [](const Matrix<double>& a) {
    return matrix_of<double>(a.rows(), a.cols(), [&](Index i, Index j) { return a(i, j) * 0x1p-1012; });
  };
  const Options options = forcing(Precision::fp32);
  const auto exact = solve_on_host(plain, b);
  const auto size = [&](Index i) { return std::abs(exact(i)); };
  CHECK(distance(solve(tiny(plain), tiny(b)).x, exact, size) < 1e-8);
  Matrix<double> x(10, 1);
  CHECK(Solver<double>::least_squares(tiny(plain).view(), options).solve(tiny(b).view(), x.view()).info.ok());
  CHECK(distance(x, exact, size) < 1e-8);
}

TEST_CASE("a kept solver survives a failure anywhere in its change to FP64", "[refine][sim]") {
  constexpr Index order = 12;
  const Options options = forcing(Precision::fp32);
  const auto a = generate<double>(order + 5, order, {.kind = Kind::geometric, .cond = 1e12});
  const auto b = noise<double>(a.rows(), 5);
  Matrix<double> right(order, 5);
  auto first = Solver<double>::least_squares(a.view(), options);
  tandem_release_memory();
  gpu::sim::inject({});
  CHECK(first.solve(b.view(), right.view(), options).precision == Precision::fp64);
  const gpu::sim::Counts counts = gpu::sim::counts();

  std::vector<gpu::sim::Faults> faults;
  for (Index k = 1; k <= counts.allocations; ++k) faults.push_back({.failing_allocation = k});
  for (Index k = 1; k <= counts.operations; k += 11) faults.push_back({.failing_operation = k});
  int failures = 0;
  for (const gpu::sim::Faults& fault : faults) {
    auto solver = Solver<double>::least_squares(a.view(), options);
    Matrix<double> x(order, 5);
    tandem_release_memory();
    gpu::sim::inject(fault);
    try {
      std::ignore = solver.solve(b.view(), x.view(), options);
    } catch (const std::runtime_error&) {
      ++failures;
    }
    gpu::sim::inject({});
    CHECK((solver.solve(b.view(), x.view(), options).info.ok() && same_bits(x.view(), right.view())));
  }
  CHECK(failures > counts.operations / 11);
}

}  // namespace
}  // namespace tandem::suite
