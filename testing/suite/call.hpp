// A call as a value, so that one test can range over routines, options, sizes and settings.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <vector>

#include "support/array.hpp"
#include "tandem/options.hpp"
#include "tandem/view.hpp"

namespace tandem::suite {

using testing::Memory;

// clang-format off
/// The names are the complex ones, for real scalars too.
enum class Routine : std::uint8_t {
  getrf, getrs, gesv, getri, gecon,
  potrf, potrs, posv, potri, pocon, lauum,
  trtrs, trtri, trcon,
  geqrf, ungqr, unmqr,
  gelqf, unglq, unmlq,
  gels,
};
// clang-format on

/// The factors that a routine makes or takes. A triangular matrix is its own factor.
enum class Family : std::uint8_t { lu, cholesky, triangular, qr, lq };

/// What a routine does about them.
enum class Job : std::uint8_t {
  factor,            ///< overwrites A with them
  factor_and_solve,  ///< and B with the solution
  solve,             ///< overwrites B with the solution
  apply,             ///< overwrites B with its product with Q
  expand,            ///< overwrites them with an inverse, Q or their product
  estimate,          ///< gives the reciprocal of the condition number
};

/// A is always m x n. For unmqr and unmlq it is just the reflectors, and B stands for LAPACK's C.
struct Call {
  Routine routine = Routine::getrf;
  Index n = 0;
  Index nrhs = 0;  ///< B's columns, or its rows if Q is applied from the right
  Index m = n;
  Uplo uplo = Uplo::lower;
  Op trans = Op::none;
  Diag diag = Diag::non_unit;
  Side side = Side::left;
  Norm norm = Norm::one;
  Index k = std::min(m, n);  ///< the number of pivots or reflectors; only ungqr and unglq may take fewer

  [[nodiscard]] Family family() const;
  [[nodiscard]] Job job() const;

  /// Whether it overwrites A with factors.
  [[nodiscard]] bool factors() const { return job() == Job::factor || job() == Job::factor_and_solve; }
  [[nodiscard]] bool solves() const { return job() == Job::solve || job() == Job::factor_and_solve; }
  [[nodiscard]] bool writes_a() const { return factors() || job() == Job::expand; }
  [[nodiscard]] bool has_reflectors() const { return family() == Family::qr || family() == Family::lq; }

  [[nodiscard]] bool has_pivots() const { return family() == Family::lu && job() != Job::estimate; }
  [[nodiscard]] bool has_tau() const { return has_reflectors() && !solves(); }
  [[nodiscard]] bool has_b() const { return solves() || job() == Job::apply; }

  [[nodiscard]] Index rows_of_b() const;
  [[nodiscard]] Index cols_of_b() const;

  /// The rows of B that hold input. For gels, the others are only room for the solution.
  [[nodiscard]] Index rows_given_in_b() const;

  /// The rows of B that a solution takes.
  [[nodiscard]] Index rows_of_x() const { return trans == Op::none ? n : m; }

  /// Whether entry (i, j) of A is input.
  [[nodiscard]] bool reads(Index i, Index j) const;

  /// Whether entry (i, j) of A is any of its business, as input or as output.
  [[nodiscard]] bool refers_to(Index i, Index j) const;
};

/// LU, Cholesky and their solves.
inline bool is_basic(const Call& call) { return !call.has_reflectors() && (call.factors() || call.solves()); }

/// The routines with reflectors, with every side and trans: QR of m x n, LQ of n x m, and gels of both.
/// ungqr and unglq take all n reflectors. Needs m >= n.
std::vector<Call> every_reflector_variant(Index m, Index n, Index nrhs);

/// Every routine with every option. A has order n, or with reflectors is longer by a third.
std::vector<Call> every_variant(Index n, Index nrhs);

/// Every routine once, those that overwrite a triangle once for each, and gels both tall and wide.
std::vector<Call> every_routine(Index n, Index nrhs);

/// Those of the calls that `keep` holds for. It may be a member, such as &Call::solves.
template <class Predicate>
std::vector<Call> only(Predicate keep, std::vector<Call> calls) {
  std::erase_if(calls, std::not_fn(keep));
  return calls;
}

struct Placement {
  Memory a = Memory::host;
  Memory column = a;  ///< the pivots or tau
  Memory b = a;
};

/// How a call is run. An empty block is the tuned one.
struct Setup {
  std::optional<Index> block = std::nullopt;
  Panel panel = Panel::automatic;
  Placement placement = {};

  [[nodiscard]] Options options() const { return {.panel = panel, .block = block}; }
};

/// Every combination, with both panel policies if the call has panels.
std::vector<Setup> setups(const Call& call, const std::vector<std::optional<Index>>& blocks,
                          const std::vector<Placement>& placements = {{Memory::host}, {Memory::device}});

inline constexpr std::optional<Index> tuned = std::nullopt;

/// A call's data, wherever it lives. A routine ignores what it does not take.
template <Scalar T>
struct Operands {
  MatrixView<T> a = {};
  Index* ipiv = nullptr;
  T* tau = nullptr;
  MatrixView<T> b = {};
  Real<T> anorm = 0;
  Real<T>* rcond = nullptr;
};

/// Makes the call through the C interface.
template <Scalar T>
Index invoke(const Call& call, const Operands<T>& operands);

std::ostream& operator<<(std::ostream& out, const Call& call);
std::ostream& operator<<(std::ostream& out, const Setup& setup);

}  // namespace tandem::suite
