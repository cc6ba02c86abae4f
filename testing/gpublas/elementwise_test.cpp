// The element-wise operations, at shapes that reach every edge of their kernels. Small integers make
// each result exact. These are also cases to run under compute-sanitizer.
#include <limits>

#include "catch.hpp"
#include "gpublas/elementwise/norms.hpp"
#include "on_device.hpp"

namespace tandem::suite {
namespace {

using testing::Matrix;
using testing::same_bits;

/// The moduli are integers too, and none is zero.
template <Scalar T>
T integer_at(Index i, Index j) {
  const auto size = static_cast<Real<T>>((7 * i + 3 * j + i * j) % 11) - Real<T>{5.5};
  if constexpr (is_complex<T>) {
    if ((i + 2 * j) % 3 == 0) return {0, 2 * size};
  }
  return 2 * size;
}

template <Scalar T>
bool holds(OnDevice& device, DeviceView<T> a, const Matrix<T>& expected) {
  const Matrix<T> found = device.download(a);
  return found.padding_intact() && same_bits(found.view(), expected.view());
}

template <Scalar T>
Real<T> largest_in(OnDevice& device, const Matrix<T>& a) {
  const auto result = device.upload(Matrix<Real<T>>(0, 1, 1));
  const DeviceView<Real<T>> cell(result.data(), 1, 1);
  gpu::largest_magnitude<T>(device.ctx.update, device.upload(a), cell);
  return device.download(cell)(0);
}

template <Scalar T>
void check_every_element(Index rows, Index cols) {
  INFO(rows << " x " << cols);
  OnDevice device;
  gpu::Queue& queue = device.ctx.update;
  Matrix<T> a = matrix_of<T>(rows, cols, integer_at<T>);
  const auto result = device.upload(a);

  gpu::scale(queue, 4, result);
  CHECK(holds(device, result,
              matrix_of<T>(rows, cols, [&](Index i, Index j) { return a(i, j) * Real<T>{4}; })));
  gpu::fill(queue, 2, -3, result);
  CHECK(holds(device, result, matrix_of<T>(rows, cols, [](Index i, Index j) { return T(i == j ? -3 : 2); })));

  a(rows - 1, cols - 1) = -100;
  CHECK(largest_in(device, a) == 100);
  a(rows / 2, cols / 3) = -testing::poison<T>();
  CHECK(std::isnan(largest_in(device, a)));
}

SCALAR_TEST_CASE("fill, scale and largest_magnitude reach every element of any shape", "[operations]") {
  check_every_element<TestType>(1, 1);
  check_every_element<TestType>(67, 45);
  check_every_element<TestType>(3, 1500);
  check_every_element<TestType>(5003, 2);
}

TEST_CASE("a grid-stride loop reaches more elements than its grid takes at once", "[operations][gpu]") {
  check_every_element<float>(2'000'003, 3);
}

TEST_CASE("largest_magnitude takes moduli without squaring, and sees NaN beside infinity", "[operations]") {
  using T = std::complex<float>;
  OnDevice device;
  const auto modulus_of = [&](T x) {
    return largest_in(device, matrix_of<T>(1, 1, [x](Index, Index) { return x; }));
  };
  for (const float unit : {0x1p-100F, 0x1p100F})
    CHECK(std::abs(modulus_of(T(3, -4) * unit) / unit - 5) < 1e-5);
  CHECK(std::isnan(modulus_of({std::numeric_limits<float>::infinity(), testing::poison<float>()})));
  CHECK(largest_in(device, Matrix<T>(0, 4)) == 0);
}

template <Scalar T>
void check_triangle(Uplo uplo, Index n) {
  OnDevice device;
  const auto entry = [&](Index i, Index j) { return inside(uplo, i, j) ? integer_at<T>(i, j) : T{1000}; };
  const auto a = device.upload(matrix_of<T>(n, n, entry));
  const auto norm = device.upload(matrix_of<Real<T>>(1, 1, [](Index, Index) { return Real<T>{1e9}; }));

  for (const Op op : {Op::none, Op::adjoint}) {
    for (const Diag diag : {Diag::non_unit, Diag::unit}) {
      std::vector<Real<T>> sums(n);
      for (Index k = 0; k < n * n; ++k) {
        const Index i = k % n;
        const Index j = k / n;
        if (inside(uplo, i, j))
          sums[op == Op::none ? j : i] += i == j && diag == Diag::unit ? 1 : std::abs(entry(i, j));
      }
      gpu::triangle_one_norm<T>(device.ctx.update, {uplo, op, diag}, 0.5, a, norm);
      INFO(char(uplo) << char(op) << char(diag) << " n=" << n);
      CHECK(device.download(norm)(0) == std::ranges::max(sums) / 2);
    }
  }
  gpu::clear_triangle(device.ctx.update, uplo, a);
  CHECK(holds(device, a,
              matrix_of<T>(n, n, [&](Index i, Index j) { return T(inside(uplo, i, j) ? 0 : 1000); })));
}

SCALAR_TEST_CASE("the norm and the clearing of a triangle keep to it", "[operations]") {
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    for (const Index n : {1, 32, 167}) check_triangle<TestType>(uplo, n);
  }
}

template <Scalar T>
void check_permutation(Index rows, Index cols) {
  const auto source = [cols](Index j) { return (7 * j + 2) % cols; };
  Matrix<Index> sources(cols, 1);
  for (Index j = 0; j < cols; ++j) sources(j) = source(j);
  OnDevice device;
  const auto a = device.upload(matrix_of<T>(rows, cols, integer_at<T>));
  gpu::permute_columns(device.ctx.update, device.upload(sources), a);
  CHECK(holds(device, a,
              matrix_of<T>(rows, cols, [&](Index i, Index j) { return integer_at<T>(i, source(j)); })));
}

SCALAR_TEST_CASE("permute_columns moves whole columns", "[operations]") {
  check_permutation<TestType>(37, 45);
}

TEST_CASE("permute_columns moves more than its scratch memory holds", "[operations][gpu]") {
  check_permutation<std::complex<double>>(1100, 1000);
}

}  // namespace
}  // namespace tandem::suite
