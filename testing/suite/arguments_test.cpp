// Bad arguments to the C interface: LAPACK's code, a sentence that names the argument, and nothing written.
#include <array>
#include <thread>

#include "catch.hpp"
#include "problem.hpp"

namespace tandem::suite {
namespace {

/// Arrays for a problem of order 2, with A = 4 I.
struct Small {
  std::array<double, 4> a{4, 0, 0, 4};
  std::array<Index, 2> ipiv{1, 2};
  std::array<double, 2> b{1, 2};

  bool operator==(const Small&) const = default;
};

#define CHECK_REFUSED(call, position, name)                            \
  do {                                                                 \
    CHECK((call) == -(position));                                      \
    CHECK_THAT(tandem_last_error(), ContainsSubstring(": " name " ")); \
  } while (false)

TEST_CASE("a bad argument is reported by its position in LAPACK", "[arguments]") {
  Small small;
  double* const a = small.a.data();
  double* const b = small.b.data();
  Index* const ipiv = small.ipiv.data();

  CHECK_REFUSED(tandem_dgetrf(-1, 2, a, 2, ipiv), 1, "m");
  CHECK_REFUSED(tandem_dgetrf(2, -1, a, 2, ipiv), 2, "n");
  CHECK_REFUSED(tandem_dgetrf(2, 1, a, 1, ipiv), 4, "lda");
  CHECK_REFUSED(tandem_dgetrf(0, 0, a, 0, ipiv), 4, "lda");

  CHECK_REFUSED(tandem_dgetrs('X', 2, 1, a, 2, ipiv, b, 2), 1, "trans");
  CHECK_REFUSED(tandem_dgetrs('N', -1, 1, a, 2, ipiv, b, 2), 2, "n");
  CHECK_REFUSED(tandem_dgetrs('N', 2, -1, a, 2, ipiv, b, 2), 3, "nrhs");
  CHECK_REFUSED(tandem_dgetrs('N', 2, 1, a, 1, ipiv, b, 2), 5, "lda");
  CHECK_REFUSED(tandem_dgetrs('N', 2, 1, a, 2, ipiv, b, 1), 8, "ldb");

  CHECK_REFUSED(tandem_dgesv(-1, 1, a, 2, ipiv, b, 2), 1, "n");
  CHECK_REFUSED(tandem_dgesv(2, -1, a, 2, ipiv, b, 2), 2, "nrhs");
  CHECK_REFUSED(tandem_dgesv(2, 1, a, 1, ipiv, b, 2), 4, "lda");
  CHECK_REFUSED(tandem_dgesv(2, 1, a, 2, ipiv, b, 1), 7, "ldb");

  CHECK_REFUSED(tandem_dpotrf('\0', 2, a, 2), 1, "uplo");
  CHECK_REFUSED(tandem_dpotrf('L', -1, a, 2), 2, "n");
  CHECK_REFUSED(tandem_dpotrf('L', 2, a, 1), 4, "lda");

  CHECK_REFUSED(tandem_dpotrs('X', 2, 1, a, 2, b, 2), 1, "uplo");
  CHECK_REFUSED(tandem_dpotrs('U', -1, 1, a, 2, b, 2), 2, "n");
  CHECK_REFUSED(tandem_dpotrs('U', 2, -1, a, 2, b, 2), 3, "nrhs");
  CHECK_REFUSED(tandem_dpotrs('U', 2, 1, a, 1, b, 2), 5, "lda");
  CHECK_REFUSED(tandem_dpotrs('U', 2, 1, a, 2, b, 1), 7, "ldb");

  CHECK_REFUSED(tandem_dposv('X', 2, 1, a, 2, b, 2), 1, "uplo");
  CHECK_REFUSED(tandem_dposv('U', -1, 1, a, 2, b, 2), 2, "n");
  CHECK_REFUSED(tandem_dposv('U', 2, -1, a, 2, b, 2), 3, "nrhs");
  CHECK_REFUSED(tandem_dposv('U', 2, 1, a, 1, b, 2), 5, "lda");
  CHECK_REFUSED(tandem_dposv('U', 2, 1, a, 2, b, 1), 7, "ldb");

  CHECK_REFUSED(tandem_dtrtrs('X', 'N', 'N', 2, 1, a, 2, b, 2), 1, "uplo");
  CHECK_REFUSED(tandem_dtrtrs('U', 'X', 'N', 2, 1, a, 2, b, 2), 2, "trans");
  CHECK_REFUSED(tandem_dtrtrs('U', 'N', 'X', 2, 1, a, 2, b, 2), 3, "diag");
  CHECK_REFUSED(tandem_dtrtrs('U', 'N', 'N', -1, 1, a, 2, b, 2), 4, "n");
  CHECK_REFUSED(tandem_dtrtrs('U', 'N', 'N', 2, -1, a, 2, b, 2), 5, "nrhs");
  CHECK_REFUSED(tandem_dtrtrs('U', 'N', 'N', 2, 1, a, 1, b, 2), 7, "lda");
  CHECK_REFUSED(tandem_dtrtrs('U', 'N', 'N', 2, 1, a, 2, b, 1), 9, "ldb");

  CHECK_REFUSED(tandem_dtrtrs('U', 'X', 'X', -1, -1, a, 0, b, 0), 2, "trans");

  CHECK_REFUSED(tandem_dgesv(2, 1, nullptr, 2, ipiv, b, 2), 3, "a");
  CHECK_REFUSED(tandem_dgesv(2, 1, a, 2, nullptr, b, 2), 5, "ipiv");
  CHECK_REFUSED(tandem_dgesv(2, 1, a, 2, ipiv, nullptr, 2), 6, "b");

  CHECK((small == Small{}));
}

TEST_CASE("an empty array may be null", "[arguments]") {
  Small small;
  CHECK(tandem_dgetrf(0, 5, nullptr, 1, nullptr) == 0);
  CHECK(tandem_dposv('L', 2, 0, small.a.data(), 2, nullptr, 2) == 0);
  CHECK(small.a[0] == 2);
}

TEST_CASE("getrs refuses a pivot that would reach outside B", "[arguments]") {
  for (const Index pivot : {Index{0}, Index{21}, (Index{1} << 32) + 15}) {
    Problem<double> problem({Routine::getrs, 20, 2});
    problem.input().ipiv(11) = pivot;
    for (const Memory memory : {Memory::host, Memory::device}) {
      INFO("pivot " << pivot << " in " << name(memory) << " memory");
      const Outcome<double> outcome = problem.run({.placement = {memory}});
      CHECK(outcome.info == -6);
      CHECK(outcome == problem.input());
    }
  }
}

TEST_CASE("options may be in lower case", "[arguments]") {
  for (const Call& call : every_variant(9, 2)) {
    INFO(call);
    const auto lowered = [](auto option) {
      return static_cast<decltype(option)>(static_cast<char>(option) + 'a' - 'A');
    };
    const Problem<std::complex<double>> problem(call);
    Outcome<std::complex<double>> outcome{problem.input()};
    const Call in_lower_case{
        call.routine, call.n, call.nrhs, call.m, lowered(call.uplo), lowered(call.trans), lowered(call.diag)};
    outcome.info =
        invoke<std::complex<double>>(in_lower_case, outcome.a.view(), outcome.ipiv.data(), outcome.b.view());
    CHECK_THAT(problem.defect(outcome), is_empty());
  }
}

TEST_CASE("the last error belongs to its thread", "[arguments]") {
  REQUIRE(tandem_spotrf('X', 0, nullptr, 1) == -1);
  std::string at_first, afterwards;
  std::thread([&] {
    at_first = tandem_last_error();
    tandem_zgetrf(-1, 0, nullptr, 1, nullptr);
    afterwards = tandem_last_error();
  }).join();
  CHECK_THAT(at_first, is_empty());
  CHECK_THAT(afterwards, ContainsSubstring("zgetrf"));
  CHECK_THAT(tandem_last_error(), ContainsSubstring("spotrf"));
}

}  // namespace
}  // namespace tandem::suite
