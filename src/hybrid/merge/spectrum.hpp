// The host's part of a divide and conquer: it tears the matrix apart, deflates, and keeps the order.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "hybrid/merge/deflation.hpp"

namespace tandem::hybrid {

/// The eigenvalues or singular values of all blocks, as they merge level by level. Each level takes O(n)
/// steps.
class Spectrum {
 public:
  explicit Spectrum(Index n);
  virtual ~Spectrum() = default;

  /// Starts from blocks of one column. Returns false if an element is not finite.
  template <class R>
  [[nodiscard]] bool tear(const R* d, const R* e) {
    std::copy_n(d, diagonal_.size(), diagonal_.begin());
    std::copy_n(e, diagonal_.size() - 1, off_diagonal_.begin() + 1);
    if (!scale_matrix()) return false;
    make_leaves();
    return true;
  }

  /// Writes the tables that come from the host.
  void deflate(gpu::MergeLevel level, const gpu::MergeTables& tables);

  /// Completes the level with the roots that the device has found.
  void absorb(gpu::MergeLevel level, const gpu::MergeTables& tables);

  /// After the last level: the values in their final order, and then the column of U that belongs to each.
  [[nodiscard]] std::span<const double> finish();
  [[nodiscard]] Index column_of(Index place) const { return pairs_[place].column; }

 protected:
  /// What couples the halves of a merge: z is `first` times the last row of the first half's vectors,
  /// followed by `second` times the first row of the second's.
  struct Joint {
    double first;
    double second;
  };

  [[nodiscard]] double z_of(gpu::Merge merge, Joint joint, Index i) const {
    return i < merge.middle ? joint.first * pairs_[i].ends.last : joint.second * pairs_[i].ends.first;
  }

  /// Calls visit(pair, z), where the ends of the pair are those within the merge. Ties go to the first half.
  template <class Visit>
  void by_ascending_value(gpu::Merge merge, Joint joint, Visit visit) const {
    const auto [begin, middle, end] = merge;
    for (Index left = begin, right = middle; left < middle || right < end;) {
      const bool from_left = right == end || (left < middle && pairs_[left].value <= pairs_[right].value);
      const Index i = from_left ? left++ : right++;
      Pair pair = pairs_[i];
      if (middle < end) (from_left ? pair.ends.last : pair.ends.first) = 0;
      visit(pair, z_of(merge, joint, i));
    }
  }

  [[nodiscard]] Deflation start_deflation(gpu::Merge merge, const gpu::MergeTables& tables, double norm);

  std::vector<double> diagonal_;
  std::vector<double> off_diagonal_;  ///< element i joins columns i - 1 and i, and is 0 at both ends
  std::vector<Pair> pairs_;           ///< ascending within each block

 private:
  virtual void make_leaves() = 0;
  virtual void deflate_merge(gpu::Merge merge, const gpu::MergeTables& tables) = 0;

  /// The value that the root for that column stands for, on the scale of its secular equation.
  [[nodiscard]] virtual double value_of(gpu::Merge merge, Index column, double root) const = 0;

  /// Takes `pairs_` from ascending to their final order.
  virtual void arrange() {}

  [[nodiscard]] bool scale_matrix();
  void absorb_merge(gpu::Merge merge, const gpu::MergeTables& tables);

  int shift_ = 0;               ///< the matrix has been multiplied by 2 to this power
  std::vector<Pair> deflated_;  ///< at the start of each merge's range
  std::vector<double> units_;   ///< there too: what 1 stands for in its secular equation
  std::vector<double> values_;
};

}  // namespace tandem::hybrid
