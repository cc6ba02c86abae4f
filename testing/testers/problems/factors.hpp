// Factors as the input of another routine. Tandem makes them, for speed. Solves and inverses are checked
// against the matrix itself, so wrong factors cannot pass.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <utility>

#include "support/matrix.hpp"
#include "tandem/routines.hpp"

namespace tandem::testing {

inline void require_factored(Info info) {
  if (!info.ok()) throw std::runtime_error("factoring the matrix gave info " + std::to_string(info.value));
}

template <class T>
std::span<T> span_of(Matrix<T>& column) {
  return {column.data(), static_cast<std::size_t>(column.rows())};
}

template <Scalar T>
struct LuFactors {
  explicit LuFactors(Matrix<T> a) : lu(std::move(a)), ipiv(lu.rows(), 1) {
    require_factored(getrf(lu.view(), span_of(ipiv)));
  }

  Matrix<T> lu;
  Matrix<Index> ipiv;
};

template <Scalar T>
Matrix<T> cholesky_factor(Uplo uplo, Matrix<T> a) {
  require_factored(potrf(uplo, a.view()));
  return a;
}

}  // namespace tandem::testing
