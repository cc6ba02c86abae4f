// Row interchanges on their own. These are also cases to run under compute-sanitizer.
#include <array>
#include <random>

#include "catch.hpp"
#include "gpublas/lu/swap_rows.hpp"
#include "on_device.hpp"
#include "small_integers.hpp"

namespace tandem::suite {
namespace {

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

SCALAR_TEST_CASE("interchanges reach the rows of an adjoint, and can be undone", "[operations][graded]") {
  using T = TestType;
  const Matrix<T> a = small_integers<T>(70, 9, 1);
  const std::array<Index, 9> sources{4, 1, 0, 8, 2, 5, 6, 7, 3};
  const std::array<Index, 4> pivots{5, 2, 5, 9};
  OnDevice device;
  const DeviceView<T> x = device.upload(a);
  const gpu::ConstPivots steps{
      device.upload(matrix_of<Index>(4, 1, [&](Index k, Index) { return pivots.at(k); }))};

  gpu::swap_rows<T>(device.ctx.panel, {x, Op::adjoint}, steps, gpu::Direction::forward);
  const auto expected = matrix_of<T>(70, 9, [&](Index i, Index j) { return a(i, sources.at(j)); });
  CHECK(testing::same_bits(device.download(x).view(), expected.view()));
  gpu::swap_rows<T>(device.ctx.panel, {x, Op::adjoint}, steps, gpu::Direction::backward);
  CHECK(testing::same_bits(device.download(x).padded(), a.padded()));
}

}  // namespace
}  // namespace tandem::suite
