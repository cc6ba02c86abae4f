// The forms to which all of level-3 BLAS comes down. What a factor of 0 multiplies is not read.
//
// The matrices are cut into blocks that fit the card, which is one block each where there is room. A block of
// C stays there while it takes a pass for each pair of blocks that adds to it. Within a pass the parts
// arrive, are multiplied and leave at the same time.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/scalar.hpp"
#include "device/context.hpp"
#include "gpublas/kernel.hpp"

namespace tandem::hybrid::level3 {

/// op(matrix)
template <Scalar T>
struct Factor {
  MatrixView<const T> matrix;
  Op op = Op::none;
};

template <Scalar T>
struct Term {
  T alpha;
  Factor<T> left;
  Factor<T> right;
};

enum class Diagonal : std::uint8_t { any, real };

template <Scalar T>
struct Result {
  MatrixView<T> matrix;
  std::optional<Uplo> triangle = {};  ///< if only that is wanted
  Diagonal diagonal = Diagonal::any;  ///< of that triangle, on entry and on return
};

enum class Structure : std::uint8_t { symmetric, hermitian, triangular, inverse_of_triangular };

/// A matrix of which one triangle is stored.
template <Scalar T>
struct Square {
  MatrixView<const T> matrix;
  Structure structure;
  gpu::Triangular form;
};

/// C = the sum of the terms + beta C. The terms have the same shapes, and each alpha is 0 if one is.
template <Scalar T>
void multiply(gpu::Context& ctx, std::vector<Term<T>> terms, T beta, const Result<T>& c);

/// C = alpha A B + beta C or alpha B A + beta C, for a symmetric or Hermitian A.
template <Scalar T>
void apply(gpu::Context& ctx, Side side, const Square<T>& a, T alpha, MatrixView<const T> b, T beta,
           MatrixView<T> c);

/// B = alpha A B or alpha B A, for a triangular A or the inverse of one.
template <Scalar T>
void apply_in_place(gpu::Context& ctx, Side side, const Square<T>& a, T alpha, MatrixView<T> b);

}  // namespace tandem::hybrid::level3
