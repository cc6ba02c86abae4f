// The rest of the suite relies on Problem to notice a wrong outcome.
#include "problem.hpp"

#include "catch.hpp"

namespace tandem::suite {
namespace {

SCALAR_TEST_CASE("one wrong entry anywhere in an outcome is a defect", "[problem]") {
  for (const Call& call : offered<TestType>(every_variant(6, 2))) {
    INFO(call);
    // Only a device's rules for the eigensolvers leave no entry free.
    const ScopedOptions scope(call.diagonalizes() ? Options{} : Options{.backend = Backend::cpu});
    const Problem<TestType> problem(call);
    Outcome<TestType> outcome = problem.run();
    const auto defect = [&] { return problem.defect(outcome, 0, Rules::device); };
    REQUIRE_THAT(defect(), is_empty());
    CHECK_FALSE(problem.defect(outcome, 1).empty());

    Index unnoticed = 0;
    const auto spoil_each_entry = [&](auto& array, auto change, Range except_rows = {}) {
      for (Index k = 0; k < array.ld() * array.cols(); ++k) {
        if (except_rows.begin <= k % array.ld() && k % array.ld() < except_rows.end) continue;
        const auto right = array.data()[k];
        array.data()[k] = right + change;
        if (defect().empty()) ++unnoticed;
        array.data()[k] = right;
      }
    };
    // qr_test.cpp judges what gels leaves besides its solution, by comparison with the host LAPACK.
    const bool gels = call.routine == Routine::gels;
    const bool gels_factors = gels || (call.routine == Routine::mixed_gels && outcome.iter < 0);
    // The drivers of the general families may destroy A. Only gesdd ever fills it with vectors.
    const bool filled = call.routine == Routine::gesdd && call.jobu == SingularVectors::overwrite;
    const bool destroyed = call.is_general() && !call.has_tau() && !filled;
    spoil_each_entry(outcome.a, Real<TestType>{0.5}, {0, gels_factors || destroyed ? call.m : 0});
    spoil_each_entry(outcome.tau, Real<TestType>{0.5});
    spoil_each_entry(outcome.b, Real<TestType>{0.5}, {call.unknowns(), gels ? outcome.b.rows() : 0});
    // Without the factors that they belong to, pivots can only be out of range.
    spoil_each_entry(outcome.ipiv, call.refines() && outcome.iter >= 0 ? call.n : 1);
    spoil_each_entry(outcome.d, Real<TestType>{0.5});
    spoil_each_entry(outcome.e, Real<TestType>{0.5}, {0, call.routine == Routine::stedc ? call.n - 1 : 0});
    spoil_each_entry(outcome.z, Real<TestType>{0.5});
    spoil_each_entry(outcome.ifail, 1);
    for (auto* array : {&outcome.taup, &outcome.w, &outcome.u}) spoil_each_entry(*array, Real<TestType>{0.5});
    for (auto* array : {&outcome.rconde, &outcome.rcondv}) spoil_each_entry(*array, Real<TestType>{0.5});
    CHECK(unnoticed == 0);

    if (call.selects() || call.routine == Routine::gelsd) {
      --outcome.found;
      CHECK_FALSE(problem.defect(outcome).empty());
    }
    if (call.role() != Role::estimate) continue;
    for (const Real<TestType> factor : {0.25F, 4.0F}) {
      Outcome<TestType> misjudged = outcome;
      misjudged.rcond *= factor;
      CHECK_FALSE(problem.defect(misjudged).empty());
    }
  }
}

}  // namespace
}  // namespace tandem::suite
