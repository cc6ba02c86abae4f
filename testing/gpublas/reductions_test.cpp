// The kernels for the reductions of general matrices on their own, at sizes that reach every layout and that
// compute-sanitizer can bear.
#include "catch.hpp"
#include "cpu/blas.hpp"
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

/// A panel of that width on the device, not yet reduced, and what the host makes of it.
template <Scalar T>
struct HessenbergCase {
  HessenbergCase(OnDevice& device, const Matrix<T>& a, Index width)
      : device(device), a(a), tau(width, 1), v(a.rows(), width, 1) {
    Original<T> original(a);
    gpu::reduce_on_host(on_host, original);
  }

  /// The columns from `left` on are only read.
  void check(Index left) {
    const Matrix<T> result = device.download(panel.a);
    CHECK(agree(result, reduced));
    CHECK(untouched(result, a, 0, left));
    CHECK(agree(device.download(panel.tau), tau));
  }

  OnDevice& device;
  Matrix<T> a;
  Matrix<T> reduced = a;
  Matrix<T> tau;
  Matrix<T> v;
  Matrix<T> z = v;
  Matrix<T> y = v;
  gpu::HessenbergPanel<T> panel{device.upload(a), device.upload(tau), device.upload(v), device.upload(z),
                                device.upload(y)};
  gpu::HessenbergPanel<T, Space::host> on_host{reduced.view(), tau.view(), v.view(), z.view(), y.view()};
};

template <Scalar T>
struct BidiagonalCase {
  BidiagonalCase(OnDevice& device, const Matrix<T>& a, Index width) : device(device), a(a), width(width) {
    Original<T> original(a);
    gpu::reduce_on_host<T>(
        {reduced.view(), d.view(), e.view(), tauq.view(), taup.view(), vx.view(), yu.view()}, reduced.view(),
        original);
  }

  void check() {
    const Matrix<T> result = device.download(panel.a);
    CHECK(agree(result, reduced));
    CHECK(untouched(result, a, width, width));
    CHECK(agree(device.download(panel.d), d));
    CHECK(agree(device.download(panel.e), e));
    CHECK(agree(device.download(panel.tauq), tauq));
    CHECK(agree(device.download(panel.taup), taup));
  }

  OnDevice& device;
  Matrix<T> a;
  Index width;
  Matrix<T> reduced = a;
  Matrix<Real<T>> d{width, 1};
  Matrix<Real<T>> e{std::min(width, a.cols() - 1), 1};
  Matrix<T> tauq{width, 1};
  Matrix<T> taup{width, 1};
  Matrix<T> vx{a.rows(), 2 * width, 1};
  Matrix<T> yu{a.cols(), 2 * width, 1};
  gpu::BidiagonalPanel<T> panel{device.upload(a),    device.upload(d),  device.upload(e), device.upload(tauq),
                                device.upload(taup), device.upload(vx), device.upload(yu)};
};

SCALAR_TEST_CASE("a Hessenberg panel agrees with the host's, and leaves the rest alone", "[operations]") {
  using T = TestType;
  // On a GPU the last has more batches than stages, and in double complex several windows and runs.
  const Index large = std::same_as<T, std::complex<double>> ? 4301 : 2901;
  for (const Index order : {Index{2}, Index{7}, Index{on_gpu() ? 300 : 40}, on_gpu() ? large : 3}) {
    OnDevice device;
    const Index n =
        rows_for_card(order, [&](Index rows) { return gpu::hessenberg_width<T>(device.ctx.panel, rows); });
    const Index width = std::min(order == large ? 3 : n - 1, gpu::hessenberg_width<T>(device.ctx.panel, n));
    INFO("n=" << n);
    HessenbergCase<T> c(device, aligned_matrix<T>(n, n, order == large ? 3 : 0), width);
    gpu::reduce_panel(device.ctx.panel, c.panel);
    c.check(width);
    CHECK(agree(device.download(c.panel.v), c.v));
    CHECK(agree(device.download(c.panel.z), c.z));
    CHECK(agree(device.download(c.panel.y), c.y));
  }
}

SCALAR_TEST_CASE("a bidiagonal panel agrees with the host's, and leaves the rest alone", "[operations]") {
  using T = TestType;
  // On a GPU the tall ones have batches of 4, 2 and 1 columns, and then groups: clusters of 2, 3 and 8, and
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
    INFO("m=" << m << " n=" << n);
    BidiagonalCase<T> c(device, aligned_matrix<T>(m, n, m > 700 ? 3 : 0), width);
    gpu::reduce_panel(device.ctx.panel, c.panel);
    c.check();
    CHECK((width == n || agree(device.download(c.panel.vx), c.vx, width)));
    CHECK(agree(device.download(c.panel.yu), c.yu, width));
  }
}

// Each reflector magnifies the differences in those before it, so the tall matrix has only a few, and the
// square ones are small.
SCALAR_TEST_CASE("whole matrices are reduced as by one panel on the host", "[operations]") {
  using T = TestType;
  OnDevice device;
  const Index tallest = gpu::reduce_whole_order<T>(device.ctx.panel);
  for (const auto& [m, n] : {std::pair<Index, Index>{1, 1}, {2, 2}, {9, 1}, {9, 9}, {tallest, 5}}) {
    INFO("m=" << m << " n=" << n);
    BidiagonalCase<T> c(device, aligned_matrix<T>(m, n, 0), n);
    gpu::reduce_whole(device.ctx.panel,
                      gpu::WholeBidiagonal<T>{c.panel.a, c.panel.d, c.panel.e, c.panel.tauq, c.panel.taup});
    c.check();
  }

  for (const Index n : {2, 9}) {
    INFO("n=" << n);
    HessenbergCase<T> c(device, aligned_matrix<T>(n, n, 0), n - 1);
    gpu::finish_column_on_host(c.on_host);
    gpu::reduce_whole(device.ctx.panel, gpu::WholeHessenberg<T>{c.panel.a, c.panel.tau});
    c.check(n);
  }
}

}  // namespace
}  // namespace tandem::suite
