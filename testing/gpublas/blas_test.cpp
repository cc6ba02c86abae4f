// The BLAS operations on their own, at sizes that reach every kernel and every edge of its tiles. Small
// integers make each result exact. These are also the cases to run under compute-sanitizer.
#include "cpu/blas.hpp"
#include "catch.hpp"
#include "gpublas/blas/gemv.hpp"
#include "gpublas/blas/herk.hpp"
#include "gpublas/blas/triangle_product.hpp"
#include "gpublas/blas/trmm.hpp"
#include "gpublas/blas/trsm.hpp"
#include "gpublas/elementwise/rearrange.hpp"
#include "on_device.hpp"
#include "on_gpu.hpp"
#include "small_integers.hpp"
#include "support/host_lapack.hpp"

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

template <Scalar T>
void check_trmm(OnDevice& device, Side side, Uplo uplo, Op op, Index n) {
  const bool left = side == Side::left;
  const Matrix<T> full = small_integers<T>(n, n, 1);
  const auto a = matrix_of<T>(n, n, [&](Index i, Index j) { return inside(uplo, i, j) ? full(i, j) : T{}; });
  const auto b = small_integers<T>(left ? n : 3, left ? 3 : n, 2);
  Matrix<T> expected = b;
  testing::host::gemm<T>(left ? op : Op::none, left ? Op::none : op, 1, left ? a : b, left ? b : a, 0,
                         expected.view());

  const auto c =
      device.upload(matrix_of<T>(b.rows(), b.cols(), [](Index, Index) { return testing::poison<T>(); }));
  gpu::trmm(device.ctx.update, side, uplo, op, device.upload(a), device.upload(b), c);
  const Matrix<T> found = device.download(c);
  Index wrong = 0;
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index i = 0; i < b.rows(); ++i) wrong += found(i, j) == expected(i, j) ? 0 : 1;
  }
  INFO(char(side) << char(uplo) << char(op) << " n=" << n);
  CHECK((wrong == 0 && found.padding_intact()));
}

TEST_CASE("trmm multiplies from either side, with every level of its triangle", "[operations]") {
  using T = std::complex<float>;
  OnDevice device;
  const Index tile = gpu::herk_tile(device.ctx.update);
  for (const Side side : {Side::left, Side::right}) {
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      for (const Op op : {Op::none, Op::adjoint}) {
        for (const Index n : {Index{1}, 5 * tile + 2}) check_trmm<T>(device, side, uplo, op, n);
      }
    }
  }
}

SCALAR_TEST_CASE("a general matrix is multiplied by a vector, and copied as its adjoint", "[operations]") {
  using T = TestType;
  for (const auto& [m, n] : {std::pair<Index, Index>{1, 1}, {70, 33}, {3, 601}, {on_gpu() ? 4001 : 601, 5}}) {
    OnDevice device;
    const Matrix<T> a = small_integers<T>(m, n, 1);
    INFO("m=" << m << " n=" << n);
    for (const Op op : {Op::none, Op::adjoint}) {
      const Matrix<T> x = small_integers<T>(op == Op::none ? n : m, 1, 2);
      Matrix<T> expected = small_integers<T>(op == Op::none ? m : n, 1, 3);
      const auto y = device.upload(expected);
      gpu::gemv<T>(device.ctx.panel, op, device.upload(a), device.upload(x), y);
      cpu::gemv<T>(op, 1, a.view(), x.view(), 0, expected.view());
      CHECK(same(device.download(y), expected));
    }

    Matrix<T> expected = small_integers<T>(n, m, 4);
    const auto adjoint = device.upload(expected);
    gpu::copy_oriented<T>(device.ctx.panel, {device.upload(a), Op::adjoint}, {adjoint});
    testing::fill_with(expected.view(), [&](Index i, Index j) { return gpu::math::conj(a(j, i)); });
    CHECK(same(device.download(adjoint), expected));
  }
}

}  // namespace
}  // namespace tandem::suite
