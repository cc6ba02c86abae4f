// The eigenvalues and vectors of a tridiagonal member, by Cuppen's divide and conquer from leaves of order 1.
//
// All merges of one level run at once. A thread owns one index: a pole, a root and a column of its merge.
// Barriers separate the phases of a level. The first and last rows of each node's vectors are kept apart, so
// the eigenvalues do not depend on whether the vectors are formed.
#pragma once

#include "gpublas/merge/secular.hpp"
#include "gpublas/spectra/member_step.hpp"
#include "gpublas/spectra/scalars.hpp"

namespace tandem::gpu::spectra {

/// An eigenvalue of a node, with the ends of its vector.
struct NodePair {
  double value;
  double first;
  double last;
};

/// A child's eigenpair in a merge, which solves diag(value) + rho z z^T.
struct MergedPair {
  NodePair pair;
  double z;
  double cosine;  ///< of the rotation that has deflated it, if it has a `partner`
  double sine;
  short source;  ///< its index in the child
  short partner;
};

template <std::floating_point R>
struct DivideAndConquer {
  static constexpr int most_threads = 1024;

  int n;
  Members<R> d;  ///< becomes the eigenvalues, ascending
  Members<R> e;  ///< as Tridiagonalize leaves it
  // Empty without vectors:
  Members<R> vectors;
  Members<R> spare;
  Members<R> factors;  ///< more room, which may be the caller's
  const Index* info;

  static constexpr Index bytes_each =
      bytes_of<math::Pole, math::Root, NodePair, MergedPair, double, short, short, short>;

  /// The products of a large member take more threads than its roots.
  [[nodiscard]] GroupShape shape() const {
    constexpr int large = 256;
    return {std::min(group_size(n > large && !vectors.empty() ? 2 * n : n), +most_threads), n * bytes_each};
  }

  template <class Group>
  TANDEM_SHARED void operator()(Group group, Index member, LocalMemory local) const;
};

template <class Group, std::floating_point R>
class MergeTree {
 public:
  TANDEM_SHARED MergeTree(Group group, int n, LocalMemory local)
      : group_(group),
        n_(n),
        poles_(local.take<math::Pole>(n)),
        roots_(local.take<math::Root>(n)),
        pairs_(local.take<NodePair>(n)),
        merged_(local.take<MergedPair>(n)),
        corrected_(local.take<double>(n)),
        places_(local.take<short>(n)),
        pole_ends_(local.take<short>(n)),
        columns_(local.take<short>(n)) {}

  /// Without vectors, the three matrices are null. They have n columns, of which a node uses the first few.
  TANDEM_SHARED void solve(R* d, const R* e, Columns<R> vectors, Columns<R> spare,
                           Columns<R, Index> factors) {
    int levels = 1;
    while (1 << levels < n_) ++levels;
    Columns<R> children = levels % 2 == 0 ? vectors : spare;
    Columns<R> parents = levels % 2 == 0 ? spare : vectors;
    const bool with_vectors = vectors.data != nullptr;

    tear(d, e);
    if (with_vectors) for_each(group_, 0, n_, [&](int i) { children(i) = 1; });
    for (int level = levels - 1; level >= 0; --level) {
      in_each_node(level, [&](Node node, int i) { sort(node, i, coupling(node, e)); });
      in_each_node(level, [&](Node node, int i) {
        if (i == node.begin) deflate(node, 2 * std::fabs(coupling(node, e)));
      });
      in_each_node(level, [&](Node node, int i) { find_value(node, i); });
      in_each_node(level, [&](Node node, int i) {
        correct_weight(node, i);
        columns_[i] = static_cast<short>(level == 0 ? ascending_place(i) : i - node.begin);
      });
      in_each_node(level, [&](Node node, int i) {
        const double scale = find_ends(node, i);
        if (with_vectors) write_factor(node, i, scale, factors);
      });
      if (with_vectors) multiply(level, children, factors, parents);
      exchange(children, parents);
    }
    for_each(group_, 0, n_,
             [&](int i) { d[columns_[i]] = static_cast<R>(pairs_[i].value / scale_ * e[n_ - 1]); });
  }

 private:
  struct Node {
    int begin;
    int middle;
    int end;

    [[nodiscard]] TANDEM_SHARED bool is_leaf() const { return end - begin == 1; }
  };

  /// Level l has 2^l nodes, whose orders differ by 1 at most. A child may be empty.
  [[nodiscard]] TANDEM_SHARED Node node_at(int level, int k) const {
    return {k * n_ >> level, (2 * k + 1) * n_ >> (level + 1), (k + 1) * n_ >> level};
  }

  template <class Body>
  TANDEM_SHARED void in_each_node(int level, Body body) const {
    for_each(group_, 0, n_, [&](int i) { body(node_at(level, (((i + 1) << level) - 1) / n_), i); });
    group_.sync();
  }

  [[nodiscard]] TANDEM_SHARED double coupling(Node node, const R* e) const {
    return node.is_leaf() ? 0 : e[node.middle - 1] * scale_;
  }

  [[nodiscard]] TANDEM_SHARED int ascending_place(int i) const {
    return sorted_place(i, 0, n_, [&](int k) { return pairs_[k].value; });
  }

  [[nodiscard]] TANDEM_SHARED math::SecularEquation<math::OneThread> equation(Node node) const {
    return {{}, poles_ + node.begin, pole_ends_[node.begin] - node.begin};
  }

  /// Takes every coupling out of the diagonal, and scales the norm to between 1 and 2.
  TANDEM_SHARED void tear(const R* d, const R* e) {
    const auto couplings = [&](int i) {
      return (i > 0 ? std::fabs(double{e[i - 1]}) : 0) + (i + 1 < n_ ? std::fabs(double{e[i]}) : 0);
    };
    double norm = 0;
    for_each(group_, 0, n_, [&](int i) { norm = larger(norm, std::fabs(double{d[i]}) + couplings(i)); });
    norm = group_.max(norm);
    scale_ = math::power_of_two<double>(-math::exponent(norm));
    tolerance_ = norm * scale_ * (Format<R>::single ? FLT_EPSILON / 4 : DBL_EPSILON);
    for_each(group_, 0, n_, [&](int i) { pairs_[i] = {(d[i] - couplings(i)) * scale_, 1, 1}; });
    group_.sync();
  }

  TANDEM_SHARED void sort(Node node, int i, double coupling) const {
    constexpr double root_of_half = 0.70710678118654752440;
    const NodePair own = pairs_[i];
    const bool above = i < node.middle;
    const double z = above ? own.last : (coupling < 0 ? -own.first : own.first);
    merged_[sorted_place(i, node.begin, node.end, [&](int k) { return pairs_[k].value; })] = {
        node.is_leaf() ? own : NodePair{own.value, above ? own.first : 0, above ? 0 : own.last},
        z * root_of_half,
        1,
        0,
        static_cast<short>(i),
        -1};
  }

  /// Lists the places of the poles from the node's beginning, and the deflated ones back from its end.
  TANDEM_SHARED void deflate(Node node, double rho) const {
    int poles = node.begin;
    int deflated = node.end;
    for (int q = node.begin; q < node.end; ++q) {
      MergedPair& own = merged_[q];
      if (rho * std::fabs(own.z) <= tolerance_) {
        places_[--deflated] = static_cast<short>(q);
        continue;
      }
      if (poles > node.begin && absorb(merged_[places_[poles - 1]], own, q))
        places_[--deflated] = places_[--poles];
      poles_[poles] = {own.pair.value, rho * own.z * own.z};
      places_[poles++] = static_cast<short>(q);
    }
    pole_ends_[node.begin] = static_cast<short>(poles);
  }

  /// If the two are close enough, rotates the weight of p into q.
  TANDEM_SHARED bool absorb(MergedPair& p, MergedPair& q, int place_of_q) const {
    const double gap = q.pair.value - p.pair.value;
    const double squares = p.z * p.z + q.z * q.z;
    if (std::fabs(gap * p.z * q.z) > tolerance_ * squares) return false;
    const double length = std::sqrt(squares);
    const double c = p.cosine = q.z / length;
    const double s = p.sine = -p.z / length;
    const NodePair x = p.pair;
    const NodePair y = q.pair;
    p.pair = {x.value + s * s * gap, c * x.first + s * y.first, c * x.last + s * y.last};
    q.pair = {y.value - s * s * gap, c * y.first - s * x.first, c * y.last - s * x.last};
    p.partner = static_cast<short>(place_of_q);
    q.z = length;
    return true;
  }

  TANDEM_SHARED void find_value(Node node, int j) const {
    if (j < pole_ends_[node.begin]) {
      const math::Root root = roots_[j] = equation(node).root(j - node.begin);
      pairs_[j].value = root.origin + root.offset;
    } else {
      pairs_[j] = merged_[places_[j]].pair;
    }
  }

  TANDEM_SHARED void correct_weight(Node node, int k) const {
    if (k < pole_ends_[node.begin])
      corrected_[k] = merged_[places_[k]].z * equation(node).correction(k - node.begin, roots_ + node.begin);
  }

  /// Of the secular equation's vector for that root, before it is normalized.
  [[nodiscard]] TANDEM_SHARED double component(int k, math::Root root) const {
    return corrected_[k] * (1 / root.minus(poles_[k].value));
  }

  /// Returns the factor that normalizes the vector.
  [[nodiscard]] TANDEM_SHARED double find_ends(Node node, int j) const {
    const int pole_end = pole_ends_[node.begin];
    if (j >= pole_end) return 1;
    const math::Root root = roots_[j];
    double squares = 0;
    double first = 0;
    double last = 0;
    for (int k = node.begin; k < pole_end; ++k) {
      const double x = component(k, root);
      const NodePair& ends = merged_[places_[k]].pair;
      squares += x * x;
      first += x * ends.first;
      last += x * ends.last;
    }
    const double scale = inverse_root(squares);
    pairs_[j].first = first * scale;
    pairs_[j].last = last * scale;
    return scale;
  }

  /// Row j gets the coefficients of vector j in the children's vectors.
  TANDEM_SHARED void write_factor(Node node, int j, double scale, Columns<R, Index> factors) const {
    const auto at = [&](int place) -> R& { return factors(j, merged_[place].source - node.begin); };
    const int pole_end = pole_ends_[node.begin];
    const bool is_root = j < pole_end;
    const math::Root root = is_root ? roots_[j] : math::Root{};
    for (int k = node.begin; k < pole_end; ++k)
      at(places_[k]) = is_root ? static_cast<R>(component(k, root) * scale) : 0;
    for (int k = pole_end; k < node.end; ++k) {
      const MergedPair& deflated = merged_[places_[k]];
      const double own = k == j ? 1 : 0;
      if (deflated.partner < 0) {
        at(places_[k]) = static_cast<R>(own);
      } else {
        const double other = at(deflated.partner);
        at(places_[k]) = static_cast<R>(deflated.cosine * own - deflated.sine * other);
        at(deflated.partner) = static_cast<R>(deflated.sine * own + deflated.cosine * other);
      }
    }
  }

  TANDEM_SHARED void multiply(int level, Columns<R> children, Columns<R, Index> factors,
                              Columns<R> parents) const {
    const int order = ((n_ - 1) >> level) + 1;
    if (order > 4) {
      multiply_tiles<4, 4>(level, order, children, factors, parents);
    } else {
      multiply_tiles<1, 2>(level, order, children, factors, parents);
    }
    group_.sync();
  }

  /// A thread's tile lies in the rows of one child. Its rows are apart, so that those of a warp are together.
  template <int Rows, int Cols>
  TANDEM_SHARED void multiply_tiles(int level, int order, Columns<R> children, Columns<R, Index> factors,
                                    Columns<R> parents) const {
    const int down = ((order + 1) / 2 + Rows - 1) / Rows;
    const int across = (order + Cols - 1) / Cols;
    for_each_entry(group_, down * across, 2 << level, [&](int tile, int child) {
      const Node node = node_at(level, child / 2);
      const int begin = child % 2 == 0 ? node.begin : node.middle;
      const int end = child % 2 == 0 ? node.middle : node.end;
      const auto row = [&](int r) { return begin + tile % down + r * down; };
      const auto col = [&](int c) { return node.begin + tile / down * Cols + c; };
      if (row(0) >= end || col(0) >= node.end) return;

      // A tile that crosses an edge repeats its first row or column.
      const R* left = &children(row(0), 0);
      const R* right = &factors(col(0), begin - node.begin);
      R sums[Rows][Cols] = {};
      for (int k = begin; k < end; ++k, left += children.ld, right += factors.ld) {
        TANDEM_UNROLL
        for (int c = 0; c < Cols; ++c) {
          TANDEM_UNROLL
          for (int r = 0; r < Rows; ++r)
            sums[r][c] += left[row(r) < end ? r * down : 0] * right[col(c) < node.end ? c : 0];
        }
      }
      TANDEM_UNROLL
      for (int c = 0; c < Cols; ++c) {
        TANDEM_UNROLL
        for (int r = 0; r < Rows; ++r) {
          if (row(r) < end && col(c) < node.end) parents(row(r), columns_[col(c)]) = sums[r][c];
        }
      }
    });
  }

  Group group_;
  int n_;
  math::Pole* poles_;
  math::Root* roots_;
  NodePair* pairs_;
  MergedPair* merged_;  ///< ascending within each node
  double* corrected_;   ///< the z for which the roots are exact
  short* places_;       ///< in `merged_`
  short* pole_ends_;    ///< by the node's beginning
  short* columns_;      ///< where each vector goes
  double scale_ = 1;
  double tolerance_ = 0;
};

template <std::floating_point R>
template <class Group>
TANDEM_SHARED void DivideAndConquer<R>::operator()(Group group, Index member, LocalMemory local) const {
  if (info[member] != 0) return;
  const bool wanted = !vectors.empty();
  MergeTree<Group, R>(group, n, local)
      .solve(d.operand(member).data, e.workspace(member).data,
             wanted ? vectors.workspace(member) : Columns<R>{},
             wanted ? spare.workspace(member) : Columns<R>{},
             wanted ? factors.operand(member) : Columns<R, Index>{});
}

}  // namespace tandem::gpu::spectra
