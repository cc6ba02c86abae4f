// The three kinds of problem as one square system K z = w.
//
// For LU and Cholesky K is A. For QR, A stands for the tall one of the caller's matrix and its adjoint, and
//
//     [ I    A ] [ r ]   [ b ]
//     [ A^H  0 ] [ x ] = [ c ]
//
// With c = 0, x is the least-squares solution of A x = b. With b = 0, r is the shortest solution of A^H r =
// c.
#pragma once

#include <array>
#include <complex>
#include <optional>

#include "device/tuning/tuning.hpp"
#include "hybrid/refine/kept_solver.hpp"

/// Expands X once for each scalar type that is refined, for explicit instantiation.
#define TANDEM_FOR_EACH_DOUBLE(X) X(double) X(std::complex<double>)

namespace tandem::hybrid {

struct Layout {
  Structure structure;
  Index rows;  ///< of A
  Index cols;
  Uplo uplo = Uplo::lower;
  Op stored_as = Op::none;  ///< or Op::adjoint
  bool shortest = false;    ///< whether r is sought, and not x

  /// For op(A) X = B, where the caller's matrix has that shape.
  static Layout least_squares(Op op, Index rows, Index cols) {
    const bool tall = rows >= cols;
    return {.structure = Structure::least_squares,
            .rows = std::max(rows, cols),
            .cols = std::min(rows, cols),
            .stored_as = tall ? Op::none : Op::adjoint,
            .shortest = tall != (op == Op::none)};
  }

  [[nodiscard]] bool augmented() const { return structure == Structure::least_squares; }
  [[nodiscard]] Index order() const { return augmented() ? rows + cols : rows; }

  /// The block rows of K. A square problem has only the first.
  [[nodiscard]] Range top() const { return {0, rows}; }
  [[nodiscard]] Range bottom() const { return {rows, order()}; }
  [[nodiscard]] std::array<Range, 2> blocks() const { return {top(), bottom()}; }

  /// Where the caller's B lies in w, and X in z.
  [[nodiscard]] Range given() const { return shortest ? bottom() : top(); }
  [[nodiscard]] Range sought() const { return augmented() && !shortest ? bottom() : top(); }

  [[nodiscard]] std::optional<Uplo> triangle() const {
    return structure == Structure::positive_definite ? std::optional(uplo) : std::nullopt;
  }
};

/// The precision in which that many right-hand sides are solved soonest, unless the settings name one.
template <Scalar T>
core::Precision choose_precision(const gpu::MixedTuning& tuning, const Layout& layout, Index sides) {
  if (tuning.forced != core::Precision::automatic) return tuning.forced;
  const Index least_square = layout.structure == Structure::general ? tuning.least_lu : tuning.least_cholesky;
  const Index least = layout.augmented() ? tuning.least_qr : least_square;
  const Index real_cols = layout.cols * (is_complex<T> ? 2 : 1);
  const bool pays = real_cols >= least + (sides - 1) * tuning.columns_per_side;
  return pays ? tuning.preferred : core::Precision::fp64;
}

}  // namespace tandem::hybrid
