// gehrd, gebrd and the routines that take their reflectors: the edges of ilo, ihi, k and the shapes, that the
// reflectors are LAPACK's, and input that leaves a reflector nothing to do or no room for squares.
#include <functional>

#include "catch.hpp"
#include "checks/residual.hpp"
#include "gpublas/reductions/reductions.hpp"
#include "on_device.hpp"
#include "on_gpu.hpp"
#include "problem.hpp"
#include "qr_matrices.hpp"
#include "support/host_lapack.hpp"
#include "tandem/tandem.hpp"

namespace tandem::suite {
namespace {

namespace host = testing::host;
using testing::generate;
using testing::passes;

/// On a GPU, where every call costs a millisecond or more, only its own panels.
std::vector<Setup> setups_of(const Call& call) {
  if (on_gpu()) return {{tuned, Panel::gpu, {Memory::device}}, {7, Panel::gpu, {Memory::host}}};
  std::vector<Setup> all = setups(call, {2, tuned}, {{Memory::device}});
  std::ranges::copy(setups(call, {7}, {{Memory::host}}), std::back_inserter(all));
  return all;
}

template <Scalar T>
using Check = std::function<void(const Problem<T>&, const Outcome<T>&)>;

template <Scalar T>
void check(const Problem<T>& problem, const std::type_identity_t<Check<T>>& more = {}) {
  for (const Setup& setup : setups_of(problem.call())) {
    INFO(problem.call() << ", " << setup);
    const Outcome<T> outcome = problem.run(setup);
    CHECK_THAT(problem.defect(outcome), is_empty());
    if (more) more(problem, outcome);
  }
}

template <Scalar T>
void check_all(const std::vector<Call>& calls) {
  for (const Call& call : calls) check(Problem<T>(call));
}

/// gehrd, unghr, and unmhr with every side and trans.
Calls every_hessenberg_variant(Index n, Range active, Index nrhs) {
  const Call call{.routine = Routine::gehrd, .n = n, .nrhs = nrhs, .active = active};
  return testing::with_every_option({call, call.as(Routine::unghr), call.as(Routine::unmhr)});
}

/// gebrd of m x n, ungbr of both factors, thin and whole, and unmbr with every vect, side and trans.
Calls every_bidiagonal_variant(Index m, Index n, Index nrhs) {
  using enum Routine;
  Calls calls = testing::with_every_option({{gebrd, n, 0, m}, {ungbr, n, 0, m}, {unmbr, n, nrhs, m}});
  const auto larger = m > n ? BidiagonalFactor::q : BidiagonalFactor::p;
  if (m != n) calls.push_back({.routine = ungbr, .n = n, .m = m, .k = std::max(m, n), .vect = larger});
  return calls;
}

/// gehrd of a whole matrix and of an inner block, and gebrd of each kind of shape.
std::vector<Call> reductions(Index n) {
  using enum Routine;
  return {{gehrd, n},
          {.routine = gehrd, .n = n, .active = {3, n - 2}},
          {gebrd, n},
          {gebrd, n, 0, n + 11},
          {gebrd, n + 11, 0, n}};
}

/// Whether entry (i, j) of the result belongs to H or B.
bool in_reduced_form(const Call& call, Index i, Index j) {
  if (call.routine == Routine::gehrd) return i <= j + 1 && call.reads(i, j);
  return i == j || (call.m >= call.n ? i + 1 == j : i == j + 1);
}

/// H or B, with zeros around it.
template <Scalar T>
Matrix<T> reduced_form(const Call& call, const Matrix<T>& a) {
  Matrix<T> form(call.m, call.n);
  testing::fill_with(form.view(),
                     [&](Index i, Index j) { return in_reduced_form(call, i, j) ? a(i, j) : T(0); });
  return form;
}

// ---- Edges ----

SCALAR_TEST_CASE("the active block may lie anywhere, and be as small as one entry", "[reductions]") {
  for (const Range active :
       {Range{0, 1}, {9, 10}, {19, 20}, {0, 2}, {18, 20}, {5, 8}, {0, 15}, {1, 20}, {3, 12}})
    check_all<TestType>(every_hessenberg_variant(20, active, 3));
  for (const Index n : {1, 2, 3}) check_all<TestType>(every_hessenberg_variant(n, {0, n}, 2));
}

SCALAR_TEST_CASE("an active block of several tuned panels may start at any row", "[reductions]") {
  for (const Range active : {Range{1, 150}, {35, 171}})
    check(Problem<TestType>({.routine = Routine::gehrd, .n = 171, .active = active}));
}

SCALAR_TEST_CASE("a matrix may just fit the kernel that reduces it whole, or just not", "[reductions]") {
  using T = TestType;
  using enum Routine;
  const Index n = gpu::reduce_whole_order<T>(OnDevice().ctx.panel);
  const Call inner{.routine = gehrd, .n = n + 140, .active = {3, n + 133}};
  const Setup setup{tuned, Panel::gpu, {Memory::device}};
  for (const Call& call :
       {Call{gehrd, n}, {gehrd, n + 1}, inner, {gebrd, n}, {gebrd, n + 1}, {gebrd, 9, 0, n}}) {
    INFO(call);
    CHECK_THAT(Problem<T>(call).defect_under(setup), is_empty());
  }
  for (const Call& call : {Call{gehrd, n - 1}, {gebrd, n - 1}}) {
    INFO(call << " of ones");
    CHECK_THAT(Problem<T>(call, {Kind::ones}).defect_under(setup), is_empty());
  }
}

// The order of each factor is below, at and above k in turn, and its reflectors shift accordingly.
SCALAR_TEST_CASE("gebrd and its factors take every shape", "[reductions]") {
  for (const auto& [m, n] : {std::pair<Index, Index>{1, 1}, {2, 2}, {15, 15}})
    check_all<TestType>(every_bidiagonal_variant(m, n, 3));
  for (const auto& [m, n] : {std::pair<Index, Index>{2, 1}, {30, 1}, {15, 14}, {70, 9}}) {
    check_all<TestType>(every_bidiagonal_variant(m, n, 3));
    check_all<TestType>(every_bidiagonal_variant(n, m, 3));
  }
}

SCALAR_TEST_CASE("gebrd reduces matrices that are far longer than a panel is wide", "[reductions]") {
  check_all<TestType>({{Routine::gebrd, 35, 0, 1301}, {Routine::gebrd, 1301, 0, 35}});
}

SCALAR_TEST_CASE("ungbr forms more vectors than there are reflectors, or has none", "[reductions]") {
  constexpr Index order = 23, count = 17;
  for (const Index k : {0, 1, 8}) {
    check_all<TestType>(
        {{.routine = Routine::ungbr, .n = k, .m = order, .k = count, .vect = BidiagonalFactor::q},
         {.routine = Routine::ungbr, .n = order, .m = k, .k = count, .vect = BidiagonalFactor::p}});
  }
  check_all<TestType>(every_bidiagonal_variant(5, 0, 2));
  check_all<TestType>(every_bidiagonal_variant(0, 5, 2));
}

// ---- LAPACK's reflectors ----

// The other direction is in every test of the ung and unm routines, whose reflectors come from the host
// LAPACK.
SCALAR_TEST_CASE("the host LAPACK restores A with our reflectors", "[reductions][compatibility]") {
  using T = TestType;
  for (const Call& call : reductions(33)) {
    Matrix<T> a = generate<T>(call.m, call.n);
    if (call.routine == Routine::gehrd) testing::make_triangular_outside(call.active, a.view());
    check(Problem<T>(call, a), [&](const Problem<T>&, const Outcome<T>& result) {
      Matrix<T> product = reduced_form(call, result.a);
      const HostView<T> c = product.view();
      if (call.routine == Routine::gehrd) {
        REQUIRE(host::unmhr(Side::left, Op::none, call.active, result.a, result.tau, c) == 0);
        REQUIRE(host::unmhr(Side::right, Op::adjoint, call.active, result.a, result.tau, c) == 0);
      } else {
        REQUIRE(host::unmbr(BidiagonalFactor::q, Side::left, Op::none, call.n, result.a, result.tau, c) == 0);
        REQUIRE(host::unmbr(BidiagonalFactor::p, Side::right, Op::adjoint, call.m, result.a, result.taup,
                            c) == 0);
      }
      CHECK(passes(distance<T>(product, a)));
    });
  }
}

// Each reflector magnifies the differences in those before it, so there are only a few.
SCALAR_TEST_CASE("the reduced form and tau are the host LAPACK's, signs included",
                 "[reductions][compatibility]") {
  using T = TestType;
  for (const Call& call : reductions(9)) {
    const Problem<T> problem(call);
    const Outcome<T> expected = [&] {
      const ScopedOptions on_cpu({.backend = Backend::cpu});
      return problem.run();
    }();
    check(problem, [&](const Problem<T>&, const Outcome<T>& outcome) {
      CHECK(passes(distance<T>(reduced_form(call, outcome.a), reduced_form(call, expected.a))));
      CHECK(passes(distance<T>(outcome.tau, expected.tau)));
      CHECK(passes(distance<T>(outcome.taup, expected.taup)));
    });
  }
}

// ---- Hard input ----

// After two steps only rounding errors are left, and these fall by a factor of eps at every further one.
SCALAR_TEST_CASE("a matrix of ones is reduced with unitary reflectors", "[reductions][hard]") {
  for (const Call& call : reductions(70)) check(Problem<TestType>(call, {Kind::ones}));
}

SCALAR_TEST_CASE("input that is reduced already stays as it is, with tau = 0", "[reductions][hard]") {
  using T = TestType;
  for (const Call& call : reductions(19)) {
    for (const Real<T> weight : {0.0F, 1.0F}) {
      Matrix<T> a = reduced_form(call, generate<T>(call.m, call.n));
      testing::fill_with(a.view(), [&](Index i, Index j) { return T(weight * std::real(a(i, j))); });
      check(Problem<T>(call, a), [&](const Problem<T>&, const Outcome<T>& outcome) {
        CHECK(largest<T>(outcome.tau) == 0);
        CHECK(largest<T>(outcome.taup) == 0);
        CHECK(distance<T>(reduced_form(call, outcome.a), a) == 0);
      });
    }
  }
}

TEST_CASE("the row that Q leaves alone has no part in the others", "[reductions][hard]") {
  constexpr Index n = 12;
  constexpr Range active{5, n};
  Matrix<double> a = generate<double>(n, n);
  std::vector<double> tau(n - 1);
  testing::make_triangular_outside(active, a.view());
  REQUIRE(gehrd(active, a.view(), std::span(tau)).ok());

  Matrix<double> plain = generate<double>(n, 3);
  Matrix<double> spoiled = plain;
  spoiled(active.begin, 1) = testing::poison<double>();
  for (Matrix<double>* c : {&plain, &spoiled})
    REQUIRE(unmhr(Side::left, Op::adjoint, active, a.view(), std::span(tau), c->view()).ok());
  CHECK(std::isnan(spoiled(active.begin, 1)));
  spoiled(active.begin, 1) = plain(active.begin, 1);
  CHECK(testing::same_bits(spoiled.padded(), plain.padded()));
}

TEST_CASE("gehrd's first row has no part in the others, however large it is", "[reductions][hard]") {
  constexpr Index n = 40;
  Matrix<float> plain = generate<float>(n, n);
  testing::fill_with(plain.view(), [&](Index i, Index j) { return plain(i, j) * 0x1p-80F; });
  Matrix<float> uneven = plain;
  for (Index j = 0; j < n; ++j) uneven(0, j) = 0x1p80F;
  std::vector<float> tau(n - 1);
  for (Matrix<float>* a : {&plain, &uneven}) REQUIRE(gehrd({0, n}, a->view(), std::span(tau)).ok());
  CHECK(testing::same_bits(plain.view().row_block({1, n}), uneven.view().row_block({1, n})));
}

SCALAR_TEST_CASE("reflectors with tau = 0 make the identity", "[reductions][hard]") {
  Matrix<TestType> zeros(30, 30);
  testing::fill(zeros.view(), 0);
  for (const Call& call : only(&Call::has_tau, only(&Call::is_general, every_routine(19, 2))))
    check(Problem<TestType>(call, Matrix<TestType>(zeros.view()({0, call.m}, {0, call.n}))));
}

SCALAR_TEST_CASE("an extreme scale changes only the scale of the reduced form", "[reductions][hard]") {
  using T = TestType;
  const int extreme = std::same_as<Real<T>, float> ? 60 : 600;
  for (const int exponent : {extreme, -extreme}) {
    INFO("the scale is 2^" << exponent);
    for (const Call& call : reductions(40))
      check(Problem<T>(call, scaled<T>(generate<T>(call.m, call.n, {Kind::min_ij}), exponent)));
    for (const Call& call : reductions(9)) {
      const Matrix<T> a = generate<T>(call.m, call.n);
      const Outcome<T> plain = Problem<T>(call, a).run();
      check(Problem<T>(call, scaled<T>(a, exponent)), [&](const Problem<T>&, const Outcome<T>& outcome) {
        CHECK(passes(
            distance<T>(scaled<T>(reduced_form(call, outcome.a), -exponent), reduced_form(call, plain.a))));
        CHECK(passes(distance<T>(outcome.tau, plain.tau)));
      });
    }
  }
}

}  // namespace
}  // namespace tandem::suite
