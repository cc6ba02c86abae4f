// The rest of the suite relies on Problem to notice a wrong outcome.
#include "problem.hpp"

#include "catch.hpp"

namespace tandem::suite {
namespace {

SCALAR_TEST_CASE("one wrong entry anywhere in an outcome is a defect", "[problem]") {
  const ScopedOptions scope({.backend = Backend::cpu});
  for (const Call& call : every_variant(6, 2)) {
    INFO(call);
    const Problem<TestType> problem(call);
    Outcome<TestType> outcome = problem.run();
    REQUIRE_THAT(problem.defect(outcome), is_empty());
    CHECK_FALSE(problem.defect(outcome, 1).empty());

    Index unnoticed = 0;
    const auto spoil_each_entry = [&](auto& array, auto change) {
      for (Index k = 0; k < array.ld() * array.cols(); ++k) {
        const auto right = array.data()[k];
        array.data()[k] = right + change;
        if (problem.defect(outcome).empty()) ++unnoticed;
        array.data()[k] = right;
      }
    };
    spoil_each_entry(outcome.a, Real<TestType>{0.5});
    spoil_each_entry(outcome.b, Real<TestType>{0.5});
    spoil_each_entry(outcome.ipiv, 1);
    CHECK(unnoticed == 0);
  }
}

}  // namespace
}  // namespace tandem::suite
