// Factors as the input of another routine. Tandem makes them, for speed. Solves and inverses are checked
// against the matrix itself, so wrong factors cannot pass.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "checks/eigen_error.hpp"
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

/// What hetrd makes of a matrix. Each column has n rows.
template <Scalar T>
struct Reduction {
  Reduction(Uplo uplo, Matrix<T> matrix)
      : a(std::move(matrix)), d(a.rows(), 1), e(a.rows(), 1), tau(a.rows(), 1) {
    fill(e.view(), poison<Real<T>>());
    fill(tau.view(), poison<T>());
    require_factored(hetrd(uplo, a.view(), span_of(d), span_of(e), span_of(tau)));
  }

  Matrix<T> a;
  Matrix<Real<T>> d;
  Matrix<Real<T>> e;
  Matrix<T> tau;
};

/// All eigenvalues, to judge a subset or values without vectors by. They come with a full set of vectors,
/// whose check proves them in O(n^2) time on the host.
template <Scalar T>
std::vector<double> proven_spectrum(Eigenproblem<T> problem) {
  Matrix<T> z(problem.a);
  Matrix<T> factor(problem.b);
  Matrix<Real<T>> w(z.rows(), 1);
  const Info info =
      problem.pencil ? hegvd(*problem.pencil, Job::vectors, problem.uplo, z.view(), factor.view(), span_of(w))
                     : heevd(Job::vectors, problem.uplo, z.view(), span_of(w));
  problem.factor = factor;
  if (!info.ok() || !passes(eigenpairs_error<T>(problem, w, z)) ||
      !passes(cholesky_error<T>(problem.uplo, problem.b, factor))) {
    throw std::runtime_error("the run with all vectors, which the check needs, went wrong");
  }
  return {w.data(), w.data() + w.rows()};
}

}  // namespace tandem::testing
