// The kernels for Hermitian matrices on their own, at sizes that reach every edge of their tiles and that
// compute-sanitizer can bear.
#include "catch.hpp"
#include "checks/eigen_error.hpp"
#include "gpublas/elementwise/elementwise.hpp"
#include "gpublas/elementwise/rearrange.hpp"
#include "gpublas/hermitian/host_panel.hpp"
#include "gpublas/math/arithmetic.hpp"
#include "on_device.hpp"
#include "on_gpu.hpp"
#include "small_integers.hpp"

namespace tandem::suite {
namespace {

using gpu::math::conj;
using testing::fill_with;
using testing::poison;

template <Scalar T>
Matrix<T> hermitian_integers(Index n) {
  const Matrix<T> any = small_integers<T>(n, n, 1);
  Matrix<T> a = any;
  fill_with(a.view(), [&](Index i, Index j) { return any(i, j) + conj(any(j, i)); });
  return a;
}

/// With NaN in all that must not be read.
template <Scalar T>
Matrix<T> only_triangle(Uplo uplo, const Matrix<T>& a) {
  Matrix<T> stored = a;
  fill_with(stored.view(), [&](Index i, Index j) {
    T value = inside(uplo, i, j) ? a(i, j) : poison<T>();
    if constexpr (is_complex<T>) value.imag(i == j ? poison<Real<T>>() : value.imag());
    return value;
  });
  return stored;
}

template <Scalar T>
T row_times(const Matrix<T>& a, Index i, Range cols, HostView<const T> x) {
  T sum{};
  for (Index j = cols.begin; j < cols.end; ++j) sum += conj(a(j, i)) * x(j - cols.begin, 0);
  return sum;
}

SCALAR_TEST_CASE("hemv reads one triangle", "[operations]") {
  using T = TestType;
  // On a GPU the last has several bands and groups in each tile.
  for (const Index n : {Index{1}, Index{33}, Index{on_gpu() ? 517 : 70}, Index{on_gpu() ? 3901 : 2}}) {
    const Matrix<T> a = hermitian_integers<T>(n);
    const Matrix<T> x = small_integers<T>(n, 1, 2);
    const Matrix<T> y = small_integers<T>(n, 1, 3);
    Matrix<T> expected = y;
    fill_with(expected.view(), [&](Index i, Index) { return T{2} * row_times<T>(a, i, {0, n}, x) - y(i); });
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      OnDevice device;
      const auto result = device.upload(y);
      gpu::hemv<T>(device.ctx.panel, uplo, 2, device.upload(only_triangle(uplo, a)), device.upload(x), -1,
                   result);
      INFO(char(uplo) << " n=" << n);
      CHECK(same(device.download(result), expected));
    }
  }
}

template <Scalar T>
double largest_difference(const Matrix<T>& a, const Matrix<T>& b, Index cols, Index first_row = 0) {
  double largest = 0;
  for (Index j = 0; j < cols; ++j) {
    for (Index i = first_row > 0 ? first_row : j; i < a.rows(); ++i) {
      const double difference = std::abs(a(i, j) - b(i, j));
      if (!(difference <= largest) && !std::isnan(largest)) largest = difference;
    }
  }
  return largest;
}

SCALAR_TEST_CASE("a tridiagonal panel agrees with the host's, and leaves the rest alone", "[operations]") {
  using T = TestType;
  using R = Real<T>;
  for (const Index n :
       {Index{1}, Index{2}, Index{7}, Index{on_gpu() ? 300 : 40}, Index{on_gpu() ? 2101 : 3}}) {
    OnDevice device;
    const Index width = std::min(n > 2000 ? 3 : n, gpu::tridiagonal_width(device.ctx.panel));
    const Index reflectors = std::min(width, n - 1);
    const Matrix<T> a = hermitian_integers<T>(n);
    const Matrix<T> stored = only_triangle(Uplo::lower, a);

    Matrix<T> reduced = a;
    Matrix<R> d(width, 1);
    Matrix<R> e(reflectors, 1);
    Matrix<T> tau(reflectors, 1);
    Matrix<T> vw(n, 2 * reflectors, 1);
    const gpu::TridiagonalPanel<T> panel{device.upload(stored), device.upload(d), device.upload(e),
                                         device.upload(tau), device.upload(vw)};
    gpu::reduce_panel(device.ctx.panel, panel);

    const gpu::HostPanel<T> steps({reduced.view(), d.view(), e.view(), tau.view(), vw.view()});
    for (Index j = 0; j < reflectors; ++j) {
      Matrix<T> product(n - j - 1, 1);
      steps.reflect(j);
      fill_with(product.view(),
                [&](Index i, Index) { return row_times<T>(a, j + 1 + i, steps.rows(j), steps.v(j)); });
      steps.prepare(j);
      steps.finish(j, product);
    }

    INFO("n=" << n);
    const double allowed = 200 * std::numeric_limits<R>::epsilon() * static_cast<double>(n);
    const Matrix<T> result = device.download(panel.a);
    CHECK(largest_difference(result, reduced, width) <= allowed);
    CHECK(largest_difference(device.download(panel.d), d, 1) <= allowed);
    CHECK(largest_difference(device.download(panel.e), e, 1) <= allowed);
    CHECK(largest_difference(device.download(panel.tau), tau, 1) <= allowed);
    CHECK(largest_difference(device.download(panel.vw), vw, 2 * reflectors, width) <= allowed);
    Matrix<T> expected = stored;
    fill_with(expected.view(),
              [&](Index i, Index j) { return j < width && i >= j ? result(i, j) : stored(i, j); });
    CHECK(testing::same_bits(result.padded(), expected.padded()));
  }
}

SCALAR_TEST_CASE("one kernel reduces a whole triangle, up to the largest that it takes",
                 "[operations][tridiagonalize]") {
  using T = TestType;
  using R = Real<T>;
  OnDevice device;
  const Index largest = gpu::tridiagonalize_order<T>(device.ctx.panel);
  // On a GPU: one block, several, and several warps in each.
  for (const Index n :
       {Index{1}, Index{2}, Index{17}, std::min<Index>(on_gpu() ? 130 : 3, largest), largest}) {
    const Matrix<T> a = hermitian_integers<T>(n);
    const Matrix<T> stored = only_triangle(Uplo::lower, a);
    const gpu::Tridiagonalization<T> whole{device.upload(stored), device.upload(Matrix<R>(n, 1)),
                                           device.upload(Matrix<R>(n - 1, 1, 1)),
                                           device.upload(Matrix<T>(n - 1, 1, 1))};
    gpu::tridiagonalize(device.ctx.panel, whole);

    INFO("n=" << n);
    const Matrix<T> result = device.download(whole.a);
    CHECK(testing::passes(testing::hetrd_error<T>(Uplo::lower, a, result, device.download(whole.d),
                                                  device.download(whole.e), device.download(whole.tau))));
    Matrix<T> expected = stored;
    fill_with(expected.view(), [&](Index i, Index j) { return i >= j ? result(i, j) : stored(i, j); });
    CHECK(testing::same_bits(result.padded(), expected.padded()));
  }
}

SCALAR_TEST_CASE("triangles are expanded, and rows and columns rearranged", "[operations]") {
  using T = TestType;
  constexpr Index n = 70;
  const Matrix<T> a = hermitian_integers<T>(n);
  OnDevice device;
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    const auto stored = device.upload(only_triangle(uplo, a));
    const auto copy = device.upload(small_integers<T>(n, n, 2));
    gpu::expand_hermitian<T>(device.ctx.panel, uplo, stored, copy);
    gpu::expand_hermitian<T>(device.ctx.panel, uplo, stored, stored);
    CHECK(same(device.download(copy), a));
    CHECK(same(device.download(stored), a));
  }

  const auto mean = device.upload(small_integers<T>(n, n, 1));
  gpu::expand_hermitian<T>(device.ctx.panel, std::nullopt, mean, mean);
  gpu::scale<T>(device.ctx.panel, 2, mean);
  CHECK(same(device.download(mean), a));

  const Matrix<T> x = small_integers<T>(37, n, 3);
  const auto moved = device.upload(x);
  gpu::swap_pairs<T>(device.ctx.panel, device.upload(x), moved);
  for (const Op op : {Op::none, Op::adjoint}) gpu::reverse_rows<T>(device.ctx.panel, {moved, op});
  Matrix<T> expected = x;
  fill_with(expected.view(), [&](Index i, Index j) { return x(x.rows() - 1 - i, (n - 1 - j) ^ 1); });
  CHECK(same(device.download(moved), expected));
}

}  // namespace
}  // namespace tandem::suite
