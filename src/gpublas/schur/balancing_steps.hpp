// Balancing by LAPACK's rules, as the kernels and the simulated device share it.
// math/group.hpp says what a `Group` is.
#pragma once

#include <cstdint>

#include "gpublas/math/householder.hpp"
#include "tandem/view.hpp"

namespace tandem::gpu {

/// What has happened to the row and the column at one place.
struct BalancedLine {
  Index origin;   ///< their place in the original matrix
  Index partner;  ///< if they isolate an eigenvalue, the place that they were last exchanged with; else -1
  Index in_row;   ///< the nonzero elements beside the diagonal, within the active block
  Index in_col;
  int exponent;  ///< the column has been multiplied by this power of two, and the row divided
  int proposal;  ///< what the exponent lacks
};

enum class BalancingStep : std::uint8_t {
  survey,   ///< starts the lines' records
  isolate,  ///< moves the lines that isolate eigenvalues to the ends
  propose,  ///< sets the proposals of the active lines, and changes nothing else
  sweep,    ///< scales the active lines, one after another
};

/// Such a step takes a group for each active line. The others take one group.
constexpr bool is_line_by_line(BalancingStep step) {
  return step == BalancingStep::survey || step == BalancingStep::propose;
}

namespace math {

/// x 2^e, where 2^e need not be in range. A result near underflow may become 0.
template <class T>
TANDEM_SHARED T times_power_of_two(T x, int e) {
  using R = RealOf<T>;
  if (e > 2 * Format<R>::bias) e = 2 * Format<R>::bias;
  return x * power_of_two<R>(e / 2) * power_of_two<R>(e - e / 2);
}

/// The length of a line's active part, and its largest element anywhere.
class LineMeasure {
 public:
  template <class T>
  TANDEM_SHARED void add(T x, bool active) {
    if constexpr (is_real<T>) {
      const double size = std::fabs(x);
      largest_ = std::fmax(largest_, size);
      if (active) squares_ += size * size;
      if (active && size < tiny) boosted_ += (size * boost) * (size * boost);
    } else {
      add(x.real(), active);
      add(x.imag(), active);
    }
  }

  template <class Group>
  TANDEM_SHARED void gather(Group group) {
    largest_ = group.max(largest_);
    squares_ = group.sum(squares_);
    if (is_tiny()) boosted_ = group.sum(boosted_);
  }

  [[nodiscard]] TANDEM_SHARED double largest() const { return largest_; }
  [[nodiscard]] TANDEM_SHARED double length() const {
    return is_tiny() ? std::sqrt(boosted_) / boost : std::sqrt(squares_);
  }

 private:
  static constexpr double tiny = 0x1p-400;
  static constexpr double boost = 0x1p600;

  [[nodiscard]] TANDEM_SHARED bool is_tiny() const { return squares_ < tiny * tiny; }

  double largest_ = 0;
  double squares_ = 0;
  double boosted_ = 0;  ///< for squares that underflow
};

/// The power of two that brings the lengths of a column and its row together, or 0 if that gains little. All
/// that is scaled, and the sum with the line's earlier exponent, stay a precision away from the ends of R's
/// range.
template <class R>
TANDEM_SHARED int balancing_exponent(const LineMeasure& col, const LineMeasure& row, int earlier) {
  constexpr int limit = Format<R>::bias - static_cast<int>(Format<R>::fraction_bits) - 2;
  const bool up = col.length() < row.length();
  double shorter = up ? col.length() : row.length();
  double longer = up ? row.length() : col.length();
  double largest = std::fmax(shorter, up ? col.largest() : row.largest());
  if (shorter == 0) return 0;

  const double worthwhile = 0.95 * (shorter + longer);
  const auto apart = [&] { return 2 * shorter < longer || (!up && 2 * shorter == longer); };
  int steps = 0;
  for (; apart() && steps + (up ? earlier : -earlier) < limit; ++steps) {
    if (exponent(largest) >= limit || exponent(longer) <= -limit) break;
    shorter *= 2;
    largest *= 2;
    longer /= 2;
  }
  if (!(shorter + longer < worthwhile)) return 0;
  return up ? steps : -steps;
}

/// An n x n matrix whose active block has a finite sum of squares.
template <class Group, class Matrix>
struct Balancer {
  Group group;
  Matrix a;
  Index n;
  Range active;
  BalancedLine* lines;

  using T = std::remove_reference_t<decltype(a(0, 0))>;
  using R = RealOf<T>;

  /// `line` counts only if the step goes line by line.
  TANDEM_SHARED void take(BalancingStep step, Index line) {
    if (step == BalancingStep::survey) {
      survey(line);
    } else if (step == BalancingStep::isolate) {
      // A column that leaves is zero in the rows that stay, so it isolates no further row.
      while (isolate_row()) {
      }
      while (isolate_column()) {
      }
    } else if (step == BalancingStep::propose) {
      const int power = proposal(line);
      if (group.rank() == 0) lines[line].proposal = power;
    } else {
      for (Index i = active.begin; i < active.end; ++i) scale(i, proposal(i));
    }
  }

 private:
  [[nodiscard]] TANDEM_SHARED int nonzeros(Index i, Index j) const {
    return i == j || a(i, j) == T{} ? 0 : 1;
  }

  TANDEM_SHARED void survey(Index i) const {
    double in_row = 0;
    double in_col = 0;
    for (Index j = group.rank(); j < n; j += Group::size) {
      in_row += nonzeros(i, j);
      in_col += nonzeros(j, i);
    }
    in_row = group.sum(in_row);
    in_col = group.sum(in_col);
    if (group.rank() == 0) lines[i] = {i, -1, static_cast<Index>(in_row), static_cast<Index>(in_col), 0, 0};
  }

  template <class Value>
  TANDEM_SHARED static void exchange(Value& x, Value& y) {
    const Value kept = x;
    x = y;
    y = kept;
  }

  TANDEM_SHARED void move(Index from, Index to) const {
    if (from != to) {
      for (Index i = group.rank(); i < n; i += Group::size) exchange(a(i, from), a(i, to));
      group.sync();
      for (Index j = group.rank(); j < n; j += Group::size) exchange(a(from, j), a(to, j));
    }
    if (group.rank() == 0) {
      exchange(lines[from], lines[to]);
      lines[to].partner = from;
    }
    group.sync();
  }

  /// Takes the last active row that is empty, if there is one.
  TANDEM_SHARED bool isolate_row() {
    Index last = -1;
    for (Index i = active.begin + group.rank(); i < active.end; i += Group::size) {
      if (lines[i].in_row == 0) last = i;
    }
    last = static_cast<Index>(group.max(static_cast<double>(last)));
    if (last < 0 || active.end - active.begin == 1) return false;
    move(last, --active.end);
    for (Index i = active.begin + group.rank(); i < active.end; i += Group::size)
      lines[i].in_row -= nonzeros(i, active.end);
    group.sync();
    return true;
  }

  /// Likewise the first column.
  TANDEM_SHARED bool isolate_column() {
    Index first = n;
    for (Index j = active.begin + group.rank(); j < active.end; j += Group::size) {
      if (lines[j].in_col == 0 && j < first) first = j;
    }
    first = -static_cast<Index>(group.max(static_cast<double>(-first)));
    if (first == n || active.end - active.begin == 1) return false;
    move(first, active.begin++);
    for (Index j = active.begin + group.rank(); j < active.end; j += Group::size)
      lines[j].in_col -= nonzeros(active.begin - 1, j);
    group.sync();
    return true;
  }

  [[nodiscard]] TANDEM_SHARED int proposal(Index i) const {
    const int earlier = lines[i].exponent;
    LineMeasure col;
    LineMeasure row;
    for (Index j = group.rank(); j < n; j += Group::size) {
      const bool inside = active.begin <= j && j < active.end;
      col.add(a(j, i), inside);
      row.add(a(i, j), inside);
    }
    col.gather(group);
    row.gather(group);
    return balancing_exponent<R>(col, row, earlier);
  }

  TANDEM_SHARED void scale(Index i, int power) const {
    if (power == 0) return;
    for (Index j = group.rank(); j < n; j += Group::size) {
      if (j == i) continue;
      const T in_col = a(j, i);
      const T in_row = a(i, j);
      a(j, i) = times_power_of_two(in_col, power);
      a(i, j) = times_power_of_two(in_row, -power);
    }
    if (group.rank() == 0) lines[i].exponent += power;
    group.sync();
  }
};

}  // namespace math
}  // namespace tandem::gpu
