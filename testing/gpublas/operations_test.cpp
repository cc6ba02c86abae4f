// The device's operations on their own, at sizes that reach every kernel and every edge of its tiles. Small
// integers make each result exact. These are also the cases to run under compute-sanitizer.

#include <random>

#include "catch.hpp"
#include "gpublas/blas/herk.hpp"
#include "gpublas/blas/triangle_product.hpp"
#include "gpublas/cholesky/cholesky_panel.hpp"
#include "gpublas/lu/swap_rows.hpp"
#include "gpublas/math/arithmetic.hpp"
#include "on_device.hpp"
#include "problem.hpp"
#include "small_integers.hpp"

namespace tandem::suite {
namespace {

using testing::poison;

template <Scalar T>
T element(Op op, const Matrix<T>& a, Index i, Index j) {
  if (op == Op::none) return a(i, j);
  return op == Op::transpose ? a(j, i) : gpu::math::conj(a(j, i));
}

template <Scalar T>
void check_trsm(Side side, gpu::Triangular form, Index n, Index sides) {
  const bool left = side == Side::left;
  Matrix<T> a = small_integers<T>(n, n, 1);
  Matrix<T> stored = a;
  for (Index k = 0; k < n * n; ++k) {
    const Index i = k % n;
    const Index j = k / n;
    if (i == j) a(i, j) = stored(i, j) = form.diag == Diag::unit ? 1 : -2;
    if (!inside(form.uplo, i, j)) a(i, j) = 0;
    if (!inside(form.uplo, i, j) || (i == j && form.diag == Diag::unit)) stored(i, j) = poison<T>();
  }
  const Matrix<T> x = small_integers<T>(left ? n : sides, left ? sides : n, 2);
  Matrix<T> b = x;
  testing::fill_with(b.view(), [&](Index i, Index j) {
    T sum{};
    for (Index k = 0; k < n; ++k)
      sum += left ? element(form.op, a, i, k) * x(k, j) : x(i, k) * element(form.op, a, k, j);
    return sum;
  });

  OnDevice device;
  const auto solution = device.upload(b);
  gpu::trsm(device.ctx.update, side, form, device.upload(stored), solution);
  INFO(char(side) << char(form.uplo) << char(form.op) << char(form.diag) << " n=" << n << " sides=" << sides);
  CHECK(same(device.download(solution), x));
}

SCALAR_TEST_CASE("trsm solves from either side, for every form of triangle", "[operations]") {
  for (const Side side : {Side::left, Side::right}) {
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
        for (const Diag diag : {Diag::non_unit, Diag::unit}) {
          check_trsm<TestType>(side, {uplo, op, diag}, 139, 2);
          check_trsm<TestType>(side, {uplo, op, diag}, 21, 35);
        }
      }
    }
    // On a GPU, several groups of right-hand sides in each block.
    check_trsm<TestType>(side, {}, 17, 13'001);
  }
}

SCALAR_TEST_CASE("herk updates one triangle, and makes its diagonal real", "[operations]") {
  using T = TestType;
  constexpr Index depth = 3;
  const Uplo uplo = GENERATE(Uplo::lower, Uplo::upper);
  const Op op = GENERATE(Op::none, Op::adjoint);
  OnDevice device;
  const Index tile = gpu::herk_tile(device.ctx.update);

  for (const Index n : {Index{1}, tile + 1, 5 * tile + 2}) {
    const Matrix<T> a = op == Op::none ? small_integers<T>(n, depth, 3) : small_integers<T>(depth, n, 3);
    const Matrix<T> c = small_integers<T>(n, n, 4);
    Matrix<T> expected = c;
    testing::fill_with(expected.view(), [&](Index i, Index j) {
      T sum = c(i, j);
      for (Index k = 0; k < depth && inside(uplo, i, j); ++k)
        sum -= element(op, a, i, k) * gpu::math::conj(element(op, a, j, k));
      return i == j ? T{std::real(sum)} : sum;
    });

    const auto result = device.upload(c);
    gpu::herk(device.ctx.update, uplo, op, -1, device.upload(a), result);
    INFO(char(uplo) << char(op) << " n=" << n);
    CHECK(same(device.download(result), expected));
  }
}

SCALAR_TEST_CASE("a triangle is multiplied by its adjoint, and the other one is left alone", "[operations]") {
  using T = TestType;
  const Uplo uplo = GENERATE(Uplo::lower, Uplo::upper);
  const Op op = uplo == Uplo::lower ? Op::none : Op::adjoint;
  for (const Index n : {1, 16, 17, 149}) {
    const Matrix<T> full = small_integers<T>(n, n, 5);
    const Matrix<T> a =
        matrix_of<T>(n, n, [&](Index i, Index j) { return inside(uplo, i, j) ? full(i, j) : poison<T>(); });
    const Matrix<T> c = small_integers<T>(n, n, 6);
    Matrix<T> expected = c;
    testing::fill_with(expected.view(), [&](Index i, Index j) {
      if (!inside(uplo, i, j)) return c(i, j);
      T sum{};
      for (Index k = std::max(i, j); k < n; ++k)
        sum += gpu::math::conj(element(op, a, k, i)) * element(op, a, k, j);
      return sum;
    });

    OnDevice device;
    const auto result = device.upload(c);
    gpu::triangle_product(device.ctx.update, uplo, device.upload(a), result);
    INFO(char(uplo) << " n=" << n);
    CHECK(same(device.download(result), expected));
  }
}

SCALAR_TEST_CASE("a Cholesky panel is factored with the rows below it", "[operations][cholesky]") {
  using T = TestType;
  using gpu::math::conj;
  const Uplo uplo = GENERATE(Uplo::lower, Uplo::upper);
  // On a GPU the last has more tiles than blocks, and a ragged one on the diagonal and at the end.
  for (const auto& [m, n] : {std::pair<Index, Index>{1, 1}, {33, 33}, {70, 7}, {64, 64}, {301, 170}}) {
    Matrix<T> l = small_integers<T>(m, n, 7);
    for (Index k = 0; k < n; ++k) l(k, k) = 2;
    const auto stored = [&, m = m, n = n](auto element) {
      const bool lower = uplo == Uplo::lower;
      return matrix_of<T>(lower ? m : n, lower ? n : m, [&](Index i, Index j) {
        if (!inside(uplo, i, j)) return poison<T>();
        return lower ? element(i, j) : conj(element(j, i));
      });
    };
    const Matrix<T> a = stored([&](Index i, Index j) {
      T sum{};
      for (Index k = 0; k <= j; ++k) sum += l(i, k) * conj(l(j, k));
      return sum;
    });

    OnDevice device;
    const auto result = device.upload(a);
    const auto info = device.upload(matrix_of<Index>(1, 1, [](Index, Index) { return 0; }));
    gpu::cholesky_panel(device.ctx.panel, uplo, result, 0, info);
    INFO(char(uplo) << ' ' << m << " x " << n);
    CHECK(same(device.download(result), stored([&](Index i, Index j) { return l(i, j); })));
    CHECK(device.download(info)(0) == 0);
  }
}

SCALAR_TEST_CASE("swap_rows makes any interchanges in order, and undoes them", "[operations]") {
  using T = TestType;
  constexpr Index origin = 40;
  const Index count = GENERATE(1, 130, 600);
  const Index rows = GENERATE_COPY(count + 9, 5 * count);
  const Range except{3, 14};
  const Matrix<T> a = small_integers<T>(rows, 45, 5);

  // Unlike getrf's, these also point upwards, and at the same row many times.
  std::minstd_rand random(6);
  Matrix<Index> ipiv(count, 1);
  Matrix<T> expected = a;
  for (Index k = 0; k < count; ++k) {
    const Index other = k % 5 == 0 ? rows - 1 : static_cast<Index>(random()) % rows;
    ipiv(k) = origin + other + 1;
    for (Index j = 0; j < a.cols(); ++j) {
      if (j < except.begin || j >= except.end) std::swap(expected(k, j), expected(other, j));
    }
  }

  OnDevice device;
  const auto result = device.upload(a);
  const gpu::Pivots pivots{device.upload(ipiv), origin};
  gpu::swap_rows(device.ctx.update, result, pivots, gpu::Direction::forward, except);
  CHECK(same(device.download(result), expected));
  gpu::swap_rows(device.ctx.ahead, result, pivots, gpu::Direction::backward, except);
  CHECK(same(device.download(result), a));
}

SCALAR_TEST_CASE("the panel kernels are right at every height", "[operations][gpu]") {
  // One block, clusters of a few and of many, a cooperative grid, and more rows than the GPU has threads.
  const std::vector<Call> calls{{.n = 70, .m = 200},   {.n = 70, .m = 530},    {.n = 3, .m = 4099},
                                {.n = 37, .m = 8193},  {.n = 5, .m = 100'001}, {Routine::potrf, 125},
                                {Routine::trtrs, 9, 1}};
  for (const Call& call : calls) {
    for (const Setup& setup : setups(call, {tuned}, {{Memory::device}})) {
      INFO(call << ", " << setup);
      CHECK_THAT(Problem<TestType>(call).defect_under(setup), is_empty());
    }
  }
}

}  // namespace
}  // namespace tandem::suite
