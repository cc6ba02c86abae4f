// The kernels for graded matrices on their own.
#include <numbers>

#include "catch.hpp"
#include "device/copy.hpp"
#include "gpublas/graded/graded.hpp"
#include "on_device.hpp"
#include "small_integers.hpp"
#include "support/generate.hpp"

namespace tandem::suite {
namespace {

using gpu::math::conj;

// With X = I + Z for a tiny Z, and A = diag(w), the correction is -Z to first order.
SCALAR_TEST_CASE("the corrections undo a small change of the vectors", "[operations][graded]") {
  using T = TestType;
  using R = Real<T>;
  constexpr Index n = 75;
  const bool two_sides = GENERATE(false, true);
  const Range cols = GENERATE(Range{0, 75}, Range{0, 33});
  const R tiny = std::sqrt(std::numeric_limits<R>::epsilon()) / 8;
  const auto w = [](Index i) { return std::pow(R{0.7F}, static_cast<R>(i)); };
  const auto change = [&](std::uint64_t seed) {
    const Matrix<T> z = testing::generate<T>(n, n, {.seed = seed});
    return matrix_of<T>(n, n,
                        [&](Index i, Index j) { return i == j ? T{} : z(i, j) * tiny * w(std::abs(i - j)); });
  };
  const Matrix<T> of_v = change(1), of_u = change(two_sides ? 2 : 1);

  OnDevice device;
  const auto side = [&](const Matrix<T>& own, const Matrix<T>& other) {
    const auto s = [&](Index i, Index j) {
      return i == j ? T{w(i)} : w(i) * own(i, j) + w(j) * conj(other(j, i));
    };
    const auto g = [&](Index i, Index j) { return i == j ? T{1} : own(i, j) + conj(own(j, i)); };
    return gpu::math::CorrectedSide<DeviceView<T>>{device.upload(matrix_of<T>(n, n, s)),
                                                   device.upload(matrix_of<T>(cols.end, cols.size(), g))};
  };
  const auto right = side(of_v, of_u), left = two_sides ? side(of_u, of_v) : right;
  const gpu::DeviceBuffer<gpu::ColumnReport> reports(device.ctx.device_memory, n, 1);
  const gpu::PinnedBuffer<gpu::ColumnReport> seen(device.ctx.pinned_memory, n, 1);
  gpu::clear(device.ctx.panel, reports.view());
  gpu::find_corrections<T>(device.ctx.panel, {{n, cols, n, {0, n}, 0}, right, left, reports.view()});
  gpu::copy(device.ctx.panel, reports.view(), seen.view());

  for (const auto& [found, z] : {std::pair{right.e, &of_v}, std::pair{left.e, &of_u}}) {
    const Matrix<T> e = device.download(found);
    CHECK(e.padding_intact());
    R worst = 0;
    for (Index j = 0; j < cols.end; ++j) {
      for (Index i = 0; i < cols.end; ++i) worst = std::max(worst, std::abs(e(i, j) + (*z)(i, j)));
    }
    CHECK(worst < 16 * std::numeric_limits<R>::epsilon());
  }
  for (Index j = 1; j < cols.end; ++j) {
    const gpu::ColumnReport& report = seen.view()(j, 0);
    INFO("column " << j);
    REQUIRE(report.value == w(j));
    REQUIRE(report.first_coupled == n);
    REQUIRE((report.angle > 0 && report.angle < 2 * tiny));
  }
}

TEMPLATE_TEST_CASE("bisection finds the eigenvalues of a string, and the singular values of its factor",
                   "[operations][graded]", float, double) {
  using R = TestType;
  const Index n = GENERATE(1, 2, 45);
  const bool bidiagonal = GENERATE(false, true);
  OnDevice device;
  const auto constant = [&](Index rows, R value) {
    return device.upload(matrix_of<R>(rows, 1, [value](Index, Index) { return value; }));
  };
  const DeviceView<double> values = device.upload(testing::Matrix<double>(n, 1));
  gpu::bisect<R>(device.ctx.panel, constant(n, bidiagonal ? 1 : 2), constant(n - 1, -1), bidiagonal, 0.5,
                 bidiagonal ? n : 0, values);

  const Matrix<double> found = device.download(values);
  for (Index k = 0; k < n; ++k) {
    const double angle = std::numbers::pi / 2 *
                         (bidiagonal ? static_cast<double>(2 * k + 1) / static_cast<double>(2 * n + 1)
                                     : static_cast<double>(k + 1) / static_cast<double>(n + 1));
    CHECK(std::abs(found(k) - std::pow(2 * std::sin(angle), bidiagonal ? 1 : 2)) < 4e-15);
  }
}

}  // namespace
}  // namespace tandem::suite
