// A call as a value, so that one test can range over routines, options, sizes and settings.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <vector>

#include "support/array.hpp"
#include "tandem/options.hpp"
#include "tandem/view.hpp"

namespace tandem::suite {

using testing::Memory;

enum class Routine : std::uint8_t { getrf, getrs, gesv, potrf, potrs, posv, trtrs };

struct Call {
  Routine routine = Routine::getrf;
  Index n = 0;
  Index nrhs = 0;
  Index m = n;  ///< differs from n only for getrf
  Uplo uplo = Uplo::lower;
  Op trans = Op::none;
  Diag diag = Diag::non_unit;

  /// Whether it overwrites A with factors.
  [[nodiscard]] bool factors() const;
  [[nodiscard]] bool solves() const;
  [[nodiscard]] bool has_pivots() const;

  /// Whether entry (i, j) of A is any of its business.
  [[nodiscard]] bool refers_to(Index i, Index j) const;
};

/// Every routine with every uplo, trans and diag.
std::vector<Call> every_variant(Index n, Index nrhs);

/// Every routine once, and those that factor a triangle once for each.
std::vector<Call> every_routine(Index n, Index nrhs);

struct Placement {
  Memory a = Memory::host;
  Memory ipiv = a;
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

/// Makes the call through the C interface.
template <Scalar T>
Index invoke(const Call& call, MatrixView<T> a, Index* ipiv, MatrixView<T> b);

std::ostream& operator<<(std::ostream& out, const Call& call);
std::ostream& operator<<(std::ostream& out, const Setup& setup);

}  // namespace tandem::suite
