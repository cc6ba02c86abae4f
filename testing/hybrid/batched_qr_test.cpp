// The batched geqrf, ungqr and gels: every shape of their kernels, LAPACK's conventions, and hard members.
#include <cmath>
#include <limits>

#include "catch.hpp"
#include "checks/qr_error.hpp"
#include "gpublas/qr/batched_tiling.hpp"
#include "hybrid/qr/batched.hpp"
#include "on_device.hpp"
#include "on_gpu.hpp"
#include "qr_matrices.hpp"
#include "support/host_lapack.hpp"

namespace tandem::suite {
namespace {

namespace host = testing::host;
using testing::generate;
using testing::passes;
using testing::same_bits;

template <class T>
using Members = std::vector<Matrix<T>>;

template <Scalar T>
using Limits = std::numeric_limits<Real<T>>;

/// One call's members on the device, with padding under each column and a column between them.
class QrBatch : public gpu::BatchContext {
 public:
  QrBatch(OnDevice& device, Index count)
      : BatchContext(device.ctx.panel),
        device_(device),
        info(device.upload(matrix_of<Index>(count, 1, [](Index, Index) { return -1; }))) {}

  template <Scalar T>
  gpu::BatchView<T> upload(const Members<T>& members) {
    const Index cols = members[0].cols();
    const auto entry = [&](Index i, Index j) {
      return j % (cols + 1) == cols ? T(gap) : members[j / (cols + 1)](i, j % (cols + 1));
    };
    const auto all = device_.upload(matrix_of<T>(members[0].rows(), (cols + 1) * info.rows(), entry));
    return {all.col_block({0, cols}), (cols + 1) * all.ld(), info.rows()};
  }

  template <Scalar T>
  Members<T> download(gpu::BatchView<T> batch) {
    Members<T> members;
    for (Index k = 0; k < batch.count; ++k) {
      const Matrix<T> with_gap =
          device_.download<T>({batch[k].data(), batch.rows(), batch.cols() + 1, batch.ld()});
      CHECK(with_gap.padding_intact());
      CHECK(std::ranges::count(std::span(&with_gap(0, batch.cols()), batch.rows()), T(gap)) == batch.rows());
      members.emplace_back(with_gap.view().col_block({0, batch.cols()}));
    }
    return members;
  }

  std::vector<Index> infos() {
    const Matrix<Index> found = device_.download(info);
    return {found.data(), found.data() + found.rows()};
  }

 private:
  static constexpr int gap = 77;

  std::byte* allocate(Index bytes) override {
    return blocks_.emplace_back(device_.ctx.device_memory.take(std::max<Index>(bytes, 1))).get();
  }

  OnDevice& device_;
  std::vector<gpu::Pool::Block> blocks_;

 public:
  DeviceView<Index> info;
};

template <Scalar T>
struct Factors {
  Members<T> a;
  Members<T> tau;
};

template <Scalar T>
Factors<T> factors_of(const Members<T>& members) {
  OnDevice device;
  QrBatch batch(device, std::ssize(members));
  const auto a = batch.upload(members);
  const auto tau = batch.upload(Members<T>(members.size(), generate<T>(std::min(a.rows(), a.cols()), 1)));
  hybrid::batched::geqrf(batch, a, tau, batch.info);
  CHECK(batch.infos() == std::vector<Index>(members.size(), 0));
  return {batch.download(a), batch.download(tau)};
}

/// Checks the first `cols` columns of the product of that many of each member's reflectors.
template <Scalar T>
void check_q(const Factors<T>& factors, Index cols, Index reflectors) {
  const Range used{0, reflectors};
  Members<T> given;
  for (const Matrix<T>& a : factors.a) {
    given.push_back(matrix_of<T>(a.rows(), cols, [&](Index i, Index j) {
      return i > j && j < reflectors ? a(i, j) : testing::poison<T>();
    }));
  }
  OnDevice device;
  QrBatch batch(device, std::ssize(given));
  const auto a = batch.upload(given);
  hybrid::batched::ungqr<T>(batch, a, batch.upload(factors.tau)(used, {0, 1}), batch.info);
  CHECK(batch.infos() == std::vector<Index>(given.size(), 0));
  const Members<T> q = batch.download(a);
  for (std::size_t k = 0; k < q.size(); ++k) {
    INFO("member " << k << ", " << cols << " columns of " << reflectors << " reflectors");
    CHECK(passes(testing::ungqr_error<T>(factors.a[k].view().col_block(used),
                                         factors.tau[k].view().row_block(used), q[k])));
  }
}

template <Scalar T>
struct Solved {
  Members<T> a;
  Members<T> b;
  std::vector<Index> info;
};

template <Scalar T>
Solved<T> solved(Op op, const Members<T>& matrices, const Members<T>& sides) {
  OnDevice device;
  QrBatch batch(device, std::ssize(matrices));
  const auto a = batch.upload(matrices);
  const auto b = batch.upload(sides);
  hybrid::batched::gels(batch, op, a, b, batch.info);
  return {batch.download(a), batch.download(b), batch.infos()};
}

template <Scalar T>
Members<T> well_conditioned(Index m, Index n, std::uint64_t count) {
  Members<T> members;
  for (std::uint64_t seed = 1; seed <= count; ++seed)
    members.push_back(generate<T>(m, n, {.kind = Kind::geometric, .seed = seed, .cond = 3}));
  return members;
}

using Shapes = std::vector<std::pair<Index, Index>>;

/// On a GPU: each tiling when it is full, nearly full, and too small.
template <Scalar T>
Shapes shapes_for_qr() {
  Shapes shapes{{1, 1}, {6, 1}, {1, 6}, {3, 3}, {5, 5}, {17, 17}, {23, 11}, {7, 30}};
  if (!on_gpu()) return shapes;
  for (const gpu::batched::Tiling& tiling : gpu::batched::factor_tilings<T>) {
    for (const Index more : {-1, 0, 1}) shapes.emplace_back(tiling.rows() + more, tiling.cols() + more);
  }
  for (const gpu::batched::Tiling& tiling : gpu::batched::apply_tilings<T>)
    shapes.emplace_back(tiling.rows(), 3);
  shapes.insert(shapes.end(), {{3, 700}, {70, 150}, {301, 301}, {3000, 9}});
  return shapes;
}

/// For each kind of kernel: a part of a warp, a block, several panels, and columns in memory.
Shapes hard_shapes() {
  return on_gpu() ? Shapes{{8, 4}, {30, 14}, {90, 60}, {280, 70}, {1100, 10}} : Shapes{{30, 14}};
}

SCALAR_TEST_CASE("a batch gets the host LAPACK's factors, and their Q", "[qr][batched][kernels]") {
  using T = TestType;
  for (const auto& [m, n] : shapes_for_qr<T>()) {
    INFO(m << " x " << n);
    const Members<T> members = well_conditioned<T>(m, n, m * n <= 256 ? 35 : 2);
    const Factors<T> found = factors_of(members);
    const Index k = std::min(m, n);
    for (std::size_t member = 0; member < members.size(); ++member) {
      CHECK(passes(testing::qr_error<T>(members[member], found.a[member], found.tau[member])));
      if (m < n) continue;  // The first columns, which determine Q, need not be well conditioned.
      Matrix<T> a = members[member], tau(k, 1);
      REQUIRE(host::geqrf<T>(a.view(), tau.view()) == 0);
      CHECK(passes(distance_of_factors(Family::qr, found.a[member], a)));
      CHECK(passes(distance<T>(found.tau[member], tau)));
    }
    check_q(found, k, k);
    check_q(found, std::min(m, k + 2), k / 2);
  }
}

SCALAR_TEST_CASE("rank-deficient, badly scaled and subnormal members are factored", "[qr][batched][hard]") {
  using T = TestType;
  constexpr int top = Limits<T>::max_exponent, bottom = Limits<T>::min_exponent;
  for (const auto& [m, n] : hard_shapes()) {
    auto named = hard_panels<T>(m, n);
    for (const int exponent : {top - 3, top / 2 + 1, top / 2 - 1, bottom / 2, bottom / 2 - 8, bottom + 12})
      named.emplace_back("scaled", scaled<T>(well_conditioned<T>(m, n, 1)[0], exponent));
    Members<T> members;
    for (const auto& one : named) members.push_back(one.second);

    const Factors<T> found = factors_of(members);
    for (std::size_t k = 0; k < members.size(); ++k) {
      INFO(m << " x " << n << ", member " << k << ", " << named[k].first);
      CHECK(passes(testing::qr_error<T>(members[k], found.a[k], found.tau[k])));
    }
    check_q(found, n, n);
  }
}

SCALAR_TEST_CASE("a member that is already triangular stays as it is, with tau = 0", "[qr][batched]") {
  using T = TestType;
  for (const auto& [m, n] : hard_shapes()) {
    Members<T> members = already_triangular<T>(m, n);
    members.push_back(scaled<T>(members.back(), Limits<T>::min_exponent - 9));
    members.push_back(members.back());
    members.back()(0, n - 1) = members.back()(1, 1) = Limits<T>::infinity();
    const Factors<T> found = factors_of(members);
    for (std::size_t k = 0; k < members.size(); ++k) {
      INFO(m << " x " << n << ", member " << k);
      CHECK(same_bits(found.a[k].view(), members[k].view()));
      CHECK(largest<T>(found.tau[k]) == 0);
    }
  }
}

SCALAR_TEST_CASE("a member's factors and solution have the same bits beside any others", "[qr][batched]") {
  using T = TestType;
  for (const auto& [m, n] : hard_shapes()) {
    INFO(m << " x " << n);
    const Matrix<T> a = generate<T>(m, n), b = generate<T>(m, 2, {.seed = 2});
    Members<T> members{a, scaled<T>(a, Limits<T>::min_exponent), generate<T>(m, n, {Kind::scaled}), a, a};
    members[0](m - 1, 1) = Limits<T>::quiet_NaN();
    members[4](m - 1, 1) = Limits<T>::infinity();

    const Factors<T> among = factors_of(members), alone = factors_of<T>({a});
    CHECK(same_bits(among.a[3].view(), alone.a[0].view()));
    CHECK(same_bits(among.tau[3].view(), alone.tau[0].view()));
    const Solved<T> x = solved(Op::none, members, Members<T>(members.size(), b));
    CHECK(same_bits(x.b[3].view(), solved<T>(Op::none, {a}, {b}).b[0].view()));
    for (const std::size_t k : {0, 4}) {
      CHECK(same_bits(among.a[k].view().col_block({0, 1}), alone.a[0].view().col_block({0, 1})));
      CHECK_FALSE(std::isfinite(largest<T>(among.a[k])));
      CHECK_FALSE(std::isfinite(largest<T>(x.b[k])));
    }
  }
}

/// Calls check(op, orient, m, n) for gels's four cases, where `orient` makes A of a tall m x n matrix.
template <Scalar T, class Check>
void for_each_gels_case(const Shapes& shapes, Check check) {
  for (const auto& [m, n] : shapes) {
    for (const bool wide : {false, true}) {
      for (const Op op : {Op::none, Op::adjoint}) {
        INFO(m << " x " << n << (wide ? ", wide, " : ", tall, ") << static_cast<char>(op));
        check(op, [wide](const Matrix<T>& tall) { return wide ? adjoint(tall) : tall; }, m, n);
      }
    }
  }
}

SCALAR_TEST_CASE("a batched gels leaves what the host LAPACK does, at any scale", "[qr][batched][kernels]") {
  using T = TestType;
  constexpr int tiny = Limits<T>::min_exponent + 12, huge = -tiny;
  constexpr int top = Limits<T>::max_exponent - 1, subnormal = Limits<T>::min_exponent - 6;
  const std::vector<std::pair<int, int>> exponents{{0, 0},       {tiny, 0},  {huge, 0},
                                                   {0, tiny},    {0, huge},  {tiny, tiny},
                                                   {huge, huge}, {top, top}, {subnormal, subnormal}};
  Shapes shapes = hard_shapes();
  shapes.insert(shapes.end(), {{1, 1}, {9, 1}, {7, 7}});
  for_each_gels_case<T>(shapes, [&](Op op, auto orient, Index m, Index n) {
    const Matrix<T> core = orient(well_conditioned<T>(m, n, 1)[0]);
    const Index unknowns = op == Op::none ? core.cols() : core.rows();
    Members<T> a, b;
    for (const auto& [of_a, of_b] : exponents) {
      a.push_back(scaled<T>(core, of_a));
      b.push_back(scaled<T>(generate<T>(m, 5, {.seed = 2}), of_b));
    }
    const Solved<T> found = solved(op, a, b);
    for (std::size_t k = 0; k < a.size(); ++k) {
      INFO("member " << k);
      REQUIRE(host::gels(op, a[k].view(), b[k].view()) == 0);
      CHECK(found.info[k] == 0);
      CHECK(
          passes(distance_of_factors(core.rows() < core.cols() ? Family::lq : Family::qr, found.a[k], a[k])));
      for (const Range rows : {Range{0, unknowns}, Range{unknowns, m}})
        CHECK(passes(distance<T>(found.b[k].view().row_block(rows), b[k].view().row_block(rows))));
    }
  });
}

SCALAR_TEST_CASE("a batched gels clears B for a zero member, and keeps it for a singular one",
                 "[qr][batched]") {
  using T = TestType;
  for_each_gels_case<T>(hard_shapes(), [](Op op, auto orient, Index m, Index n) {
    Matrix<T> zero(m, n), singular = generate<T>(m, n);
    testing::fill(zero.view(), 0);
    testing::fill(singular.view().col_block({n - 2, n}), 0);
    const Matrix<T> b = scaled<T>(generate<T>(m, 2), Limits<T>::min_exponent);
    const Members<T> a{orient(zero), orient(singular), orient(generate<T>(m, n))};

    const Solved<T> found = solved<T>(op, a, {b, b, b});
    CHECK(found.info == std::vector<Index>{0, n - 1, 0});
    CHECK(largest<T>(found.b[0]) == 0);
    CHECK(same_bits(found.b[1].view(), b.view()));

    const Solved<T> without_sides = solved(op, a, Members<T>(3, Matrix<T>(m, 0)));
    CHECK(without_sides.info == std::vector<Index>{0, 0, 0});
    CHECK(same_bits(without_sides.a[2].view(), a[2].view()));
  });
}

// LAPACK is accurate if the heavy rows and columns come first, and loses most digits if they come last.
SCALAR_TEST_CASE("a batched gels keeps the digits of light rows, in any order", "[qr][batched][hard]") {
  using T = TestType;
  for_each_gels_case<T>(hard_shapes(), [](Op op, auto orient, Index m, Index n) {
    const auto weighted = [](const Matrix<T>& x) {
      return matrix_of<T>(x.rows(), x.cols(), [&](Index i, Index j) {
        return i < 2 ? x(i, j) / (64 * Limits<T>::epsilon()) : x(i, j);
      });
    };
    const auto reversed = [](const Matrix<T>& x, Index rows) {
      return matrix_of<T>(x.rows(), x.cols(),
                          [&](Index i, Index j) { return x(i < rows ? rows - 1 - i : i, j); });
    };
    Matrix<T> core = well_conditioned<T>(m, n, 1)[0];
    core(0, 0) = core(1, 0) = core(0, 1) = 1;
    core(1, 1) = -1;
    Matrix<T> a = orient(weighted(core));
    const bool overdetermined = (op == Op::none) == (a.rows() == m);
    Matrix<T> b = overdetermined ? weighted(generate<T>(m, 2, {.seed = 2})) : generate<T>(m, 2, {.seed = 2});
    const Range x{0, overdetermined ? n : m};

    const Matrix<T> backwards = reversed(adjoint(reversed(adjoint(a), a.cols())), a.rows());
    const Members<T> members{a, orient(core), backwards};
    const Solved<T> found = solved<T>(op, members, {b, b, reversed(b, overdetermined ? m : n)});
    REQUIRE(host::gels(op, a.view(), b.view()) == 0);
    for (const Matrix<T>& ours : {found.b[0], reversed(found.b[2], x.end)})
      CHECK(passes(distance<T>(ours.view().row_block(x), b.view().row_block(x))));
    CHECK(passes(testing::gels_triangle_error<T>(members[2], found.a[2])));
  });
}

}  // namespace
}  // namespace tandem::suite
