// geqrt and gemqrt, whose triangles must be the host LAPACK's for any width of the caller's blocks.
#include "arguments.hpp"
#include "checks/residual.hpp"
#include "qr_matrices.hpp"
#include "support/array.hpp"
#include "support/generate.hpp"
#include "support/host_lapack.hpp"
#include "tandem/routines.hpp"

namespace tandem::suite {
namespace {

namespace host = testing::host;
using testing::Array;
using testing::generate;
using testing::passes;

template <Scalar T>
void check_products(Memory memory, HostView<const T> v, const Matrix<T>& t, const Options& options) {
  Matrix<T> reflectors(v.rows(), v.cols(), 1);
  testing::copy(v, reflectors.view());
  const Array<T> our_v(memory, reflectors), our_t(memory, t);
  for (const Side side : {Side::left, Side::right}) {
    for (const Op op : {Op::none, Op::adjoint}) {
      Matrix<T> expected = side == Side::left ? generate<T>(v.rows(), 5) : generate<T>(5, v.rows());
      const Array<T> c(memory, expected);
      REQUIRE(host::gemqrt<T>(side, op, v, t, expected.view()) == 0);
      REQUIRE(gemqrt(side, op, our_v.view(), our_t.view(), c.view(), options).ok());
      CHECK(passes(distance<T>(c.download(), expected)));
    }
  }
}

SCALAR_TEST_CASE("geqrt and gemqrt agree with the host LAPACK", "[qr][compact]") {
  using T = TestType;
  const Options options{.min_size = 0, .block = 16};
  for (const auto& [m, n] : {std::pair<Index, Index>{1, 1}, {90, 41}, {41, 41}, {23, 50}}) {
    const Index k = std::min(m, n);
    const Matrix<T> a = generate<T>(m, n, {.kind = Kind::geometric, .cond = 3});
    for (const Index nb : {Index{1}, std::min<Index>(k, 6), k}) {
      // What lies below the triangles is compared too, and so must stay.
      Matrix<T> room(nb, k, 2);
      testing::fill(room.view(), 1);
      Matrix<T> factors = a, t = room;
      REQUIRE(host::geqrt(factors.view(), t.view()) == 0);
      for (const Memory memory : {Memory::host, Memory::device}) {
        CAPTURE(m, n, nb, name(memory));
        const Array<T> our_a(memory, a), our_t(memory, room);
        REQUIRE(geqrt(our_a.view(), our_t.view(), options).ok());
        CHECK(passes(distance_of_factors(Family::qr, our_a.download(), factors)));
        CHECK(passes(distance<T>(our_t.download(), t)));
        check_products<T>(memory, factors.view().col_block({0, k}), t, options);
      }
    }
  }
}

TEST_CASE("geqrt and gemqrt refuse a block that is empty or too wide", "[arguments][compact]") {
  Small small;
  double* const a = small.a.data();
  double* const b = small.b.data();
  CHECK_REFUSED(tandem_dgeqrt(2, 2, 0, a, 2, b, 1), 3, "nb");
  CHECK_REFUSED(tandem_dgeqrt(2, 1, 2, a, 2, b, 2), 3, "nb");
  CHECK_REFUSED(tandem_dgeqrt(2, 2, 2, a, 2, b, 1), 7, "ldt");
  CHECK_REFUSED(tandem_dgemqrt('L', 'N', 2, 1, 1, 2, a, 2, a, 2, b, 2), 6, "nb");
  CHECK(tandem_dgeqrt(0, 2, 5, a, 1, b, 5) == 0);
}

}  // namespace
}  // namespace tandem::suite
