// The kernels for a Hermitian band on their own, at sizes that reach every edge of their tiles and that
// compute-sanitizer can bear.
#include "gpublas/band/band.hpp"
#include "catch.hpp"
#include "gpublas/math/arithmetic.hpp"
#include "on_device.hpp"
#include "on_gpu.hpp"
#include "small_integers.hpp"
#include "support/host_lapack.hpp"
#include "support/scalar.hpp"

namespace tandem::suite {
namespace {

using gpu::math::conj;

template <Scalar T>
Matrix<T> hermitian_band(Index n, Index width) {
  const Matrix<T> any = small_integers<T>(n, n, 1);
  return matrix_of<T>(
      n, n, [&](Index i, Index j) { return std::abs(i - j) <= width ? any(i, j) + conj(any(j, i)) : T{}; });
}

/// With NaN in all that must not be read.
template <Scalar T>
Matrix<T> lower_band(const Matrix<T>& b, Index width) {
  return matrix_of<T>(b.rows(), b.cols(), [&](Index i, Index j) {
    T value = j <= i && i <= j + width ? b(i, j) : testing::poison<T>();
    if constexpr (is_complex<T>) value.imag(i == j ? testing::poison<Real<T>>() : value.imag());
    return value;
  });
}

template <Scalar T>
Matrix<T> tridiagonal_times(const Matrix<Real<T>>& d, const Matrix<Real<T>>& e, const Matrix<T>& x) {
  return matrix_of<T>(x.rows(), x.cols(), [&](Index i, Index j) {
    return (i > 0 ? e(i - 1) * x(i - 1, j) : T{}) + d(i) * x(i, j) +
           (i + 1 < x.rows() ? e(i) * x(i + 1, j) : T{});
  });
}

template <Scalar T>
double frobenius_norm(const Matrix<T>& a) {
  long double sum = 0;  // Summed in double, the widest case would miss the bound by itself.
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) sum += testing::squared(a(i, j));
  }
  return static_cast<double>(std::sqrt(sum));
}

// B = Q T Q^H with a unitary Q, so B (Q X) = Q (T X), and Q X is as long as X.
SCALAR_TEST_CASE("a band is chased to tridiagonal form, and its sweeps lead back", "[operations][band]") {
  using T = TestType;
  using R = Real<T>;
  std::vector<std::array<Index, 3>> shapes{{1, 1, 1},  {2, 1, 1},  {3, 3, 1},
                                           {30, 1, 2}, {41, 7, 9}, {70, 64, 1}};
  // The last has more columns than one launch takes.
  if (on_gpu())
    shapes.insert(shapes.end(), {{128, 64, 1}, {129, 33, 5}, {200, 2, 1}, {515, 64, 41}, {4, 2, 20011}});
  for (const auto [n, width, vectors] : shapes) {
    INFO("n=" << n << " width=" << width << " vectors=" << vectors);
    const Matrix<T> b = hermitian_band<T>(n, width);
    const Matrix<T> stored = lower_band(b, width);
    OnDevice device;
    const gpu::Band<T> band{device.upload(stored), width, device.upload(Matrix<T>(2 * width, n)),
                            device.upload(Matrix<R>(n, 1)), device.upload(Matrix<R>(n - 1, 1, 1))};
    gpu::chase(device.ctx.panel, band);

    const Matrix<T> after = device.download(band.a);
    const auto kept = [&](Index i, Index j) { return i < j ? after(i, j) : stored(i, j); };
    CHECK(testing::same_bits(after.padded(), matrix_of<T>(n, n, kept).padded()));

    const auto q_times = [&](const Matrix<T>& x) {
      const DeviceView<T> z = device.upload(x);
      gpu::apply_sweeps<T>(device.ctx.panel, band.a, band.width, z);
      return device.download(z);
    };
    const Matrix<T> x = small_integers<T>(n, vectors, 2);
    const Matrix<T> qx = q_times(x);
    Matrix<T> residual = q_times(tridiagonal_times(device.download(band.d), device.download(band.e), x));
    testing::host::gemm<T>(Op::none, Op::none, -1, b, qx, 1, residual.view());

    const double allowed = 30 * std::numeric_limits<R>::epsilon() * frobenius_norm(x);
    CHECK(frobenius_norm(residual) <= allowed * frobenius_norm(b));
    CHECK(std::abs(frobenius_norm(qx) - frobenius_norm(x)) <= allowed);
    CHECK(qx.padding_intact());
  }
}

}  // namespace
}  // namespace tandem::suite
