// Solves and inverses from the triangular factors of the members of a batch.
#pragma once

#include <vector>

#include "gpublas/blas/batched.hpp"
#include "gpublas/elementwise/batched.hpp"
#include "gpublas/lu/batched.hpp"

namespace tandem::gpu::batched {

/// A lower times an upper triangle, both stored in `a`, as they act. With pivots, it is P L U or op(P L U).
template <Scalar T>
struct Factors {
  BatchView<const T> a;
  Triangular lower;
  Triangular upper;
  BatchView<const Index> pivots;

  static Factors of_lu(Op op, BatchView<const T> a, BatchView<const Index> pivots) {
    const Triangular l{Uplo::lower, op, Diag::unit};
    const Triangular u{Uplo::upper, op, Diag::non_unit};
    return op == Op::none ? Factors{a, l, u, pivots} : Factors{a, u, l, pivots};
  }

  static Factors of_cholesky(Uplo uplo, BatchView<const T> a) {
    const Triangular plain{uplo, Op::none};
    const Triangular adjoint{uplo, Op::adjoint};
    return uplo == Uplo::lower ? Factors{a, plain, adjoint, {}} : Factors{a, adjoint, plain, {}};
  }

  [[nodiscard]] bool interchanges_first() const { return lower.op == Op::none; }

  /// The steps of a solve: swap(direction) and substitute(triangle).
  template <class Swap, class Substitute>
  void solve_by(Swap swap, Substitute substitute) const {
    if (interchanges_first()) swap(Direction::forward);
    substitute(lower);
    substitute(upper);
    if (!interchanges_first()) swap(Direction::backward);
  }
};

/// A whole solve, for a few right-hand sides and an order of up to `tile_order`.
template <Scalar T>
struct SmallSolve {
  static constexpr Index most_sides = 8;

  Factors<T> factors;
  BatchView<T> b;
  Unless unless;

  void launch(const Launch& on) const;
  void reference() const {
    factors.solve_by(
        [&](Direction direction) { SwapRows<T>{b, factors.pivots, 0, direction, unless}.reference(); },
        [&](Triangular form) { Substitution<T>{Side::left, form, 1, factors.a, b, unless}.reference(); });
  }
};

/// Replaces B with the solution. The pivots of the members that it takes are in range.
template <Scalar T>
void solve(Queue& queue, const Factors<T>& factors, BatchView<T> b, Unless unless = {}, Site site = {}) {
  require(has_shape(factors.a, b.rows(), b.rows()), "batched solve: the shapes do not agree", site);
  if (b.empty()) return;
  if (b.rows() <= tile_order<T>(queue) && b.cols() <= SmallSolve<T>::most_sides) {
    return run(
        queue,
        {"batched solve", site, {reads(factors.a), reads(factors.pivots), reads(unless.info), writes(b)}},
        SmallSolve<T>{factors, b, unless});
  }
  factors.solve_by(
      [&](Direction direction) { swap_rows(queue, b, factors.pivots, 0, direction, unless, site); },
      [&](Triangular form) { trsm(queue, Side::left, form, 1, factors.a, b, unless, site); });
}

template <Scalar T>
struct InvertTile {
  BatchView<T> a;
  BatchView<const Index> pivots;
  Unless unless;

  void launch(const Launch& on) const;
  void reference() const {
    std::vector<T> copy(static_cast<std::size_t>(a.rows() * a.cols()));
    const BatchView<T> lu{{copy.data(), a.rows(), a.cols()}, 0, 1};
    unless.for_each(a.count, [&](Index member) {
      const Range one{member, member + 1};
      Copy<T>{a.members(one), lu, {}}.reference();
      Fill<T>{0, 1, a.members(one), {}}.reference();
      SmallSolve<T>{Factors<T>::of_lu(Op::none, lu, pivots.members(one)), a.members(one), {}}.reference();
    });
  }
};

/// Replaces LU factors of up to `tile_order` with the solution of P L U X = I.
template <Scalar T>
void invert_tile(Queue& queue, BatchView<T> a, In<Index> pivots, Unless unless, Site site = {}) {
  require(a.rows() == a.cols() && a.rows() <= tile_order<T>(queue), "batched invert_tile: A does not fit",
          site);
  if (a.empty()) return;
  run(queue, {"batched invert", site, {reads(pivots), reads(unless.info), writes(a)}},
      InvertTile<T>{a, pivots, unless});
}

}  // namespace tandem::gpu::batched
