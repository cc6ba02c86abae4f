// The kernels for the reductions of general matrices on their own, at sizes that reach every layout and that
// compute-sanitizer can bear.
#include "catch.hpp"
#include "cpu/blas.hpp"
#include "gpublas/blas/gemv.hpp"
#include "gpublas/elementwise/rearrange.hpp"
#include "gpublas/math/arithmetic.hpp"
#include "gpublas/reductions/host_panels.hpp"
#include "on_device.hpp"
#include "on_gpu.hpp"
#include "small_integers.hpp"

namespace tandem::suite {
namespace {

using testing::fill_with;

template <Scalar T>
Matrix<T> product_of(Op op, HostView<const T> a, HostView<const T> x) {
  Matrix<T> y(op == Op::none ? a.rows() : a.cols(), 1);
  cpu::gemv<T>(op, 1, a, x, 0, y.view());
  return y;
}

template <Scalar T>
class Original final : public gpu::TrailingMatrix<T> {
 public:
  explicit Original(const Matrix<T>& a) : a_(a.view()) {}

  void multiply(Op op, Range rows, Range cols, HostView<const T> x) override {
    product_ = product_of<T>(op, a_(rows, cols), x);
  }
  [[nodiscard]] HostView<const T> product() override { return product_.view(); }

 private:
  HostView<const T> a_;
  Matrix<T> product_{0, 0};
};

/// Its columns are aligned for any device. The rows, and the columns back to front, grow by a factor of
/// 2^`growth` from first to last, so that the kernels' scales change on their way.
template <Scalar T>
Matrix<T> aligned_matrix(Index rows, Index cols, int growth) {
  const Matrix<T> integers = small_integers<T>(rows, cols, 1);
  Matrix<T> a(rows, cols, 4 - rows % 4);
  fill_with(a.view(), [&](Index i, Index j) {
    const auto exponent = static_cast<int>(growth * i / rows - growth * j / cols - growth);
    return (integers(i, j) + T{0.25}) * std::ldexp(Real<T>{1}, exponent);
  });
  return a;
}

/// Those rows, or a half, a quarter and so on if the card's panel has no `width` for so many.
template <class Width>
Index rows_for_card(Index rows, Width width) {
  while (rows > 1 && width(rows) == 0) rows /= 2;
  return rows;
}

/// Whether they agree from that row on, relative to the largest element there.
template <Scalar T>
bool agree(const Matrix<T>& found, const Matrix<T>& expected, Index top = 0) {
  double largest = 0;
  double difference = 0;
  for (Index j = 0; j < expected.cols(); ++j) {
    for (Index i = top; i < expected.rows(); ++i) {
      const double each = std::abs(found(i, j) - expected(i, j));
      if (std::isnan(each)) return false;
      difference = std::max(difference, each);
      largest = std::max<double>(largest, std::abs(expected(i, j)));
    }
  }
  return difference <= 2000 * std::numeric_limits<Real<T>>::epsilon() * largest;
}

/// Whether all from that corner on, and the padding, have the same bits.
template <Scalar T>
bool untouched(const Matrix<T>& found, const Matrix<T>& before, Index top, Index left) {
  const auto same_in = [&](Range rows, Range cols) {
    return testing::same_bits(found.padded()(rows, cols), before.padded()(rows, cols));
  };
  return same_in({top, before.rows()}, {left, before.cols()}) &&
         same_in({before.rows(), before.ld()}, {0, before.cols()});
}

SCALAR_TEST_CASE("a Hessenberg panel agrees with the host's, and leaves the rest alone", "[operations]") {
  using T = TestType;
  // On a GPU the last has more batches than stages, and in double complex several windows and runs.
  const Index large = std::same_as<T, std::complex<double>> ? 4301 : 2901;
  for (const Index order : {Index{2}, Index{7}, Index{on_gpu() ? 300 : 40}, on_gpu() ? large : 3}) {
    OnDevice device;
    const Index n =
        rows_for_card(order, [&](Index rows) { return gpu::hessenberg_width<T>(device.ctx.panel, rows); });
    const Index width = std::min(order == large ? 3 : n - 1, gpu::hessenberg_width<T>(device.ctx.panel, n));
    const Matrix<T> a = aligned_matrix<T>(n, n, order == large ? 3 : 0);
    Matrix<T> reduced = a;
    Matrix<T> tau(width, 1);
    Matrix<T> v(n, width, 1);
    Matrix<T> z = v;
    Matrix<T> y = v;
    const gpu::HessenbergPanel<T> panel{device.upload(a), device.upload(tau), device.upload(v),
                                        device.upload(z), device.upload(y)};
    gpu::reduce_panel(device.ctx.panel, panel);
    Original<T> original(a);
    gpu::reduce_on_host<T>({reduced.view(), tau.view(), v.view(), z.view(), y.view()}, original);

    INFO("n=" << n);
    const Matrix<T> result = device.download(panel.a);
    CHECK(agree(result, reduced));
    CHECK(untouched(result, a, 0, width));
    CHECK(agree(device.download(panel.tau), tau));
    CHECK(agree(device.download(panel.v), v));
    CHECK(agree(device.download(panel.z), z));
    CHECK(agree(device.download(panel.y), y));
  }
}

SCALAR_TEST_CASE("a bidiagonal panel agrees with the host's, and leaves the rest alone", "[operations]") {
  using T = TestType;
  using R = Real<T>;
  // On a GPU the tall ones have batches of 4, 2 and 1 columns, and then teams: clusters of 2, 3 and 8, and
  // one too large for a cluster.
  constexpr Index layer = 4096 / sizeof(T);
  std::vector<std::pair<Index, Index>> shapes{{4, 1}, {4, 4}, {8, 7}, {40, 40}};
  if (on_gpu())
    shapes.insert(shapes.end(), {{300, 299},
                                 {3 * layer, 70},
                                 {5 * layer + 4, 601},
                                 {9 * layer + 8, 600},
                                 {17 * layer + 4, 531},
                                 {33 * layer, 150},
                                 {127 * layer + 8, 40},
                                 {1100 * layer + 4, 33}});

  for (const auto& [height, n] : shapes) {
    OnDevice device;
    const Index m =
        rows_for_card(height, [&](Index rows) { return gpu::bidiagonal_width<T>(device.ctx.panel, rows); });
    const Index width = std::min(m > 700 ? 5 : n, gpu::bidiagonal_width<T>(device.ctx.panel, m));
    const Matrix<T> a = aligned_matrix<T>(m, n, m > 700 ? 3 : 0);
    Matrix<T> reduced = a;
    Matrix<R> d(width, 1);
    Matrix<R> e(std::min(width, n - 1), 1);
    Matrix<T> tauq(width, 1);
    Matrix<T> taup(width, 1);
    Matrix<T> vx(m, 2 * width, 1);
    Matrix<T> yu(n, 2 * width, 1);
    const gpu::BidiagonalPanel<T> panel{device.upload(a),    device.upload(d),    device.upload(e),
                                        device.upload(tauq), device.upload(taup), device.upload(vx),
                                        device.upload(yu)};
    gpu::reduce_panel(device.ctx.panel, panel);
    Original<T> original(a);
    gpu::reduce_on_host<T>(
        {reduced.view(), d.view(), e.view(), tauq.view(), taup.view(), vx.view(), yu.view()}, reduced.view(),
        original);

    INFO("m=" << m << " n=" << n);
    const Matrix<T> result = device.download(panel.a);
    CHECK(agree(result, reduced));
    CHECK(untouched(result, a, width, width));
    CHECK(agree(device.download(panel.d), d));
    CHECK(agree(device.download(panel.e), e));
    CHECK(agree(device.download(panel.tauq), tauq));
    CHECK(agree(device.download(panel.taup), taup));
    CHECK((width == n || agree(device.download(panel.vx), vx, width)));
    CHECK(agree(device.download(panel.yu), yu, width));
  }
}

// Each reflector magnifies the differences in those before it, so the tall matrix has only a few, and the
// square ones are small.
SCALAR_TEST_CASE("whole matrices are reduced as by one panel on the host", "[operations]") {
  using T = TestType;
  using R = Real<T>;
  OnDevice device;
  const Index tallest = gpu::reduce_whole_order<T>(device.ctx.panel);
  for (const auto& [m, n] : {std::pair<Index, Index>{1, 1}, {2, 2}, {9, 1}, {9, 9}, {tallest, 5}}) {
    INFO("m=" << m << " n=" << n);
    const Matrix<T> a = aligned_matrix<T>(m, n, 0);
    Original<T> original(a);
    Matrix<T> reduced = a;
    Matrix<R> d(n, 1);
    Matrix<R> e(n - 1, 1);
    Matrix<T> tauq(n, 1);
    Matrix<T> taup(n, 1);
    Matrix<T> vx(m, 2 * n, 1);
    Matrix<T> yu(n, 2 * n, 1);
    const gpu::WholeBidiagonal<T> whole{device.upload(a), device.upload(d), device.upload(e),
                                        device.upload(tauq), device.upload(taup)};
    gpu::reduce_whole(device.ctx.panel, whole);
    gpu::reduce_on_host<T>(
        {reduced.view(), d.view(), e.view(), tauq.view(), taup.view(), vx.view(), yu.view()}, reduced.view(),
        original);
    const Matrix<T> result = device.download(whole.a);
    CHECK(agree(result, reduced));
    CHECK(untouched(result, a, m, n));
    CHECK(agree(device.download(whole.d), d));
    CHECK(agree(device.download(whole.e), e));
    CHECK(agree(device.download(whole.tauq), tauq));
    CHECK(agree(device.download(whole.taup), taup));
  }

  for (const Index n : {2, 9}) {
    INFO("n=" << n);
    const Matrix<T> a = aligned_matrix<T>(n, n, 0);
    Original<T> original(a);
    Matrix<T> reduced = a;
    Matrix<T> tau(n - 1, 1);
    Matrix<T> v(n, n - 1, 1);
    Matrix<T> z = v;
    Matrix<T> y = v;
    const gpu::WholeHessenberg<T> whole{device.upload(a), device.upload(tau)};
    gpu::reduce_whole(device.ctx.panel, whole);
    const gpu::HessenbergPanel<T, Space::host> panel{reduced.view(), tau.view(), v.view(), z.view(),
                                                     y.view()};
    gpu::reduce_on_host(panel, original);
    gpu::finish_column_on_host(panel);
    const Matrix<T> result = device.download(whole.a);
    CHECK(agree(result, reduced));
    CHECK(untouched(result, a, n, n));
    CHECK(agree(device.download(whole.tau), tau));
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
    fill_with(expected.view(), [&](Index i, Index j) { return gpu::math::conj(a(j, i)); });
    CHECK(same(device.download(adjoint), expected));
  }
}

}  // namespace
}  // namespace tandem::suite
