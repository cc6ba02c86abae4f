// The Cholesky kernels on their own. Small integers make each result exact.
#include "catch.hpp"
#include "gpublas/cholesky/cholesky_panel.hpp"
#include "on_device.hpp"
#include "small_integers.hpp"

namespace tandem::suite {
namespace {

using testing::poison;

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

}  // namespace
}  // namespace tandem::suite
