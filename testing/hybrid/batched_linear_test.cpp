// The batched LU, Cholesky, gemm and trsm, below the interfaces.
#include "catch.hpp"
#include "checks/inverse_error.hpp"
#include "checks/level3.hpp"
#include "hybrid/blas/batched.hpp"
#include "hybrid/cholesky/batched.hpp"
#include "hybrid/lu/batched.hpp"
#include "on_batches.hpp"
#include "support/generate.hpp"

namespace tandem::suite {
namespace {

namespace batched = hybrid::batched;
using testing::Form;
using testing::Kind;
using testing::passes;
using testing::same_bits;

/// On both sides of each size of tile, and of the halvings above them.
constexpr std::initializer_list<Index> tile_edges{1, 3, 4, 5, 8, 9, 12, 16, 17, 24, 25, 32, 33, 64, 65, 101};

/// More than a warp takes of the smallest, and no multiple of it.
Index members_of_order(Index n) { return n <= 8 ? 37 : 3; }

/// One, a few and many take different kernels.
Index sides_for(Index n) { return n % 3 == 0 ? 1 : n % 3 == 1 ? 35 : 5; }

std::vector<Index> no_failures(Index count) { return std::vector<Index>(static_cast<std::size_t>(count)); }

template <Scalar T>
Members<T> generate_members(Index rows, Index cols, Index count, testing::Recipe recipe = {}) {
  Members<T> a(rows, cols, count);
  for (Index k = 0; k < count && rows * cols > 0; ++k, ++recipe.seed) testing::generate(a[k], recipe);
  return a;
}

template <Scalar T>
Members<T> with_poison_outside(Uplo uplo, Members<T> a, Diag diag = Diag::non_unit) {
  for (Index k = 0; k < a.count(); ++k) {
    testing::fill_with(a[k], [&](Index i, Index j) {
      return inside(uplo, i, j) && (i != j || diag == Diag::non_unit) ? a[k](i, j) : testing::poison<T>();
    });
  }
  return a;
}

template <Scalar T>
struct Solved {
  Members<T> factors;
  Members<Index> ipiv;
  Members<T> x;
  std::vector<Index> info;
};

template <Scalar T>
Solved<T> run_batched_gesv(const Members<T>& a, const Members<T>& b) {
  OnBatches device;
  const auto lu = device.upload(a);
  const auto ipiv = device.upload(Members<Index>(lu.rows(), 1, a.count()));
  const auto x = device.upload(b);
  const auto info = device.infos(a.count());
  batched::gesv(device, lu, ipiv, x, info);
  return {device.download(lu), device.download(ipiv), device.download(x), device.download(info)};
}

template <Scalar T>
Solved<T> run_batched_posv(Uplo uplo, const Members<T>& a, const Members<T>& b) {
  OnBatches device;
  const auto factor = device.upload(a);
  const auto x = device.upload(b);
  const auto info = device.infos(a.count());
  batched::posv(device, uplo, factor, x, info);
  return {device.download(factor), {1, 1, 1}, device.download(x), device.download(info)};
}

template <Scalar T>
void check_batched_getrf(Index m, Index n, Kind kind) {
  INFO(m << " x " << n);
  const auto a = generate_members<T>(m, n, members_of_order(m), {kind});
  OnBatches device;
  const auto lu = device.upload(a);
  const auto ipiv = device.upload(Members<Index>(std::min(m, n), 1, a.count()));
  const auto info = device.infos(a.count());
  batched::getrf(device, lu, ipiv, info);

  const auto factors = device.download(lu);
  const auto pivots = device.download(ipiv);
  CHECK(device.download(info) == no_failures(a.count()));
  CHECK((factors.padding_intact() && pivots.padding_intact()));
  double largest_multiplier = 0;
  for (Index k = 0; k < a.count(); ++k) {
    CHECK(passes(testing::lu_error<T>(a[k], factors[k], pivots[k], testing::Method::probe)));
    for (Index j = 0; j < n; ++j) {
      for (Index i = j + 1; i < m; ++i)
        largest_multiplier = testing::worse(largest_multiplier, std::abs(factors[k](i, j)));
    }
  }
  CHECK(largest_multiplier < (is_complex<T> ? 1.415 : 1.0001));
}

SCALAR_TEST_CASE("batched getrf factors any shape with partial pivoting", "[batched]") {
  for (const Index n : tile_edges) {
    check_batched_getrf<TestType>(n, n, Kind::random);
    check_batched_getrf<TestType>(n, n / 2 + 1, Kind::random);
    check_batched_getrf<TestType>(n, n + 7, Kind::random);
  }
  for (const Index m : {200, 512, 513, 1024, 1025, 2100}) check_batched_getrf<TestType>(m, 35, Kind::random);
  for (const Index n : {7, 30, 70}) check_batched_getrf<TestType>(n, n, Kind::unbalanced);
}

SCALAR_TEST_CASE("batched getrf takes the first of equal pivots, and divides by subnormal ones",
                 "[batched]") {
  using T = TestType;
  const Index n = GENERATE(4, 13, 32, 70);
  Members<T> a(n, n, 2);
  for (const Index k : {0, 1}) {
    const Real<T> scale = k == 0 ? 1 : std::numeric_limits<Real<T>>::min() / 1024;
    testing::fill_with(a[k],
                       [&](Index i, Index j) { return T(scale * static_cast<Real<T>>(std::min(i, j) + 1)); });
  }
  const auto result = run_batched_gesv(a, Members<T>(n, 0, 2));
  CHECK(result.info == no_failures(2));
  for (Index i = 0; i < n; ++i) {
    CHECK((result.ipiv[0](i, 0) == i + 1 && result.ipiv[1](i, 0) == i + 1));
    if (i > 0) CHECK(result.factors[1](i, i - 1) == T{1});
  }
}

SCALAR_TEST_CASE("batched gesv, getrs and getri solve with each member's factors", "[batched]") {
  using T = TestType;
  for (const Index n : tile_edges) {
    INFO(n);
    const Index count = members_of_order(n);
    const auto a = generate_members<T>(n, n, count);
    const auto b = generate_members<T>(n, sides_for(n), count, {.seed = 100});
    const auto solved = run_batched_gesv(a, b);
    CHECK(solved.info == no_failures(count));

    OnBatches device;
    const auto lu = device.upload(solved.factors);
    const auto ipiv = device.upload(solved.ipiv);
    for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
      const auto sides = device.upload(b);
      const auto info = device.infos(count);
      batched::getrs<T>(device, op, lu, ipiv, sides, info);
      const auto x = device.download(sides);
      CHECK(device.download(info) == no_failures(count));
      CHECK((op == Op::none ? x == solved.x : x.padding_intact()));
      for (Index k = 0; k < count; ++k) CHECK(passes(testing::solve_error<T>(op, a[k], x[k], b[k])));
    }
    CHECK(device.download(lu) == solved.factors);

    const auto info = device.infos(count);
    batched::getri<T>(device, lu, ipiv, info);
    const auto inverses = device.download(lu);
    CHECK(device.download(info) == no_failures(count));
    CHECK(inverses.padding_intact());
    for (Index k = 0; k < count; ++k) CHECK(passes(testing::inverse_error<T>(a[k], inverses[k])));
  }
}

SCALAR_TEST_CASE("a singular member, NaN and bad pivots leave the rest of a batch as it was", "[batched]") {
  using T = TestType;
  const Index n = GENERATE(3, 8, 15, 31, 70);
  auto a = generate_members<T>(n, n, 4);
  const auto b = generate_members<T>(n, 2, 4, {.seed = 100});
  const auto healthy = run_batched_gesv(a, b);

  testing::fill(a[1].col_block({n - 2, n}), T{});
  testing::fill(a[2], testing::poison<T>());
  auto solved = run_batched_gesv(a, b);
  CHECK(solved.info == std::vector<Index>{0, n - 1, 0, 0});
  CHECK(same_bits(solved.x[1], b[1]));
  for (const Index k : {0, 3})
    CHECK((same_bits(solved.factors[k], healthy.factors[k]) && same_bits(solved.x[k], healthy.x[k])));

  solved.ipiv[0](n - 1, 0) = 0;
  solved.ipiv[2](0, 0) = (Index{1} << 32) + 1;
  OnBatches device;
  const auto lu = device.upload(solved.factors);
  const auto ipiv = device.upload(solved.ipiv);
  const auto x = device.upload(b);
  const auto info = device.infos(4);
  batched::getrs<T>(device, Op::none, lu, ipiv, x, info);
  CHECK(device.download(info) == std::vector<Index>{-6, 0, -6, 0});
  CHECK((same_bits(device.download(x)[0], b[0]) && same_bits(device.download(x)[3], healthy.x[3])));
  batched::getri<T>(device, lu, ipiv, info);
  CHECK(device.download(info) == std::vector<Index>{-4, n - 1, -4, 0});
  for (const Index k : {0, 1, 2}) CHECK(same_bits(device.download(lu)[k], solved.factors[k]));
}

SCALAR_TEST_CASE("batched posv and potrs keep to their triangle", "[batched]") {
  using T = TestType;
  const Uplo uplo = GENERATE(Uplo::lower, Uplo::upper);
  for (const Index n : tile_edges) {
    INFO(n);
    const Index count = members_of_order(n);
    const Kind kind = n % 3 == 0 ? Kind::unbalanced : Kind::random;
    const auto a =
        with_poison_outside(uplo, generate_members<T>(n, n, count, {kind, Form::positive_definite}));
    const auto b = generate_members<T>(n, sides_for(n + 1), count, {.seed = 100});
    const auto solved = run_batched_posv(uplo, a, b);
    CHECK(solved.info == no_failures(count));
    CHECK((solved.factors.padding_intact() && solved.x.padding_intact()));
    CHECK(with_poison_outside(uplo, solved.factors) == solved.factors);
    for (Index k = 0; k < count; ++k) {
      CHECK(passes(testing::cholesky_error<T>(uplo, a[k], solved.factors[k], testing::Method::probe)));
      CHECK(passes(testing::hermitian_solve_error<T>(uplo, a[k], solved.x[k], b[k])));
    }

    OnBatches device;
    const auto x = device.upload(b);
    const auto info = device.infos(count);
    batched::potrs<T>(device, uplo, device.upload(solved.factors), x, info);
    CHECK(device.download(info) == no_failures(count));
    CHECK(device.download(x) == solved.x);
  }
}

SCALAR_TEST_CASE("a member that is not positive definite keeps its B and its first columns", "[batched]") {
  using T = TestType;
  const Uplo uplo = GENERATE(Uplo::lower, Uplo::upper);
  const Index n = GENERATE(3, 8, 15, 31, 70);
  auto a = generate_members<T>(n, n, 4, {.form = Form::positive_definite});
  const auto b = generate_members<T>(n, 2, 4, {.seed = 100});
  const auto healthy = run_batched_posv(uplo, a, b);

  a[1](n / 2, n / 2) = a[1](n - 1, n - 1) = -1;
  a[2](n - 1, n - 1) = testing::poison<T>();
  const auto solved = run_batched_posv(uplo, a, b);
  CHECK(solved.info == std::vector<Index>{0, n / 2 + 1, n, 0});
  CHECK((same_bits(solved.x[1], b[1]) && same_bits(solved.x[2], b[2])));
  const auto done = [&](HostView<const T> x) {
    return uplo == Uplo::lower ? x.col_block({0, n / 2}) : x.row_block({0, n / 2});
  };
  CHECK(same_bits(done(solved.factors[1]), done(healthy.factors[1])));
  for (const Index k : {0, 3})
    CHECK((same_bits(solved.factors[k], healthy.factors[k]) && same_bits(solved.x[k], healthy.x[k])));
}

TEST_CASE("a member's bits depend neither on its position nor on the length of the batch", "[batched]") {
  const auto [n, count] = GENERATE(std::pair<Index, Index>{3, 65'537}, std::pair<Index, Index>{45, 11});
  const auto a = generate_members<double>(n, n, 1, {.form = Form::positive_definite});
  const auto b = generate_members<double>(n, 1, 1, {.seed = 100});
  Members<double> many_a(n, n, count);
  Members<double> many_b(n, 1, count);
  for (Index k = 0; k < count; ++k) {
    testing::copy(a[0], many_a[k]);
    testing::copy(b[0], many_b[k]);
  }
  const auto all_equal = [](const Solved<double>& one, const Solved<double>& many) {
    bool equal = many.info == no_failures(many.x.count());
    for (Index k = 0; k < many.x.count(); ++k)
      equal = equal && same_bits(many.factors[k], one.factors[0]) && same_bits(many.x[k], one.x[0]);
    return equal;
  };
  CHECK(all_equal(run_batched_gesv(a, b), run_batched_gesv(many_a, many_b)));
  CHECK(all_equal(run_batched_posv(Uplo::lower, a, b), run_batched_posv(Uplo::lower, many_a, many_b)));
}

/// A is one matrix, which a stride of 0 repeats.
template <Scalar T>
void check_batched_blas(const testing::BlasCall& call, T alpha, T beta) {
  INFO(call.family << ", " << call.m << " x " << call.n << " x " << call.k << ", "
                   << static_cast<char>(call.side) << static_cast<char>(call.uplo)
                   << static_cast<char>(call.op_a) << static_cast<char>(call.op_b));
  constexpr Index count = 3;
  const auto [a_rows, a_cols] = call.shape_of_a();
  const auto [b_rows, b_cols] = call.shape_of_b();
  const auto a =
      call.in_place()
          ? with_poison_outside(call.uplo, generate_members<T>(a_rows, a_cols, 1, {.form = Form::triangular}),
                                call.diag)
          : generate_members<T>(a_rows, a_cols, 1);
  const auto b = generate_members<T>(b_rows, b_cols, count, {.seed = 100});
  const auto c = beta == T{} ? Members<T>(call.m, call.n, count)
                             : generate_members<T>(call.m, call.n, count, {.seed = 200});

  OnBatches device;
  const gpu::BatchView<const T> repeated{device.upload(a).first, 0, count};
  const auto on_device = device.upload(c);
  if (call.in_place()) {
    batched::trsm(device, call.side, call.uplo, call.op_a, call.diag, alpha, repeated, on_device);
  } else {
    batched::gemm<T>(device, call.op_a, call.op_b, alpha, repeated, device.upload(b), beta, on_device);
  }
  auto result = device.download(on_device);
  CHECK(result.padding_intact());
  for (Index k = 0; k < count; ++k)
    CHECK(passes(testing::blas_error<T>(call, {alpha, a[0], b[k], beta, result[k]}, c[k])));
}

template <Scalar T>
T awkward_factor() {
  if constexpr (is_complex<T>) return {-1.5, 0.25};
  return -1.5;
}

SCALAR_TEST_CASE("batched gemm multiplies any shape, with either operand transposed", "[batched]") {
  using T = TestType;
  const Op op_a = GENERATE(Op::none, Op::transpose, Op::adjoint);
  const Op op_b = GENERATE(Op::none, Op::transpose, Op::adjoint);
  const std::vector<std::array<Index, 3>> shapes{{1, 1, 1},    {5, 3, 7},     {70, 1, 9}, {3, 2, 130},
                                                 {17, 33, 16}, {61, 115, 37}, {20, 20, 0}};
  for (const auto [m, n, k] : shapes) {
    for (const T beta : {T{}, awkward_factor<T>()})
      check_batched_blas<T>({.family = "gemm", .m = m, .n = n, .k = k, .op_a = op_a, .op_b = op_b},
                            awkward_factor<T>(), beta);
  }
}

SCALAR_TEST_CASE("batched trsm solves in every form", "[batched]") {
  using T = TestType;
  const Side side = GENERATE(Side::left, Side::right);
  const Uplo uplo = GENERATE(Uplo::lower, Uplo::upper);
  const Op op = GENERATE(Op::none, Op::transpose, Op::adjoint);
  const Diag diag = GENERATE(Diag::non_unit, Diag::unit);
  const std::vector<std::array<Index, 2>> shapes{{1, 1}, {3, 7}, {13, 30}, {70, 1}, {5, 70}, {45, 37}};
  for (const auto [m, n] : shapes)
    check_batched_blas<T>({"trsm", m, n, 0, side, uplo, op, Op::none, diag}, awkward_factor<T>(), 1);
}

SCALAR_TEST_CASE("a zero alpha hides NaN from batched gemm and trsm", "[batched]") {
  using T = TestType;
  const Index n = GENERATE(3, 40);
  const Members<T> poisoned(n, n, 2);
  auto zeros = poisoned;
  for (const Index k : {0, 1}) testing::fill(zeros[k], T{});

  OnBatches device;
  const auto a = device.upload(poisoned);
  const auto product = device.upload(poisoned);
  const auto solution = device.upload(poisoned);
  batched::gemm<T>(device, Op::none, Op::none, 0, a, a, 0, product);
  batched::trsm<T>(device, Side::left, Uplo::lower, Op::none, Diag::non_unit, 0, a, solution);
  CHECK(device.download(product) == zeros);
  CHECK(device.download(solution) == zeros);
}

}  // namespace
}  // namespace tandem::suite
