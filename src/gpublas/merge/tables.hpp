// One level of a divide and conquer, as the host, the kernels and the simulated device share it.
//
// A merge joins two neighbouring blocks whose eigenvectors Q1 and Q2 are known. Its own are diag(Q1, Q2) U,
// where U holds those of diag(d) + y y^T. Deflation leaves a secular equation, in which each pole stands for
// a chain of nearly equal d_i. U has a column for each root, and then one for each eigenvalue that was
// deflated. The tables describe every U of a level in O(n) numbers.
//
// The right singular vectors of a merge have the same form, with squares for poles, of which the first is 0.
// The left ones come from the same tables. For a root they have sqrt(pole) times the elements of the right
// one, and 1 in the row of rank 0, before either is normalized. The chain of the first pole does not rotate
// them.
#pragma once

#include <cstddef>

#include "gpublas/merge/secular.hpp"

namespace tandem::gpu {

/// Joins [begin, middle) and [middle, end). The second may be empty.
struct Merge {
  Index begin;
  Index middle;
  Index end;
};

/// The indices below `n` are cut into groups of `period`, and each of those into blocks of `half`, which
/// merge in pairs. The last of anything may be short.
struct MergeLevel {
  Index n;
  Index period;
  Index half;

  /// The size of the largest merge.
  [[nodiscard]] Index width() const { return std::min({2 * half, period, n}); }

  [[nodiscard]] TANDEM_SHARED Merge around(Index i) const {
    const Index group = i - i % period;
    const Index limit = least(group + period, n);
    const Index begin = i - (i - group) % (2 * half);
    return {begin, least(begin + half, limit), least(begin + 2 * half, limit)};
  }

 private:
  static TANDEM_SHARED Index least(Index a, Index b) { return a < b ? a : b; }
};

/// The elements of a vector in the first and the last row of its block: all that later merges need of it.
struct alignas(16) Ends {
  double first;
  double last;
};

/// A row of U.
struct Coupling {
  static constexpr Index no_pole = -1;

  double y;    ///< 0 if it is negligible
  Index pole;  ///< within the merge
  Index rank;  ///< the place of its d_i in ascending order
};

/// A column of U that deflation has found: `own` in the row of that `rank`, and `earlier` times y in the rows
/// from rank `first` up to it. This is the closed form of a chain of Givens rotations.
struct Deflated {
  Index first;
  Index rank;
  double earlier;
  double own;
};

/// What the device finds for a root.
struct RootColumn {
  double value;
  double inverse_norm;
  Ends ends;
};

/// Arrays of n elements in one block of memory, so that one copy moves several. Each merge has its own range
/// of each array, and indexes it by row, column, pole or root.
struct MergeTables {
  // From the host, for the eigenvectors alone.
  Coupling* couplings;
  Deflated* deflated;
  // From the host.
  Index* pole_count;  ///< one for each merge
  math::Pole* poles;
  Ends* pole_ends;  ///< those of the sum of y_i q_i over the chain
  // For the host.
  RootColumn* columns;
  // For the device alone.
  math::Root* roots;
  double* corrections;
  double* left_inverse_norms;  ///< in the place of `pole_ends`, which only the values need

  MergeTables(std::byte* block, Index n) {
    const auto place = [&]<class Entry>(Entry*& array) {
      array = reinterpret_cast<Entry*>(block);
      block += bytes_of<Entry>(n);
    };
    place(couplings);
    place(deflated);
    place(pole_count);
    place(poles);
    place(pole_ends);
    place(columns);
    place(roots);
    place(corrections);
    left_inverse_norms = reinterpret_cast<double*>(pole_ends);
  }

  /// The bytes that go to the device, those that come back, and the size of the block.
  static Range input(Index n, bool vectors) {
    const Index for_vectors = bytes_of<Coupling, Deflated>(n);
    return {vectors ? 0 : for_vectors, for_vectors + bytes_of<Index, math::Pole, Ends>(n)};
  }
  static Range output(Index n) { return {input(n, true).end, input(n, true).end + bytes_of<RootColumn>(n)}; }
  static Index size(Index n) { return output(n).end + bytes_of<math::Root, double>(n); }

 private:
  /// An even length keeps every array aligned.
  template <class... Entry>
  static Index bytes_of(Index n) {
    return (n + n % 2) * static_cast<Index>((sizeof(Entry) + ...));
  }
};

/// Each step needs the one before it to be complete for the whole merge. Only left singular vectors need
/// the last.
enum class SecularStep : std::uint8_t { root, correction, column, left_norm };

template <class Group>
TANDEM_SHARED RootColumn root_column(Group group, const MergeTables& tables, Index begin, math::Root root) {
  const Index end = begin + tables.pole_count[begin];
  double squares = 0;
  Ends ends{0, 0};
  for (Index i = begin + group.rank(); i < end; i += Group::size) {
    const math::Pole pole = tables.poles[i];
    const Ends of_pole = tables.pole_ends[i];
    const double factor = tables.corrections[i] / root.minus(pole.value);
    squares += pole.weight * factor * factor;
    ends = {ends.first + of_pole.first * factor, ends.last + of_pole.last * factor};
  }
  const double inverse_norm = 1 / std::sqrt(group.sum(squares));
  return {root.origin + root.offset,
          inverse_norm,
          {group.sum(ends.first) * inverse_norm, group.sum(ends.last) * inverse_norm}};
}

template <class Group>
TANDEM_SHARED double left_inverse_norm(Group group, const MergeTables& tables, Index begin, math::Root root) {
  const Index end = begin + tables.pole_count[begin];
  double squares = 0;
  for (Index i = begin + group.rank(); i < end; i += Group::size) {
    const math::Pole pole = tables.poles[i];
    const double factor = tables.corrections[i] / root.minus(pole.value);
    squares += pole.value * pole.weight * factor * factor;
  }
  return 1 / std::sqrt(1 + group.sum(squares));
}

/// Fills place i of that step's table, if its merge has so many poles.
template <SecularStep Step, class Group>
TANDEM_SHARED void take_secular_step(Group group, MergeLevel level, const MergeTables& tables, Index i) {
  const Index begin = level.around(i).begin;
  const Index count = tables.pole_count[begin];
  if (i - begin >= count) return;
  const auto store = [&](auto* table, auto value) {
    if (group.rank() == 0) table[i] = value;
  };
  const math::SecularEquation<Group> equation(group, tables.poles + begin, count);
  if (Step == SecularStep::root) store(tables.roots, equation.root(i - begin));
  if (Step == SecularStep::correction)
    store(tables.corrections, equation.correction(i - begin, tables.roots + begin));
  if (Step == SecularStep::column) store(tables.columns, root_column(group, tables, begin, tables.roots[i]));
  if (Step == SecularStep::left_norm)
    store(tables.left_inverse_norms, left_inverse_norm(group, tables, begin, tables.roots[i]));
}

/// Row i of the level, which is a row of one merge's U followed by zeros. Eigenvectors count as right ones.
class MergeRow {
 public:
  TANDEM_SHARED MergeRow(Side side, MergeLevel level, const MergeTables& tables, Index i)
      : left_(side == Side::left),
        tables_(tables),
        merge_(level.around(i)),
        roots_(tables.pole_count[merge_.begin]),
        coupling_(tables.couplings[i]) {
    if (left_ && coupling_.pole == 0) coupling_ = {0, Coupling::no_pole, coupling_.rank};
    if (!coupled()) return;
    pole_ = tables.poles[merge_.begin + coupling_.pole].value;
    corrected_ = coupling_.y * tables.corrections[merge_.begin + coupling_.pole];
    if (left_) corrected_ *= std::sqrt(pole_);
  }

  TANDEM_SHARED double operator[](Index col) const {
    const Index at = merge_.begin + col;
    if (at >= merge_.end) return 0;
    if (col < roots_) {
      if (!coupled()) return left_ && coupling_.rank == 0 ? inverse_norm(at) : 0;
      return corrected_ / tables_.roots[at].minus(pole_) * inverse_norm(at);
    }
    const Deflated column = tables_.deflated[at];
    if (coupling_.rank == column.rank) return left_ && !coupled() ? 1 : column.own;
    return column.first <= coupling_.rank && coupling_.rank < column.rank ? column.earlier * coupling_.y : 0;
  }

 private:
  [[nodiscard]] TANDEM_SHARED bool coupled() const { return coupling_.pole != Coupling::no_pole; }
  [[nodiscard]] TANDEM_SHARED double inverse_norm(Index at) const {
    return left_ ? tables_.left_inverse_norms[at] : tables_.columns[at].inverse_norm;
  }

  bool left_;
  MergeTables tables_;
  Merge merge_;
  Index roots_;
  Coupling coupling_;
  double pole_ = 0;
  double corrected_ = 0;
};

}  // namespace tandem::gpu
