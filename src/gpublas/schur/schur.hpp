// Balancing before a Schur form, and eigenvectors after it.
//
// A real Schur form has a 2 x 2 block with equal diagonal elements for each conjugate pair. The two columns
// of that block hold the real and the imaginary part of the vector whose eigenvalue has a positive imaginary
// part.
#pragma once

#include <array>

#include "gpublas/math/group.hpp"
#include "gpublas/reference.hpp"
#include "gpublas/schur/eigenvector_steps.hpp"

namespace tandem::gpu {

template <Scalar T>
struct Balance {
  BalancingStep step;
  DeviceView<T> a;
  Range active;
  DeviceView<BalancedLine> lines;

  void launch(const Launch& on) const;
  void reference() const {
    math::Balancer<math::OneThread, HostView<T>> balancer{{}, sim::open(a), a.rows(), active, lines.data()};
    if (!is_line_by_line(step)) return balancer.take(step, 0);
    for (Index line = active.begin; line < active.end; ++line) balancer.take(step, line);
  }
};

/// balancing_steps.hpp says what each step does.
template <Scalar T>
void balance(Queue& queue, BalancingStep step, DeviceView<T> a, Range active, DeviceView<BalancedLine> lines,
             Site site = {}) {
  const Index n = lines.rows();
  require(has_shape(a, n, n) && 0 <= active.begin && active.end <= n, "balance: the shapes do not agree",
          site);
  if (active.empty()) return;
  run(queue, {"balance", site, {is_line_by_line(step) ? reads(a) : writes(a), writes(lines)}},
      Balance<T>{step, a, active, lines});
}

/// The most rows for `back_substitute`: a block, and the other half of a pair at its edge.
inline constexpr Index substitution_rows = 128 + 1;

template <Scalar T>
struct BackSubstitute {
  DeviceView<const T> t;
  Range rows;
  math::SubstitutionBounds bounds;
  DeviceView<T> x;

  void launch(const Launch& on) const;
  void reference() const {
    std::array<std::complex<Real<T>>, substitution_rows> room;
    for (Index k = rows.begin; k < x.cols(); ++k)
      math::back_substitute(math::OneThread{}, sim::open(t), t.rows(), rows, bounds, sim::open(x), k,
                            room.data());
  }
};

/// Finds those rows of all eigenvectors of the Schur form T, which split no pair. X holds the rows below, and
/// in the others what those contribute: -T X. `levels` is empty, or has a row for each of T's.
template <Scalar T>
void back_substitute(Queue& queue, In<T> t, Range rows, int ceiling, In<double> levels, DeviceView<T> x,
                     Site site = {}) {
  const Index n = t.rows();
  require(t.cols() == n && has_shape(x, n, n) && rows.end <= n && rows.size() <= substitution_rows,
          "back_substitute: the rows do not fit", site);
  if (rows.empty()) return;
  run(queue, {"back substitute", site, {reads(t), reads(levels), writes(x.col_block({rows.begin, n}))}},
      BackSubstitute<T>{t, rows, {ceiling, levels.data()}, x});
}

/// Eigenvectors of a balanced matrix, and what leads back to those of the original. Without `lines` the two
/// are the same.
template <Scalar T>
struct BalancedVectors {
  DeviceView<const T> vectors;
  Side side;
  DeviceView<const BalancedLine> lines{};
};

template <Scalar T>
struct Normalize {
  DeviceView<const T> t;
  BalancedVectors<T> from;
  DeviceView<T> to;

  void launch(const Launch& on) const;
  void reference() const {
    const math::Unbalancing back{from.lines.data(), from.side};
    for (Index k = 0; k < to.cols(); ++k)
      math::normalize<std::complex<double>>(math::OneThread{}, sim::open(t), t.rows(),
                                            sim::open(from.vectors), back, sim::open(to), k);
  }
};

/// Undoes the balancing, and gives each vector the length 1. A complex one gets a positive element of largest
/// modulus. The Schur form T says where the pairs are. The matrices do not overlap.
template <Scalar T>
void normalize(Queue& queue, In<T> t, const Given<BalancedVectors<T>>& from, DeviceView<T> to,
               Site site = {}) {
  const Index n = t.rows();
  require(t.cols() == n && has_shape(from.vectors, n, n) && has_shape(to, n, n) &&
              (from.lines.empty() || from.lines.rows() == n),
          "normalize: the shapes do not agree", site);
  if (to.empty()) return;
  run(queue, {"normalize", site, {reads(t), reads(from.vectors), reads(from.lines), writes(to)}},
      Normalize<T>{t, from, to});
}

}  // namespace tandem::gpu
