// <tandem/tandem.hpp>: that it passes on what it is given, and what its types allow.
#include <span>
#include <type_traits>

#include "catch.hpp"
#include "problem.hpp"
#include "tandem/tandem.hpp"

namespace tandem::suite {
namespace {

static_assert(std::is_invocable_v<HostView<double>, Index, Index>);
static_assert(!std::is_invocable_v<DeviceView<double>, Index, Index>, "device memory cannot be indexed");
static_assert(std::is_convertible_v<DeviceView<double>, MatrixView<const double>>);
static_assert(!std::is_convertible_v<HostView<const double>, HostView<double>>);
static_assert(!std::is_convertible_v<MatrixView<double>, HostView<double>>);
static_assert(!std::is_copy_constructible_v<DeviceMatrix<double>>);

auto entries(auto& column) { return std::span(column.data(), column.rows()); }

SCALAR_TEST_CASE("every C++ routine gives the bits of its C function", "[cpp]") {
  const Setup setup{7, Panel::cpu};
  for (Call call : offered<TestType>(every_variant(20, 3))) {
    call.incx = call.incy = 1;  // a span has no gaps
    INFO(call);
    const Problem<TestType> problem(call);
    Arrays<TestType> arrays = problem.input();
    Options options = setup.options();
    options.mixed_precision = call.precision;
    CHECK(invoke_in_cpp(call, arrays.operands(), options) == 0);
    Outcome<TestType> in_c = problem.run(setup);
    in_c.ifail = problem.input().ifail;  // C++ has no isuppz or ifail
    CHECK(arrays == in_c);
  }
}

SCALAR_TEST_CASE("heevd_2stage is heevd, with vectors too", "[cpp][eigen]") {
  for (const Options& options :
       {Options{.stages = Stages::one}, Options{.stages = Stages::two}, Options{.backend = Backend::cpu}}) {
    const ScopedOptions scope(options);
    const Problem<TestType> problem({Routine::heevd, 20});
    Arrays<TestType> arrays = problem.input();
    CHECK(heevd_2stage(Job::vectors, Uplo::lower, arrays.a.view(), entries(arrays.d)).ok());
    CHECK(arrays == problem.run({.stages = options.stages.value_or(Stages::automatic)}));
  }
}

TEST_CASE("the real names serve too, and the length of tau is the number of reflectors", "[cpp][qr]") {
  constexpr Index m = 20, n = 12, k = 5;
  const Problem<double> qr({.routine = Routine::ungqr, .n = n, .m = m, .k = k});
  const Problem<double> lq({.routine = Routine::unglq, .n = m, .m = n, .k = k});
  Arrays<double> columns = qr.input(), rows = lq.input();
  const std::span<const double> tau_qr(columns.tau.data(), k), tau_lq(rows.tau.data(), k);

  const Matrix<double> start = testing::generate<double>(m, 3);
  Matrix<double> c = start, expected = start;
  CHECK(ormqr(Side::left, Op::transpose, columns.a.view().col_block({0, k}), tau_qr, c.view()).ok());
  CHECK(unmqr(Side::left, Op::adjoint, columns.a.view().col_block({0, k}), tau_qr, expected.view()).ok());
  CHECK(ormlq(Side::left, Op::transpose, rows.a.view().row_block({0, k}), tau_lq, c.view()).ok());
  CHECK(unmlq(Side::left, Op::adjoint, rows.a.view().row_block({0, k}), tau_lq, expected.view()).ok());
  CHECK(testing::same_bits(c.view(), expected.view()));
  CHECK_FALSE(testing::same_bits(c.view(), start.view()));

  CHECK(orgqr(columns.a.view(), tau_qr).ok());
  CHECK(orglq(rows.a.view(), tau_lq).ok());
  CHECK(columns == qr.run());
  CHECK(rows == lq.run());
}

TEST_CASE("the eigensolvers have their real names too, and refuse arrays that are too small",
          "[cpp][eigen]") {
  constexpr Index n = 12;
  constexpr Range places{3, 8};
  const Problem<double> problem({.routine = Routine::hegvx, .n = n, .subset = places});
  Arrays<double> arrays = problem.input();
  const HostView<double> a = arrays.a.view(), b = arrays.b.view(), z = arrays.z.view();
  const std::span<double> w(arrays.d.data(), n);
  const auto solve = [&](const Subset& subset, HostView<double> overlap, HostView<double> vectors) {
    return sygvx(Pencil::ax_lbx, Job::vectors, subset, Uplo::lower, a, overlap, arrays.found, w, vectors);
  };

  CHECK_THROWS_AS(solve(All{}, b, z), std::invalid_argument);
  CHECK_THROWS_AS(solve(Interval{0, 1}, b, z), std::invalid_argument);
  CHECK_THROWS_AS(solve(Range{n - 1, n + 1}, b, z), std::invalid_argument);
  CHECK_THROWS_AS(solve(places, b, z.col_block({0, 4})), std::invalid_argument);
  CHECK_THROWS_AS(solve(places, b, z.row_block({0, n - 1})), std::invalid_argument);
  CHECK_THROWS_AS(solve(places, b({0, n - 1}, {0, n - 1}), z), std::invalid_argument);
  CHECK_THROWS_AS(syevd(Job::values, Uplo::lower, a, w.first(n - 1)), std::invalid_argument);
  CHECK_THROWS_AS(sytrd(Uplo::lower, a, w, w.first(n - 2), w), std::invalid_argument);
  CHECK_THROWS_AS(symv(Uplo::lower, 1.0, a, w.first(n - 1), 0.0, w), std::invalid_argument);
  CHECK(arrays == problem.input());

  CHECK(solve(places, b, z).ok());
  Outcome<double> in_c = problem.run();
  in_c.ifail = arrays.ifail;
  CHECK(arrays == in_c);
}

TEST_CASE("geev, the SVD and their steps refuse arrays that are too small", "[cpp][svd][geev]") {
  using enum SingularVectors;
  constexpr Index n = 6;
  constexpr Range less{0, n - 1};
  const Problem<double> problem({Routine::geev, n});
  Arrays<double> arrays = problem.input();
  const HostView<double> a = arrays.a.view(), u = arrays.u.view(), z = arrays.z.view();
  const std::span<double> w = entries(arrays.w), wi = entries(arrays.e);

  CHECK_THROWS_AS(gehrd({0, n + 1}, a, w), std::invalid_argument);
  CHECK_THROWS_AS(orghr({0, n}, a, w.first(n - 2)), std::invalid_argument);
  CHECK_THROWS_AS(ormhr(Side::right, Op::none, {0, n}, a, w, z.col_block(less)), std::invalid_argument);
  CHECK_THROWS_AS(gebrd(a, w, wi, w, w.first(n - 1)), std::invalid_argument);
  CHECK_THROWS_AS(orgbr(BidiagonalFactor::q, n, a.col_block(less), w), std::invalid_argument);
  CHECK_THROWS_AS(ormbr(BidiagonalFactor::p, Side::left, Op::none, n, a.col_block(less), w, z),
                  std::invalid_argument);
  CHECK_THROWS_AS(gesdd(all, a.col_block(less), w, u.col_block(less), z(less, less)), std::invalid_argument);
  CHECK_THROWS_AS(gesdd(overwrite, a, w, u, {}), std::invalid_argument);
  CHECK_THROWS_AS(gesvd(overwrite, overwrite, a, w, u, z), std::invalid_argument);
  CHECK_THROWS_AS(gelsd(a.row_block(less), z.row_block(less), w, -1, arrays.found), std::invalid_argument);
  CHECK_THROWS_AS(geev(Job::values, Job::vectors, a, w, wi, {}, z.col_block(less)), std::invalid_argument);
  CHECK_THROWS_AS(geev(Job::values, Job::values, a, w, wi.first(n - 1), {}, {}), std::invalid_argument);
  CHECK_THROWS_WITH(gesdd(thin, a.col_block(less), w, {}, z),
                    "gesdd: u does not have 6 rows and at least 5 columns");
  CHECK_THROWS_WITH(orgbr(BidiagonalFactor::q, n, a.row_block(less), w), "dorgbr: n is greater than m");
  CHECK(arrays == problem.input());
}

TEST_CASE("a block of a device matrix is factored in place", "[cpp]") {
  const Range rows{3, 33}, cols{5, 35};
  Matrix<double> whole = testing::generate<double>(40, 40);
  Matrix<double> expected = whole;
  testing::generate(whole.view()(rows, cols), {Kind::min_ij});
  testing::fill(expected.view()(rows, cols), 1);

  DeviceMatrix<double> first = upload(whole.view());
  DeviceMatrix<double> moved = std::move(first);
  std::vector<Index> ipiv(30);
  CHECK(getrf(moved.view()(rows, cols), ipiv, {.block = 7}).ok());
  download(moved, whole.view());
  CHECK(testing::same_bits(whole.view(), expected.view()));
}

TEST_CASE("numerical failure is a value, and misuse and faults throw", "[cpp]") {
  Matrix<double> a = testing::generate<double>(40, 40, {Kind::ones}), b(39, 1);
  std::vector<Index> ipiv(40), too_few(39);
  std::vector<double> tau(40);
  CHECK(potrf(Uplo::lower, a.view()).value == 2);

  CHECK_THROWS_AS(getrf(a.view(), too_few), std::invalid_argument);
  CHECK_THROWS_AS(gesv(a.view(), ipiv, b.view()), std::invalid_argument);
  CHECK_THROWS_AS(potrf(Uplo::lower, a.view().col_block({0, 39})), std::invalid_argument);
  CHECK_THROWS_AS(potrf(Uplo::lower, HostView<double>(a.data(), 40, 40, 39)), std::invalid_argument);
  CHECK_THROWS_AS(getri(a.view(), too_few), std::invalid_argument);
  CHECK_THROWS_AS(geqrf(a.view(), std::span(tau).first(39)), std::invalid_argument);
  CHECK_THROWS_AS(ungqr(a.view().col_block({0, 39}), tau), std::invalid_argument);
  CHECK_THROWS_AS(unmqr(Side::left, Op::none, a.view(), tau, b.view()), std::invalid_argument);
  CHECK_THROWS_AS(gels(Op::none, a.view().row_block({0, 39}), b.view()), std::invalid_argument);
  CHECK_THROWS_AS(tandem::copy(a.view(), b.view()), std::invalid_argument);
  CHECK_THROWS_AS(DeviceMatrix<double>(Index{1} << 40, Index{1} << 40), std::invalid_argument);
  CHECK_THROWS_AS(a.view()(Range{0, 41}, Range{0, 1}), std::out_of_range);

  const auto code_under = [&](const Options& options) {
    try {
      return getrf(a.view(), ipiv, options).value;
    } catch (const Error& error) {
      return error.code();
    }
  };
  CHECK(code_under({.block = 0}) == TANDEM_ERROR_SETTING);
  CHECK(code_under({.memory_limit = 1}) == TANDEM_ERROR_MEMORY);
}

TEST_CASE("options last for their scope, even when one of them is refused", "[cpp]") {
  const auto block = [] { return std::string(tandem_get_option("block")); };
  int stream = 0;
  {
    const ScopedOptions outer({.block = 5});
    {
      const ScopedOptions inner({.block = 9, .stream = &stream});
      CHECK(block() == "9");
      CHECK(tandem_get_stream() == &stream);
    }
    CHECK(block() == "5");
    CHECK(tandem_get_stream() == nullptr);
    CHECK_THROWS_AS(ScopedOptions({.block = 9, .memory_limit = -1}), Error);
    CHECK(block() == "5");
  }
  CHECK(tandem_get_option("block") == nullptr);
}

}  // namespace
}  // namespace tandem::suite
