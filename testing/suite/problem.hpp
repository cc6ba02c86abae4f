// The calls and the settings that the suite's cases range over.
#pragma once

#include <functional>

#include "problems/problem.hpp"
#include "support/scalar.hpp"

namespace tandem::suite {

using testing::Arrays, testing::Call, testing::Calls, testing::Family, testing::invoke, testing::Kind,
    testing::Matrix, testing::Memory, testing::Numbers, testing::Operands, testing::Outcome,
    testing::Placement, testing::Problem, testing::Role, testing::Routine, testing::Rules, testing::Setup,
    testing::Trial;

/// LU, Cholesky and their solves.
inline bool is_basic(const Call& call) { return !call.has_reflectors() && (call.factors() || call.solves()); }

/// Every routine with every option, though not always in every combination. A has order n, or is longer by up
/// to a third, or for an SVD by up to n.
Calls every_variant(Index n, Index nrhs);

/// Every routine once or twice, so that each triangle and shape takes its path.
Calls every_routine(Index n, Index nrhs);

/// The same without those that on a device are only cases of others, as heev is of heevd.
Calls every_algorithm(Index n, Index nrhs);

/// The routines with reflectors, with every side and trans: QR of m x n, LQ of n x m, and gels of both.
/// ungqr and unglq take all n reflectors. Needs m >= n.
Calls every_reflector_variant(Index m, Index n, Index nrhs);

/// The mixed-precision solvers: both triangles, and least squares of m x n and n x m with either trans.
Calls every_mixed_variant(Index m, Index n, Index nrhs, Precision precision);

/// Those of the calls that `keep` holds for. It may be a member, such as &Call::solves.
template <class Predicate>
Calls only(Predicate keep, Calls calls) {
  std::erase_if(calls, std::not_fn(keep));
  return calls;
}

/// Those of the calls that exist for T. Complex mixed-precision solvers get TF32, as their split products of
/// small matrices take many steps, and are slow.
template <Scalar T>
Calls offered(Calls calls) {
  std::erase_if(calls, [](const Call& call) {
    return listing(call.routine).names[testing::pick<T>(0, 1, 2, 3)].empty();
  });
  for (Call& call : calls) call.precision = is_complex<T> ? Precision::tf32 : call.precision;
  return calls;
}

inline constexpr std::optional<Index> tuned = std::nullopt;

/// Every combination, with both panel policies if the call has panels, and with two stages too if it can take
/// them.
std::vector<Setup> setups(const Call& call, const std::vector<std::optional<Index>>& blocks,
                          const std::vector<Placement>& placements = {{Memory::host}, {Memory::device}});

/// For a test whose cost is the square of a call's steps. A mixed-precision solver has many, and takes each
/// placement with one panel policy, in turn.
std::vector<Setup> setups_for_sweep(const Call& call, Index block, const std::vector<Placement>& placements);

/// The mixed-precision solvers on J + 1e-10 I, which single precision takes for J, so that they end in FP64.
std::vector<Problem<double>> problems_that_fall_back(Index n, Index nrhs);

/// Each careful method, on a matrix whose variables ascend through twelve orders of magnitude.
std::vector<Problem<double>> graded_problems(Index n);

}  // namespace tandem::suite
