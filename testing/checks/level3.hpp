// Any call of level-3 BLAS: Tandem's, and what the definition says.
#pragma once

#include <string_view>
#include <utility>

#include "support/matrix.hpp"
#include "tandem/result.hpp"

namespace tandem::testing {

/// The result is m x n, and is called C here even where it replaces B. Options that a routine lacks are
/// ignored.
struct BlasCall {
  std::string_view family;  ///< such as "gemm" or "her2k"
  Index m = 0;
  Index n = 0;
  Index k = 0;
  Side side = Side::left;
  Uplo uplo = Uplo::lower;
  Op op_a = Op::none;
  Op op_b = Op::none;
  Diag diag = Diag::non_unit;

  [[nodiscard]] bool in_place() const { return family.starts_with("tr"); }
  [[nodiscard]] bool is_hermitian() const { return family.starts_with("he"); }
  [[nodiscard]] bool has_square_a() const { return in_place() || family == "symm" || family == "hemm"; }
  [[nodiscard]] bool has_triangular_c() const { return !has_square_a() && family != "gemm"; }

  /// The terms of a sum.
  [[nodiscard]] Index depth() const { return !has_square_a() ? k : side == Side::left ? m : n; }

  /// Rows and columns. B is empty where there is none.
  [[nodiscard]] std::pair<Index, Index> shape_of_a() const;
  [[nodiscard]] std::pair<Index, Index> shape_of_b() const;

  [[nodiscard]] bool in_triangle(Index i, Index j) const { return uplo == Uplo::lower ? i >= j : i <= j; }
  [[nodiscard]] bool writes(Index i, Index j) const { return !has_triangular_c() || in_triangle(i, j); }

  /// For real scalars.
  [[nodiscard]] double flops() const;
};

/// A routine that takes a real factor gets the real part.
template <Scalar T, Space S>
struct BlasArguments {
  T alpha;
  View<const T, S> a;
  View<const T, S> b;
  T beta;
  View<T, S> c;
};

template <Scalar T>
Info run_in_tandem(const BlasCall& call, const BlasArguments<T, Space::any>& x);

/// Overwrites C by the definition, with sums in double precision. Not for trsm.
template <Scalar T>
void run_by_definition(const BlasCall& call, const BlasArguments<T, Space::host>& x);

/// The worst entry's error against the moduli of its terms, or for trsm its residual. `x.c` is the result. Of
/// a large one, a few entries in each column are checked.
template <Scalar T>
double blas_error(const BlasCall& call, const BlasArguments<T, Space::host>& x, Input<T> c_on_entry);

}  // namespace tandem::testing
